"""Withdrawing a certificate when the evidence under it is changed or removed."""

import operator
from collections.abc import Iterator
from contextlib import suppress

from judgekit.certificates.certificate import Certificate, Status
from judgekit.certificates.files import FOLDER, certificate_path, read_certificate, write_certificate
from judgekit.core.errors import JudgekitError, listed
from judgekit.core.rubric import Rubric
from judgekit.formats.config.project import ProjectConfig
from judgekit.store import events, grades, undo
from judgekit.store.current import Labels, recorded_now
from judgekit.store.database import Position, Store
from judgekit.store.evidence import Evidence, only_added_to


class Audit:
    """Holds a project's certificates against its database, as it was when each was issued and as it is now."""

    def __init__(self, config: ProjectConfig, store: Store) -> None:
        self._config, self._store, self._now = config, store, store.position()
        self._read: dict[tuple[str, Position], Evidence] = {}

    def reviewed(self, certificate: Certificate) -> Certificate:
        """Return the certificate, withdrawn on each dimension whose evidence is no longer what it was.

        A database with no labels says nothing: a fresh checkout has the certificates and not the database.
        """
        by_time = self._store.position(certificate.issued)
        then = Position(*certificate.position) if certificate.position else by_time
        same_rows = all(map(operator.le, then, by_time, strict=True))  # or else the database was restored or rebuilt
        if certificate.project_bars is None:
            return certificate
        if events.last(self._store, events.ImportUndone):  # rows are gone, so only the digests can tell
            then = undo.surviving(self._store, then, certificate.issued)
        elif not self._now.labels or (same_rows and only_added_to(self._store, then)):
            return certificate
        dimensions, name, rubric = dict(certificate.dimensions), certificate.name, self._config.rubric
        defined = {dimension.name: dimension.definition for dimension in rubric.dimensions}
        if certificate.judge and any(defined.get(each) != status.definition for each, status in dimensions.items()):
            rubric = certificate.judge.rubric  # the edit may yet be undone
        for dimension in rubric.dimensions:
            status = dimensions.get(dimension.name)
            if status and status.vouches and status.definition == dimension.definition:
                before, now = self._evidence(rubric, then), self._evidence(rubric, self._now)
                own = name, dimension.name, certificate.judge.columns if certificate.judge else ()
                if (issued_on := status.evidence.get("digest")) in (None, before.digest(*own)):
                    what = before.changed_in(now, *own)
                else:  # this database was restored, rebuilt from files, or had an import undone
                    what = "the database" * (issued_on != now.digest(*own))
                if what:
                    summary = f"What it was measured on has changed since: {what}."
                    dimensions[dimension.name] = status.ended(Status.WITHDRAWN, summary)
        return certificate.model_copy(update={"dimensions": dimensions})

    def _evidence(self, rubric: Rubric, position: Position) -> Evidence:
        store, key = self._store, (rubric.model_dump_json(), position)
        if key not in self._read:
            with store.as_of(position):
                recorded = [name for name in grades.editions(store) if name not in self._config.judges]
                self._read[key] = Evidence(Labels(store, rubric), recorded_now(store, rubric, recorded))
        return self._read[key]


def withdraw_outdated(config: ProjectConfig, store: Store) -> list[str]:
    """Withdraw, in its file, each certificate whose evidence has changed. Return a notice for each."""
    audit, notices = Audit(config, store), []
    for old in certificates_of(config):
        if (new := audit.reviewed(old)) != old:
            write_certificate(new, config.folder)
            names = listed(name for name, status in new.dimensions.items() if status != old.dimensions[name])
            notices.append(f"Withdrew the certificate of {old.name} on {names}, since its evidence changed.")
    return notices


def reject_twins(config: ProjectConfig, certificate: Certificate) -> None:
    """Where a judge is rejected, end the certificates that it has under other names."""
    rejected = {name: each for name, each in certificate.dimensions.items() if each.status is Status.REJECTED}
    for same in certificates_of(config) if rejected and certificate.fingerprint else ():
        ended = {
            name: status.ended(Status.REJECTED, f"Rejected as {certificate.name}. {rejected[name].summary}")
            for name, status in same.dimensions.items()
            if same.fingerprint == certificate.fingerprint and name in rejected and status.vouches
        }
        if ended:
            write_certificate(same.model_copy(update={"dimensions": same.dimensions | ended}), config.folder)


def certificates_of(config: ProjectConfig) -> Iterator[Certificate]:
    """Yield a project's certificates, less any that vouch for nothing because they cannot be read."""
    for path in sorted((config.folder / FOLDER).glob("*.json")):
        with suppress(JudgekitError):
            if certificate_path(config.folder, (certificate := read_certificate(path)).name) == path:
                yield certificate
