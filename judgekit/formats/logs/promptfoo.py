"""promptfoo's results, as JSON or JSONL."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any

from judgekit.core.digest import digest
from judgekit.core.transcript import as_text, is_marked_failed, structure
from judgekit.formats.logs.chat import reply_in
from judgekit.formats.logs.findings import Findings, Grade, Numbered, Record, side_fields
from judgekit.formats.logs.messages import Message, answered, are_messages, as_messages, called, first_of, said

_PROVIDER_FAILED = 2  # its ResultFailureReason.ERROR

# Only some of its graders mark their own failures. The rest give a plain fail, with a reason that begins so.
_GRADER_FAILED = re.compile(
    r"API (call )?error|No output|No embedding|Error (parsing output|running Python)|Model grader produced a malformed"
    r"|Could not (perform remote|extract JSON)|Custom function threw|(Python|Ruby) code execution failed|Webhook error"
)


def fits(record: Record) -> bool:
    """Return whether the record is promptfoo's results, or one row of them."""
    results = record.get("results")
    whole = isinstance(results, dict) and isinstance(results.get("results"), list) and "version" in results
    return whole or record.keys() >= {"promptIdx", "testIdx", "provider"}


def read(records: Numbered, found: Findings) -> Numbered:
    """Yield an item for each result, and add its assertions' verdicts to `found`."""
    for number, record in records:
        for result in record["results"]["results"] if "results" in record else [record]:
            item = _item(result)
            found.add(_grades(item["id"], result.get("gradingResult") or {}))
            yield number, item


def messages_of(prompt: Any, output: Any, response: Record) -> list[Message]:
    """Return the transcript of one promptfoo result.

    A prompt may be a chat in JSON, an output may be tool calls, and an agent may give its steps in `metadata`.
    """
    metadata = response.get("metadata") or {}
    if are_messages(metadata.get("messages")):
        asked = as_messages(metadata["messages"])
    else:
        prompt = response.get("prompt") or metadata.get("redteamFinalPrompt") or prompt  # as it was really sent
        chat = structure(prompt) if isinstance(prompt, str) else prompt
        asked = as_messages(chat) if are_messages(chat) else [said("user", prompt)]
        for position, call in enumerate(metadata.get("toolCalls") or ()):
            inner, call_id = call.get("function") or call, call.get("id") or f"call-{position}"
            asked.append(called(call_id, inner.get("name"), first_of(inner, "input", "arguments", "args")))
            result, failed = first_of(call, "output", "result", "error"), is_marked_failed(call)
            if result is not None or failed:
                asked.append(answered(call_id, result, failed=failed))
    if isinstance(output, list) and output and all(isinstance(each, dict) and "function" in each for each in output):
        return [*asked, {"role": "assistant", "tool_calls": output}]
    answer = [] if output is None else reply_in(output) or [said("assistant", output)]
    repeated = len(answer) == 1 and asked[-1].get("content") == answer[0].get("content") and len(asked) > 1
    return asked if repeated else asked + answer


def fields_of(test: Record, variables: Record, response: Record) -> Record:
    """Return the item's fields from a test's variables and metadata, and the provider's metadata."""
    return side_fields(variables) | side_fields(test.get("metadata")) | side_fields(response.get("metadata"))


def _item(result: Record) -> Record:
    response, test, provider = result.get("response") or {}, result.get("testCase") or {}, result["provider"]
    variables, failed = result.get("vars") or {}, result.get("failureReason") == _PROVIDER_FAILED
    case = digest(variables, 12)
    facts = {
        "case_id": (test.get("metadata") or {}).get("case_id") or test.get("description") or case,
        "cost": result.get("cost"),
        "seconds": result["latencyMs"] / 1000 if result.get("latencyMs") is not None else None,
        "stop_reason": "error" if failed else response.get("finishReason") or "done",
        "error": result.get("error") if failed else None,
        "config": result["prompt"].get("label"),
        "vars": variables,
    }
    return {
        "id": result.get("id")
        or digest([result["testIdx"], result["promptIdx"], variables, response.get("output")], 12),
        "group": case,
        "system": provider.get("label") or provider["id"],
        "messages": messages_of(result["prompt"]["raw"], response.get("output"), response),
        **fields_of(test, variables, response),
        "metadata": {name: value for name, value in facts.items() if value is not None},
    }


def _grades(item: str, grading: Record) -> Iterator[Grade]:
    """Yield each assertion's verdict. A grader that broke is an error, though promptfoo scores it 0."""
    seen: Counter[str] = Counter()
    components = iter(grading.get("componentResults") or ())
    for component in components:
        metadata, reason = component.get("metadata") or {}, as_text(component.get("reason") or "")
        assertion = component.get("assertion") or metadata.get("assertionSet") or {"type": "assert-set"}
        kind, provider = assertion["type"], assertion.get("provider")
        if kind != "assert-set":
            for _ in islice(components, len(component.get("componentResults") or ())):
                pass  # its parts follow it in the list
        elif not assertion.get("metric"):
            continue
        name = assertion.get("metric") or kind
        seen[name] += 1
        name += f"-{seen[name]}" if seen[name] > 1 else ""
        model = str((provider.get("id") if isinstance(provider, dict) else provider) or "")
        if kind == "human":  # a thumb up or down in its viewer
            note = component.get("comment") or grading.get("comment") or ""
            yield Grade(item, name, "expert", float(component["pass"]), bool(component["pass"]), note, "human")
        elif metadata.get("graderError") or (not component["pass"] and _GRADER_FAILED.match(reason)):
            yield Grade(item, name, kind, "error", None, reason, model=model)
        elif isinstance(levels := metadata.get("judgekit"), dict):
            yield from (Grade(item, each, "judgekit", value, None, reason) for each, value in levels.items())
        else:
            yield Grade(item, name, kind, float(component["score"]), bool(component["pass"]), reason, model=model)
