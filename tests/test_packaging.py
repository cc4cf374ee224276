import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def test_the_wheel_has_every_file_of_the_product_and_finds_its_data(tmp_path):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, ROOT]  # by way of the sdist
    subprocess.run(build, check=True, capture_output=True, cwd=tmp_path)
    site = tmp_path / "site"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(site)
    assert {path.name for path in site.iterdir() if path.suffix != ".dist-info"} == {
        "judgekit",
        "judgekit_data",
        "labeling_app",
    }
    places = {
        "judgekit": site,
        "labeling_app": site,
        "rubrics": site / "judgekit_data",
        "datasets": site / "judgekit_data",
    }
    for folder, place in places.items():
        files = [path.relative_to(ROOT) for path in (ROOT / folder).rglob("[!.]*.*") if path.suffix != ".pyc"]
        assert files and [path for path in files if not (place / path).exists()] == []

    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=site, encoding="utf-8")

    assert python("-c", "from judgekit.core.bundled import *; print(RUBRICS, DATASETS)").count(str(site)) == 2
    assert "rag-groundedness" in python("-m", "judgekit", "rubrics")


def test_the_datasets_folder_is_data_and_cannot_be_imported(tmp_path):
    assert not list((ROOT / "datasets").rglob("*.py"))
    code = "import importlib.util; print(importlib.util.find_spec('datasets'))"
    found = subprocess.check_output([sys.executable, "-E", "-c", code], cwd=tmp_path, text=True)
    assert str(ROOT / "datasets") not in found
