"""For the pages that call a model."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

import streamlit as st

from judgekit.core.progress import Progress

_USUAL_CAP = 5.0


def cap() -> float | None:
    st.session_state.setdefault("cap", _USUAL_CAP)
    return st.number_input("Spend at most, in $ (empty for no cap)", 0.0, value=None, key="cap", width=280)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    bar, drawn_at = st.progress(0), 0.0

    def show(title: str, done: int, total: int, cost: float | None) -> None:
        nonlocal drawn_at
        if monotonic() - drawn_at > 0.25:
            drawn_at = monotonic()
            bar.progress(min(done / total, 1), f"Grading {done:,} of {total:,}")

    yield show
    bar.empty()
