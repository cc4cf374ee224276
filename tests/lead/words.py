import re

from judgekit.cli import app

_COMMANDS = {each.name or each.callback.__name__ for each in app.registered_commands} | {"import"}
TYPED = re.compile(rf"(?<![\w-])--[a-z]{{2}}|\bjudgekit[ .]({'|'.join(_COMMANDS)}|load)\b")
"""What someone would type in a terminal or a program."""
