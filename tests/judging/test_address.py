"""The server's address is part of a judge, however it was set."""

import json

import pytest

from judgekit import CouldNotFinish
from judgekit.judging.providers import moved, open_provider
from judgekit.judging.settings import RunSettings
from tests.judging.sending import send, spec_of
from tests.workshop import KEY, fair

pytestmark = pytest.mark.parametrize(
    ("provider", "variable", "default"),
    [
        ("openai", "OPENAI_BASE_URL", "https://api.openai.com/v1"),
        ("anthropic", "ANTHROPIC_BASE_URL", "https://api.anthropic.com"),
    ],
)


@pytest.fixture
def spec_with(monkeypatch, provider, variable, default):
    """Set the variable, or unset it for None, and return the judge's spec. Nothing is sent."""

    def spec(address, **settings):
        monkeypatch.delenv(variable, raising=False) if address is None else monkeypatch.setenv(variable, address)
        return spec_of({"model": f"{provider}:m", **settings})

    return spec


def test_an_address_from_the_environment_is_in_the_fingerprint(spec_with, default):
    specs = [spec_with(address) for address in (None, "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1")]
    assert len({spec.fingerprint for spec in specs}) == 3
    assert [spec.model.server for spec in specs] == [default, "http://127.0.0.1:1/v1", "http://127.0.0.1:2/v1"]


def test_the_default_and_a_written_base_url_add_nothing_to_the_fingerprint(spec_with, default):
    for spelling in (None, default, f"{default}/", default.replace(".com", ".COM:443")):
        assert "address" not in spec_with(spelling).model.plain()
    written = spec_with("http://127.0.0.1:2", base_url="http://127.0.0.1:1").model
    assert (written.address, written.server, moved(written)) == (None, "http://127.0.0.1:1", "")


@pytest.mark.parametrize(
    "address",
    [
        "http://me:hunter2@127.0.0.1:1/v1?key=hunter2#hunter2",
        "me:hunter2@127.0.0.1",
        "http://me:hunter2/x@127.0.0.1",
        "http://me:1/hunter2@127.0.0.1",
        f"http://127.0.0.1:1/{KEY}/v1",
    ],
)
def test_an_address_holds_no_secret(server, spec_with, address):
    before = spec_with(None).model
    shown = json.dumps(spec_with(address).plain()) + moved(before)
    assert "hunter2" not in shown
    assert KEY not in shown


def test_moved_says_how_the_environment_differs(spec_with, variable, default):
    usual, local = spec_with(None).model, spec_with("http://127.0.0.1:1/").model
    assert moved(local) == ""
    assert moved(usual) == f"its server was {default}, and {variable} is now http://127.0.0.1:1"
    spec_with(None)
    assert moved(local) == f"its server was http://127.0.0.1:1, and {variable} is no longer set"


def test_a_recorded_address_is_not_followed(server, spec_with, provider, tmp_path):
    server.answer, url = fair, server.judge(provider)["base_url"]
    recorded = spec_with(url)
    assert send({"model": f"{provider}:m"}).fault is None
    for now in (None, f"{url}/other"):
        spec_with(now)
        with pytest.raises(CouldNotFinish, match="was not asked"):
            open_provider(recorded, RunSettings(), tmp_path)
    assert len(server.calls) == 1


def test_a_variable_that_is_no_address_is_named(server, spec_with, variable, tmp_path):
    with pytest.raises(CouldNotFinish, match=f"{variable} is not an http"):
        open_provider(spec_with(""), RunSettings(), tmp_path)
