"""JUnit XML, which every CI system shows."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree

from judgekit.core.errors import printable

_COUNTS = {"failure": "failures", "error": "errors", "skipped": "skipped"}


class Test(NamedTuple):
    """One test case of a suite."""

    group: str
    name: str
    mark: str | None
    """failure, error or skipped. None for a pass."""
    message: str


def to_junit(suites: Mapping[str, Sequence[Test]]) -> str:
    """Return the XML for these suites, by title."""
    root = ElementTree.Element("testsuites")
    for title, tests in suites.items():
        counts = {plural: str(sum(test.mark == mark for test in tests)) for mark, plural in _COUNTS.items()}
        suite = ElementTree.SubElement(root, "testsuite", counts, name=title, tests=str(len(tests)))
        for group, name, mark, message in tests:
            test = ElementTree.SubElement(suite, "testcase", classname=_text(group), name=_text(name))
            if mark:
                ElementTree.SubElement(test, mark, message=_text(message))
    return ElementTree.tostring(root, "unicode")


def _text(text: str) -> str:
    """Return the text without the characters that XML cannot hold."""
    return printable(text).replace("\ufffe", "\ufffd").replace("\uffff", "\ufffd")
