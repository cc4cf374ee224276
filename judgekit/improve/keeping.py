"""Making the recommended judge a judge of the project. No other candidate is kept, since each would be an attempt."""

from collections.abc import Mapping
from dataclasses import replace

import pandas as pd

from judgekit.calibration.study import Study
from judgekit.certificates.withdraw import withdraw_outdated
from judgekit.core.errors import listed
from judgekit.formats.config.aligned import Alignments, Blend, Tuned, write_alignments
from judgekit.formats.config.private import PRIVATE, write_private
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.options import Options
from judgekit.improve.effects import standing_certificates
from judgekit.improve.problems import verdict_rows
from judgekit.improve.results import Alignment, Recommendation
from judgekit.improve.writer import diff_of
from judgekit.store import events, grades
from judgekit.store.database import Store
from judgekit.store.importing import import_files


def lasting(config: ProjectConfig, only: str | None) -> Alignments:
    """Return the earlier aligned judges that stay: the certified ones, and those not made from the `only` judge."""
    made = config.alignments
    names = {each.name for each in standing_certificates(config) if each.certified}
    if only:
        names |= {name for name, each in made.taught.items() if each.of != only}
        names |= {name for name, each in made.blends.items() if only not in each.sources}
    blends = {
        name: each.model_copy(update={"formulas": made.unedited(config.rubric, each.formulas)})
        for name, each in made.blends.items()
        if name in names and name in config.judges
    }
    names.update(*(each.sources for each in blends.values()))
    taught = {name: each for name, each in made.taught.items() if name in names and name in config.judges}
    wordings = {each.name: each.version for each in config.rubric.dimensions}
    return Alignments(wordings=wordings, taught=taught, blends=blends)


def keep(
    config: ProjectConfig, store: Store, study: Study, found: Alignment, earlier: Alignments, tuned: Mapping[str, Tuned]
) -> Alignment:
    """Store the recommended judges beside the `earlier` ones, and return the alignment with what became of each.

    Args:
        tuned: Each variant that was tried, by its name among the sources.
    """
    judges: dict[str, Tuned | Blend] = {**earlier.taught, **earlier.blends}
    recommendations = []
    for each in found.recommendations:
        candidate = each.aligned.candidate
        if candidate.helps and each.aligned.members[0] in config.settings.judges:
            own = {name: tuned[name].stored(config.folder) for name in candidate.members if name in tuned}
            formulas = {name: fitted.formula for name, fitted in each.aligned.fitted.items()}
            made = Blend(formulas=formulas, tuned=own) if candidate.blended else own[candidate.members[0]]
            judges[name := next((name for name, same in judges.items() if same == made), each.judge)] = made
            prompts = [_with_diff(config, tuned[member]) for member in own if tuned[member].prompt]
            recommendations.append(replace(each, judge=name, prompt=next(iter(prompts), None)))
        else:
            recommendations.append(each)
            if candidate.helps:
                _import(config, store, study, each)
    taught = {name: each for name, each in judges.items() if isinstance(each, Tuned)}
    blends = {name: each for name, each in judges.items() if isinstance(each, Blend)}
    write_alignments(Alignments(wordings=earlier.wordings, taught=taught, blends=blends), config.folder)

    names, editions = {each.judge for each in recommendations}, grades.editions(store)
    imported = [name for name, edition in events.places(store, events.AlignedVerdicts) if editions[name] == edition]
    stay = [name for name in (*judges, *imported) if name not in names]
    gone = [name for name in config.judges if name not in judges and name not in config.settings.judges]
    notes = [f"Kept from an earlier alignment: {listed(stay)}."] * bool(stay)
    notes += [f"Removed, from an earlier alignment: {listed(gone)}."] * bool(gone)
    return replace(found, recommendations=recommendations, notes=notes)


def _with_diff(config: ProjectConfig, tuned: Tuned) -> str:
    """Write what a rewrite changed to a file beside the prompt, and return the prompt's path in the project."""
    diff = diff_of(config.prompt_of(tuned.of) or "", tuned.prompt)
    write_private(config.folder, tuned.prompt_file.removesuffix(".txt") + ".diff", f"{diff}\n".encode())
    return f"{PRIVATE}/{tuned.prompt_file}"


def _import(config: ProjectConfig, store: Store, study: Study, recommended: Recommendation) -> None:
    """Store a judge that was fitted on recorded ones as a recorded judge, in the lineage of its first member."""
    name, first = recommended.judge, recommended.aligned.members[0]
    models = (
        model for table in (study.verdicts, study.scores) for model in table["judge_model"][table["judge"] == first]
    )
    frame = pd.DataFrame(verdict_rows(study, name, recommended.aligned.fitted))
    with store.writing():
        frame = frame.assign(judge_model=next(filter(None, models), ""))
        import_files(config, store, [frame], Options("verdicts"), replace=True)
        events.add(store, [events.AlignedVerdicts(name, grades.editions(store)[name])])
    withdraw_outdated(config, store)
