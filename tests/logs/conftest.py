import json

import pytest

from judgekit.core.rendering import sections
from judgekit.formats.config.project import ProjectConfig
from judgekit.store import items
from judgekit.store.database import open_store


@pytest.fixture
def stored(shop):
    def read():
        with open_store(ProjectConfig.at().database) as store:
            return list(items.every(store))

    return read


@pytest.fixture
def shown(shop, stored):
    """Imports the records, and gives what a grader sees of each item."""

    def read(records, *options, name="in.jsonl"):
        text = (
            "".join(json.dumps(each) + "\n" for each in records)
            if name.endswith("l")
            else json.dumps(records, indent=1)
        )
        before = len(stored())
        shop.ok("import", shop.write(name, text), *options)
        return [[tuple(section) for section in sections(item)] for item in stored()[before:]]

    return read
