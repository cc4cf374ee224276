// The two places where keys are text: the note, and the box for a number.

import { direction, setText } from "./dom.js";

const SAVE_AFTER_MS = 1500;
const LONGEST_PASSAGE = 10_000;
const SELECTION_LASTS_MS = 300; // a tap ends the selection before its click arrives

// Writing is a state of its own, not a matter of focus: only the expert ends it, so no redraw can turn words into answers.
export class Note {
  writing = false;
  selected = null; // the text that is selected in the item, and its task
  #draft = null;
  #timer = null;
  #unselect = null;

  constructor(view, saved) {
    Object.assign(this, { view, field: view.part(".note") });
    this.field.addEventListener("focus", () => (this.#setWriting(true), this.#attach() && saved()));
    document.addEventListener("selectionchange", () => this.#onSelection());
    this.field.addEventListener("blur", () => queueMicrotask(() => (this.save(), saved())));
    this.field.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.field.dir = direction(this.field.value);
      this.#draft = { task: view.session.task, text: this.field.value.trim() };
      this.#timer = setTimeout(() => (this.save(), saved()), SAVE_AFTER_MS);
      view.draw();
    });
  }

  open() {
    this.#setWriting(true);
    this.#attach();
    this.field.hidden = false;
    this.field.focus();
  }

  close() {
    this.save();
    this.#setWriting(false);
  }

  save() {
    clearTimeout(this.#timer);
    if (this.#draft?.task) this.view.session.mark("note", this.#draft.text, this.#draft.task);
    this.#draft = null;
  }

  #onSelection() {
    const [selection, item] = [getSelection(), this.view.part(".jk-item")];
    const text = item?.contains(selection.anchorNode) && item.contains(selection.focusNode) && selection.toString().trim();
    clearTimeout(this.#unselect);
    if (text) this.#select({ text, task: this.view.session.task });
    else if (this.selected) this.#unselect = setTimeout(() => this.#select(null), SELECTION_LASTS_MS);
  }

  #select(selected) {
    this.selected = selected;
    this.view.part(".offer").hidden = !selected;
  }

  // Makes what is selected the passage that the note is about. Returns whether there was anything.
  #attach() {
    const { text, task } = this.selected ?? {};
    this.#select(null);
    if (!text || task !== this.view.session.task) return false;
    this.view.session.mark("passage", text.slice(0, LONGEST_PASSAGE));
    if (text.length > LONGEST_PASSAGE) this.view.hint("The passage was cut to its first 10,000 characters.");
    return true;
  }

  #setWriting(writing) {
    this.writing = writing;
    this.view.root.classList.toggle("writing", writing);
  }
}

// Whether a box holds text that is not yet an answer.
export const isEdited = (box) => box.value !== box.dataset.kept;

export const indexOf = (node) => Number(node.closest(".question")?.dataset.index);

export class Boxes {
  constructor(view) {
    this.view = view;
  }

  get edited() {
    return [...this.view.root.querySelectorAll(".question input")].filter(isEdited);
  }

  // Returns the value that a box holds. If it holds none, it says so, and keeps its text.
  read(box) {
    const { read, prompt } = this.view.offered(indexOf(box));
    const value = read(box.value);
    const text = box.value.trim();
    this.explain(box, value === undefined ? `${text && `“${text}” is not saved. `}Type a number from ${prompt}, or clear the box.` : "");
    return value;
  }

  // Stores what a box holds without moving on, since a click may be on its way. Returns whether nothing is left unsaved.
  keep(box) {
    if (!box.value.trim()) this.reset(box);
    if (!isEdited(box)) return true;
    const value = this.read(box);
    if (value === undefined) return false;
    this.view.session.keep(value, indexOf(box));
    box.dataset.kept = box.value;
    return true;
  }

  reset(box) {
    box.value = box.dataset.kept;
    this.explain(box, "");
  }

  explain(box, problem) {
    setText(box.closest(".question").querySelector(".problem"), problem);
    box.ariaInvalid = Boolean(problem);
  }
}
