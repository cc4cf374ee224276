"""Write new and revised dimensions into rubric.yaml, changing only the edited lines."""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

import yaml
from pydantic import AliasChoices

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError
from judgekit.core.rubric import NO_RUBRIC, Dimension, Example, Rubric
from judgekit.formats.config.project import RUBRIC, SETTINGS, ProjectConfig
from judgekit.formats.config.reader import validated
from judgekit.formats.config.rubric import read_rubric, rubric_file
from judgekit.formats.config.yaml_edit import Document, Entry, Keys
from judgekit.formats.text import open_text, read_bytes

type Value = str | Example

# These codecs keep a byte order mark as a character, so that it is written back as it was. The longest comes first.
_BY_MARK = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


def rewrite(path: Path, revised: Dimension) -> None:
    """Write a dimension's question, criteria and examples into a rubric file, in place of those of the same name.

    Every comment stays, and so do the encoding, the line endings and the entries that did not change.

    Raises:
        InputError: The edited file would not read back as the revised rubric, as when another dimension shares the
            list through a YAML alias. The file is left alone.
    """
    before = read_rubric(path)
    old, keys = before.named(revised.name), ("dimensions", list(before.by_name).index(revised.name))
    with _editing(path, before.having(revised), f"{revised.name} cannot be edited") as document:
        if revised.question != old.question:
            document.replace((*keys, "question"), revised.question)
        _edit_list(document, keys, "criteria", old.criteria, revised.criteria)
        _edit_list(document, keys, "examples", old.examples, revised.examples)


def add_dimensions(config: ProjectConfig, dimensions: Sequence[Dimension]) -> None:
    """Add dimensions at the end of a project's rubric, and leave the rest of its file as it is.

    A project with no rubric gets a rubric.yaml of these alone. One that names a ready-made rubric gets a copy of it.

    Raises:
        InputError: The rubric has one of these names already, or its file cannot be edited safely.
    """
    source = config.rubric_source
    path = source if isinstance(source, Path) else config.folder / RUBRIC
    if path != source and path.exists():
        way_out = f"Move it away, or write rubric: {RUBRIC} in {SETTINGS} to use it."
        raise InputError(f"{path} is there already, but is not the project's rubric.", way_out)
    name = config.folder.resolve().name or "rubric"
    before = Rubric(name=name, dimensions=(*dimensions,)) if source == NO_RUBRIC else config.rubric
    added = () if source == NO_RUBRIC else dimensions
    after = validated(
        Rubric,
        before.model_dump(exclude_unset=True) | {"dimensions": (*before.dimensions, *added)},
        lambda _: "The rubric",
    )
    if path != source:
        with replacing(path) as draft:
            draft.write_bytes(rubric_file(before if source == NO_RUBRIC else source))
    with _editing(path, after, "a dimension cannot be added") as document:
        for index, new in enumerate(added, len(before.dimensions)):
            fields = new.model_dump(mode="json", exclude_defaults=True, exclude={"criteria", "examples"})
            document.insert(["dimensions"], index, fields)
            _edit_list(document, ("dimensions", index), "criteria", (), new.criteria)
            _edit_list(document, ("dimensions", index), "examples", (), new.examples)
    if path != source:
        document, encoding = _opened(config.folder / SETTINGS)
        document.replace(["rubric"], RUBRIC)
        with replacing((config.folder / SETTINGS).resolve()) as draft:
            draft.write_bytes(document.text.encode(encoding))


@contextmanager
def _editing(path: Path, expected: Rubric, refusal: str) -> Iterator[Document]:
    """Yield a rubric's file to edit, and write it back only if it then reads as `expected`."""
    document, encoding = _opened(path)
    refused = InputError(
        f"{path}: {refusal} from here without changing more than that, as when a YAML alias shares its text.",
        "Edit the file by hand.",
    )
    try:
        yield document
    except LookupError, yaml.YAMLError:
        raise refused from None
    with replacing(path.resolve()) as draft:
        draft.write_bytes(document.text.encode(encoding))
        with suppress(InputError):
            if read_rubric(draft).model_dump() == expected.model_dump():
                return
        raise refused


def _opened(path: Path) -> tuple[Document, str]:
    """Return a YAML file's text to edit, and the codec that writes it back as it was."""
    data, found = read_bytes(path), open_text(path).encoding.replace("ascii", "utf-8")
    encoding = next((codec for mark, codec in _BY_MARK.items() if data.startswith(mark)), found)
    return Document(data.decode(encoding), encoding), encoding


def _edit_list(document: Document, dimension: Keys, key: str, old: Sequence[Value], new: Sequence[Value]) -> None:
    if old == new:
        return
    keys = (*dimension, key)
    node = document.node(keys)
    if isinstance(node, yaml.SequenceNode):
        sizes = [len(each.value) if key == "criteria" and each.id == "mapping" else 1 for each in node.value]
        _edit_entries(document, keys, *_grouped(old, new, sizes))
    elif isinstance(node, yaml.ScalarNode) and node.tag != "alias" and len(old) == len(new) == 1:
        document.replace(keys, _entry(new[0]))
    else:
        if node is None:
            document.add_key(dimension, key)
        document.set_list(keys, [_entry(value) for value in new])


def _grouped(
    old: Sequence[Value], new: Sequence[Value], sizes: list[int]
) -> tuple[list[tuple[Value, ...]], list[tuple[Value, ...]]]:
    """Return both lists by YAML entry. An entry that YAML takes for a mapping holds a criterion for each key."""
    values = iter(old)
    before = [tuple(islice(values, size)) for size in sizes]
    after: list[tuple[Value, ...]] = []
    rest = tuple(new)
    while rest:
        after.append(next((group for group in before if len(group) > 1 and rest[: len(group)] == group), rest[:1]))
        rest = rest[len(after[-1]) :]
    return before, after


def _edit_entries(document: Document, keys: Keys, old: list[tuple[Value, ...]], new: list[tuple[Value, ...]]) -> None:
    """Apply the difference from the end backwards, so that the indices of the edits still to come stay true."""
    for change, start, end, new_start, new_end in reversed(SequenceMatcher(None, old, new, False).get_opcodes()):
        if change == "equal":
            continue
        added = [value for group in new[new_start:new_end] for value in group]
        count = min(end - start, len(added))
        skipped_old, skipped_new = _alignment([group[0] for group in old[start:end]], added)
        for value in reversed(added[skipped_new + count :]):
            document.insert(keys, end, _entry(value))
        for index in reversed(range(start, end)):
            if 0 <= (paired := index - start - skipped_old) < count:
                _edit_entry(document, (*keys, index), old[index][0], added[skipped_new + paired])
            else:
                document.remove(keys, index)
        for value in reversed(added[:skipped_new]):
            document.insert(keys, start, _entry(value))


def _alignment(old: list[Value], new: list[Value]) -> tuple[int, int]:
    """Return how many old and new values to skip so that the rest pair up best, each comment with its own text."""

    def likeness(skips: tuple[int, int]) -> float:
        pairs = zip(old[skips[0] :], new[skips[1] :], strict=False)
        return sum(SequenceMatcher(None, str(one), str(other)).quick_ratio() for one, other in pairs)

    spare = len(old) - len(new)
    return max(((skip, 0) if spare > 0 else (0, skip) for skip in range(abs(spare) + 1)), key=likeness)


def _edit_entry(document: Document, keys: Keys, old: Value, new: Value) -> None:
    """Edit an example field by field where none of its fields goes. Replace any other entry whole."""
    was, now = _entry(old), _entry(new)
    is_mapping = isinstance(document.node(keys), yaml.MappingNode)
    if isinstance(was, str) or isinstance(now, str) or not is_mapping or was.keys() - now.keys():
        document.replace(keys, now)
        return
    for field, text in now.items():
        if text != was.get(field):
            alias = Example.model_fields[field].validation_alias
            spellings = map(str, alias.choices) if isinstance(alias, AliasChoices) else [field]
            if key := next((each for each in spellings if document.node((*keys, each))), None):
                document.replace((*keys, key), text)
            else:
                document.add_key(keys, field, text)


def _entry(value: Value) -> Entry:
    return value if isinstance(value, str) else {field: text for field, text in value.model_dump().items() if text}
