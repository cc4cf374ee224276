// What the expert reads beside a question.

import { labelOf } from "./choices.js";
import { element, worded } from "./dom.js";

const lead = (title, text) => [element("b", {}, element("bdi", {}, title)), text && ` ${text}`];
const paragraph = (title, text, className = "") => (text ? [element("h2", {}, title), worded("p", { className }, text)] : []);
const list = (title, rows) => (rows.length ? [element("h2", {}, title), worded("ul", {}, ...rows.map((row) => worded("li", {}, ...row)))] : []);

// Returns what an answer cannot be given without, which stays on screen: what each level means, and the cited passage.
export function meaning(question, dimension) {
  const { claim, opinions } = question;
  const levels = dimension.levels.filter((level) => level.description).map((level) => worded("p", {}, ...lead(level.label, level.description)));
  return [
    ...(levels.length ? [element("div", { className: "levels" }, ...levels)] : []),
    ...paragraph("The cited passage", claim?.passage, "cited"),
    ...(claim && !claim.passage ? [element("p", { className: "quiet" }, "This claim cites no passage that the item has. Go by the whole item.")] : []),
    ...list("The experts said", opinions.map(({ value, note }) => lead(labelOf(dimension, value), note))),
  ];
}

// Returns the criteria, examples and instructions.
export function guide(dimension, instructions) {
  const example = ({ input, text, value, why }) => [
    value && element("b", {}, element("bdi", {}, value), ": "),
    input && worded("bdi", {}, `(${input})`),
    " ",
    worded("bdi", {}, text),
    why && worded("div", { className: "quiet" }, why),
  ];
  return [
    ...list("Criteria", dimension.criteria.map((criterion) => [criterion])),
    ...list("Examples", dimension.examples.map(example)),
    ...paragraph("For every item", instructions),
    ...paragraph("If you cannot tell", "Answer Unknown when the item does not show enough to decide."),
  ];
}
