// The two places where keys are text: the note, and the box for a number.

const SAVE_AFTER_MS = 1500;

// Writing is a state of its own, not a matter of focus: only the expert ends it, so no redraw can turn words into answers.
export class Note {
  writing = false;
  #draft = null;
  #timer = null;

  constructor(view, saved) {
    Object.assign(this, { view, field: view.part(".note") });
    this.field.addEventListener("focus", () => this.#setWriting(true));
    this.field.addEventListener("blur", () => queueMicrotask(() => (this.save(), saved())));
    this.field.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#draft = { task: view.session.task, text: this.field.value.trim() };
      this.#timer = setTimeout(() => (this.save(), saved()), SAVE_AFTER_MS);
      view.draw();
    });
  }

  open() {
    this.#setWriting(true);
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
    const line = box.closest(".question").querySelector(".problem");
    if (line.textContent !== problem) line.textContent = problem;
    box.ariaInvalid = Boolean(problem);
  }
}
