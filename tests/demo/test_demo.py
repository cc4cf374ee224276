import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from judgekit.demo.download import public_studies


@pytest.fixture
def mirror(studies, tmp_path_factory):
    """The published files on a loopback server, and the folder that it serves."""
    folder = tmp_path_factory.mktemp("mirror") / "upstream"
    shutil.copytree(studies / "upstream", folder, copy_function=shutil.copyfile)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_the_demo_shows_every_outcome_and_runs_again_but_never_replaces_an_edited_file(run, tmp_path):
    report = json.loads(run("demo", "--json").stdout)
    judges = report["judges"]
    assert {result["status"] for result in judges["ledger-rules"].values()} == {"certified"}
    assert judges["keyword-rules"]["claims_match_ledger"]["status"] == "inconclusive"
    assert judges["simulated-wordy"]["claims_match_ledger"]["checks"]["length"]["status"] == "fail"
    assert judges["simulated-first"]["better_reply"]["checks"]["order"]["status"] == "fail"
    assert all(list(experts["origins"]) == ["constructed"] for experts in report["humans"].values())
    assert "true by construction" in (tmp_path / "judgekit-demo/reports/report.html").read_text("utf-8")
    assert json.loads(run("demo", "--json").stdout)["judges"] == judges
    labels = tmp_path / "judgekit-demo/labels.csv"
    labels.write_text("my own labels")
    done = run("demo")
    assert (done.returncode, labels.read_text()) == (2, "my own labels")


def test_nq301_is_downloaded_credited_and_calibrated(run, mirror, studies, tmp_path):
    report = json.loads(run("demo", "nq301", "--mirror", mirror[0], "--json").stdout)
    expected = json.loads((studies / "nq301/expected.json").read_text())["judges"]["gpt-4"]["correct"]
    result = report["judges"]["gpt-4"]["correct"]
    assert (result["status"], result["n"]) == ("certified", expected["n"])
    assert result["kappa"]["value"] == pytest.approx(expected["kappa"], abs=1e-6)
    assert result["disagreements"][0]["explanation"]
    assert "Kamalloo" in report["notices"][0]
    assert (tmp_path / "judgekit-demo-nq301/LICENSE").exists()


def test_llmbar_reproduces_the_published_consistency(run, mirror):
    report = json.loads(run("demo", "llmbar", "--mirror", mirror[0], "--json").stdout)
    assert len(report["judges"]) == 5
    assert report["judges"]["gpt-4-vanilla"]["better"]["order_consistency"]["value"] == pytest.approx(0.95)
    assert "Zeng" in report["notices"][0]


def test_a_changed_or_missing_download_is_refused_and_nothing_is_written(run, mirror, tmp_path):
    address, folder = mirror
    (folder / "OpenQA-eval/data/NQ301_human.tsv").write_text("changed")
    changed, missing = run("demo", "nq301", "--mirror", address), run("demo", "nq301", "--mirror", f"{address}/none")
    assert (changed.returncode, missing.returncode) == (4, 4)
    assert "checksum" in changed.stderr
    assert "404" in missing.stderr
    assert not list(tmp_path.iterdir())


def test_the_default_address_pins_the_commit():
    for study in public_studies().values():
        assert len(study.commit) == 40
        assert study.url("LICENSE", None).endswith(f"/{study.repository}/{study.commit}/LICENSE")
