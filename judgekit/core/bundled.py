"""Where the ready-made rubrics and data sets are."""

from pathlib import Path

_PARENT = Path(__file__).resolve().parents[2]

# A wheel keeps both folders under one name of our own; a checkout has them at its top.
_ROOT = _PARENT / "judgekit_data" if (_PARENT / "judgekit_data").is_dir() else _PARENT

RUBRICS = _ROOT / "rubrics"
DATASETS = _ROOT / "datasets"
