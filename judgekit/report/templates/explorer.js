// Finds, shows and saves the disagreements that listing.py put in the page. Users' text only ever becomes text nodes.
const PAGE = 25;
const LONGEST_CELL = 32000; // a spreadsheet's cell holds 32,767 characters

const $ = (selector) => document.querySelector(selector);
const data = JSON.parse($("#data").textContent);
const items = new Map(data.items.map((item) => [item.id, item]));
const dimensions = new Map(data.dimensions);
const form = $("#filters");
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** Return a cell's name in the Direction filter. Dimensions with the same levels share it. */
const direction = (dimension, ...cell) => JSON.stringify(cell.map((at) => dimensions.get(dimension).levels[at]));

const textsOf = (row, item) => [...item.parts.map(([, text]) => text), row.explanation, ...row.notes];
const rows = data.rows.map((row) => ({
  ...row,
  item: items.get(row.item),
  texts: textsOf(row, items.get(row.item)),
  direction: direction(row.dimension, ...row.cell),
}));
const cells = data.cells.map(([judge, dimension, row, column, total, hidden]) => ({
  judge, dimension, total, hidden, direction: direction(dimension, row, column),
}));
let found = [];
let pattern = null;

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const name = (text, className = "") => element("bdi", className, text);

/** Return a text's nodes, with what was searched for marked. */
function marked(text) {
  const pieces = pattern ? text.split(pattern, 400) : [text];
  const rest = text.slice(pieces.join("").length);
  return [...pieces.map((piece, at) => (at % 2 ? element("mark", "", piece) : piece)), rest];
}

function block(title, text, className = "") {
  const body = element("div", "text", ...marked(text));
  body.tabIndex = text.length > 600 ? 0 : -1;
  return element("div", `block ${className}`, element("p", "title", name(title)), body);
}

function itemView(item) {
  const blocks = item.parts.map(([title, text]) => {
    const kind = data.texts[title].match(/^(User|Tool|Output [AB]$|Output|Assistant)/)?.[0] ?? "";
    return block(data.texts[title], data.texts[text], kind.toLowerCase().replace(/ [ab]/, " half"));
  });
  return element("div", "parts", ...(blocks.length ? blocks : [element("p", "quiet", "Its text was not supplied.")]));
}

function reasonsView(row) {
  const side = (title, tone, ...children) => element("div", `side ${tone}`, element("h4", "", ...title), ...children);
  const quiet = (...text) => element("p", "quiet", ...text);
  const said = (at) => element("div", "text", ...marked(data.texts[at]));
  return element(
    "div", "reasons",
    element("p", "text quiet question", dimensions.get(row.dimension).question),
    side(
      ["The experts said ", name(row.label)], "experts",
      ...row.labels.map(([expert, label]) => quiet(name(expert), ": ", name(label))),
      ...(row.notes.length ? row.notes.map(said) : [quiet("They left no note.")]),
    ),
    side(
      [name(row.judge), " said ", name(row.verdict)], "miss",
      data.texts[row.explanation] ? said(row.explanation) : quiet("It gave no explanation."),
    ),
    ...(row.item.tags.length ? [quiet("Tags: ", ...row.item.tags.map((tag) => name(tag, "tag")))] : []),
  );
}

/** Return a line to tell an item by: the words around a match, else the start of what was asked. */
function gist(row) {
  const match = pattern && row.texts.map((at) => data.texts[at]).find((text) => pattern.test(text));
  if (match) {
    const start = Math.max(match.search(pattern) - 30, 0);
    return (start ? "…" : "") + match.slice(start, start + 200);
  }
  const { parts } = row.item;
  const first = parts.find(([title]) => /^(Input|User)/.test(data.texts[title])) ?? parts[0];
  return first ? data.texts[first[1]].slice(0, 200) : "";
}

/** Add a <details>' content when it is first opened, so that a long list stays light. */
function fillOnOpening(details, content) {
  const fill = () => details.append(...content());
  if (details.open) fill();
  else details.addEventListener("toggle", fill, { once: true });
  return details;
}

function rowView(row, open) {
  const summary = element(
    "summary", "",
    name(row.item.id, "id"),
    element("span", "gist", ...marked(gist(row))),
    element("span", "who quiet", name(row.judge), " on ", name(row.dimension)),
    element("span", "said", "experts ", name(row.label), ", judge ", name(row.verdict)),
  );
  const details = Object.assign(element("details", "row", summary), { open });
  return fillOnOpening(details, () => [element("div", "both", reasonsView(row), itemView(row.item))]);
}

const chosen = (filter) => form.elements[filter].value;

/** Return the rows or cells of the chosen judge and dimension. */
function inScope(list) {
  const [judge, dimension] = [chosen("judge"), chosen("dimension")];
  return list.filter((each) => (!judge || each.judge === judge) && (!dimension || each.dimension === dimension));
}

/** Offer the directions that the chosen judge and dimension have, each with its count. */
function offerDirections(wanted) {
  const counts = new Map([["higher", 0], ["lower", 0]]);
  const add = (key) => key && counts.set(key, (counts.get(key) ?? 0) + 1);
  for (const row of inScope(rows)) {
    add(row.lean);
    add(row.direction);
  }
  if (wanted && !counts.has(wanted)) counts.set(wanted, 0);
  const options = [...counts].filter(([key, count]) => count || key === wanted).map(([key, count]) => {
    const [label, verdict] = key.startsWith("[") ? JSON.parse(key).map((level) => `\u2068${level}\u2069`) : [];
    const words = label ? `Experts ${label}, judge ${verdict}` : `Judge grades ${key}`;
    return new Option(`${words} (${number(count)})`, key, false, key === wanted);
  });
  form.elements.direction.replaceChildren(new Option("Any direction", ""), ...options);
}

function tally() {
  const wanted = chosen("direction");
  const exact = !chosen("tag") && !pattern && !["higher", "lower"].includes(wanted);
  const scope = inScope(cells).filter((cell) => !wanted.startsWith("[") || cell.direction === wanted);
  const [total, hidden] = ["total", "hidden"].map((key) => scope.reduce((sum, cell) => sum + cell[key], 0));
  const sampled = exact && total > found.length ? `, sampled from ${number(total)}` : "";
  $("#count").textContent = `${counted(found.length, "disagreement")}${sampled}.`;
  const more = exact ? `${number(hidden)} more` : `Up to ${number(hidden)} more`;
  $("#hidden").textContent = hidden ? `${more} in the holdout ${hidden === 1 ? "stays" : "stay"} hidden.` : "";
}

function filter(wanted = chosen("direction")) {
  offerDirections(wanted);
  const [words, tag] = [chosen("text").trim(), chosen("tag")];
  pattern = words ? new RegExp(`(${words.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i") : null;
  const hits = [];
  const holdsWords = (at) => (hits[at] ??= pattern.test(data.texts[at]));
  found = inScope(rows).filter(
    (row) =>
      (!wanted || row.lean === wanted || row.direction === wanted) &&
      (!tag || row.item.tags.includes(tag)) &&
      (!pattern || pattern.test(row.item.id) || row.texts.some(holdsWords)),
  );
  tally();
  $("#save").disabled = !found.length;
  $("#rows").replaceChildren();
  showMore(PAGE);
}

function showMore(count) {
  const shown = $("#rows").childElementCount;
  $("#rows").append(...found.slice(shown, shown + count).map((row) => rowView(row, found.length === 1)));
  const left = found.length - $("#rows").childElementCount;
  $("#left").textContent = `${number(left)} more not shown.`;
  $("#rest").hidden = !left;
}

/** Return a CSV cell. As in formats/tables/formulas.py, an apostrophe keeps a spreadsheet from running it. */
function cell(text) {
  const formula = /^'*\s*[=+\-@]|^'*[\t\r]/.test(text) && !/^[+-]?\d+(\.\d+)?$/.test(text);
  const short = text.length > LONGEST_CELL ? `${text.slice(0, LONGEST_CELL)} [… cut to fit a cell]` : text;
  return `"${formula ? "'" : ""}${short.replaceAll('"', '""')}"`;
}

function save() {
  const header = ["item_id", "dimension", "judge", "label", "verdict", "explanation", "notes", "experts", "tags", "text"];
  const records = found.map((row) => [
    row.item.id, row.dimension, row.judge, row.label, row.verdict,
    data.texts[row.explanation],
    row.notes.map((at) => data.texts[at]).join("\n"),
    row.labels.map(([expert, label]) => `${expert}: ${label}`).join("\n"),
    row.item.tags.join(", "),
    row.item.parts.map(([title, text]) => `${data.texts[title]}: ${data.texts[text]}`).join("\n\n"),
  ]);
  const lines = [header, ...records].map((record) => `${record.map(cell).join(",")}\r\n`);
  // Excel reads UTF-8 only after a byte order mark.
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: "disagreements.csv" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Choose a value, even one that no listed disagreement has. */
function choose(select, value) {
  select.value = value;
  if (select.value !== value) select.add(new Option(value, value, false, true));
}

/** Follow a link within the page: set the filters that it carries, and open what it points at. */
function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link) return;
  if (link.dataset.filter !== undefined) {
    const wanted = new URLSearchParams(link.dataset.filter);
    for (const each of ["judge", "dimension", "tag"]) choose(form.elements[each], wanted.get(each) ?? "");
    form.elements.text.value = "";
    filter(wanted.has("row") ? direction(wanted.get("dimension"), wanted.get("row"), wanted.get("column")) : "");
  }
  const target = document.getElementById(link.getAttribute("href").slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
  if (location.protocol === "about:") {
    event.preventDefault(); // in a notebook's frame, the link would load the notebook
    target.scrollIntoView();
  }
}

for (const example of document.querySelectorAll("details[data-item]")) {
  fillOnOpening(example, () => [itemView(items.get(JSON.parse(example.dataset.item)))]);
}
document.addEventListener("click", follow);
if (form) {
  const offered = {
    judge: cells.map((each) => each.judge),
    dimension: cells.map((each) => each.dimension),
    tag: data.items.flatMap((item) => item.tags).sort(),
  };
  for (const [each, values] of Object.entries(offered)) {
    for (const value of new Set(values)) form.elements[each].add(new Option(value, value));
  }
  form.elements.tag.closest("label").hidden = !offered.tag.length && !$("[data-filter*='tag=']");
  form.addEventListener("input", () => filter());
  form.addEventListener("submit", (event) => event.preventDefault());
  $("#more").addEventListener("click", () => showMore(4 * PAGE));
  $("#save").addEventListener("click", save);
  filter();
}
