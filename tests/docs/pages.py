"""The manual's pages, their examples, and the output that they show."""

import difflib
import os
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PATHS = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
PAGES = {name: path.read_text("utf-8") for name, path in PATHS.items()}
MANUAL = "\n".join(PAGES.values())
UPDATE = bool(os.environ.get("UPDATE_DOCS"))

# Spacing, a time taken, and a date after the practice logs' own.
_VARIES = r"\s+|(under )?[\d.]+ s\b|\b20(2[7-9]|[3-9]\d)-\d\d-\d\d( \d\d:\d\d)?"


def blocks(page):
    """Each example, after the text that leads up to it and its language."""
    parts = re.split(r"(?s)```(\w+)\n(.*?)```", PAGES[page])
    return list(zip(parts[::3], parts[1::3], parts[2::3], strict=False))


def examples(page, language):
    return [text for _, own, text in blocks(page) if own == language]


def unprinted(shown, printed):
    """The lines of `shown` that `printed` does not have, in that order."""
    rest = (re.sub(_VARIES, "", line) for line in printed.splitlines())
    return [line for line in shown.splitlines() if line.strip() and re.sub(_VARIES, "", line) not in rest]


def assert_shown(page, shown, printed):
    """A page may leave lines out. With UPDATE_DOCS, each line becomes the nearest that was printed."""
    if UPDATE and unprinted(shown, printed):
        lines = [line.rstrip() for line in printed.splitlines()]
        new = "".join(f"{line and difflib.get_close_matches(line, lines, 1, 0)[0]}\n" for line in shown.splitlines())
        PATHS[page].write_text(PATHS[page].read_text("utf-8").replace(shown, new), "utf-8")
        shown = new
    assert not unprinted(shown, printed), f"{page} shows lines that were not printed. See CONTRIBUTING.md.\n{printed}"
