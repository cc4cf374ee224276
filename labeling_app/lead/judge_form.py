"""The form for a judge. A key is never typed or shown here: it stays in the app's environment."""

import os
import re
from typing import Any

import streamlit as st

from judgekit.core.errors import InputError, quoted
from judgekit.judging.vendors import VENDORS
from judgekit.project import Project
from judgekit.project.judge_editing import change_judge
from labeling_app.lead.parts import done, kept, plain
from labeling_app.text import message

_OTHER, _OWN = "other", "own"
_PLACES = {
    "openai": "OpenAI",
    "anthropic": "Anthropic",
    _OTHER: "Another provider",
    _OWN: "Another server, or this computer",
}
_EXAMPLES = {"openai": "Such as gpt-6-luna", "anthropic": "Such as claude-haiku-5-5"}
_ACCOUNT = {"bedrock": ("region",), "vertex": ("region", "project")}
_WITH_ADDRESS = ("azure", "ollama", "vllm")

# A lead chooses where a key is sent, so they may choose only among those that were set for that purpose.
_OFFERED_KEY = re.compile(r"JUDGEKIT_\w*KEY\w*")


def judge_form(project: Project, name: str = "") -> None:
    """Show the fields of a new judge, or of the model judge of this name, and save them when asked."""
    old = project.config.settings.judges[name].model_dump(mode="json", exclude_unset=True) if name else {}
    form = f"judge {name} {st.session_state.setdefault('judges saved', 0)}"
    changes = _where(form, old)
    with st.expander("More choices"):
        if not old:
            name = st.text_input("A name for it", placeholder="The model’s name", **kept(form, "name")).strip()
        label = "How many times it is asked about each item; the answers are put to a vote"
        samples = st.number_input(label, 1, 50, old.get("samples", 1), **kept(form, "samples"))
        changes |= {"samples": samples if samples > 1 else None, "price": _price(form, old.get("price") or {})}
        label = "Your own prompt, with {input} and {output} where the item goes. Leave it empty to use the rubric"
        prompt = "" if old.get("prompt") else st.text_area(label, height=140, **kept(form, "prompt"))
    if old:
        plain("A new model, server, prompt or number of answers needs a new calibration.", quiet=True)
    if st.button("Save the changes" if old else "Add this judge", key=f"{form} save", type="primary"):
        if not (model := changes["model"].partition(":")[2]):
            raise InputError("Write the model’s name under “Model”.")
        name = name or re.sub(r"[^\w.-]+", "-", model).strip(".-")[:50]
        if not old and name.casefold() in map(str.casefold, project.judges):
            raise InputError(f"There is a judge {quoted(name)} already.", "Name this one under “More choices”.")
        change_judge(project.config, name, changes, prompt)
        st.session_state["judges saved"] += 1
        done(f"{name} is saved. Calibrate it on the Report page.")


def _where(form: str, old: dict[str, Any]) -> dict[str, Any]:
    """Ask which model it is and where that runs, and return those settings."""
    was, _, model = old.get("model", "openai:").partition(":")
    first = _OWN if was == "openai" and old.get("base_url") else was if was in _PLACES else _OTHER
    label = "Where the model runs"
    place = st.radio(
        label, _PLACES, [*_PLACES].index(first), _PLACES.__getitem__, horizontal=True, **kept(form, "place")
    )
    vendor = "openai" if place == _OWN else place
    if place == _OTHER:
        others = [name for name in VENDORS if name not in _PLACES]
        index = others.index(was) if was in others else 0
        vendor = st.selectbox("Provider", others, index, lambda name: VENDORS[name].title, **kept(form, "vendor"))

    def asked(setting: str, label: str, example: str = "") -> str:
        before = old.get(setting) or "" if vendor == was else ""
        typed: str = st.text_input(label, before, placeholder=example, **kept(form, f"{vendor} {setting}"))
        return typed.strip()

    model = st.text_input("Model", model, placeholder=_EXAMPLES.get(place), **kept(form, "model")).strip()
    found = dict.fromkeys(["base_url", "region", "project", *["api_version"] * (vendor != was)])
    found["model"] = f"{vendor}:{model}"
    if place == _OWN:
        found["base_url"] = asked("base_url", "Address of its server", "Such as http://127.0.0.1:8089/v1")
    elif vendor in _WITH_ADDRESS or (vendor == was != "openai" and old.get("base_url")):
        found["base_url"] = asked("base_url", "Address of its server", VENDORS[vendor].server) or None
    found |= {setting: asked(setting, setting.capitalize()) or None for setting in _ACCOUNT.get(vendor, ())}
    # A key that was named for one server must not follow the judge to another.
    if not old or (vendor, found["base_url"]) != (was, old.get("base_url")):
        found["api_key_env"] = _own_key(form) if place == _OWN else None
        if place != _OWN:
            _say_whether_it_has_a_key(vendor)
    return found


def _say_whether_it_has_a_key(name: str) -> None:
    vendor = VENDORS[name]
    if any(map(os.environ.get, vendor.keys)):
        plain(f"The app has a key for {vendor.title}.", quiet=True)
    elif vendor.needs_key:
        message(f"The app has no key for {vendor.title}. Whoever starts it has to set {vendor.keys[0]} first.")


def _own_key(form: str) -> str | None:
    if offered := sorted(filter(_OFFERED_KEY.fullmatch, os.environ)):
        return st.selectbox("Its key", offered, None, placeholder="It needs none", **kept(form, "key"))
    plain("If it needs a key, whoever starts the app sets that as JUDGEKIT_SERVER_KEY.", quiet=True)
    return None


def _price(form: str, old: dict[str, float]) -> dict[str, float] | None:
    plain("Its price, in $ for a million tokens. The prices of well-known models are built in.", quiet=True)
    given = {
        side: column.number_input(side.capitalize(), 0.0, value=old.get(side), format="%g", **kept(form, side))
        for column, side in zip(st.columns(2), ("input", "output"), strict=True)
    }
    return {side: price for side, price in given.items() if price is not None} or None
