"""A project's files, and the judges that they define."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from pydantic import Field, field_validator

from judgekit.core.digest import digest
from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.remedies import Command
from judgekit.core.rubric import NO_RUBRIC, Rubric
from judgekit.core.settings import FieldError, Settings
from judgekit.core.thresholds import Share, Thresholds
from judgekit.formats.config.aligned import Alignments, Tuned, read_alignments
from judgekit.formats.config.reader import MAX_BYTES, read_settings, validated
from judgekit.formats.config.rubric import read_rubric
from judgekit.formats.text import open_text
from judgekit.judging.build import blend_spec
from judgekit.judging.live import LiveJudge
from judgekit.judging.settings import JudgeSettings, RunSettings

SETTINGS, DATABASE, RUBRIC, REPORTS = "judgekit.yaml", "judgekit.db", "rubric.yaml", "reports"
VALID_DAYS = 90


class Overlap(Settings):
    """Which items two experts label: the first so many, and this share of the rest."""

    first: int = Field(50, ge=0)
    share: Share = 0.3


class ProjectSettings(Settings):
    """judgekit.yaml"""

    rubric: str = RUBRIC
    judges: dict[str, JudgeSettings] = Field({})
    gate: Thresholds = Thresholds()
    overlap: Overlap = Overlap()
    valid_days: float = Field(VALID_DAYS, gt=0, le=3650)

    @field_validator("judges")
    @classmethod
    def _can_name_a_file(cls, judges: dict[str, JudgeSettings]) -> dict[str, JudgeSettings]:
        for name in judges:
            if not re.fullmatch(r"\w[\w.+-]{0,59}", name):
                raise FieldError("a judge's name is up to 60 letters, digits, dots, dashes and underscores", name)
        return judges


def overrides_from(gate: Mapping[str, object] | None, waive: Sequence[str]) -> Thresholds:
    """Return the thresholds and waivers that were given as options."""
    thresholds = validated(Thresholds, dict(gate or {}), lambda _: "The gate")
    return thresholds.overridden_by(validated(Thresholds, {"waive": list(waive)}, lambda _: "The gate"))


@dataclass(frozen=True)
class ProjectConfig:
    """What a project's files say. The database is no part of it."""

    folder: Path
    settings: ProjectSettings
    rubric: Rubric
    alignments: Alignments

    @classmethod
    def at(cls, folder: Path = Path()) -> Self:
        """Read the project in a folder."""
        if not (folder / SETTINGS).is_file():
            raise InputError(
                f"There is no {SETTINGS} in {folder.resolve()}.", t"Start a project with: {Command('init')}"
            )
        settings = read_settings(folder / SETTINGS, ProjectSettings)
        return cls(folder, settings, read_rubric(_rubric_source(folder, settings)), read_alignments(folder))

    @property
    def rubric_source(self) -> Path | str:
        """The project's own rubric file; or else the name of a ready-made rubric, or "none"."""
        return _rubric_source(self.folder, self.settings)

    @property
    def database(self) -> Path:
        return self.folder / DATABASE

    def thresholds_digest(self, dimensions: Iterable[str]) -> str:
        """Return a digest of the thresholds that the files set for these dimensions."""
        return digest(
            [self.rubric.bars(name, self.settings.gate).model_dump(exclude_defaults=True) for name in dimensions], 16
        )

    @cached_property
    def judges(self) -> dict[str, str]:
        """What each judge that judgekit runs is. An aligned one lasts as long as its members and its dimensions."""
        found = {name: str(each.model or each.function) for name, each in self.settings.judges.items()}
        unedited = partial(self.alignments.unedited, self.rubric)
        for name, tuned in self.alignments.taught.items():
            if tuned.of in self.settings.judges and unedited(dict.fromkeys(tuned.dimensions or tuned.examples)):
                found.setdefault(name, str(tuned))
        for name, blend in self.alignments.blends.items():
            if blend.sources <= found.keys() and unedited(blend.formulas):
                members = (str(blend.tuned.get(member, member)) for member in blend.members)
                found.setdefault(name, f"fitted on {', '.join(members)}")
        return found

    def judge(self, name: str, *, public: bool = False) -> LiveJudge:
        """Return a judge by its name. If `public`, it lacks the examples and the prompt that were learnt from items."""
        if name not in self.judges:
            way_out = suggestion(name, self.judges) if self.judges else "Add it under judges."
            raise InputError(f"{self.folder / SETTINGS} has no judge {quoted(name)}. {way_out}")
        if name in self.settings.judges:
            return self.tuned(name, Tuned(of=name))
        if tuned := self.alignments.taught.get(name):
            return self.tuned(name, tuned, public=public)
        blend = self.alignments.blends[name]
        members = tuple(
            self.tuned(each, own, public=public) if (own := blend.tuned.get(each)) else self.judge(each, public=public)
            for each in blend.members
        )
        formulas = self.alignments.unedited(self.rubric, blend.formulas)
        spec = blend_spec({each.name: each.spec for each in members}, formulas, self.rubric)
        return LiveJudge(name, spec, RunSettings(), members)

    def prompt_of(self, name: str) -> str | None:
        """Return the text of the own prompt of a judge in judgekit.yaml, or None if it has none."""
        file = self.settings.judges[name].prompt
        return open_text(self.folder / file, MAX_BYTES).read() if file else None

    def tuned(self, name: str, tuned: Tuned, *, public: bool = False) -> LiveJudge:
        """Return a judge of judgekit.yaml with these changes, under this name."""
        settings = self.settings.judges[tuned.of]
        try:
            template = self.prompt_of(tuned.of)
            spec = self.alignments.spec(tuned, settings, self.rubric, self.folder, template, public=public)
            return LiveJudge(name, spec, settings.running)
        except InputError as error:
            raise error.amended(f"{self.folder / SETTINGS}, judge {tuned.of}: ") from None


def _rubric_source(folder: Path, settings: ProjectSettings) -> Path | str:
    if settings.rubric == NO_RUBRIC:  # until someone writes one
        return folder / RUBRIC if (folder / RUBRIC).exists() else NO_RUBRIC
    own = folder / settings.rubric
    return own if own.exists() or own.suffix else settings.rubric
