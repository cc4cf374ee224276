"""Edit YAML in place by splicing its text, so that layout and comments stay as they were typed."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, override

import yaml
from yaml import CollectionNode, MappingNode, Node, ScalarNode, SequenceNode

from judgekit.core.settings import setting_key

type Entry = str | Mapping[str, Any]
type Keys = Sequence[str | int]

_COMMENT = re.compile(r"#[^\r\n]*")
_BREAK = re.compile(r"\r\n|\r|\n")


class _Loader(yaml.SafeLoader):
    """Composes an alias as a scalar at its own place, not as the node that it refers to."""

    @override
    def compose_node(self, parent: Node | None, index: Node | int | None) -> Node:
        parser: Any = self  # its methods have no type hints
        if not parser.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        alias = parser.get_event()
        return ScalarNode("alias", "", alias.start_mark, alias.end_mark)


class Document:
    """YAML text that can be edited at a path of keys and indices. Keys are compared as `setting_key` spells them.

    No edit deletes a comment: one inside text that is replaced or removed gets a line of its own.

    Attributes:
        text: The text with the edits so far.
    """

    def __init__(self, text: str, encoding: str) -> None:
        """Parse the text. New characters that `encoding` lacks are written as escapes."""
        self._encoding = encoding
        self._newline = found[0] if (found := _BREAK.search(text)) else "\n"
        self._parse(text)

    def node(self, keys: Keys) -> Node | None:
        """Return the node at a path, or None if it is not written there."""
        node: Node | None = self._root
        for key in keys:
            if isinstance(key, int):
                node = node.value[key] if isinstance(node, SequenceNode) else None
            else:
                node = pair[1] if (pair := _pair(node, key)) else None
        return node

    def replace(self, keys: Keys, entry: Entry) -> None:
        """Put an entry in place of the value at a path, in the same kind of quotes."""
        node, parent = self._require(keys), self._require(keys[:-1])
        start, end = node.start_mark.index, self._end(node)
        quotes = node.style if isinstance(node, ScalarNode) and node.style in ("'", '"') else None
        written = self._written(entry, _is_flow(parent) or _is_flow(node), node.start_mark.column, quotes)
        self._splice(start, end, " " * (start == end) + written)

    def add_key(self, keys: Keys, key: str, value: str | None = None) -> None:
        """Add a key at the end of the mapping at a path, with a value or with none."""
        mapping = self._require(keys)
        (first, _), (_, last) = mapping.value[0], mapping.value[-1]
        pair = f"{key}:" if value is None else f"{key}: {self._scalar(value, _is_flow(mapping))}"
        if _is_flow(mapping):
            self._splice(self._end(last), self._end(last), f", {pair}" + " []" * (value is None))
        else:
            self._add_line(self._end(last), first.start_mark.column, pair)

    def set_list(self, keys: Keys, entries: Sequence[Entry]) -> None:
        """Put a list in place of a key's value, indented like the file's first list."""
        parent = self._require(keys[:-1])
        if (pair := _pair(parent, str(keys[-1]))) is None:
            raise LookupError(keys)
        start, end = self._code.index(":", pair[0].end_mark.index) + 1, self._end(pair[1])
        if _is_flow(parent):
            self._splice(start, end, f" [{', '.join(self._written(entry, True, 0) for entry in entries)}]")
            return
        column = pair[0].start_mark.column + self._list_indent()
        self._splice(start, end, "")
        after = self._require(keys).start_mark.index  # a comment may have moved above the key
        for entry in reversed(entries):
            self._add_line(after, column, "- " + self._written(entry, False, column + 2))

    def insert(self, keys: Keys, index: int, entry: Entry) -> None:
        """Insert an entry into the list at a path, before the one at `index`."""
        sequence = self._require(keys)
        if _is_flow(sequence):
            self._insert_in_brackets(sequence, index, self._written(entry, True, 0))
            return
        neighbour = sequence.value[max(index - 1, 0)]
        dash = self._dash(neighbour)
        column = dash - self._line_start(dash)
        lead = "-".ljust(max(neighbour.start_mark.column - column, 2))
        # The comments above an entry are about that entry, and so are those indented below it.
        after = self._past_comments(self._end(neighbour), column) if index else len(self._code[:dash].rstrip())
        self._add_line(after, column, lead + self._written(entry, False, column + len(lead)))

    def remove(self, keys: Keys, index: int) -> None:
        """Remove the entry at `index` from the list at a path."""
        sequence = self._require(keys)
        start, end = sequence.value[index].start_mark.index, self._end(sequence.value[index])
        if not _is_flow(sequence):
            start = self._dash(sequence.value[index])
            if index and _ends_in_block_scalar(sequence.value[index - 1]):  # it would take in an indented comment
                end = self._past_comments(end, start - self._line_start(start))
        elif comma := re.match(r"\s*, *", self._code[end:]):
            end += len(self.text[end : end + comma.end()].partition("#")[0])
        elif comma := re.search(r"(?<=\S) *, *\Z", self._code[:start]):
            start = comma.start()
        if self._starts_line(start) and not self._code[end : self._line_end(end)].strip():
            self._splice(self._line_start(start), self._next_line(end), "")
        else:
            self._splice(start, end, "")

    def _insert_in_brackets(self, sequence: Node, index: int, written: str) -> None:
        if not sequence.value:
            place = self._code.index("[", sequence.start_mark.index) + 1
            if self._code[place : self._line_end(place)].strip():
                self._splice(place, place, written)
            else:
                self._add_line(place, sequence.end_mark.column + 1, f"{written},")
            return
        neighbour = sequence.value[min(index, len(sequence.value) - 1)]
        start, end, column = neighbour.start_mark.index, self._end(neighbour), neighbour.start_mark.column
        if index < len(sequence.value):
            if self._starts_line(start):
                self._add_line(len(self._code[:start].rstrip()), column, f"{written},")
            else:
                self._splice(start, start, f"{written}, ")
        elif self._starts_line(start) and self._code[end : self._line_end(end)].strip() == ",":
            self._add_line(end, column, f"{written},")
        else:
            self._splice(end, end, f", {written}")

    def _parse(self, text: str) -> None:
        self.text = text
        self._root: Any = yaml.compose(text, _Loader)
        self._comments: list[re.Match[str]] = []
        done = 0
        tokens: Iterable[Any] = yaml.scan(text, yaml.SafeLoader)
        for token in tokens:
            start = token.start_mark.index
            is_block = isinstance(token, yaml.ScalarToken) and token.style in ("|", ">")
            self._comments += _COMMENT.finditer(text, done, self._line_end(start) if is_block else start)
            done = max(done, token.end_mark.index)
        code = list(text)
        for comment in self._comments:
            code[comment.start() : comment.end()] = " " * len(comment[0])
        self._code = "".join(code)  # the text with spaces in place of its comments

    def _splice(self, start: int, end: int, new: str) -> None:
        line = self._line_start(start)
        indent = " " * (len(self.text[line:]) - len(self.text[line:].lstrip(" ")))
        saved = "".join(f"{indent}{each[0]}{self._newline}" for each in self._comments if start <= each.start() < end)
        self._parse(self.text[:line] + saved + self.text[line:start] + new + self.text[end:])

    def _add_line(self, after: int, column: int, content: str) -> None:
        place, line = self._next_line(after), " " * column + content
        is_last = place == self._line_end(after)  # the file has no final line break
        self._splice(place, place, self._newline + line if is_last else line + self._newline)

    def _written(self, entry: Entry, flow: bool, column: int, quotes: str | None = None) -> str:
        if isinstance(entry, str):
            return self._scalar(entry, flow, quotes)
        pairs = [
            f"{key}: {self._scalar(value, flow) if isinstance(value, str) else json.dumps(value)}"
            for key, value in entry.items()
        ]
        return f"{{{', '.join(pairs)}}}" if flow else (self._newline + " " * column).join(pairs)

    def _scalar(self, value: str, flow: bool, quotes: str | None = None) -> str:
        """Return text as a YAML scalar on one line."""
        dumped = yaml.safe_dump(
            [value],
            default_style=quotes if value.isprintable() else '"',
            default_flow_style=flow,
            allow_unicode=value.encode(self._encoding, "ignore").decode(self._encoding) == value,
            width=sys.maxsize,
        )
        return dumped[1:-2] if flow else dumped[2:-1]

    def _require(self, keys: Keys) -> Node:
        if (node := self.node(keys)) is None:
            raise LookupError(keys)
        return node

    def _end(self, node: Node) -> int:
        """Return where a node's own text ends. PyYAML's mark may lie past the blank lines and comments after it."""
        node = _last(node)
        start: int = node.start_mark.index
        return start + len(self._code[start : node.end_mark.index].rstrip())

    def _list_indent(self) -> int:
        for key, value in self._root.value:
            if isinstance(value, SequenceNode) and not value.flow_style:
                dash = self._dash(value.value[0])
                return int(dash - self._line_start(dash) - key.start_mark.column)
        return 2

    def _dash(self, entry: Node) -> int:
        return self._code.rindex("-", 0, entry.start_mark.index)

    def _past_comments(self, place: int, column: int) -> int:
        """Return the end of the comment lines after a place that are indented beyond a column, or else the place."""
        place = self._line_end(place)
        found = re.match(rf"(\s*[\r\n] {{{column + 1},}}#[^\r\n]*)*", self.text[place:])
        return place + (found.end() if found else 0)

    def _starts_line(self, place: int) -> bool:
        return not self._code[self._line_start(place) : place].strip()

    def _line_start(self, place: int) -> int:
        return max(self.text.rfind(sign, 0, place) for sign in "\r\n") + 1

    def _line_end(self, place: int) -> int:
        return found.start() if (found := _BREAK.search(self.text, place)) else len(self.text)

    def _next_line(self, place: int) -> int:
        return found.end() if (found := _BREAK.search(self.text, place)) else len(self.text)


def _pair(node: Node | None, key: str) -> tuple[Node, Node] | None:
    pairs = node.value if isinstance(node, MappingNode) else []
    return next((pair for pair in pairs if setting_key(pair[0].value) == key), None)


def _is_flow(node: Node) -> bool:
    return isinstance(node, CollectionNode) and bool(node.flow_style)


def _last(node: Node) -> Node:
    """Return the scalar or bracketed collection that a node's text ends with."""
    while isinstance(node, CollectionNode) and node.value and not _is_bracketed(node):
        node = node.value[-1][1] if isinstance(node, MappingNode) else node.value[-1]
    return node


def _is_bracketed(node: Node) -> bool:
    """Return whether a node has brackets of its own, which the pair in `[key: value]` has not."""
    is_pair = isinstance(node, MappingNode) and node.start_mark.index == node.value[0][0].start_mark.index
    return _is_flow(node) and not is_pair


def _ends_in_block_scalar(node: Node) -> bool:
    return isinstance(last := _last(node), ScalarNode) and last.style in ("|", ">")
