"""Write files atomically, so that a full disk or an interruption leaves the old file as it was."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from judgekit.core.errors import CouldNotFinish

_NO_ROOM = {errno.ENOSPC, errno.EDQUOT, errno.EFBIG}


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path to write to, and move it to `path` once the block ends and it is all on disk.

    The temporary file is in the same folder and has the same suffix. A file that it replaces keeps its permissions.

    Raises:
        CouldNotFinish: The file cannot be written. `path` is as it was, and the temporary file is gone.
    """
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("r+b") as file:
            os.fsync(file.fileno())  # a network drive may report only now that it is full
        with suppress(OSError):  # the file is new, or its file system has no permissions
            shutil.copymode(path, draft)
        draft.replace(path)
    except OSError as error:
        remedy = "Free some space, then try again." if error.errno in _NO_ROOM else ""
        raise CouldNotFinish(f"{path}: cannot be written ({error.strerror}).", remedy) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    """Write text to a file atomically, as UTF-8."""
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", errors="replace")
