"""Files into a project. An import is all or nothing, and a second one of the same file changes nothing."""

from judgekit.store.importing.common import Receipt
from judgekit.store.importing.destination import import_files
from judgekit.store.importing.masking import redactor_for

__all__ = ["Receipt", "import_files", "redactor_for"]
