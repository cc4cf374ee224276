"""Which of a project's files a function judge reads, as Python's audit events show them."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit
from weakref import WeakKeyDictionary, WeakSet

from judgekit.core.digest import digest

MISSING, UNREADABLE = "missing", "unreadable"
TRACKER = "__judgekit_reads__"
"""The name under which a project's modules have their tracker in their builtins."""

_DATABASE, _OUTPUT_FOLDERS = "judgekit.db", ("certificates", "reports")
_PACKAGE_FOLDERS = {"site-packages", "dist-packages"}
_THREAD_START = "_thread.start_joinable_thread"
_EVENTS = {"open", "os.rename", "os.listdir", "os.scandir", "sqlite3.connect", "pickle.find_class", _THREAD_START}

_current: ContextVar[ReadTracker | None] = ContextVar("judgekit_reads", default=None)
_ignoring = ContextVar("judgekit_ignoring_reads", default=False)
_open_trackers: WeakSet[ReadTracker] = WeakSet()
_started_by: WeakKeyDictionary[threading.Thread, ReadTracker] = WeakKeyDictionary()


class ReadTracker:
    """Records the files under `folder` that one function judge reads and writes.

    It also stops the function from using the host's file or class in place of the project's.

    Args:
        folder: The project's folder, resolved.
        known: The digest of each file that the function is known to depend on.
        owns: Whether a module's name is one of the project's.
    """

    def __init__(self, folder: Path, known: Mapping[str, str], owns: Callable[[str], bool]) -> None:
        self._folder, self._known, self._owns = folder, known, owns
        self._prefix = f"{str(folder).rstrip(os.sep)}{os.sep}"
        self._read: set[str] = set()
        self._listed: set[str] = set()
        self._written: set[str] = set()
        self._writable: dict[str, tuple[int, int] | None] = {}
        """For each file opened for both reading and writing, its state just before."""
        _install_hook()
        _open_trackers.add(self)

    @property
    def files_read(self) -> set[str]:
        """POSIX paths from the project's folder. A subfolder whose entries were listed ends in a slash."""
        written = self._written.copy()
        written |= {name for name, then in self._writable.copy().items() if _state(self._folder / name) != then}
        files = {name for name in self._read - written if not (self._folder / name).is_dir()}
        folders = self._listed - {name.rpartition("/")[0] for name in written}
        return {name for name in files | {f"{name}/" for name in folders} if self._is_input(name)}

    @contextmanager
    def tracking(self) -> Iterator[None]:
        """Count what this context reads as the function's, with the tasks and threads that it starts."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def add(self, path: object) -> None:
        """Record that a file was read. One outside the project is ignored."""
        self._add_to(self._read, path)

    def close(self) -> None:
        _open_trackers.discard(self)

    def record(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Record an audit event of the function's."""
        match event, arguments:
            case "open", (path, _, flags) if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                self._add_to(self._written, path)
            case "open", (path, _, flags) if flags & os.O_RDWR:
                self._add_writable(path)
            case "open", (path, *_):
                self.add(path)
            case "sqlite3.connect", (database,):
                self._add_writable(_database_path(database))
            case "os.rename", (_, target, *_):
                self._add_to(self._written, target)
            case "os.listdir" | "os.scandir", (path,):
                self._add_to(self._listed, path)
            case _, (function, *_) if event == _THREAD_START:
                if isinstance(thread := getattr(function, "__self__", None), threading.Thread):
                    _started_by[thread] = self

    def refuse_substitutes(self, event: str, arguments: tuple[Any, ...]) -> None:
        """Raise if the function is about to get the host's file or class where it was measured with the project's.

        The error is no `OSError` or `ImportError`, which the function might catch to carry on with a default.
        """
        if event == "pickle.find_class" and self._owns(arguments[0]):
            raise RuntimeError(f"a library cannot unpickle the project's {'.'.join(arguments)}. Use pickle.load")
        if event == "open" and isinstance(arguments[0], str | bytes | os.PathLike) and not arguments[2] & os.O_WRONLY:
            name = Path(os.path.normpath(os.fsdecode(arguments[0]))).as_posix()
            if (expected := self._known.get(name, MISSING)) == MISSING or self._relative(name) == name:
                return
            if file_digest(Path(name).absolute()) != expected:
                raise RuntimeError(f"{name} in the current folder is not the project's. Use Path(__file__).parent")

    def _add_to(self, names: set[str], path: object) -> None:
        if name := self._relative(path):
            names.add(name)

    def _add_writable(self, path: object) -> None:
        if name := self._relative(path):
            self._read.add(name)
            self._writable.setdefault(name, _state(self._folder / name))

    def _relative(self, path: object) -> str:
        """Return the POSIX path from the project's folder, or "" if it is not under it."""
        if isinstance(path, str | bytes | os.PathLike):
            for resolve in (os.path.abspath, os.path.realpath):  # a link in the project counts, wherever it leads
                with suppress(OSError, ValueError):
                    if (whole := resolve(os.fsdecode(path))).startswith(self._prefix):
                        return whole.removeprefix(self._prefix).replace(os.sep, "/")
        return ""

    def _is_input(self, name: str) -> bool:
        """Return whether a path is the project's own input, and not judgekit's output or an installed file."""
        parts = name.split("/")
        return not (
            "__pycache__" in parts
            or parts[0].startswith((_DATABASE, "<"))  # Python tries to open "<string>" for a traceback
            or (parts[0] in _OUTPUT_FOLDERS and len(parts) > 1)
            or name.endswith(".lock")
            or is_installed(self._folder / name, self._folder)
        )


@contextmanager
def untracked() -> Iterator[None]:
    """Record nothing in this context, where judgekit itself looks through a project's folder."""
    token = _ignoring.set(True)
    try:
        yield
    finally:
        _ignoring.reset(token)


def is_installed(path: Path, folder: Path) -> bool:
    """Return whether a path under `folder` is part of a virtual environment or a Python installation there."""
    return any(
        each.name in _PACKAGE_FOLDERS
        or each == Path(sys.base_prefix)
        or (each / "pyvenv.cfg").exists()
        or (each / "conda-meta").exists()
        for each in (path, *path.parents)
        if folder in each.parents
    )


def content_digest(content: bytes) -> str:
    """Return the digest of a file's content. Line ends are left out, since git may change them in a checkout."""
    return digest(content.replace(b"\r\n", b"\n"))


def file_digest(path: Path) -> str:
    """Return the digest of a file, or `MISSING` or `UNREADABLE`."""
    try:
        return content_digest(path.read_bytes())
    except FileNotFoundError, NotADirectoryError:
        return MISSING
    except OSError:
        return UNREADABLE


def listing_digest(path: Path) -> str:
    """Return the digest of the names in a folder, hidden ones aside. A missing one is empty, as git has it."""
    return digest(sorted(each.name for each in path.glob("[!.]*") if each.name != "__pycache__"))


@cache
def _install_hook() -> None:
    """Install the audit hook, once. Python has no way to remove one."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or not _open_trackers or _ignoring.get():
        return
    caller = sys._getframe().f_back
    if event == "os.listdir" and caller and caller.f_globals.get("__name__") == "importlib._bootstrap_external":
        return  # a search for a module, whose result is recorded
    if tracker := _current.get() or _tracker_on_stack(caller):
        tracker.refuse_substitutes(event, arguments)
    elif _started_by:  # a thread that the function started may also serve the host, so nothing is refused in it
        tracker = _started_by.get(threading.current_thread())
    if tracker:
        tracker.record(event, arguments)


def _tracker_on_stack(frame: FrameType | None) -> ReadTracker | None:
    """Return the tracker of the nearest project's code on the stack. Threads do not inherit a context variable."""
    while frame is not None:
        if isinstance(frame.f_builtins, dict) and isinstance(found := frame.f_builtins.get(TRACKER), ReadTracker):
            return found
        frame = frame.f_back
    return None


def _database_path(database: Any) -> str | None:
    """Return the file that `sqlite3.connect` opens, or None for a database in memory."""
    name = os.fsdecode(database) if isinstance(database, str | bytes | os.PathLike) else ""
    if name.startswith("file:"):
        name = "" if "mode=memory" in name else unquote(urlsplit(name).path)
    return None if name in ("", ":memory:") else name


def _state(path: Path) -> tuple[int, int] | None:
    try:
        return (found := path.stat()).st_mtime_ns, found.st_size
    except OSError:
        return None
