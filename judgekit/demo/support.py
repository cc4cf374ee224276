"""The bundled support study, with the demo's judges."""

import inspect

from judgekit.core.bundled import DATASETS
from judgekit.demo import judges, simulated
from judgekit.formats.config.project import SETTINGS

CREDIT = "The transcripts are generated. The judges are code; the simulated ones have a bias put in."

_SETTINGS = """\
rubric: rubric.yaml
judges:
  ledger-rules: {function: "support_judges:ledger_rules"}
  keyword-rules: {function: "support_judges:keyword_rules"}
  simulated-wordy: {function: "simulated_judges:simulated_wordy"}
  simulated-first: {function: "simulated_judges:simulated_first"}
  # luna: {model: "openai:gpt-6-luna", samples: 3}
"""


def files() -> dict[str, str]:
    """Return the demo project as text by file name. The judges' code is included, for the user to edit."""
    study = {
        name: (DATASETS / "support" / name).read_text("utf-8") for name in ("rubric.yaml", "items.jsonl", "labels.csv")
    }
    return study | {
        SETTINGS: _SETTINGS,
        "support_judges.py": inspect.getsource(judges),
        "simulated_judges.py": inspect.getsource(simulated).replace(judges.__name__, "support_judges"),
    }
