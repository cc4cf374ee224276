from playwright.sync_api import expect

from tests.app_driver import App
from tests.workshop import truth

NAME = "<img src=x> **j**"


def test_the_lead_watches_it_settle_and_the_expert_is_told_and_may_go_on(shop, visit):
    shop.judges({"overlap": {"first": 0, "share": 0}})
    shop.study(300, labelled=15)
    shop.add("verdicts", [{"id": f"s{n}", "judge": NAME, "correct": n % 2} for n in range(300)])
    with App(shop.folder) as app:
        lead, expert = visit(app.link), visit(app.invite("expert"))
        lead.go("Progress")
        expect(lead[".jk-close.open"]).to_contain_text(f"{NAME} on correct")
        expect(lead[".jk-close .likely"]).to_be_visible()
        assert lead[".jk-close img"].count() == 0

        def answer():
            assert expert.ready()
            question, reply = (line for line in expert.text.splitlines() if "+ 7?" in line or "It is" in line)
            expert.press("2" if truth(question, reply) == "pass" else "1")

        assert expert.ready()
        expect(expert[".enough"]).to_have_text("")
        for _ in range(70):
            answer()
        expert.saved()
        expect(lead[".jk-close.passing"]).to_contain_text("85 items")
        expect(lead.page.get_by_text("Everything is settled")).to_be_visible()
        answer()
        expect(expert[".enough"]).to_have_text("You are done, thank you. You may go on if you like.")
        answer()
        expect(expert[".count"]).to_have_text("72 done")
        assert "**j**" not in expert.page.content()
    assert "Traceback" not in app.printed
