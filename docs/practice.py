"""Write the tutorials' example files, and serve a simulated model that grades them. It needs no key.

    python docs/practice.py FOLDER

All of it is generated, and the labels and notes are true by construction. The model is a few rules with errors put in.
"""

import argparse
import csv
import json
import math
import re
import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random

GRADER = """\
You check a shop's support bot. Is its reply right?
Customer: {question}
Bot: {answer}
Answer PASS or FAIL.
"""

AGENT = '''\
"""A rule-based booking agent in two versions. Each is called once for each of the guest's turns."""

import re

import judgekit


@judgekit.tool
def book(world, day):
    world.setdefault("ledger", []).append(day)


@judgekit.tool
def cancel(world, day):
    world["ledger"].remove(day)


def old(request, fixtures):
    day = re.search(r"\\w+day", request)[0]
    book(fixtures, day)
    return f"Thank you. Your table is booked for {day}."


def new(request, fixtures):
    for day in list(fixtures.get("ledger", [])):
        cancel(fixtures, day)
    return old(request, fixtures)
'''

DAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]
TOWNS = ["Alder", "Birch", "Cedar", "Elm", "Larch", "Maple", "Rowan", "Willow"]
TOPICS = ["Rents", "Wages", "Exports", "Bus fares", "Hotel stays"]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")


def write_csv(path, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def support(folder):
    """Write two sheets of a support bot's replies with labels, a grader's prompt, and the notebook."""
    luck, rows = Random(1), []
    for number in range(150):
        count, price, error = luck.randint(2, 9), luck.randint(11, 60), luck.choice([0, 0, 0, 2, 10])
        rows.append(
            {
                "Ticket": f"T-{number + 100}",
                "Customer message": f"How much are {count} lamps at ${price}?",
                "Bot reply": f"That comes to ${count * price + error}.{luck.choice(['', ' Anything else?'])}",
                "My label": "fail" if error else "pass",
                "origin": "constructed",
            }
        )
    write_csv(folder / "sheet.csv", rows[:50])
    write_csv(folder / "more.csv", rows[50:])
    (folder / "grader.txt").write_text(GRADER, "utf-8")
    shutil.copy(Path(__file__).with_name("tutorial-notebook.ipynb"), folder)


def report(name, number, error_rate):
    """Return a report with its sources, and whether each of its claims is supported."""
    luck, slips = Random(number), Random(f"{name}{number}")
    town, year = luck.choice(TOWNS), luck.randint(1990, 2025)
    facts = [(topic, luck.randint(2, 40)) for topic in luck.sample(TOPICS, 4)]
    wrong = [slips.random() < error_rate for _ in facts]
    numbered = list(enumerate(zip(facts, wrong, strict=True), 1))
    item = {
        "id": f"q{number}",
        "input": f"What changed in {town} in {year}?",
        "output": " ".join(f"{topic} rose {rise + 5 * bad}% [{n}]." for n, ((topic, rise), bad) in numbered),
        "context": "\n".join(
            f"[{n}] In {town}, {topic.lower()} were up {rise}%." for n, ((topic, rise), _) in numbered
        ),
    }
    return item, [not bad for bad in wrong]


def research(folder):
    """Write research reports, a simulated team's notes and labels, and two versions' answers to new questions."""
    reports, team = [report("first", number, 0.2) for number in range(90)], ["ana", "ben", "chi"]
    complaints = ["Figure is not in the source", "The source gives another figure", "Wrong figure, see the source"]
    notes = [
        {
            "id": item["id"],
            "annotator": team[n % 3],
            "overall": "good" if all(supported) else "bad",
            "note": "" if all(supported) else complaints[n % 3],
            "origin": "constructed",
        }
        for n, (item, supported) in enumerate(reports[:24])
    ]
    labels = [
        {"id": f"{item['id']}#{claim}", "annotator": team[n % 3], "grounded": good, "origin": "constructed"}
        for n, (item, supported) in enumerate(reports)
        for claim, good in enumerate(supported, 1)
    ]
    write_jsonl(folder / "reports.jsonl", [item for item, _ in reports])
    write_csv(folder / "notes.csv", notes)
    write_csv(folder / "labels.csv", labels)
    for name, error_rate in [("old", 0.2), ("new", 0.02)]:
        write_jsonl(folder / f"{name}.jsonl", [report(name, 1000 + n, error_rate)[0] for n in range(100)])


def conversation(luck, changes, forgets, curt):
    """Return a guest's conversation, and the ledger after it. An agent that `forgets` leaves the first booking."""
    days = luck.sample(DAYS, 1 + changes)
    turns = [f"A table on {days[0]}, please. I am guest{luck.randrange(9999)}@example.com."]
    turns += [f"Sorry, make it {day}." for day in days[1:]]
    messages = []
    for turn, day in zip(turns, days, strict=True):
        reply = f"{'Fine.' if curt else 'Thank you.'} Your table is booked for {day}, number {luck.randrange(99)}."
        messages += [{"role": "user", "content": turn}, {"role": "assistant", "content": reply}]
    return messages, {"ledger": days if forgets else days[-1:]}


def span(number, messages, state, category):
    """Return the conversation as an OpenTelemetry span, in OTLP JSON."""
    said = [{"role": each["role"], "parts": [{"type": "text", "content": each["content"]}]} for each in messages]
    attributes = {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.input.messages": json.dumps(said[:-1]),
        "gen_ai.output.messages": json.dumps(said[-1:]),
        "state": json.dumps(state),
        "category": category,
    }
    own = {"traceId": f"{number + 1:032x}", "spanId": f"{number + 1:016x}", "name": "invoke_agent booking"}
    own["attributes"] = [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]
    return {"resourceSpans": [{"scopeSpans": [{"spans": [own]}]}]}


def booking(folder):
    """Write a booking agent, its traces with labels, and a month of logs in which changes go wrong from day 25."""
    luck, spans, labels = Random(2), [], []
    for number in range(120):
        changes, curt = number % 10 == 0, luck.random() < 0.3
        messages, state = conversation(luck, changes, changes, curt)
        spans.append(span(number, messages, state, "change" if changes else "new"))
        labels.append({"id": f"{number + 1:032x}", "courteous": not curt, "origin": "constructed"})
    write_jsonl(folder / "traces.jsonl", spans)
    write_csv(folder / "labels.csv", labels)
    (folder / "agent.py").write_text(AGENT, "utf-8")
    (folder / "logs").mkdir(exist_ok=True)
    for day in range(30):
        date, runs = datetime(2026, 11, 1, 12, tzinfo=UTC) + timedelta(day), []
        for number in range(60):
            changes = number % 4 == 0
            forgets = changes and luck.random() < (0.4 if day >= 24 else 0.03)
            messages, state = conversation(luck, changes, forgets, luck.random() < 0.03)
            about = {"id": f"{day}-{number}", "timestamp": date.isoformat(), "category": "change" if changes else "new"}
            runs.append(about | {"messages": messages, "state": state})
        write_jsonl(folder / f"logs/{date:%Y-%m-%d}.jsonl", runs)


def grade(request):
    """Return the simulated model's reply to a chat request, as one choice."""
    text = request["messages"][-1]["content"]
    if found := re.findall(r"are (\d+) lamps at \$(\d+)\?\nBot: That comes to \$(\d+)", text):
        count, price, total = map(int, found[-1])
        # It senses a wrong sum, but is too lenient to say so.
        odds = math.exp(Random(str(found[-1])).gauss(4 if count * price == total else 0.3, 0.75))
        chances = {"PASS": odds / (1 + odds), "FAIL": 1 / (1 + odds)}
        top = [{"token": word, "logprob": math.log(chance)} for word, chance in chances.items()]
        best = max(top, key=lambda each: each["logprob"])
        logprobs = {"content": [best | {"top_logprobs": top}]} if request.get("logprobs") else None
        return {"message": {"role": "assistant", "content": best["token"]}, "logprobs": logprobs}
    if claims := re.findall(r"([A-Z][a-z ]+) rose (\d+)%", text):
        topic, rise = claims[-1]
        supported = f"{topic.lower()} were up {rise}%" in text
        slips = Random(str(re.findall(r"up \d+%", text)) + topic).random() < (0.01 if supported else 0.08)
        answer = {
            "grounded": {"evidence": f"The claim says {rise}%.", "value": "fail" if supported == slips else "pass"}
        }
    else:
        answer = {"courteous": {"evidence": "Its first words.", "value": "pass" if "Thank you" in text else "fail"}}
    return {"message": {"role": "assistant", "content": json.dumps(answer)}}


class Model(BaseHTTPRequestHandler):
    """OpenAI's chat completions, as far as the tutorials use them."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        usage = {"prompt_tokens": len(json.dumps(request["messages"])) // 4, "completion_tokens": 10}
        choice = {"index": 0, "finish_reason": "stop", **grade(request)}
        reply = json.dumps({"id": "1", "model": request["model"], "choices": [choice], "usage": usage}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64  # a judge opens 16 connections at once


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--port", type=int, default=8089)
    options = parser.parse_args()
    for write in (support, research, booking):
        if not (place := options.folder / write.__name__).exists():
            place.mkdir(parents=True)
            write(place)
    with Server(("127.0.0.1", options.port), Model) as server, suppress(KeyboardInterrupt):
        print("Leave this running. In another terminal:")
        print(f"export OPENAI_API_KEY=practice OPENAI_BASE_URL=http://127.0.0.1:{server.server_port}/v1", flush=True)
        server.serve_forever()
