"""What a revision will do to a project's labels, judges and certificates, worked out before it is made."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, replace

from judgekit.certificates.certificate import Certificate
from judgekit.certificates.check import insist_on_project
from judgekit.certificates.withdraw import certificates_of
from judgekit.core.errors import InputError, NotCertified, counted, listed
from judgekit.core.rubric import Dimension
from judgekit.formats.config.project import ProjectConfig
from judgekit.store import grades
from judgekit.store.current import Labels, recorded_now
from judgekit.store.database import Store


@dataclass(frozen=True)
class Effects:
    """What a step will do. `lines` says it in sentences."""

    does: str
    """The step itself, in a sentence."""
    stale_labels: int = 0
    """The labels that stop counting. Their items are asked again."""
    stale_verdicts: int = 0
    """The imported verdicts that stop counting."""
    certificates: tuple[str, ...] = ()
    """The judges whose certificates hold now, and will not until they are calibrated again."""
    removed: tuple[str, ...] = ()
    """The judges that `align` made, and that will be gone."""

    @property
    def lines(self) -> list[str]:
        """Return the step, and a sentence for each thing that it touches or leaves alone."""
        labels, verdicts = counted(self.stale_labels, "label"), counted(self.stale_verdicts, "imported verdict")
        return [
            self.does,
            f"{labels} will go stale, and be asked for again." if self.stale_labels else "No label goes stale.",
            *[f"{verdicts} will go stale."] * bool(self.stale_verdicts),
            f"No longer certified, until calibrated again: {listed(self.certificates)}."
            if self.certificates
            else "No certificate changes.",
            *[f"Gone, until aligned again: {listed(self.removed)}."] * bool(self.removed),
        ]


def of_criteria(config: ProjectConfig, store: Store, new: Dimension, *, labels_hold: bool) -> Effects:
    """Return the effects of writing a dimension's new criteria and examples to the rubric."""
    after, labels = replace(config, rubric=config.rubric.having(new)), Labels(store, config.rubric)
    recorded = recorded_now(store, config.rubric, grades.editions(store))
    versions = labels.versions.of(store, {each.item for each in recorded})
    reworded = new.version != config.rubric.by_name[new.name].version
    return Effects(
        f"{config.settings.rubric} gets the new wording of {new.name}, which experts read too.",
        sum(each.dimension == new.name for each in labels.current) if reworded and not labels_hold else 0,
        sum(each.dimension == new.name and not versions.stale(each) for each in recorded) if reworded else 0,
        tuple(each.name for each in standing_certificates(config) if not _holds(each, after)),
        tuple(name for name in config.judges if name not in after.judges),
    )


def of_prompt(config: ProjectConfig, file: str) -> Effects:
    """Return the effects of changing a prompt's file, on every judge that is made from it."""
    path, made = (config.folder / file).resolve(), config.alignments
    users = {
        name
        for name, each in config.settings.judges.items()
        if each.prompt and (config.folder / each.prompt).resolve() == path
    }
    does = f"{file}, the prompt of {listed(sorted(users))}, gets the new text. The rubric stays as it is."
    users |= {name for name, each in made.taught.items() if each.of in users}
    users |= {name for name, each in made.blends.items() if each.sources & users}
    return Effects(does, certificates=tuple(each.name for each in standing_certificates(config) if each.name in users))


def standing_certificates(config: ProjectConfig) -> Collection[Certificate]:
    """Return the certificates that vouch for something, and whose judges are as they were."""
    vouching = (each for each in certificates_of(config) if any(own.vouches for own in each.dimensions.values()))
    return [each for each in vouching if _holds(each, config)]


def _holds(certificate: Certificate, config: ProjectConfig) -> bool:
    with suppress(NotCertified, InputError):
        insist_on_project(certificate, config)
        return True
    return False
