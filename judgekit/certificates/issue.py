"""From a calibration's results to a judge's certificate."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from typing import Any

from judgekit.agreement.estimate import Estimate
from judgekit.calibration.checks.decision import Status
from judgekit.calibration.results import Results
from judgekit.certificates.certificate import FORMAT, VALID_DAYS, Certificate, DimensionStatus


def certify(
    results: Results, judge: str, /, *, since: datetime | None = None, days: float = VALID_DAYS, **live: Any
) -> Certificate:
    """It expires `days` after `since`, the time of the oldest sample. `live` are a live judge's own fields."""
    now = datetime.now(UTC).replace(microsecond=0)
    graded = {name: result for name, result in results.judges[judge].items() if result.graded}
    dimensions = {
        name: DimensionStatus(
            status=result.status.value,
            provisional=result.provisional,
            summary=result.summary,
            waived=tuple(str(check) for check, found in result.checks.items() if found.status is Status.WAIVED),
            definition=results.dimensions[name].definition,
            evidence={
                "n": result.n,
                "agreement": asdict(result.agreement),
                "more_labels": result.more_labels,
                "labels": results.humans[name].origins,
                "holdout_only": "in the dev split" in result.exclusions,
                "checks": {str(check): str(found.status) for check, found in result.checks.items()},
                "measures": {
                    measure.name: {key: round(value, 4) for key, value in asdict(measure.figure).items()}
                    for check, found in result.checks.items()
                    for measure in found.measures
                    if isinstance(measure.figure, Estimate) and check != "slices"
                },
                "pass_fail": result.pass_fail and asdict(result.pass_fail),
                "bars": results.dimensions[name].bars.model_dump(mode="json"),
            },
        )
        for name, result in (graded or results.judges[judge]).items()
    }
    expires = (since or now) + timedelta(days=days)
    fields = {"fingerprint": None, **live}
    return Certificate(
        format=FORMAT, name=judge, issued=now, expires=expires, tries=results.tries, dimensions=dimensions, **fields
    )
