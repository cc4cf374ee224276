import pytest

from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.formats.logs.blocks import undecoded
from judgekit.formats.logs.messages import as_messages

OPAQUE = "T3BhcXVl"
THINKING = {"type": "thinking", "thinking": "Look it up.", "signature": OPAQUE}
CITATION = {"type": "web_search_result_location", "url": "u", "title": "Atlas", "cited_text": "Oslo."}
CITED = [
    {"type": "text", "text": "It is ", "citations": None},
    {"type": "text", "text": "Oslo", "citations": [CITATION | {"encrypted_index": OPAQUE}]},
    {"type": "text", "text": "."},
]


def item(*messages):
    return Item("", messages=as_messages([{"role": "user", "content": "Capital?"}, *messages]))


def test_a_reply_with_thinking_and_citations_is_one_answer():
    found = item({"role": "assistant", "content": [THINKING, *CITED]})
    assert sections(found)[1:] == [
        ("Assistant reasoning", "Look it up."),
        ("Assistant", "It is Oslo."),
        ("Assistant citations", "Atlas, u: Oslo."),
    ]
    assert (found.answer, found.is_one_exchange) == ("It is Oslo.", True)
    assert as_messages(found.messages) == found.messages


def result(*content):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": list(content)}]}


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ({"role": "assistant", "content": [{"type": "redacted_thinking", "data": OPAQUE}]}, "[redacted]"),
        ({"role": "model", "parts": [{"text": "Hm.", "thought": True, "thoughtSignature": OPAQUE}]}, "Hm."),
        ({"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}]}, "Hm."),
        ({"role": "user", "parts": [{"inlineData": {"mimeType": "image/png", "data": OPAQUE}}]}, "[image/png]"),
        ({"role": "user", "content": [{"image": {"format": "png", "source": {"bytes": OPAQUE}}}]}, "[image]"),
        (result({"type": "resource", "resource": {"uri": "a.pdf", "blob": OPAQUE}}), "[resource a.pdf]"),
        (result({"url": "u", "encrypted_content": OPAQUE}), '{"url": "u"}'),
    ],
)
def test_reasoning_binary_data_and_opaque_fields_are_not_taken_for_a_reply(message, shown):
    found = item(message)
    assert (sections(found)[-1].text, found.answer) == (shown, None)


def test_a_tool_call_beside_thinking_is_kept_with_its_arguments():
    call = {"type": "tool_use", "id": "c", "name": "open", "input": {"encrypted_content": 1}}
    assert sections(item({"role": "assistant", "content": [THINKING, call]}))[-1].text == '{"encrypted_content": 1}'


def test_the_first_releases_judges_are_shown_blocks_as_they_were_measured():
    message = {"role": "assistant", "content": [THINKING, *CITED]}
    with undecoded():
        assert item(message).messages[1] == message
