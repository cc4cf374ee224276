// A list of notes to tick. `data.rows` is HTML in which every user's text is already escaped.
export default function ({ parentElement, data, setStateValue, setTriggerValue }) {
  const place = parentElement.querySelector("div");
  const ticked = () => [...place.querySelectorAll("input:checked")].map((box) => box.value);

  if (place.rows !== data.rows) {
    // Experts may add notes at any moment, and that must take away neither a tick nor the place in the list.
    const kept = new Set(place.rows === undefined ? data.ticked : ticked());
    const scrolled = place.firstElementChild?.scrollTop ?? 0;
    place.innerHTML = `<ul class="jk-notes">${(place.rows = data.rows)}</ul>`;
    for (const box of place.querySelectorAll("input")) box.checked = kept.has(box.value);
    place.firstElementChild.scrollTop = scrolled;
    if (ticked().length !== kept.size) setStateValue("ticked", ticked());
  }
  place.onchange = () => setStateValue("ticked", ticked());
  place.onclick = ({ target }) => {
    if (target.matches("button")) setTriggerValue("show", target.value);
  };
}
