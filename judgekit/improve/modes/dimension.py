"""Turning a failure mode into a dimension: its wording and examples, and the labels that the reading already gave."""

from collections.abc import Iterator
from itertools import count, groupby
from textwrap import shorten
from unicodedata import category

from judgekit.core.answers import folded
from judgekit.core.errors import InputError, quoted, shortened
from judgekit.core.item import Item
from judgekit.core.rendering import sections
from judgekit.core.rubric import OVERALL, Dimension, Example, Rubric, name_key
from judgekit.core.scale import Kind
from judgekit.improve.modes.overview import Mode, Overview
from judgekit.improve.modes.similarity import representatives
from judgekit.store import items
from judgekit.store.current import Labels
from judgekit.store.database import Store
from judgekit.store.grades import Label
from judgekit.store.modes import Note

_CRITERIA, _EXAMPLES, _CANDIDATES = 4, 3, 300
_NAME, _NOTE, _TURN, _EXCERPT = 50, 300, 300, 900
_SETTING = ("Input", "Context", "System", "Developer")


def drafted(store: Store, rubric: Rubric, found: Overview, mode: Mode) -> Dimension:
    """Return a dimension that fails what shows this mode, with its most telling notes as criteria and examples.

    A note that is in other modes too names other faults, so it is used only if there is no other.
    If all of the mode's items are pairs, it asks which output has less of the fault.
    """
    shared = {note for other in found.modes if other is not mode for note in other.notes}
    if not (notes := ([note for note in mode.notes if note not in shared] or mode.notes)[:_CANDIDATES]):
        raise InputError(f"{quoted(mode.name)} has no notes to write a dimension from.", "Put some in it first.")
    known = {item.id: item for item in items.named(store, {note.item for note in notes})}
    typical = [notes[at] for at in representatives([note.text for note in notes], 2 * _CRITERIA)]
    described = [f"The fault: {mode.description}"] if mode.description else []
    cases = [f"One case of it: {shortened(note.text, _NOTE)}" for note in typical]
    name, criteria = _name(rubric, mode), [*described, *cases[:_CRITERIA]]
    if all(item.is_pair for item in known.values()):
        question = f"Which output has less of the fault “{mode.name}”?"
        return Dimension(name=name, kind=Kind.PAIRWISE, question=question, criteria=(*criteria, "Ignore other faults."))
    passages_first = sorted([*typical, *notes], key=lambda note: not note.passage)
    chosen: dict[str, Note] = {}
    for note in (note for note in passages_first if not known[note.item].is_pair):
        chosen.setdefault(note.item, note)
    return Dimension(
        name=name,
        kind=Kind.BINARY,
        question=f"Is it free of the fault “{mode.name}”?",
        criteria=(*criteria, "Fail if it has the fault. Otherwise pass, whatever else is wrong with it."),
        examples=tuple(_example(known[id_], note) for id_, note in [*chosen.items()][:_EXAMPLES]),
    )


def carried_labels(labels: Labels, mode: Mode, dimension: Dimension) -> Iterator[Label]:
    """Yield what the reading says of a pass/fail dimension that was written from this mode.

    An expert's "bad" with a note in the mode is a fail, and their "good" a pass. What they found bad for another
    reason gets no label: a note seldom lists every fault.
    """
    noted = {note.key for note in mode.notes}
    for label in labels.standing:
        same_text = label.item_version == labels.versions.text(label.item)
        if label.wording == OVERALL.version and same_text and not label.adjudicated:
            in_mode = (label.item, label.annotator.casefold()) in noted
            if label.value == ("bad" if in_mode else "good"):
                value = "fail" if in_mode else "pass"
                yield label._replace(dimension=dimension.name, wording=dimension.version, value=value)


def _name(rubric: Rubric, mode: Mode) -> str:
    """Return the first words of the mode's name after "avoids", with a number if the rubric has that already."""
    runs = groupby(folded(mode.name), lambda sign: category(sign)[0] in "LMN")
    words = " ".join("".join(run)[: _NAME // 2] for is_word, run in runs if is_word)
    name = shorten(f"avoids {words}", _NAME, placeholder="").replace(" ", "_")
    taken = set(map(name_key, rubric.by_name))
    return next(own for n in count(1) if name_key(own := name if n == 1 else f"{name}_{n}") not in taken)


def _example(item: Item, note: Note) -> Example:
    text = shortened(note.passage, _EXCERPT) or _ending(item) or "(empty)"
    return Example(text=text, input=shortened(item.asked or "", _TURN), value="fail", why=shortened(note.text, _NOTE))


def _ending(item: Item) -> str:
    """Return an item's output; or of a transcript as many last steps as fit, since a fault may be in a tool call."""
    if item.output is not None and not item.messages:
        return shortened(item.output, _EXCERPT)
    shown = [section for section in sections(item) if section.title not in _SETTING and section.text != item.asked]
    steps = [f"{title}: {shortened(text, _TURN)}" for title, text in shown]
    if len(shown) == 1:
        return shortened(shown[0].text, _EXCERPT)
    kept: list[str] = []
    while steps and sum(map(len, kept)) + len(steps[-1]) <= _EXCERPT:
        kept.insert(0, steps.pop())
    return " / ".join(["…"] * bool(steps) + kept)
