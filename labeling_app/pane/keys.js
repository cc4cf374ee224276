// Reads a key press, and decides when keys are not to be taken as answers.

// After a sign that the expert is not answering what is on screen, keys count again once none is pressed for this long.
const QUIET_MS = 1000;
// Nobody has read an item that has been on screen for less than this.
export const TOO_SOON_MS = 300;

// Whether a key belongs to an input method, the browser or the system. Safari marks the end of a composition by 229 alone.
export function isForeign(event) {
  const composing = event.isComposing || event.keyCode === 229 || [undefined, "Process", "Dead", "Unidentified"].includes(event.key);
  return composing || event.altKey || event.getModifierState("AltGraph");
}

// Returns the key's name in lower case: the digit for the row of digits, whatever the layout prints there, and letters
// by their place where the layout is not Latin.
export function keyOf(event) {
  const digit = !event.shiftKey && /^Digit(\d)$/.exec(event.code)?.[1];
  const letter = /^[^\x00-\x7f]$/.test(event.key) && /^Key(\w)$/.exec(event.code)?.[1];
  return (digit || letter || event.key).toLowerCase();
}

export const isCharacter = (key) => [...key].length === 1 && key !== " ";

export class Pause {
  #until = 0;
  reason = "";

  get active() {
    return performance.now() < this.#until;
  }

  // Starts the pause, or makes it last longer.
  extend(reason = this.reason) {
    this.#until = performance.now() + QUIET_MS;
    this.reason = reason;
  }

  end() {
    this.#until = 0;
  }
}
