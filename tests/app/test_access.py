import json
import socket
import urllib.error
import urllib.request

from playwright.sync_api import expect

from tests.app_driver import App
from tests.tabs import token_of
from tests.workshop import CORRECT, sums

LEAD_PAGES = ["Progress", "Adjudicate", "Flags", "Report", "Revise", "Import", "Team"]

# Not page.route, which turns the browser's cache off.
OVERHEAR = """const { fetch } = window;
window.fetch = async (...request) => {
    const response = await fetch(...request);
    if (response.url.includes("/api/")) await overhear(await response.clone().text());
    return response;
}"""


def status(url, body=None, method=None, **headers):
    try:
        with urllib.request.urlopen(urllib.request.Request(url, body, headers, method=method)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def listening(visit, link, beside=None):
    """A tab, and all that the server sends it but for Streamlit's own files."""
    tab, heard = visit("about:blank", beside), []
    tab.page.on("websocket", lambda channel: channel.on("framereceived", lambda frame: heard.append(str(frame))))

    tab.page.expose_function("overhear", lambda text: heard.append(text))
    tab.page.add_init_script(OVERHEAR)
    tab.page.goto(link)
    return tab, heard


def test_an_experts_browser_gets_no_verdict_label_id_or_system(shop, app, visit):
    hidden = {"system": "hush-system", "tags": ["hush-tag"], "metadata": "hush", "group": "hush-group", "more": "hush"}
    shop.add("items", [item | hidden | {"id": f"hush-{n}"} for n, item in enumerate(sums(3))])
    shop.add(
        "labels", [{"id": f"hush-{n}", "annotator": "hush-expert", "correct": "fail", "note": "hush"} for n in range(3)]
    )
    shop.add("verdicts", [{"id": "hush-1", "judge": "hush-judge", "correct": "fail", "explanation": "hush"}])
    expert, heard = listening(visit, app.invite("e1"))
    while expert.ready():
        expert.press("2")
    expert.press("m")
    expect(expert[".earlier button"]).to_have_count(3)
    assert "+ 7" in "".join(heard)
    assert "hush" not in "".join(heard)
    tasks = [task for text in heard if text.startswith("{") for task in json.loads(text)["tasks"]]
    assert {question["value"] for task in tasks for question in task["questions"]} == {"", "pass"}


def test_no_link_or_a_revoked_one_gets_no_item_and_a_new_link_sends_what_was_left(shop, app, visit):
    shop.add("items", sums(9))
    link = app.invite("e1")
    expert = visit(link)
    expert.ready()
    expert.page.wait_for_timeout(500)
    shop.ok("revoke", "e1")
    expert.press("2")
    expect(expert[".message"]).to_contain_text("does not work")
    tab, heard = listening(visit, "about:blank", beside=expert)
    for address in (app.url, f"{app.url}/progress", link):
        tab.page.goto(address)
        expect(tab["[role=status]"].last).to_contain_text("link")
        assert "+ 7" not in "".join(heard)
    for path in ("sync", "mine"):
        assert (
            status(f"{app.url}/api/{path}", b'{"tab": "t", "want": 5}', Authorization=f"Bearer {token_of(link)}") == 403
        )
    assert shop.exported("labels") == []
    again = visit(app.invite("e1"), beside=expert)
    expect(again[".count"]).to_contain_text("1 done")


def test_an_experts_link_reaches_no_leads_page(shop, app, visit):
    shop.study(3)
    shop.ok("calibrate")
    token = token_of(app.invite("e2"))
    tab, heard = listening(visit, "about:blank")
    for page in ("Progress", "Adjudicate"):  # one of each kind, since all come from one list
        tab.page.goto(f"{app.url}/{page.lower()}?token={token}")
        tab.ready()
        expect(tab[".who"]).to_have_text("test · e2")
        assert not any(word in "".join(heard) for word in ("Invite", "Calibrate", "Agreement", "Upload", "Flags"))
    assert [status(f"{app.url}/report.html?token={each}") for each in (token, token_of(app.link))] == [403, 200]
    assert status(f"{app.url}/api/sync", b'{"tab": "t", "adjudicating": true}', Authorization=f"Bearer {token}") == 403
    assert status(f"{app.url}/_stcore/upload_file/a/b", b"x", "PUT", Referer=f"{app.url}/?token={token}") == 403


def test_it_answers_to_its_own_address_alone_and_refuses_bad_requests(shop, app):
    assert app.url.startswith("http://127.0.0.1:")
    assert [
        status(app.url),
        status(app.url, Host="elsewhere.invalid"),
        status(app.url, Origin="http://elsewhere.invalid"),
    ] == [200, 403, 403]
    for body in (b"{", b"[]", b'{"tab": 1}', b"[" * 100_000):
        assert status(f"{app.url}/api/sync", body, Authorization=f"Bearer {token_of(app.link)}") == 400
    assert status(f"{app.url}/api/sync", b"{}", **{"Content-Length": str(10**9)}) == 413


def test_behind_a_proxy_links_name_the_public_address(shop):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Cannot listen" in shop("label", "--no-browser", "--port", port).err
    with App(shop.folder, "--url", "https://label.invalid:8443/", port=port) as app:
        assert app.invite("e1").startswith("https://label.invalid:8443/?token=")
        assert status(f"http://127.0.0.1:{port}", Host="label.invalid:8443", Origin="https://label.invalid:8443") == 200


def test_markup_causes_no_request_and_no_script_on_any_page_even_without_the_security_policy(shop, app, visit):
    bait = f"{app.url}/bait"
    html = f'<img src="{bait}" onerror="window.ran=1"><script>window.ran=1</script>'
    markup = f"{html} ![x]({bait}) [y]({bait}) $5 and $6 =1+1"
    shop.rubric(CORRECT | {"name": markup, "question": markup, "criteria": [markup], "examples": [markup]})
    call = {"role": "assistant", "content": markup, "tool_calls": [{"function": {"name": markup, "arguments": markup}}]}
    shop.add(
        "items",
        [
            {"id": f"{markup}{n}", "messages": [{"role": markup, "content": markup}, call], "state": f"{markup}{n}"}
            for n in range(30)
        ],
    )
    rows = [{"id": f"{markup}{n}", "dimension": markup, "value": "fail", "note": markup} for n in range(30)]
    shop.add("labels", rows, "--name", markup)
    shop.add("verdicts", [row | {"value": "pass", "judge": markup, "explanation": markup} for row in rows])
    app.invite(f"![x]({bait})")
    lead = visit(app.link, bypass_csp=True)
    lead.ready()
    assert "$5 and $6 =1+1" in lead[".assistant"].inner_text()
    lead.press("f", "n")
    lead.page.keyboard.insert_text(markup)
    lead.press("Enter", "2", "m")
    lead.saved()
    lead.press("Escape")
    for page, sign in zip(
        LEAD_PAGES,
        [
            "Each expert",
            "The experts said",
            "Clear this flag",
            "Calibrate now",
            "The judge is right",
            "Spreadsheets",
            "People",
        ],
        strict=True,
    ):
        lead.go(page)
        expect(lead.page.get_by_text(sign).first).to_be_visible()
        if page == "Report":
            lead.page.get_by_role("button", name=sign).click()
            expect(lead.page.frame_locator("iframe").locator("h2").first).to_contain_text("<script>")
        for frame in lead.page.frames:
            assert frame.evaluate(
                "[window.ran, document.querySelectorAll('.katex, [src*=bait], [href*=bait]').length]"
            ) == [None, 0]
    assert [url for url in lead.requests if "bait" in url or app.url not in url] == []
