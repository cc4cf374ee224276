"""A function judge's code: which files it is made of, whether they have changed, and importing it."""

import ast
import importlib
import inspect
import pkgutil
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from importlib.util import cache_from_source
from pathlib import Path
from types import ModuleType
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, described, listed, quoted
from judgekit.judging.functions.modules import ProjectModules
from judgekit.judging.functions.reads import content_digest, file_digest, listing_digest
from judgekit.judging.functions.views import public_name
from judgekit.judging.spec import Function

_IMPORTING = threading.RLock()


def describe(name: str, depends_on: Sequence[str], folder: Path) -> Function:
    """Return the function's record, with digests of its modules and of `depends_on` as they are in `folder` now."""
    module = name.partition(":")[0]
    if _file(folder, module) is None:
        raise _no_such_module(name, folder)
    paths = set(_modules(folder, module).values())
    for entry in depends_on:
        if Path(entry).is_absolute():
            raise InputError(f"depends_on: write {quoted(entry)} as a path from the project's folder.")
        matches = [folder / entry] if (folder / entry).exists() else folder.glob(entry)
        found = {path for match in matches for path in [match, *match.rglob("*")] if path.is_file()}
        if not found:
            raise InputError(f"{folder / entry}: no such file, for depends_on of {name}.")
        paths |= {path for path in found if "__pycache__" not in path.parts}
    files = {path.relative_to(folder).as_posix(): content_digest(_read(path)) for path in paths}
    return Function(name=name, depends_on=tuple(depends_on), files=dict(sorted(files.items())))


def file_digests(paths: Iterable[str], folder: Path) -> dict[str, str]:
    """Return the digest of each path under `folder`, sorted by path.

    A missing file has the digest "missing". A path that ends in a slash stands for the names in that folder.
    """
    return {path: (listing_digest if path.endswith("/") else file_digest)(folder / path) for path in sorted(paths)}


def changes(function: Function, folder: Path) -> str:
    """Return a phrase that says which of the function's `files` and `reads` differ now, or "" if none does."""
    try:
        files = describe(function.name, function.depends_on, folder).files
    except InputError as error:
        return str(error).removesuffix(".")
    reads = file_digests(function.reads, folder)
    changed = {name for name, _ in (files.items() ^ function.files.items()) | (reads.items() ^ function.reads.items())}
    return f"{listed(sorted(changed))} changed" if changed else ""


def import_function(function: Function, folder: Path) -> tuple[Callable[..., Any], ProjectModules]:
    """Import a function judge apart from the host's modules. Return it, and its modules for the caller to close."""
    modules = ProjectModules(folder, function.files | function.reads)
    try:
        with modules.reads.tracking():
            return _imported(function.name, folder, modules.import_module), modules
    except BaseException:
        modules.close()
        raise


def find_function(name: str, folder: Path) -> tuple[Callable[..., Any], str]:
    """Return the agent or grader that MODULE:NAME names, and a digest of its code.

    It comes from the folder, else from what is installed. Unlike a judge, it is imported into the process under its own
    name, as the program that it is part of expects.
    """
    if ":" not in name:
        raise InputError(f"{quoted(name)}: write MODULE:FUNCTION, such as agent:run for run() in agent.py.")
    if _file(folder, name.partition(":")[0]):
        function = describe(name, (), folder)
        return _import_into_process(function, folder), digest(function.plain())
    try:
        found = pkgutil.resolve_name(name)
        return found, digest(inspect.getsource(sys.modules[name.partition(":")[0]]))
    except Exception as error:
        raise InputError(f"{name} is not in {folder}, and cannot be imported ({described(error)}).") from error


def _import_into_process(function: Function, folder: Path) -> Callable[..., Any]:
    """Import a function afresh, since a loaded module of the same name may be older or another project's."""
    modules = _modules(folder, function.name.partition(":")[0])
    roots = {own.partition(".")[0] for own in modules}
    for path in modules.values():
        with suppress(OSError):  # bytecode goes by size and whole seconds, so it can outlive an edit
            Path(cache_from_source(str(path))).unlink()
    with _IMPORTING:
        others = {loaded: sys.modules.pop(loaded) for loaded in list(sys.modules) if loaded.partition(".")[0] in roots}
        sys.path.insert(0, str(folder))
        importlib.invalidate_caches()
        try:
            found = _imported(function.name, folder, importlib.import_module)
        finally:
            sys.path.remove(str(folder))
            sys.modules.update(others)
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # for imports inside the function
    return found


def _imported(name: str, folder: Path, import_module: Callable[[str], ModuleType]) -> Callable[..., Any]:
    """Return the function that MODULE:NAME names in the folder, or raise `InputError`."""
    module, _, attribute = name.partition(":")
    if (path := _file(folder, module)) is None:
        raise _no_such_module(name, folder)
    try:
        found: Callable[..., Any] = getattr(import_module(module), attribute)
    except (Exception, SystemExit) as error:
        raise InputError(f"{path}: {name} cannot be imported ({public_name(described(error))}).") from error
    if not callable(found):
        raise InputError(f"{path}: {attribute} is not a function.")
    return found


def _no_such_module(name: str, folder: Path) -> InputError:
    stem = folder / name.partition(":")[0].replace(".", "/")
    return InputError(f"{stem}.py: no such file, for the function {name}.")


def _modules(folder: Path, first: str) -> dict[str, Path]:
    """Return the paths of the module and of those in the folder that it imports, however indirectly."""
    found: dict[str, Path] = {}
    waiting = [first]
    while waiting:
        name = waiting.pop()
        if name and name not in found and (path := _file(folder, name)):
            found[name] = path
            package = name if path.name == "__init__.py" else name.rpartition(".")[0]
            waiting += [name.rpartition(".")[0], *_imports(path, package)]
    return found


def _file(folder: Path, module: str) -> Path | None:
    stem = folder.joinpath(*module.split("."))
    return next((path for path in (stem / "__init__.py", Path(f"{stem}.py")) if path.is_file()), None)


def _imports(path: Path, package: str) -> Iterator[str]:
    """Yield every name in the file's import statements that may be a module's."""
    try:
        tree = ast.parse(_read(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno}: not valid Python ({error.msg}).") from None
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = package.split(".")[: len(package.split(".")) + 1 - node.level] if node.level else []
            base = ".".join(filter(None, [*parents, node.module]))
            yield base
            yield from (f"{base}.{alias.name}".lstrip(".") for alias in node.names)


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
