// The answers that a dimension offers, and the key for each.

const PAIR_KEYS = { a: "a", b: "b", tie: "=" };

// A digit is never read as another number. So levels that are single digits are their own keys, other numbers are typed
// into a box, and words are keyed by their place in the list.
export function choices(dimension) {
  const { levels, range, allowNa } = dimension;
  const numbered = levels.every((level) => Number.isFinite(Number(level.value)));
  const typed = Boolean(range) || (numbered ? levels.some((level) => !/^\d$/.test(level.value)) : levels.length > 9);
  const scale = levels.map((level, place) => {
    const key = numbered ? level.value : String(place + 1);
    const sign = dimension.pairwise && PAIR_KEYS[level.value];
    return { ...level, key, keys: sign ? [key, sign] : [key], hint: sign ? sign.toUpperCase() : numbered ? "" : key };
  });
  const options = [...scale];
  for (let step = 0; range && step <= 4; step++) {
    const value = String(Number((range[0] + (step * (range[1] - range[0])) / 4).toPrecision(12)));
    options.push({ value, label: value, keys: [] });
  }
  options.push({ value: "unknown", label: "Unknown", keys: ["u"], hint: "U" });
  if (allowNa) options.push({ value: "n/a", label: "N/A", keys: ["x"], hint: "X" });

  // Returns the value that typed text stands for, if any. As in a label file, a percentage needs a range that ends at 1
  // or 100, and 1,000 is refused because it could be either of two numbers.
  function read(typedText) {
    const whole = typedText.normalize("NFKC").replace("−", "-").trim();
    const percent = whole.endsWith("%") && [1, 100].includes(range?.[1]);
    const text = percent ? whole.slice(0, -1).trim() : whole;
    const plain = /^[+-]?(\d+[.,]?\d*|[.,]\d+)$/.test(text) && !/^[+-]?[1-9]\d{0,2},\d{3}$/.test(text);
    const number = plain ? Number(text.replace(",", ".") + (percent && range[1] === 1 ? "e-2" : "")) : NaN;
    if (range) return number >= range[0] && number <= range[1] ? String(number) : undefined;
    return scale.find((option) => Number(option.key) === number)?.value;
  }

  // Whether the text is a level that no other begins with, and so needs no Enter.
  const complete = (text) => scale.filter((option) => option.key.startsWith(text)).map((option) => option.key).join(" ") === text && text !== "";
  const written = (value) => (range ? (Number.isFinite(Number(value)) ? value : "") : (scale.find((option) => option.value === value)?.key ?? ""));
  const ends = range ?? [scale[0].key, scale.at(-1).key];
  return { options, typed, read, complete, written, prompt: `${ends[0]} to ${ends[1]}` };
}

export const labelOf = (dimension, value) => choices(dimension).options.find((option) => option.value === value)?.label ?? value;
