"""One report in four forms: terminal, JSON, Markdown and HTML."""

lazy from judgekit.report.report import Report

__all__ = ["Report"]
