"""Changing one dimension's criteria and examples in rubric.yaml, and nothing else: its comments stay."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from judgekit.core.drafts import replacing
from judgekit.core.errors import InputError
from judgekit.core.rubric import Dimension
from judgekit.core.settings import setting_key
from judgekit.formats.config.rubric import read_rubric
from judgekit.formats.text import open_text


def rewrite(path: Path, revised: Dimension) -> None:
    yaml, before = YAML(), read_rubric(path)
    yaml.preserve_quotes, yaml.width = True, 100_000  # so that no line is wrapped anew
    yaml.indent(mapping=2, sequence=4, offset=2)
    document = yaml.load(open_text(path))
    entry = document[_key(document, "dimensions")][list(before.by_name).index(revised.name)]
    for name, value in revised.model_dump(mode="json", include={"criteria", "examples"}).items():
        if getattr(revised, name) != getattr(before.by_name[revised.name], name):
            entry[_key(entry, name)] = [
                {key: text for key, text in each.items() if text} if isinstance(each, dict) else each for each in value
            ]
    with replacing(path) as draft:
        yaml.dump(document, draft)
        if read_rubric(draft).model_dump() != before.having(revised).model_dump():
            raise InputError(f"{path} cannot be changed safely from here. Edit it by hand.")


def _key(mapping: Any, name: str) -> Any:
    return next((key for key in mapping if setting_key(key) == name), name)
