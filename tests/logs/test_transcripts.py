import json

import pandas as pd
import pytest
from anthropic.types import Message
from openai.types.chat import ChatCompletion
from openai.types.responses import Response

STORY = [
    ("System", "Be brief."),
    ("User", "Weather?"),
    ("Tool call weather", '{"city": "Oslo"}'),
    ("Tool result weather", "rain"),
    ("Assistant", "It rains."),
]
ARGUMENTS = STORY[2][1]

CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Weather?"},
    {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "weather", "arguments": ARGUMENTS}}]},
    {"role": "tool", "tool_call_id": "c", "content": "rain"},
    {"role": "assistant", "content": "It rains."},
]
COMPLETION = ChatCompletion(
    id="r1",
    created=0,
    model="m",
    object="chat.completion",
    choices=[{"index": 0, "finish_reason": "stop", "message": CHAT[-1]}],
).model_dump()

ITEMS = [
    {"role": "user", "content": [{"type": "input_text", "text": "Weather?"}]},
    {"type": "function_call", "call_id": "c", "name": "weather", "arguments": ARGUMENTS},
    {"type": "function_call_output", "call_id": "c", "output": "rain"},
]
ANSWER = {"type": "message", "id": "m1", "role": "assistant", "status": "completed"}
ANSWER["content"] = [{"type": "output_text", "text": "It rains.", "annotations": []}]
RESPONSE = Response.construct(
    id="r1", model="m", object="response", instructions="Be brief.", output=[ANSWER]
).model_dump()

BLOCKS = [
    {"role": "user", "content": "Weather?"},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "weather", "input": {"city": "Oslo"}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "rain"}]},
]
REPLY = Message.construct(
    id="r1", type="message", role="assistant", model="m", content=[{"type": "text", "text": "It rains."}], usage={}
).model_dump()


@pytest.mark.parametrize(
    "record",
    [
        CHAT,
        {"messages": CHAT, "tools": []},
        {"request": {"model": "m", "messages": CHAT[:-1]}, "response": COMPLETION},
        {"messages": CHAT[:-1], **COMPLETION},
        {"custom_id": "a", "body": {"messages": CHAT[:-1]}, "response": {"status_code": 200, "body": COMPLETION}},
        {"request": {"input": ITEMS}, "response": RESPONSE},
        RESPONSE | {"input": ITEMS, "text": {"format": {"type": "text"}}},
        {"id": "a", "instructions": "Be brief.", "input": ITEMS, "output_text": "It rains."},
        {"id": "a", "messages": [CHAT[0], *ITEMS, ANSWER]},
        {"system": "Be brief.", "model": "m", "messages": [*BLOCKS, CHAT[-1]]},
        {"request": {"system": [{"type": "text", "text": "Be brief."}], "messages": BLOCKS}, "response": REPLY},
        {"params": {"system": "Be brief.", "messages": BLOCKS}, "result": {"type": "succeeded", "message": REPLY}},
    ],
)
def test_every_shape_of_one_conversation_is_shown_alike(shown, record):
    assert shown([record, record]) == [STORY]
    assert shown([record], name="in.json") == []


def test_a_file_of_bare_messages_is_one_conversation_or_one_for_each_thread(shown):
    assert shown(CHAT, name="one.json") == [STORY]
    assert shown([each | {"thread_id": name} for each in CHAT for name in "ab"]) == [STORY, STORY]


def test_the_name_of_a_system_is_never_shown_and_a_structured_output_is_no_transcript(shown, stored):
    assert shown([{"id": "a", "system": "agent v2 with RAG", "messages": CHAT}]) == [STORY]
    assert stored()[0].system == "agent v2 with RAG"
    people = [{"type": "person", "role": "author"}]
    assert shown([{"id": "b", "input": "Who?", "output": people}]) == [
        [("Input", "Who?"), ("Output", json.dumps(people))]
    ]


def test_openais_own_tools_and_broken_arguments_are_kept(shown):
    output = [
        {"type": "reasoning", "summary": [{"type": "summary_text", "text": "Look it up."}], "encrypted_content": "x"},
        {"type": "web_search_call", "id": "w", "status": "completed", "action": {"query": "rain"}},
        {"type": "mcp_call", "id": "m", "name": "book", "arguments": '{"a": ', "error": "refused"},
    ]
    assert shown([{"input": "Go", "output": output}])[0][1:] == [
        ("Assistant reasoning", "Look it up."),
        ("Tool call web_search", '{"action": {"query": "rain"}}'),
        ("Tool call book", '{"a": '),
        ("Tool result book (error)", "refused"),
    ]


def test_parquet_reads_as_jsonl_does_with_its_labels(shop, stored):
    frame = pd.DataFrame({"id": ["007", "8"], "messages": [CHAT, CHAT[:2]], "mine": [True, None]})
    frame.to_parquet("in.parquet")
    done = shop.json("import", "in.parquet", "--human", "mine")
    assert (done["items"]["added"], done["labels"]["added"]) == (2, 1)
    assert shop.json("import", shop.jsonl([{"id": "007", "messages": CHAT}]))["added"] == 0
    assert "not Parquet" in shop("import", shop.write("bad.parquet", "id,output")).err


def test_a_prompt_for_input_and_output_grades_one_exchange_but_never_hides_a_tool_call(shop, server):
    server.answer = lambda call: "pass"
    judge = shop.uncertified(**server.judge(prompt=shop.write("p.txt", "Q: {question} A: {answer}")))
    assert judge.grade({"messages": [*CHAT[:2], CHAT[-1]]})["correct"].passed
    assert server.calls[0].text == "Q: Weather? A: It rains."
    assert "write {messages}" in judge.grade({"messages": CHAT})["correct"].error


def test_a_picture_is_named_and_a_document_in_text_is_kept(shown):
    picture = {"type": "image", "source": {"type": "base64", "data": "A" * 5000}}
    document = {"type": "document", "source": {"type": "text", "data": "word " * 1000}}
    result = {"type": "tool_result", "tool_use_id": "c", "content": [picture]}
    [story] = shown([{"messages": [{"role": "user", "content": [picture, document, result]}]}])
    assert (story[0], story[2]) == (("User", "[image]"), ("Tool result", "[image]"))
    assert "word " * 1000 in story[1][1]


def test_a_reply_that_failed_or_was_cut_off_says_so(shown, stored):
    cut = RESPONSE | {"incomplete_details": {"reason": "max_output_tokens"}}
    shown([{"request": {"input": "Hi"}, "response": each} for each in (cut, {"error": {"message": "down"}})])
    assert [item.extra["stop_reason"] for item in stored()] == ["max_output_tokens", "error"]


def test_pydantic_ais_messages_keep_their_instructions_and_retries(shown):
    def request(*parts):
        return {"kind": "request", "instructions": "Be brief.", "parts": list(parts)}

    call = {"tool_name": "add", "tool_call_id": "c"}
    messages = [
        request({"part_kind": "user-prompt", "content": "Go"}),
        {"kind": "response", "parts": [call | {"part_kind": "tool-call", "args": "{}"}]},
        request(call | {"part_kind": "tool-return", "content": "Again", "outcome": "retried"}),
    ]
    story = [("System", "Be brief."), ("User", "Go"), ("Tool call add", "{}"), ("Tool result add (error)", "Again")]
    assert shown([{"id": "a", "messages": messages}]) == [story]


@pytest.mark.parametrize(
    "message",
    [
        {"role": "assistant", "content": [{"type": "tool-call", "toolCallId": "c", "toolName": "pay", "input": {}}]},
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": "c", "name": "pay", "input": {}}}]},
        {"role": "model", "parts": [{"functionCall": {"name": "pay", "args": {}}}]},
        {"type": "ai", "content": "", "tool_calls": [{"id": "c", "name": "pay", "args": {}}]},
    ],
)
def test_other_vendors_tool_calls_are_tool_calls(shown, message):
    assert shown([{"id": "a", "messages": [message]}]) == [[("Tool call pay", "{}")]]


def test_labels_beside_a_logged_reply_are_taken_and_an_item_with_an_event_column_stays_an_item(shop, shown):
    shown([{"request": {"messages": CHAT[:-1]}, "response": COMPLETION, "mine": "pass"}], "--human", "mine")
    assert [(row["item_id"], row["value"]) for row in shop.exported("labels")] == [("r1", "pass")]
    item = {"id": "a", "input": "Q", "output": "A", "run_id": "r", "event": "checkout.started", "system": "v2."}
    assert shown([item]) == [[("Input", "Q"), ("Output", "A")]]
