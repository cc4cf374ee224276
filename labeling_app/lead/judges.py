"""Adding, changing and removing judges. A key is never typed or shown here: it stays in the app's environment."""

import os
import re
from typing import Any

import streamlit as st

from judgekit.core.errors import InputError, quoted
from judgekit.judging.settings import JudgeSettings
from judgekit.judging.vendors import VENDORS
from judgekit.labeling.freshness import last_report
from judgekit.labeling.service import LabelingService
from judgekit.project import Project
from judgekit.project.judge_editing import change_judge, remove_judge
from labeling_app.lead.parts import confirmed, done, errors_shown, heading, kept, link, plain, section
from labeling_app.lead.session import project_of
from labeling_app.text import message, table

_OWN_SERVER = "Another server, or this computer"
_MAKERS = {"OpenAI": "openai", "Anthropic": "anthropic"}
_EXAMPLES = {"OpenAI": "gpt-6-luna", "Anthropic": "claude-haiku-5-5", _OWN_SERVER: "smollm2"}

# A lead chooses where a key is sent, so they may choose only among those that were set for that purpose.
_OFFERED_KEY = re.compile(r"JUDGEKIT_\w*KEY\w*")


def judges(desk: LabelingService, token: str) -> None:
    heading("Judges", "A judge is a model that answers the rubric’s questions, as the experts do.")
    project = project_of(desk, token)
    settings, names = project.config.settings.judges, project.judges
    if names:
        with desk.visit(token, lead=True) as (_, store):
            report = last_report(project.config, store)
        statuses = report.statuses if report and not report.outdated else {}
        what = project.config.judges
        rows = [[name, what.get(name, "imported verdicts"), _outcome(statuses.get(name, {}))] for name in names]
        table(["Judge", "What it is", "Outcome"], rows)
    section("Add a judge")
    with errors_shown():
        _form(project, "", None)
    link("Import", "Or import verdicts that you already have")
    if settings:
        section("Change or remove a judge")
        if name := st.selectbox("Judge", list(settings), None, placeholder="Choose a judge", width=360):
            _change(project, name, settings[name])


def _outcome(statuses: dict[str, str]) -> str:
    return "; ".join(f"{dimension}: {status}" for dimension, status in statuses.items()) or "To be calibrated"


def _change(project: Project, name: str, old: JudgeSettings) -> None:
    if old.model and old.model.partition(":")[0] in (["openai"] if old.base_url else _MAKERS.values()):
        with errors_shown():
            _form(project, name, old)
    effects = [
        f"{name} is no longer run, and its certificate no longer passes. Its stored replies and the labels stay."
    ]
    if confirmed("Remove this judge", f"remove {name}", effects, "Yes, remove it"):
        remove_judge(project.config, name)
        done(f"{name} is removed.")


def _form(project: Project, name: str, old: JudgeSettings | None) -> None:
    """Show the fields of a new judge, or of the `old` one of this name, and save them when asked."""
    provider, _, model = (old.model or "").partition(":") if old else ("openai", "", "")
    form = f"judge {name} {st.session_state.setdefault('judges saved', 0)}"
    with st.container(border=True, width=720):
        start = 2 if old and old.base_url else list(_MAKERS.values()).index(provider)
        place = st.radio("Where the model runs", [*_MAKERS, _OWN_SERVER], start, horizontal=True, **kept(form, "place"))
        model = st.text_input("Model", model, placeholder=f"Such as {_EXAMPLES[place]}", **kept(form, "model")).strip()
        changes: dict[str, Any] = {"model": f"{_MAKERS.get(place, 'openai')}:{model}", "base_url": None}
        if place == _OWN_SERVER:
            label, example = "Address of its server", "Such as http://127.0.0.1:8089/v1"
            address = st.text_input(
                label, old.base_url or "" if old else "", placeholder=example, **kept(form, "address")
            )
            changes["base_url"] = address.strip()
        moved = old is None or (changes["base_url"], _MAKERS.get(place, "openai")) != (old.base_url, provider)
        if moved:  # a key that was named for one server must not follow the judge to another
            changes["api_key_env"] = _key(place, kept(form, "key"))
        with st.expander("More choices"):
            if old is None:
                name = st.text_input("A name for it", placeholder="The model’s name", **kept(form, "name")).strip()
            label = "How many times it is asked about each item; the answers are put to a vote"
            samples = st.number_input(label, 1, 50, old.samples if old else 1, **kept(form, "samples"))
            changes |= {
                "samples": samples if samples > 1 else None,
                "price": _price(old, kept(form, "in"), kept(form, "out")),
            }
            label = "Your own prompt, with {input} and {output} where the item goes. Leave it empty to use the rubric"
            prompt = "" if old and old.prompt else st.text_area(label, height=140, **kept(form, "prompt"))
        if old:
            plain("A new model, server, prompt or number of answers needs a new calibration.", quiet=True)
        if st.button("Save the changes" if old else "Add this judge", key=f"{form} save", type="primary"):
            if not model:
                raise InputError("Write the model’s name under “Model”.")
            name = name or re.sub(r"[^\w.-]+", "-", model).strip(".-")[:50]
            if old is None and name.casefold() in map(str.casefold, project.judges):
                raise InputError(f"There is a judge {quoted(name)} already.", "Name this one under “More choices”.")
            change_judge(project.config, name, changes, prompt)
            st.session_state["judges saved"] += 1
            done(f"{name} is saved. Calibrate it on the Report page.")


def _key(place: str, keys: dict[str, Any]) -> str | None:
    """Say whether the app has a key for this place, and return the name of the variable that the lead chose."""
    if place in _MAKERS:
        variables = VENDORS[_MAKERS[place]].keys
        if any(map(os.environ.get, variables)):
            plain(f"The app has a key for {place}.", quiet=True)
        else:
            message(f"The app has no key for {place}. Whoever starts it has to set {variables[0]} first.")
        return None
    if offered := sorted(filter(_OFFERED_KEY.fullmatch, os.environ)):
        return st.selectbox("Its key", offered, None, placeholder="It needs none", **keys)
    plain("If it needs a key, whoever starts the app sets that as JUDGEKIT_SERVER_KEY.", quiet=True)
    return None


def _price(old: JudgeSettings | None, *keys: dict[str, Any]) -> dict[str, float] | None:
    plain("Its price, in $ for a million tokens. The prices of well-known models are built in.", quiet=True)
    known = (old.price.input, old.price.output) if old and old.price else (None, None)
    read, written = (
        column.number_input(label, 0.0, value=value, format="%g", **own)
        for column, label, value, own in zip(st.columns(2), ("Read", "Written"), known, keys, strict=True)
    )
    given = {side: price for side, price in (("input", read), ("output", written)) if price is not None}
    return given or None
