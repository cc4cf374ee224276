"""private/: a project's files that must not be committed. The folder has a .gitignore of its own."""

from pathlib import Path

from judgekit.core.drafts import replacing

PRIVATE = "private"


def private_path(folder: Path, name: str) -> Path:
    return folder / PRIVATE / name


def write_private(folder: Path, name: str, content: bytes) -> None:
    for file, own in ((".gitignore", b"*\n"), (name, content)):
        with replacing(private_path(folder, file)) as draft:
            draft.write_bytes(own)
