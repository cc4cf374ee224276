// Reads a key press, and decides when keys are not to be taken as answers.

// After a sign that the expert is not answering what is on screen, keys count again once none is pressed for this long.
const QUIET_MS = 1000;
// Nobody has read an item that has been on screen for less than this.
export const TOO_SOON_MS = 300;
// The letters of a word follow each other within this time. A longer run of nothing but keys is no word.
export const WORD_MS = 400;
const LONGEST_WORD = 8;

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

// Letters that acted as keys in quick succession. Until a gap ends them, they may turn out to be the start of a word.
export class Letters {
  #at = -Infinity;
  #count = 0;
  #restore = null;
  answered = false; // one of them answered or skipped

  get mayBeAWord() {
    return performance.now() - this.#at < WORD_MS && this.#count <= LONGEST_WORD;
  }

  // Counts a letter that is about to act. `checkpoint` returns a function that puts everything back as it is now.
  add(checkpoint, answers) {
    if (performance.now() - this.#at >= WORD_MS) [this.#count, this.#restore, this.answered] = [0, checkpoint(), false];
    this.#at = performance.now();
    this.#count += 1;
    this.answered ||= answers;
  }

  // A space between two words.
  carryOn() {
    if (this.mayBeAWord) this.#at = performance.now();
  }

  // Takes back what the letters did, if they may be a word. Returns whether it did.
  takeBack() {
    const word = this.mayBeAWord;
    if (word) this.#restore();
    this.end();
    return word;
  }

  end() {
    this.#at = -Infinity;
  }
}
