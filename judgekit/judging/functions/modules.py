"""A project's modules, imported apart from those of the host process.

They live in a package with a unique name, so `helper` is `_judgekit_project_1.helper` in `sys.modules`, where
dataclasses, pydantic and pickle expect to find it. Each has its own `__import__`, which looks in the project first.
That holds in any thread and at any time, and changes nothing that the host imports.
"""

import builtins
import itertools
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    SOURCE_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from importlib.util import module_from_spec
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, ClassVar

from judgekit.judging.functions.reads import TRACKER, ReadTracker, is_installed, untracked
from judgekit.judging.functions.views import PACKAGE, StandardLibrary, public_name

_NUMBERS = itertools.count(1)
_ALWAYS_THE_HOSTS = {"judgekit", "__main__", *sys.builtin_module_names}

# Python resolves `lazy from helper import x` from `sys.modules` if it can, without calling `__import__`.
# With this before it, the name is never there.
_DEFERRED = "judgekit:"
_LAZY_IMPORT = compile("lazy_import(*arguments)", "<lazy import>", "eval")


class ProjectModules:
    """The modules in a project's folder, freshly imported from their source.

    Args:
        folder: The project's folder.
        known: The digest of each file that the code is known to depend on. The modules among them are read now, so
            that one which is imported later cannot bring in an edit.

    Attributes:
        path: What the project's code sees as `sys.path`.
        builtins: The builtins of the project's modules.
        reads: The record of the files that they read.
    """

    def __init__(self, folder: Path, known: Mapping[str, str]) -> None:
        self._folder, self._package = folder.resolve(), f"{PACKAGE}{next(_NUMBERS)}"
        self._inner_entries = [entry for entry in sys.path if self._holds(entry)]  # such as an editable src/
        self._host_entries = [entry for entry in sys.path if entry not in self._inner_entries]
        self.path = [str(self._folder), *self._host_entries]
        self.reads = ReadTracker(self._folder, known, self.owns)
        own = {"__import__": self._import, "__lazy_import__": self._import_lazily, TRACKER: self.reads}
        self.builtins = vars(builtins) | own
        self._library = StandardLibrary(self)
        self._owned: dict[tuple[str, ...], bool] = {}
        self._sources: dict[str, bytes] = {}
        for path in (self._folder / name for name in known if name.endswith(".py")):
            with suppress(OSError):
                self._sources[str(path)] = path.read_bytes()
        sys.modules[self._package] = module_from_spec(ModuleSpec(self._package, None, is_package=True))
        _Finder.add(self._package, self)

    def import_module(self, name: str) -> ModuleType:
        """Return the project's module of this name if it has one, and otherwise the host's."""
        return self._import(name, fromlist=["__name__"])

    def owns(self, name: str) -> bool:
        """Return whether a module's name, or that of its top package, is the project's."""
        key = name.partition(".")[0], *self.path
        if key not in self._owned:
            with untracked():
                self._owned[key] = self._provides(key[0])
        return self._owned[key]

    def real_name(self, name: str) -> str:
        """Return the name that a module has in the process's `sys.modules`."""
        return f"{self._package}.{name}" if self.owns(name) else name

    def find_spec(self, name: str, path: Sequence[str]) -> ModuleSpec | None:
        """Return the spec of a module, given its real name and its package's `__path__`."""
        spec = _search(name, self._roots() if name.count(".") == 1 else path)
        if spec and spec.origin:
            self.reads.add(spec.origin)
            if isinstance(spec.loader, SourceFileLoader):
                spec.loader = _Loader(name, spec.origin, self._sources.get(spec.origin), self.builtins)
        return spec

    def close(self) -> None:
        """Take the modules out of `sys.modules`."""
        self.reads.close()
        _Finder.projects.pop(self._package, None)
        for name in list(sys.modules):
            if name.partition(".")[0] == self._package:
                sys.modules.pop(name, None)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        name = name.removeprefix(_DEFERRED)
        real = name if level else self.real_name(name)
        try:
            module = builtins.__import__(real, globals, locals, fromlist, level)
        except ModuleNotFoundError as error:
            error.name, error.msg = error.name and public_name(error.name), error.msg and public_name(error.msg)
            raise
        if real != name and not fromlist:
            return sys.modules[f"{self._package}.{name.partition('.')[0]}"]
        return self._library.view(module)

    def _import_lazily(self, name: str, globals: Any, locals: Any, fromlist: Any, level: int) -> Any:
        """Return a lazy import that `_import` will resolve. Python makes one only in a module's own frame."""
        arguments = name if level else f"{_DEFERRED}{name}", globals, locals, fromlist, level
        frame = {"__builtins__": self.builtins, "lazy_import": vars(builtins)["__lazy_import__"]}
        return eval(_LAZY_IMPORT, frame | {"arguments": arguments})

    def _roots(self) -> list[str]:
        """Return the folders that top-level modules come from: the project's, and those that its code added."""
        added = [entry for entry in self.path if entry not in self._host_entries]
        return [str(Path(entry).resolve()) for entry in [*added, *self._inner_entries]]

    def _provides(self, name: str) -> bool:
        """Return whether a top-level module comes from the project, as it would for a script in its folder."""
        if not name or name in _ALWAYS_THE_HOSTS or FrozenImporter.find_spec(name):
            return False
        if (spec := _search(name, self._roots())) is None:
            return False
        if spec.origin:
            return self._holds(spec.origin) or not _is_installed_module(name)
        # A folder with no __init__.py may just hold data, or the checkout of an installed package.
        folders = [Path(each) for each in spec.submodule_search_locations or ()]
        return not _is_installed_module(name) and any(
            not (each / "pyproject.toml").exists() and any(each.rglob("*.py")) for each in folders
        )

    def _holds(self, entry: str) -> bool:
        """Return whether a path is in the project's folder, and not in a virtual environment there."""
        path = Path(entry).absolute()
        inside = next((each for each in (path.resolve(), path) if each.is_relative_to(self._folder)), None)
        return inside is not None and not is_installed(inside, self._folder)


class _Finder:
    """The entry in `sys.meta_path` for all projects' packages. It answers for no other name."""

    projects: ClassVar[dict[str, ProjectModules]] = {}

    @classmethod
    def add(cls, package: str, modules: ProjectModules) -> None:
        cls.projects[package] = modules
        if cls not in sys.meta_path:
            sys.meta_path.insert(0, cls)

    @classmethod
    def find_spec(cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        modules = cls.projects.get(name.partition(".")[0])
        return modules.find_spec(name, path or ()) if modules else None


class _Loader(SourceFileLoader):
    """Runs a module with the project's builtins. Bytecode is not used, since it can outlive an edit."""

    def __init__(self, name: str, path: str, source: bytes | None, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._source, self._builtins = source, own_builtins

    def get_code(self, fullname: str | None) -> CodeType:
        source = self.get_data(self.path) if self._source is None else self._source
        return compile(source, self.path, "exec", dont_inherit=True)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def _search(name: str, folders: Sequence[str]) -> ModuleSpec | None:
    """Find a module as Python does, but without its cache of what each folder held."""
    portions: list[str] = []
    for folder in folders:
        finder = FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (SourceFileLoader, SOURCE_SUFFIXES))
        if (spec := finder.find_spec(name)) and spec.loader:
            return spec
        portions += (spec and spec.submodule_search_locations) or []
    if not portions:
        return None
    namespace = ModuleSpec(name, None, is_package=True)
    namespace.submodule_search_locations = portions
    return namespace


def _is_installed_module(name: str) -> bool:
    sites = [entry for entry in sys.path if Path(entry).name in ("site-packages", "dist-packages")]
    spec = PathFinder.find_spec(name, sites)
    return name in sys.stdlib_module_names or (spec is not None and spec.origin is not None)
