import pytest

from judgekit.core.errors import described, without_keys


@pytest.mark.parametrize(("name", "value"), [("OPENAI_API_KEY_2", "sk-second-one-123"), ("DB_PASSWORD", "hunter22")])
def test_an_error_quotes_nothing_that_may_be_a_secret(monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert described(ValueError(f"denied: {value}")) == 'ValueError: "denied: [key]"'


def test_a_transcript_loses_its_keys_and_keeps_other_settings(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY_2", "sk-second-one-123")
    monkeypatch.setenv("TOKENIZER_NAME", "bert-base-uncased")
    assert without_keys("sk-second-one-123 bert-base-uncased") == "[key] bert-base-uncased"
