"""Putting a judge into judgekit.yaml, with every other line left as it is."""

import math
import re
from collections.abc import Mapping
from typing import Any

import yaml


def with_judge(text: str, name: str, settings: Mapping[str, Any]) -> str:
    """Return the text of a judgekit.yaml with this judge added, or in place of the one of its name."""
    entry = _flow({name: dict(settings)})[1:-1]
    root = yaml.compose(text, yaml.SafeLoader)
    assert isinstance(root, yaml.MappingNode)
    key, judges = next(((key, value) for key, value in root.value if key.value.lower() == "judges"), (None, None))
    if key is None or judges is None:
        return _inserted(text, len(text), f"judges:\n  {entry}")
    if not isinstance(judges, yaml.MappingNode):
        return _inserted(
            text[: key.end_mark.index] + ":" + text[judges.end_mark.index :], key.end_mark.index, f"  {entry}"
        )
    for own, value in judges.value:
        if own.value == name:
            return text[: own.start_mark.index] + entry + text[_end(value) :]
    if judges.flow_style:
        at = _end(judges.value[-1][1]) if judges.value else judges.start_mark.index + 1
        return text[:at] + ", " * bool(judges.value) + entry + text[at:]
    return _inserted(text, _end(judges) - 1, " " * judges.value[0][0].start_mark.column + entry)


def _flow(content: object) -> str:
    return yaml.safe_dump(content, default_flow_style=True, allow_unicode=True, sort_keys=False, width=math.inf).strip()


def _end(node: yaml.Node) -> int:
    """Return where a node's own text ends. A block's end mark lies after the comments that follow it."""
    if isinstance(node, yaml.CollectionNode) and not node.flow_style:
        return _end(node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1])
    return int(node.end_mark.index)


def _inserted(text: str, after: int, line: str) -> str:
    """Return the text with a line added below the one that holds the place `after`."""
    end = re.compile(r"\n|\Z").search(text, after)
    head, tail = (text[: end.end()], text[end.end() :]) if end else (text, "")
    return f"{head}{'' if head.endswith('\n') else '\n'}{line}\n{tail}"
