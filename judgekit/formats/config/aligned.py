"""aligned.json: the judges that `judgekit align` has made of those in judgekit.yaml."""

from pathlib import Path

from pydantic import ValidationError

from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError
from judgekit.core.rubric import Example
from judgekit.formats.text import read_bytes
from judgekit.judging.spec import Formula, Record

FILE = "aligned.json"


class Taught(Record):
    """A judge with further worked examples in its prompt, by dimension."""

    of: str
    examples: dict[str, tuple[Example, ...]]


class Blend(Record):
    formulas: dict[str, Formula]

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for formula in self.formulas.values() for member in formula.weights))


class Alignments(Record):
    wordings: dict[str, str] = {}
    """The version of each dimension that they were fitted on. After an edit, they no longer apply to it."""
    taught: dict[str, Taught] = {}
    blends: dict[str, Blend] = {}


def read_alignments(folder: Path) -> Alignments:
    try:
        return Alignments.model_validate_json(read_bytes(folder / FILE)) if (folder / FILE).exists() else Alignments()
    except ValidationError:
        raise InputError(f"{folder / FILE} is damaged, or from a newer judgekit. Restore it, or delete it.") from None


def write_alignments(alignments: Alignments, folder: Path) -> None:
    write_text(folder / FILE, alignments.model_dump_json(indent=1, exclude_defaults=True) + "\n")
