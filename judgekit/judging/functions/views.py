"""The standard library as a project's code sees it: what takes a module's name finds the project's own first."""

import importlib
import io
import pickle
import re
import sys
from collections.abc import Callable, Iterator, MutableMapping
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec, resolve_name
from types import ModuleType
from typing import Any, Protocol

PACKAGE = "_judgekit_project_"
"""With a number after it, the package that holds one project's modules."""

_IN_PACKAGE = re.compile(rf"{PACKAGE}\d+\.")

# The functions whose first argument is a module's name.
_BY_NAME = {
    "importlib.util": ("find_spec",),
    "importlib.resources": ("files", "open_binary", "open_text", "path", "read_binary", "read_text"),
    "pkgutil": ("get_data", "resolve_name"),
}


class Project(Protocol):
    """What the views need of `ProjectModules`."""

    path: list[str]
    builtins: dict[str, Any]

    def real_name(self, name: str) -> str: ...

    def import_module(self, name: str) -> ModuleType: ...


def public_name(text: str) -> str:
    """Return the text with each project module's name as the project's code writes it."""
    return _IN_PACKAGE.sub("", text)


class StandardLibrary:
    """One project's views of `sys`, `importlib`, `pkgutil` and `pickle`. The modules themselves are not changed."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._views: dict[str, ModuleType] = {}

    def view(self, module: ModuleType) -> ModuleType:
        """Return the project's view of a module, which for most is the module itself."""
        name = getattr(module, "__name__", "")
        if name not in ("sys", "importlib", "pickle") and name not in _BY_NAME:
            return module
        if name not in self._views:
            self._views[name] = self._make_view(module, self._replacements(module))
        return self._views[name]

    def _make_view(self, module: ModuleType, replacements: dict[str, Any]) -> ModuleType:
        library, path = self, self._project.path

        class View(ModuleType):
            def __getattribute__(self, name: str) -> Any:
                value = replacements[name] if name in replacements else getattr(module, name)
                return library.view(value) if type(value) is ModuleType else value

            def __setattr__(self, name: str, value: Any) -> None:
                if module is sys and name == "path":
                    path[:] = value
                else:
                    setattr(module, name, value)

        return View(module.__name__)

    def _replacements(self, module: ModuleType) -> dict[str, Any]:
        project = self._project
        match module.__name__:
            case "sys":
                return {"path": project.path, "modules": _Modules(project)}
            case "importlib":
                return {"import_module": self._import_module, "__import__": project.builtins["__import__"]}
            case "pickle":
                return _unpicklers(project)
        found = {name: self._with_real_name(getattr(module, name)) for name in _BY_NAME[module.__name__]}
        return found | ({"module_from_spec": self._module_from_spec} if module is importlib.util else {})

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        return self._project.import_module(resolve_name(name, package))

    def _module_from_spec(self, spec: ModuleSpec) -> ModuleType:
        """Return a new module whose own imports also look in the project first."""
        module = module_from_spec(spec)
        vars(module)["__builtins__"] = self._project.builtins
        return module

    def _with_real_name(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            if not arguments:  # named by keyword; or not at all, which to `resources.files` means its caller
                keyword = next((key for key in ("name", "anchor", "package") if key in options), None)
                arguments = (options.pop(keyword) if keyword else sys._getframe(1).f_globals["__name__"],)
            first, *rest = arguments
            if isinstance(first, str):
                module, colon, attribute = first.partition(":")
                first = f"{self._project.real_name(module)}{colon}{attribute}"
            return function(first, *rest, **options)

        return call


class _Modules(MutableMapping[str, ModuleType]):
    """`sys.modules`, with the project's modules under their own names."""

    def __init__(self, project: Project) -> None:
        self._real_name = project.real_name

    def __getitem__(self, name: str) -> ModuleType:
        return sys.modules[self._real_name(name)]

    def __setitem__(self, name: str, module: ModuleType) -> None:
        sys.modules[self._real_name(name)] = module

    def __delitem__(self, name: str) -> None:
        del sys.modules[self._real_name(name)]

    def __iter__(self) -> Iterator[str]:
        return (name for name in list(sys.modules) if self._real_name(name) == name)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def copy(self) -> dict[str, ModuleType]:
        return dict(self)


def _unpicklers(project: Project) -> dict[str, Any]:
    """Return `pickle`'s readers, made to find the project's classes."""

    class Unpickler(pickle.Unpickler):
        def find_class(self, module: str, name: str) -> Any:
            return super().find_class(project.real_name(public_name(module)), name)

    def load(file: Any, **options: Any) -> Any:
        return Unpickler(file, **options).load()

    def loads(data: bytes, /, **options: Any) -> Any:
        return load(io.BytesIO(data), **options)

    return {"Unpickler": Unpickler, "load": load, "loads": loads}
