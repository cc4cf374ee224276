"""How close each judge is to being settled, as a picture."""

from html import escape

import streamlit as st

from judgekit.labeling.settling import Closeness, Settling, State
from labeling_app.lead.parts import plain, section
from labeling_app.lead.wording import for_lead
from labeling_app.text import message

_TONES = {State.PASSING: "passing", State.FAILING: "failing", State.OPEN: "open", State.NO_VERDICTS: "ungraded"}

# Drawn with boxes, since Streamlit strips SVG from HTML.
_STYLE = """<style>
.jk-close { display: grid; grid-template-columns: minmax(150px, 1fr) 2fr 1.4fr; gap: 2px 28px; padding: 10px 0; }
.jk-close { border-bottom: 1px solid #8884; overflow-wrap: anywhere; --tone: light-dark(#535d6d, #a3adbb); }
.jk-close.passing { --tone: light-dark(#11703f, #5fcf8e); }
.jk-close.failing { --tone: light-dark(#b3261e, #ff9a90); }
.jk-close.open { --tone: light-dark(#8a5a00, #e8b650); }
.jk-close .state { color: var(--tone); font-weight: 600; }
.jk-close small { font-size: 14px; }
.jk-close p { grid-column: 2 / -1; margin: 0; font-size: 14px; opacity: .75; }
.jk-close .track { position: relative; height: 24px; background: #8881; }
.jk-close .track > * { position: absolute; inset-block: 0; }
.jk-close .track > .good { background: #1f9d5526; border-left: 2px dashed #888; }
.jk-close .track > .range { inset-block: 10px; background: var(--tone); border-radius: 2px; }
.jk-close .track > .value { inset-block: 5px; min-width: 14px; margin-left: -7px; border-radius: 7px; }
.jk-close .track > :is(.value, .have, .likely) { background: var(--tone); }
.jk-close .track > :is(.have, .likely) { inset-block: 6px; }
.jk-close .track > .likely { opacity: .35; }
@media (max-width: 700px) { .jk-close { grid-template-columns: 1fr; } .jk-close p { grid-column: auto; } }
</style>"""


def settling(found: Settling | None) -> None:
    """Show each judge's interval against its threshold, and its labels against the forecast."""
    section("Is it settled?")
    if found is None:
        plain("Working it out…", quiet=True)
        return
    message(for_lead(found.summary), "success" if found.settled else "info")
    for notice in found.notices:
        message(for_lead(notice), "error")
    rows = [_row(judge, name, each) for judge, own in found.judges.items() for name, each in own.items()]
    if rows:
        st.html(_STYLE + "".join(rows))
        plain(
            "Left: agreement with the experts, from 0 to 1, with its bounds. The shaded stretch clears the threshold. "
            "Right: the items so far, and in a lighter shade where it will probably be settled.",
            quiet=True,
        )


def _row(judge: str, dimension: str, each: Closeness) -> str:
    interval = _box("good", each.threshold, 1)
    if each.value is not None and each.low is not None and each.high is not None:
        interval += _box("range", each.low, each.high) + _box("value", each.value, each.value)
    return (
        f'<div class="jk-close {_TONES[each.state]}">'
        f'<div><b>{escape(judge)}</b> on {escape(dimension)}<div class="state">{each.state.capitalize()}</div></div>'
        f'<div><div class="track" aria-hidden="true">{interval}</div><small>{escape(each.reading)}</small></div>'
        f'<div><div class="track" aria-hidden="true">{_labels(each)}</div><small>{escape(each.forecast)}</small></div>'
        f"<p>{escape(for_lead(each.summary))}</p></div>"
    )


def _labels(each: Closeness) -> str:
    if not each.more_labels or not each.more_labels_range:
        return _box("have", 0, each.settled)
    low, high = each.more_labels_range
    end = each.items + (high or 2 * each.more_labels)
    return _box("have", 0, each.items / end) + _box("likely", min((each.items + low) / end, 0.98), 1)


def _box(kind: str, start: float, end: float) -> str:
    start, end = (min(max(point, 0), 1) for point in (start, end))
    return f'<div class="{kind}" style="left: {start:.1%}; width: {end - start:.1%}"></div>'
