"""Read YAML settings into their model, with errors that name the line."""

import json
import re
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from judgekit.core.errors import InputError, quoted, suggestion
from judgekit.core.settings import FieldError, Settings, setting_key
from judgekit.formats.text import open_text

MAX_BYTES = 1024**2
MAX_DEPTH = 20
MAX_NODES = 100_000  # counted with aliases expanded

_LITERAL = re.compile(r"true|false|null|-?(0|[1-9]\d{0,99})(\.\d+)?", re.IGNORECASE | re.ASCII)

Place = tuple[str, ...]


def read_settings[Model: Settings](path: Path, model: type[Model]) -> Model:
    """Read a YAML file and return it as `model`. Raise `InputError`, with the line, if it is not valid."""
    reader = Reader(path)
    return validated(model, reader.read(), reader.place)


def validated[Model: Settings](model: type[Model], data: object, place: Callable[[Place], str]) -> Model:
    """Return data as `model`, or raise `InputError` with up to five of its faults.

    Args:
        model: The class of the settings.
        data: The values as they were read.
        place: Returns where the value at a path of keys was written, for the message.
    """
    try:
        return model.model_validate(data)
    except ValidationError as error:
        # A misspelt key is also reported as a missing one; the misspelling is the cause.
        errors = sorted(error.errors(), key=lambda detail: detail["type"] == "missing")
        raise InputError("\n".join(_explain(detail, model, place) for detail in errors[:5])) from None


def _explain(error: ErrorDetails, model: type[Settings], place: Callable[[Place], str]) -> str:
    cause = error.get("ctx", {}).get("error")
    path = (*error["loc"], *(cause.path if isinstance(cause, FieldError) else ()))
    field = next((key for key in reversed(path) if isinstance(key, str)), "the file")
    if error["type"] == "extra_forbidden":
        message = f"{quoted(field)} is not a setting here. {suggestion(field, _fields(model, path[:-1]))}"
    elif error["type"] == "missing" and isinstance(path[-1], str):
        message = f"{field} is missing."
    elif cause:
        message = f"{field}: {cause}."
    elif error["type"] == "model_type":
        message = f"{field} should hold settings, written as name: value."
    else:
        rule = error["msg"].replace("valid tuple", "list").replace("valid string", "text (put it in quotes)")
        given = f", not {quoted(error['input'])}" if isinstance(error["input"], str | float) else ""
        message = f"{field}: {rule[0].lower()}{rule[1:]}{given}."
    return f"{place(tuple(map(str, path)))}: {message}"


def _fields(model: type[Settings], path: tuple[str | int, ...]) -> list[str]:
    for key in path:
        if isinstance(key, str) and key in model.model_fields:
            annotation = model.model_fields[key].annotation
            inner = (kind for kind in (annotation, *get_args(annotation)) if isinstance(kind, type))
            model = next((kind for kind in inner if issubclass(kind, Settings)), model)
    return list(model.model_fields)


class Reader:
    """Reads YAML with every scalar kept as typed, so that levels such as `no`, `007` and `1.10` survive.

    Below the keys in `data`, which hold JSON-like data, an unquoted number, true, false or null is that value.
    """

    def __init__(self, path: Path, data: Collection[str] = (), room: int = 1) -> None:
        """Prepare to read `path`. `room` multiplies the limits on its size and on its number of values."""
        self._path, self._data, self._room = path, set(data), room
        self._lines: dict[Place, int] = {(): 1}
        self._nodes = 0

    def read(self) -> Any:
        """Return the file as dicts, lists and scalars. Raise `InputError` if it is not YAML or is over a limit."""
        try:
            root = yaml.compose(open_text(self._path, MAX_BYTES * self._room), yaml.SafeLoader)
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            hint = "Indent with spaces, and put quotes around text that has a colon in it."
            raise InputError(f"{self._path}, line {line}: not valid YAML ({error.problem}). {hint}") from None
        except yaml.YAMLError as error:
            raise InputError(f"{self._path}: not valid YAML ({' '.join(str(error).split())}).") from None
        except RecursionError:
            raise InputError(f"{self._path}: nested deeper than the limit of {MAX_DEPTH} levels.") from None
        if root is None:
            raise InputError(f"{self._path}: the file is empty.")
        return self._value(root, ())

    def place(self, path: Place) -> str:
        """Return the file and line of the value at a path of keys, or of its nearest parent that was written."""
        while path not in self._lines:
            path = path[:-1]
        return f"{self._path}, line {self._lines[path]}"

    def _value(self, node: yaml.Node, path: Place) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        self._nodes += 1
        if len(path) > MAX_DEPTH or self._nodes > MAX_NODES * self._room:
            limits = f"{MAX_DEPTH} levels of nesting or {MAX_NODES * self._room:,} values, aliases included"
            raise InputError(f"{self.place(path)}: past the limit of {limits}.")
        if isinstance(node, yaml.SequenceNode):
            return [self._value(child, (*path, str(index))) for index, child in enumerate(node.value)]
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, path)
        if isinstance(node, yaml.ScalarNode) and not node.style and not self._data.isdisjoint(path):
            return json.loads(node.value.lower()) if _LITERAL.fullmatch(node.value) else node.value
        return node.value

    def _mapping(self, node: yaml.Node, path: Place) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        seen = set()
        for key, child in node.value:
            name = key.value if isinstance(key, yaml.ScalarNode) else ""
            inner = (*path, setting_key(name))
            self._lines[inner] = key.start_mark.line + 1
            same = name.casefold() if self._data.isdisjoint(path) else name
            if not name or same in seen:
                raise InputError(
                    f"{self.place(inner)}: {f'{quoted(name)} is there twice' if name else 'a key is not text'}."
                )
            seen.add(same)
            value = None if child.tag.endswith(":null") else self._value(child, inner)
            sources = value if isinstance(value, list) else [value]
            if key.tag.endswith(":merge") and all(isinstance(source, dict) for source in sources):
                merged = {name: entry for source in reversed(sources) for name, entry in source.items()}
            else:
                own[name] = value
        return merged | own
