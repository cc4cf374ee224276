"""Taking a judge out of judgekit.yaml, or a dimension out of the rubric, with every other line left as it is."""

import re
from contextlib import suppress
from pathlib import Path

import yaml

from judgekit.core.errors import InputError, listed, quoted
from judgekit.formats.config.judge_edit import _end
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.config.rubric_edit import _editing


def remove_dimension(config: ProjectConfig, name: str) -> None:
    """Take a dimension out of the project's rubric. Its labels stay in the store."""
    rubric, path = config.rubric, config.rubric_source
    if not isinstance(path, Path):
        raise InputError(f"The project uses the ready-made rubric {path}, and has no file of its own to change.")
    if not (rest := tuple(each for each in rubric.dimensions if each.name != name)):
        raise InputError(f"{name} is the rubric's only question.", "Add another one first.")
    if users := [judge for judge, each in config.settings.judges.items() if name in each.dimensions]:
        raise InputError(f"{name} is named in the settings of {listed(users)}.", "Remove that judge first.")
    with _editing(path, rubric.model_copy(update={"dimensions": rest}), f"{name} cannot be removed") as document:
        document.remove(["dimensions"], list(rubric.by_name).index(name))


def without_judge(text: str, name: str) -> str:
    """Return the text of a judgekit.yaml less this judge, or raise `InputError` if more than that would change."""
    root, expected = yaml.compose(text, yaml.SafeLoader), yaml.load(text, yaml.BaseLoader)
    assert isinstance(root, yaml.MappingNode)
    for key, judges in root.value:
        for own, value in judges.value if key.value.lower() == "judges" and judges.id == "mapping" else ():
            if own.value == name:
                head, tail = text[: own.start_mark.index], text[_end(value) :]
                tail = re.sub(r"\A\s*, *" if judges.flow_style else r"\A.*\n?", "", tail)
                edited = (head if judges.flow_style else head.rstrip(" ")) + tail
                del expected[key.value][name]
                with suppress(yaml.YAMLError):
                    found = yaml.load(edited, yaml.BaseLoader)
                    if found | {key.value: found[key.value] or {}} == expected:
                        return edited
                raise InputError(f"{name} cannot be removed from here: another judge shares its settings.")
    raise InputError(f"The project has no judge {quoted(name)}.")
