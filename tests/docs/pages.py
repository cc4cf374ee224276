import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
MANUAL = "\n".join(PAGES.values())


def blocks(page):
    """Each example, after the text that leads up to it and its language."""
    return re.findall(r"(.*?)```(\w+)\n(.*?)```", PAGES[page], re.DOTALL)


def examples(page, language):
    return [text for _, own, text in blocks(page) if own == language]
