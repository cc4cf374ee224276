"""aligned.json: the judges that `judgekit align` has made of those in judgekit.yaml."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from judgekit.core.digest import digest
from judgekit.core.drafts import write_text
from judgekit.core.errors import InputError, counted
from judgekit.core.remedies import Command
from judgekit.core.rubric import Example, Rubric
from judgekit.formats.config.private import private_path, write_private
from judgekit.formats.text import read_bytes
from judgekit.judging.build import build_spec
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.spec import Formula, JudgeSpec, Record

FILE = "aligned.json"

type Examples = dict[str, tuple[Example, ...]]
_EXAMPLES = TypeAdapter[Examples](Examples)


class Tuned(Record):
    """One of the user's judges with other settings, further worked examples or a rewritten prompt.

    The examples and the prompt may hold items' text and experts' notes. So on disk they are in private files, and
    only their digests are here.
    """

    of: str
    settings: dict[str, Any] = {}
    examples: Examples = {}
    digest: str = ""
    """Of the examples."""
    prompt: str = ""
    """In place of the judge's own prompt; or else further guidance in judgekit's."""
    prompt_digest: str = ""
    dimensions: tuple[str, ...] = ()
    """The dimensions that it was tuned on."""

    @property
    def examples_file(self) -> str:
        """The name of the private file that holds the examples, or "" if there are none."""
        return self._digests[0] and f"examples-{self._digests[0]}.json"

    @property
    def prompt_file(self) -> str:
        """The name of the private file that holds the prompt, or "" if it is not rewritten."""
        return self._digests[1] and f"prompt-{self._digests[1]}.txt"

    def __str__(self) -> str:
        changes = ["worked examples"] * bool(self.examples_file) + ["a rewritten prompt"] * bool(self.prompt_file)
        changes += ["token probabilities"] * ("probabilities" in self.settings)
        changes += [counted(self.settings["samples"], "sample")] if "samples" in self.settings else []
        return f"{self.of} with {', '.join(changes)}"

    def whole(self, folder: Path) -> Tuned:
        """Return this with what its private files hold."""

        def read(name: str, expected: str) -> bytes:
            path = private_path(folder, name)
            if not path.exists() or digest(content := read_bytes(path), 16) != expected:
                way_out = t"Copy it from where the judge was aligned, or make a new one with: {Command('align')}"
                raise InputError(f"{path}, which holds what {self.of} learnt, is missing or edited.", way_out)
            return content

        found: dict[str, object] = {}
        if self.digest:
            found["examples"] = _EXAMPLES.validate_json(read(self.examples_file, self.digest))
        if self.prompt_digest:
            found["prompt"] = read(self.prompt_file, self.prompt_digest).decode()
        return self.model_copy(update=found)

    def stored(self, folder: Path) -> Tuned:
        """Write the examples and the prompt to their private files, and return this without them."""
        if self.examples:
            write_private(folder, self.examples_file, _EXAMPLES.dump_json(self.examples))
        if self.prompt:
            write_private(folder, self.prompt_file, self.prompt.encode())
        (examples, prompt), dimensions = self._digests, self.dimensions or tuple(self.examples)
        return Tuned(of=self.of, settings=self.settings, digest=examples, prompt_digest=prompt, dimensions=dimensions)

    @property
    def _digests(self) -> tuple[str, str]:
        return (
            self.digest or (digest(_EXAMPLES.dump_json(self.examples), 16) if self.examples else ""),
            self.prompt_digest or (digest(self.prompt.encode(), 16) if self.prompt else ""),
        )


class Blend(Record):
    """A judge whose verdicts are fitted on those of others, by dimension."""

    formulas: dict[str, Formula]
    tuned: dict[str, Tuned] = {}
    """Those of its members that are no judges of the project, and so are never gated on their own."""

    @property
    def members(self) -> list[str]:
        return list(dict.fromkeys(member for formula in self.formulas.values() for member in formula.weights))

    @property
    def sources(self) -> set[str]:
        """The judges of the project that it is made of."""
        return {self.tuned[member].of if member in self.tuned else member for member in self.members}


class Alignments(Record):
    wordings: dict[str, str] = {}
    """The version of each dimension that they were fitted on. After an edit, they no longer apply to it."""
    taught: dict[str, Tuned] = {}
    blends: dict[str, Blend] = {}

    def unedited[Part](self, rubric: Rubric, by_dimension: dict[str, Part]) -> dict[str, Part]:
        """Return the parts for those dimensions whose wording is still what was fitted on."""
        now = {each.name for each in rubric.dimensions if self.wordings.get(each.name) == each.version}
        return {name: part for name, part in by_dimension.items() if name in now}

    def spec(
        self, tuned: Tuned, settings: JudgeSettings, rubric: Rubric, folder: Path, template: str | None, *, public: bool
    ) -> JudgeSpec:
        """Return the spec of a tuned judge, as `build_spec` does. If `public`, it lacks what was learnt from items."""
        settings, learnt = settings.model_copy(update=tuned.settings), [*filter(None, tuned._digests)]
        if not learnt:
            return build_spec(settings, rubric, folder, template)
        whole = Tuned(of=tuned.of) if public else tuned.whole(folder)
        more, guidance = self.unedited(rubric, whole.examples), whole.prompt if template is None else ""
        dimensions = tuple(
            each.model_copy(update={"examples": each.examples + more.get(each.name, ())}) for each in rubric.dimensions
        )
        instructions = "\n\n".join(filter(None, [rubric.instructions, guidance]))
        taught = Rubric(name=rubric.name, instructions=instructions, dimensions=dimensions, gate=rubric.gate)
        spec = build_spec(settings, taught, folder, template and (whole.prompt or template))
        own = [each.model_dump()["examples"] for each in rubric.dimensions]
        return JudgeSpec(**spec.plain(), examples=digest([*learnt, own], 16))


def read_alignments(folder: Path) -> Alignments:
    try:
        return Alignments.model_validate_json(read_bytes(folder / FILE)) if (folder / FILE).exists() else Alignments()
    except ValidationError:
        raise InputError(f"{folder / FILE} is damaged, or from a newer judgekit. Restore it, or delete it.") from None


def write_alignments(alignments: Alignments, folder: Path) -> None:
    """Write aligned.json, which holds no item's text."""

    def stored(judges: dict[str, Tuned]) -> dict[str, Tuned]:
        return {name: each.stored(folder) for name, each in judges.items()}

    blends = {name: Blend(formulas=each.formulas, tuned=stored(each.tuned)) for name, each in alignments.blends.items()}
    public = Alignments(wordings=alignments.wordings, taught=stored(alignments.taught), blends=blends)
    write_text(folder / FILE, public.model_dump_json(indent=1, exclude_defaults=True) + "\n")
