"""From a calibration's results to a judge's certificate."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks import decision
from judgekit.calibration.results import Exclusion, Results
from judgekit.certificates.certificate import FORMAT, Certificate, DimensionStatus, Status
from judgekit.core.thresholds import CheckName
from judgekit.formats.config.project import VALID_DAYS
lazy from judgekit.store.evidence import Evidence


def certify(
    results: Results,
    judge: str,
    evidence: Evidence | None = None,
    /,
    since: datetime | None = None,
    days: float = VALID_DAYS,
    **live: Any,
) -> Certificate:
    """Return a judge's certificate. It expires `days` after `since`, the time of the oldest sample.

    Args:
        evidence: What it rests on in its project.
        live: The fields that describe a judge that judgekit runs.
    """
    now = datetime.now(UTC).replace(microsecond=0)
    graded = {name: result for name, result in results.judges[judge].items() if result.graded}
    dimensions = {
        name: DimensionStatus(
            status=Status(result.status),
            provisional=result.provisional,
            summary=result.summary,
            waived=tuple(
                str(check) for check, found in result.checks.items() if found.status is decision.Status.WAIVED
            ),
            definition=results.dimensions[name].definition,
            evidence={
                "digest": evidence and evidence.digest(judge, name, live["judge"].columns if live else ()),
                "n": result.n,
                "agreement": asdict(result.agreement),
                "agreement_90": asdict(result.agreement_90),
                "risk": result.risk,
                "levels": result.levels,
                "more_labels": result.more_labels,
                "more_labels_range": result.more_labels_range and list(result.more_labels_range),
                "labels": results.humans[name].origins,
                "holdout_only": Exclusion.DEV in result.exclusions,
                "checks": {str(check): str(found.status) for check, found in result.checks.items()},
                "measures": {
                    measure.name: {key: round(value, 4) for key, value in asdict(measure.figure).items()}
                    for check, found in result.checks.items()
                    for measure in found.measures
                    if isinstance(measure.figure, Estimate) and check is not CheckName.SLICES
                },
                "pass_fail": result.pass_fail and asdict(result.pass_fail),
                "bars": results.dimensions[name].bars.model_dump(mode="json"),
            },
        )
        for name, result in (graded or results.judges[judge]).items()
    }
    expires = (since or now) + timedelta(days=days)
    fields: dict[str, Any] = {"fingerprint": None, **live}
    for result in results.judges[judge].values():  # a judge grades its dimensions together, at one cost
        fields |= {"dollars_per_1000": result.dollars_per_1000, "seconds_per_item": result.seconds_per_item}
    return Certificate(
        format=FORMAT, name=judge, issued=now, expires=expires, tries=results.tries, dimensions=dimensions, **fields
    )
