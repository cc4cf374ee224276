"""judgekit label, invite and revoke"""

from typing import Annotated

from typer import Argument, Option

from judgekit.cli.options import AsJson
from judgekit.cli.output import say
from judgekit.core.errors import counted
lazy from judgekit.formats.config.project import ProjectConfig
lazy from judgekit.labeling import access
lazy from labeling_app.server import serve

Name = Annotated[str, Argument(help="As it will stand beside their labels.")]


def label(
    port: Annotated[int | None, Option(min=0, max=65535, help="[default: the last one used, else 8501]")] = None,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    url: Annotated[str | None, Option(help="The address that people open, if a proxy stands in front.")] = None,
    name: Annotated[str, Option(help="Your name beside your own labels.")] = "lead",
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Serve the labeling app, and print the lead's link."""
    project = ProjectConfig.at()

    serve(project, host, port, url, name, open_browser=not no_browser)


def invite(
    name: Name,
    lead: Annotated[
        bool, Option("--lead", help="Also let them adjudicate, import, invite and see the report.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Print a personal link to the labeling app."""
    with ProjectConfig.at().store() as store:
        link = access.invite(store, name, lead=lead)
    lines = [
        link,
        f"Next: send it to {name} alone. It works while judgekit label runs at that address, and is not shown again.",
    ]
    say(lines, {"link": link} if as_json else None)


def revoke(name: Name) -> None:
    """End all of a person's links. Their labels stay."""
    with ProjectConfig.at().store() as store:
        count = access.revoke(store, name)
    say([f"Revoked {counted(count, 'link')}.", "Next: for a new one, judgekit invite NAME"])
