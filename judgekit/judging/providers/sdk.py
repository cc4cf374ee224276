"""Importing a provider's SDK."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

_deferring = False


@contextmanager
def types_deferred() -> Iterator[None]:
    """Inside, an SDK is imported with its types and resources left until they are used.

    They are thousands of modules and most of its import time, and a request made of bytes needs none of them.
    This is for a process of judgekit's own: a harness's SDK is left as it is.
    """
    global _deferring
    _deferring = True
    try:
        yield
    finally:
        _deferring = False


def import_sdk(name: str) -> ModuleType:
    """Return the module `openai` or `anthropic`."""
    if not _deferring or name in sys.modules:
        return import_module(name)

    def is_deferred(importer: str | None, imported: str, _: object) -> bool:
        return str(importer).partition(".")[0] == name and imported.startswith((f"{name}.types", f"{name}.resources"))

    mode, own_filter = sys.get_lazy_imports(), sys.get_lazy_imports_filter()
    sys.set_lazy_imports_filter(is_deferred)
    sys.set_lazy_imports("all")
    try:
        return import_module(name)
    finally:
        sys.set_lazy_imports(mode)
        sys.set_lazy_imports_filter(own_filter)
