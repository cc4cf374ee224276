"""Files into a project. An import is all or nothing, and a second one of the same file changes nothing."""

from collections.abc import Sequence

from judgekit.core.errors import InputError, quoted
from judgekit.formats.config.project import ProjectConfig
from judgekit.formats.reading.file import FileImport
from judgekit.formats.reading.logged_grades import check_renamed
from judgekit.formats.reading.sources import Source
from judgekit.store.database import Store
from judgekit.store.importing.common import Options, Receipt

__all__ = ["Options", "import_files"]


def import_files(project: ProjectConfig, store: Store, sources: Sequence[Source], options: Options) -> Receipt:
    receipt, names = Receipt(), set[str]()
    try:
        with store.writing():
            for source in sources:
                names |= FileImport(project, store, source, options, receipt).run()
            options.headers.check_all_used()
            check_renamed(options.renamed, names)
    except InputError as error:
        raise InputError(f"{error} Nothing was imported.") from None
    except UnicodeEncodeError as error:
        cause = f"{quoted(error.object)} holds half of a character (a lone surrogate)"
        raise InputError(f"The text {cause}. Nothing was imported.") from None
    if options.redactor:
        counts = ", ".join(f"{kind} {count:,}" for kind, count in options.redactor.counts.items())
        receipt.notices.append(f"Masked: {counts or 'nothing was found'}.")
    return receipt
