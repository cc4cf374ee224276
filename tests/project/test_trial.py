from tests.loopback import Http, Said
from tests.workshop import sums


def test_try_shows_the_request_the_reply_its_reading_and_its_cost(shop, server):
    server.answer = lambda call: Said("Yes" if "It is 8" in call.text else "Hard\nto say", tokens=(1000, 10))
    shop.add("items", sums(9, wrong_every=5))
    judge = server.judge(prompt=shop.write("p.txt", "{input}\n{output}"), samples=3, price={"input": 1, "output": 10})
    shop.judges(j=judge)
    shown = shop.ok("run", "--try", 3)
    assert (
        "User message:\n  | 1 + 7?\n  | It is 8. Yes.\nReply from gpt-6-luna:\n  | Yes\nRead as: correct = pass"
        in shown
    )
    assert "  | Hard\n  | to say\nRead as: correct = error (the reply is not one whole JSON object)" in shown
    assert "Cost: $0.001100, 1,000 tokens in and 10 out" in shown and len(server.calls) == 3
    sent = [call.body for call in server.calls]
    assert all(each["request"] in sent for each in shop.json("run", "--try", 2)["judges"]["j"])
    assert len(server.calls) == 3


def test_try_shows_a_request_that_failed(shop, server):
    server.answer = lambda _: Http(400, {"error": {"message": "Not today"}})
    shop.add("items", sums(1))
    shop.judges(j=server.judge("anthropic"))
    shown = shop.ok("run", "--try", 3)
    assert "System message:\n  | You grade" in shown and 'error (HTTP 400: "Not today")' in shown
    assert shop("run", "--try", 0).code == 2
