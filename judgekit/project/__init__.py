"""A project: a folder with judgekit.yaml, a rubric, a database, certificates and reports."""

from judgekit.project.project import Project

__all__ = ["Project"]
