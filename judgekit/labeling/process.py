"""The labeling app in a process of its own, for a script or a notebook."""

import json
import subprocess
import sys
import weakref
from pathlib import Path
from typing import Self

from judgekit.core.errors import CouldNotFinish


class App:
    """A running labeling app. It ends with `stop`, at the end of a `with` block, or with this program.

    Attributes:
        link: The lead's personal link.
    """

    def __init__(self, folder: Path, port: int | None, name: str) -> None:
        command = [sys.executable, "-m", "judgekit", "label", "--no-browser", "--json", f"--name={name}"]
        process = subprocess.Popen(
            [*command, *[f"--port={port}"] * (port is not None)], cwd=folder, stdout=subprocess.PIPE
        )
        self._stop = weakref.finalize(type(self), _stop, process)  # at exit, and not when the caller drops this object
        assert process.stdout
        first = process.stdout.readline()
        said = json.loads(first if first.endswith(b"}\n") else first + process.stdout.read() or "{}")
        if "link" not in said:
            self.stop()
            raise CouldNotFinish(said.get("error", {}).get("message", "The labeling app did not start."))
        self.link: str = said["link"]

    def stop(self) -> None:
        self._stop()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return "<judgekit's labeling app: open its .link>"  # the link is a secret, and a notebook keeps what it shows


def _stop(process: subprocess.Popen[bytes]) -> None:
    with process:
        process.terminate()
