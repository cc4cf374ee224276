"""judgekit tells you whether an LLM judge may stand in for your experts."""

lazy from judgekit import agreement, testing
lazy from judgekit.api import align, calibrate, check, estimate
lazy from judgekit.certificates.judge import Judge
lazy from judgekit.certificates.load import load, load_uncertified
lazy from judgekit.core.errors import CouldNotFinish, InputError, JudgekitError, NotCertified
lazy from judgekit.core.item import Item
lazy from judgekit.core.rubric import Dimension, Rubric
lazy from judgekit.formats.config.rubric import read_rubric
lazy from judgekit.judging.verdict import Verdict
lazy from judgekit.project import Project
lazy from judgekit.release.api import evaluate, promote
lazy from judgekit.release.monitoring.api import monitor
lazy from judgekit.release.tools import event, tool
lazy from judgekit.report import Report

__all__ = [
    "CouldNotFinish",
    "Dimension",
    "InputError",
    "Item",
    "Judge",
    "JudgekitError",
    "NotCertified",
    "Project",
    "Report",
    "Rubric",
    "Verdict",
    "agreement",
    "align",
    "calibrate",
    "check",
    "estimate",
    "evaluate",
    "event",
    "load",
    "load_uncertified",
    "monitor",
    "promote",
    "read_rubric",
    "testing",
    "tool",
]
