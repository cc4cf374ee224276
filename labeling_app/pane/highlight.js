// Finds a claim or a passage in the item on screen. Only letters and digits are compared, since formatting changes the rest.

const MOST_PLACES = 50;

const fold = (text) => text.normalize("NFKD").toLowerCase().replaceAll("ς", "σ").replace(/[^\p{L}\p{N}]/gu, "");

// The text of some elements as one string, with the way back to their nodes.
class Searchable {
  text = "";
  #pieces = [];

  // With `asSource`, typeset maths counts as the TeX that it was written in.
  constructor(roots, hidden, asSource) {
    const visit = (node) => {
      const text = node.nodeType === Node.TEXT_NODE ? node.data : asSource && node.dataset.tex;
      if (text) {
        this.#pieces.push({ node, start: this.text.length });
        this.text += fold(text);
      } else if (!node.matches?.(hidden)) node.childNodes.forEach(visit);
    };
    roots.forEach(visit);
  }

  range(start, end) {
    const range = new Range();
    range.setStart(...this.#point(start, false));
    range.setEnd(...this.#point(end - 1, true));
    return range;
  }

  // Returns the point before or after a letter, with the signs that cling to it.
  #point(place, after) {
    const { node, start } = this.#pieces.findLast((piece) => piece.start <= place);
    if (node.nodeType !== Node.TEXT_NODE) return [node, after ? node.childNodes.length : 0];
    let [offset, count] = [0, start];
    for (const letter of node.data) {
      count += fold(letter).length;
      if (count > place && !after) return [node, offset - /[\p{Sc}\p{Ps}\p{Pi}"]*$/u.exec(node.data.slice(Math.max(offset - 4, 0), offset))[0].length];
      offset += letter.length;
      if (count > place) break;
    }
    return [node, offset + /^[\p{M}\p{P}\p{S}]*/u.exec(node.data.slice(offset, offset + 4))[0].length];
  }
}

const hiddenIn = (raw) => `${raw ? ".formatted" : ".raw"}, summary code`;

// Returns the range of the last of these claims. Those before it tell it from an earlier sentence with the same words.
export function findClaim(item, claims, raw) {
  const outputs = item.querySelectorAll(".output");
  const found = new Searchable(outputs.length ? outputs : item.querySelectorAll(".assistant"), `${hiddenIn(raw)}, .title`, true);
  let [start, end] = [-1, 0];
  for (const wanted of claims.map(fold)) {
    start = wanted ? found.text.indexOf(wanted, end) : -1;
    if (wanted && start < 0) start = found.text.indexOf(wanted);
    if (start >= 0) end = start + wanted.length;
  }
  return start < 0 ? [] : [found.range(start, end)];
}

// Returns a range for each place where a passage stands.
export function findPassage(item, passage, raw) {
  const [wanted, ranges] = [fold(passage), []];
  const found = wanted && new Searchable([item], hiddenIn(raw), false);
  for (let at = 0; wanted && ranges.length < MOST_PLACES && (at = found.text.indexOf(wanted, at)) >= 0; at += wanted.length) {
    ranges.push(found.range(at, at + wanted.length));
  }
  return ranges;
}

export const highlight = (name, ranges) => CSS.highlights?.set(`jk-${name}`, new Highlight(...ranges));

// Scrolls a pane, if it has to, so that a range can be seen.
export function reveal(pane, range) {
  const [inner, outer] = [range.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - Math.max((outer.height - inner.height) / 3, 8);
}
