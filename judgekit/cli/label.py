"""judgekit label, invite and revoke"""

import json
import threading
from pathlib import Path
from typing import Annotated
lazy import webbrowser

from typer import Argument, Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit.project import Project
lazy from judgekit.project.start import start_unless_there
lazy from labeling_app.server import serve

Name = Annotated[str, Argument(help="As it will stand beside their labels.")]


def label(
    port: Annotated[int | None, Option(min=0, max=65535, help="[default: the last one used, else 8501]")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str | None, Option(help="The address that people open, if a proxy stands in front.")] = None,
    name: Annotated[str, Option(help="Your name beside your own labels.")] = "lead",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
    as_json: AsJson = False,
) -> None:
    """Serve the labeling app, and print the lead's link. In a folder with no project, start one."""
    started = start_unless_there(Path())

    def announce(link: str) -> None:
        new = f"Started a project in {Path.cwd()}.\n" * started
        step = "import your items on the Import page" if started else "the Start page says what to do"
        text = f"{new}Your link, as the lead. Keep it to yourself:\n\n  {link}\n\nNext: {step}. Ctrl-C stops the app."
        print(json.dumps({"link": link}) if as_json else text, flush=True)
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=[link], daemon=True).start()

    serve(Project(), host, port, url, name, announce)


def invite(
    name: Name,
    lead: Annotated[
        bool, Option("--lead", help="Also let them adjudicate, import, invite and see the report.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a personal link to the labeling app."""
    link = Project().invite(name, lead=lead)
    lines = [
        link,
        f"Next: send it to {name} alone. It works while judgekit label runs at that address, and is not shown again.",
    ]
    say(lines, {"link": link} if as_json else None)


def revoke(name: Name, as_json: AsJson = False) -> None:
    """End all of a person's links. Their labels stay."""
    count = Project().revoke(name)
    say(
        [f"Revoked {counted(count, 'link')}.", "Next: for a new one, judgekit invite NAME"],
        {"revoked": count} if as_json else None,
    )
