import pytest

from judgekit.core.errors import InputError
from judgekit.formats.config.removals import without_judge
from tests.workshop import KEY


def settings(lead, name):
    return lead.project.config.settings.judges[name].model_dump(exclude_unset=True)


def test_a_judge_is_added_changed_and_removed(shop, server, lead):
    assert "The app has a key for OpenAI" in lead.go("Judges").text
    assert KEY not in lead.text
    assert "Write the model’s name" in lead.click("Add this judge").text
    lead.set("Model", "gpt-6-luna").set("Your own prompt", "Grade {outptu}").click("Add this judge")
    assert "outptu" in lead.text
    assert not list(shop.folder.glob("*.txt"))
    lead.set("Your own prompt", "Grade {output}").set("A name", "../mine").click("Add this judge")
    assert not list(shop.folder.parent.glob("*.txt"))
    lead.set("A name", "mine").click("Add this judge")
    assert "There is a judge" in lead.set("Model", "other").set("A name", "Mine").click("Add this judge").text
    lead.set("Judge", "mine").set("How many times", 3, place=1).click("Save the changes")
    assert settings(lead, "mine") == {"model": "openai:gpt-6-luna", "prompt": "mine-prompt.txt", "samples": 3}
    assert lead.click("Remove this judge", "Yes, remove").project.judges == []


def test_a_key_goes_only_where_whoever_started_the_app_allows(shop, server, lead, monkeypatch):
    monkeypatch.setenv("JUDGEKIT_SERVER_KEY", KEY)
    monkeypatch.setenv("PAYROLL_KEY", KEY)
    shop.judges(j=server.judge(api_key_env="PAYROLL_KEY"))
    lead.go("Judges").set("Judge", "j").click("Save the changes")
    assert settings(lead, "j")["api_key_env"] == "PAYROLL_KEY"
    assert lead.set("Address", f"{server.url}/other").widget("Its key").options == ["JUDGEKIT_SERVER_KEY"]
    assert "api_key_env" not in settings(lead.click("Save the changes"), "j")


def test_a_cloud_gets_its_own_fields_and_loses_them_on_a_move(shop, lead, monkeypatch):
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    lead.go("Judges").set("Where the model", "other").set("Provider", "bedrock").set("Region", "us-east-1")
    assert settings(lead.set("Model", "m").click("Add this judge"), "m") == {
        "model": "bedrock:m",
        "region": "us-east-1",
    }
    assert "has to set GROQ_API_KEY" in lead.set("Judge", "m").set("Provider", "groq").text
    assert settings(lead.click("Save the changes"), "m") == {"model": "groq:m"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("judges:\n  a:\n    model: m  # old\n  # Ours\n  b: {model: m}\n", "judges:\n  # Ours\n  b: {model: m}\n"),
        ("judges:\n  b: {model: m}\n  a: {model: m}\ngate: {}\n", "judges:\n  b: {model: m}\ngate: {}\n"),
        ("judges: {a: {model: m}, b: {model: m}}\n", "judges: {b: {model: m}}\n"),
    ],
)
def test_removing_a_judge_leaves_the_other_lines(before, after):
    assert without_judge(before, "a") == after


def test_a_judge_whose_settings_another_shares_is_not_removed():
    with pytest.raises(InputError, match="shares its settings"):
        without_judge("judges:\n  a: &own {model: m}\n  b: *own\n", "a")
