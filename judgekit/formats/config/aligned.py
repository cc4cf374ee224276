"""aligned.json: the judges that `judgekit align` has made of those in judgekit.yaml."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from judgekit.core.digest import digest
from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError
from judgekit.core.remedies import Command
from judgekit.core.rubric import Example
from judgekit.formats.config.private import private_path, write_private
from judgekit.formats.text import read_bytes
from judgekit.judging.spec import Formula, Record

FILE = "aligned.json"

type Examples = dict[str, tuple[Example, ...]]
_EXAMPLES = TypeAdapter[Examples](Examples)


class Taught(Record):
    """A judge with further worked examples in its prompt, by dimension."""

    of: str
    examples: Examples = {}
    """They hold items' text and experts' notes, so on disk they are in a private file."""
    digest: str = ""
    dimensions: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        """The digest of the examples."""
        return self.digest or digest(_EXAMPLES.dump_json(self.examples), 16)

    def read(self, folder: Path) -> Examples:
        """Return the examples."""
        if self.examples:
            return self.examples
        path = private_path(folder, f"examples-{self.name}.json")
        if not path.exists() or digest(content := read_bytes(path), 16) != self.name:
            way_out = t"Copy it from where the judge was aligned, or make new ones with: {Command('align')}"
            raise InputError(f"{path}, which holds the examples for {self.of}, is missing or edited.", way_out)
        return _EXAMPLES.validate_json(content)

    def stored(self, folder: Path) -> Taught:
        """Write the examples to their private file, and return this without them."""
        if self.examples:
            write_private(folder, f"examples-{self.name}.json", _EXAMPLES.dump_json(self.examples))
        return Taught(of=self.of, digest=self.name, dimensions=self.dimensions or tuple(self.examples))


class Blend(Record):
    """A judge whose verdicts are fitted on those of others, by dimension."""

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
    """Write aligned.json, which holds no item's text."""
    taught = {name: each.stored(folder) for name, each in alignments.taught.items()}
    write_text(
        folder / FILE,
        alignments.model_copy(update={"taught": taught}).model_dump_json(indent=1, exclude_defaults=True) + "\n",
    )
