import socket

import pytest

from tests.app.bare_pane import BarePane
from tests.app.tls_proxy import tls_proxy
from tests.app_driver import IN_FIREFOX, LAPTOP, App, Expert, firefox
from tests.workshop import sums

if IN_FIREFOX:

    @pytest.fixture(scope="module")
    def browser():
        with firefox() as running:
            yield running


@pytest.fixture
def app(shop):
    with App(shop.folder) as running:
        yield running
    assert "Traceback" not in running.printed


@pytest.fixture
def proxied(shop, tmp_path_factory):
    """The app behind a TLS proxy, both on loopback."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tls_proxy(port, tmp_path_factory.mktemp("tls")) as url, App(shop.folder, "--url", url, port=port) as running:
        yield running


@pytest.fixture
def bare(shop):
    with BarePane(shop.folder) as running:
        yield running


@pytest.fixture
def begin(shop, bare, visit):
    """Gives an expert at the first item, with those after it fetched, and the page's clock stopped."""

    def expert_at(*dimensions, items=None, **options):
        if dimensions:
            shop.rubric(*dimensions)
        shop.add("items", items or [item | {"context": "A line.\n\n" * 200} for item in sums(6)])
        expert = visit(bare.invite("e1"), stop_clock=True, **options)
        expert.ready()
        return expert

    return expert_at


@pytest.fixture
def visit(browser):
    """Opens a link, each time in a browser of its own unless `beside` names a tab."""
    contexts, tabs = [], []

    def open_(link, beside=None, stop_clock=False, **options):
        contexts.append(beside.page.context if beside else browser.new_context(**{"viewport": LAPTOP} | options))
        tabs.append(Expert(contexts[-1], link, stop_clock))
        return tabs[-1]

    yield open_
    for tab in tabs:
        if not tab.page.is_closed():
            tab.page.unroute_all(behavior="ignoreErrors")
    for context in contexts:
        context.close()
    assert [tab.errors for tab in tabs if tab.errors] == []
