// Makes elements. Text goes in as text nodes, never as markup.

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.filter((child) => child || child === 0));
  return node;
}

export function button(action, label, data = {}) {
  const node = element("button", {}, ...label);
  Object.assign(node.dataset, { do: action, ...data });
  return node;
}

// Returns "rtl" or "ltr", by the first letter or most of them, as the server does for an item.
export function direction(text) {
  const rightToLeft = (text.match(/\p{L}/gu) ?? []).map((letter) => /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(letter));
  return rightToLeft[0] || 2 * rightToLeft.filter(Boolean).length > rightToLeft.length ? "rtl" : "ltr";
}

// Makes an element that holds people's words, and runs the way that they do.
export function worded(tag, properties, ...children) {
  const node = element(tag, properties, ...children);
  node.dir = direction(node.textContent);
  return node;
}

// Leaves the same text alone, or a screen reader would announce it again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}
