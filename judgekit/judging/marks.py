"""The marks by which other tools' prompts ask for a part of the item, rewritten as judgekit's placeholders."""

import re
from collections.abc import Callable

from judgekit.core.errors import InputError, quoted

_NAME = r"[^\W\d]\w*"
_RECORD = r"(?:(?:item|sample|vars|inputs?|outputs?|row|data|record|metadata)\.)+"
_DOTTED = re.compile(
    rf"\{{\{{ *{_RECORD}(\w[\w -]*?) *\}}\}}|\{{{_RECORD}(\w[\w -]*)\}}"
    rf"|\{{\{{ *item\[['\"](\w[\w -]*)['\"]\] *\}}\}}|\{{\{{ *({_NAME}(?:[ -]\w+)+) *\}}\}}"
)
_SAMPLE = re.compile(r"\{\{ *sample\.output_text *\}\}")  # in OpenAI's graders, where item.answer is the expected one
_BRACED = re.compile(rf"\{{ *{_NAME}(?:\.[\w -]+)? *\}}")
_UNDERSCORED = re.compile(r"(?<!\w)__([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)*)__(?!\w)")
_PYTHON = re.compile(rf"%\(({_NAME})\)s|(?<![\w$])\$({_NAME})")
_BRACKETED = re.compile(r"(?:<<|\[\[?|%|@@)([A-Z][A-Z_ ]{0,40})(?:>>|\]\]?|%|@@)")
_CODE = re.compile(
    rf"\{{%[^\n]{{0,200}}?%\}}|\{{\{{ *(?:[#/]\w|{_NAME} *[.|(\[])[^{{}}\n]{{0,200}}\}}\}}"
    rf"|\{{(?!item\.[\w -]+\}}){_NAME}(?:\.{_NAME}|![rsa]|\[[^\]\n]{{1,60}}\])+\}}"
)
_WAY_OUT = "Write {input}, {output}, {reference}, {context} or, for any other column, {item.NAME}."


def with_braces(template: str, place: str, field_of: Callable[[str], str | None]) -> str:
    """Return the template with marks such as {{item.question}} and __QUESTION__ written as {item.question}.

    Args:
        template: A user's prompt.
        place: Its file, for messages.
        field_of: Gives the item's field that a name plainly means, or None.

    Raises:
        InputError: For a mark that cannot be filled, which would otherwise go to the judge as it stands.
    """

    def refuse(match: re.Match[str], cause: str) -> InputError:
        line = template.count("\n", 0, match.start()) + 1
        return InputError(f"{place}, line {line}: {quoted(match[0])} {cause}. {_WAY_OUT}")

    def name_in(match: re.Match[str]) -> str:
        return match[match.lastindex or 0]

    template = _SAMPLE.sub("{output}", template)
    template = _DOTTED.sub(lambda match: f"{{item.{name_in(match)}}}", template)
    if code := _CODE.search(template):
        raise refuse(code, "is template code, which judgekit does not run")
    braced = _BRACED.search(template) is not None

    def underscored(match: re.Match[str]) -> str:
        is_bold = braced and "_" not in match[1] and not field_of(match[1])  # Markdown, such as __NOTE__
        return match[0] if is_bold else f"{{item.{match[1].lower()}}}"

    template = _UNDERSCORED.sub(underscored, template)
    if not _BRACED.search(template):
        # These may also be headings, prices or the form of the reply, so they count only where two parts are named.
        for style in (_PYTHON, _BRACKETED):
            marks = {field: match for match in style.finditer(template) if (field := field_of(name_in(match)))}
            if len(marks) > 1:
                raise refuse(next(iter(marks.values())), "looks like a placeholder, and would be sent as it stands")
    return template
