// Draws a session. Text goes in as text nodes; the one piece of HTML is the item, which the server has escaped.

import { choices, labelOf } from "./choices.js";
import { button, direction, element, setText, worded } from "./dom.js";
import { guide, meaning } from "./guide.js";
import { findClaim, findPassage, highlight, reveal } from "./highlight.js";
import { finished } from "./session.js";
import { Steps } from "./steps.js";
import { isEdited } from "./typing.js";

const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function duration(seconds) {
  const minutes = Math.ceil(seconds / 60);
  return minutes < 90 ? `${minutes} min` : `${Math.round(minutes / 60).toLocaleString("en")} h`;
}

const NOTICE_MS = 1000; // how long it takes to notice a dialog that opens by itself

export class View {
  changedAt = 0; // when another item last took the screen
  unfolded = false;
  #shown = null;
  #html = null;
  #asked = null;
  #guided = null;
  #explained = null;
  #rubric = null;
  #highlighted = [];
  #stoppedAt = -Infinity;
  #focused = null;
  #scrolled = new Map();
  #prepared = new Map();

  constructor(root, session, connection, { name, lead }) {
    Object.assign(this, { root, session, connection, name });
    this.part = (selector) => root.querySelector(selector);
    this.steps = new Steps(this, () => (this.draw(), connection.nudge()));
    root.classList.toggle("under-menu", lead);
    root.addEventListener("focusin", ({ target }) => (this.#focused = target));
    for (const name of [".item", ".questions", ".meaning", ".guide"]) {
      this.part(name).addEventListener("scroll", ({ target }) => this.#scrolled.set(target, target.scrollTop));
    }
  }

  // Whether the expert is in the middle of a number or a dialog.
  get occupied() {
    return Boolean(this.part("dialog[open]")) || [...this.root.querySelectorAll(".question input")].some(isEdited);
  }

  get justStopped() {
    return performance.now() - this.#stoppedAt < NOTICE_MS;
  }

  // Returns the answers that a question of the item on screen offers.
  offered(index) {
    return choices(this.session.rubric.dimensions[this.session.task.questions[index].dimension]);
  }

  // Puts back what a browser forgets when elements leave the page: focus, scroll positions and a dialog's modality.
  restore() {
    const [focused, dialog] = [this.#focused, this.part("dialog[open]")];
    dialog?.close();
    dialog?.showModal();
    if (focused?.isConnected) focused.focus({ preventScroll: true });
    for (const [node, top] of this.#scrolled) node.scrollTop = top;
    this.#highlighted.length = Math.min(this.#highlighted.length, 3); // its ranges have collapsed, but nothing need scroll
    this.draw();
  }

  // Says why a key did not count, or what undo did, until the next action.
  hint(text) {
    setText(this.part(".hint"), text);
  }

  // Redraws only what differs, so that focus, scroll positions and typed text stay.
  draw() {
    const task = this.connection.denied ? null : this.session.task;
    const subject = task ?? this.#message().join();
    if (subject !== this.#shown || task?.html !== this.#html) {
      [this.#shown, this.#html] = [subject, task?.html];
      this.changedAt = performance.now();
      this.#drawItem(task);
    }
    if (task?.questions !== this.#asked) {
      this.#asked = task?.questions;
      this.part(".questions").replaceChildren(...(task?.questions.map((question, index) => this.#question(question, index)) ?? []));
    }
    if (task) this.#drawAnswers(task);
    this.steps.draw();
    this.#drawNote(task);
    this.#drawHighlights(task);
    this.#drawTools(task);
    this.#drawStatus();
    if (this.connection.shifted && this.root.isConnected) {
      this.part("dialog.shifted").showModal(); // no key counts until it is closed
      this.#stoppedAt = performance.now();
      this.connection.shifted = false;
    }
  }

  showNote() {
    this.part(".note").value = this.session.task?.note ?? "";
    this.part(".note").dir = direction(this.part(".note").value);
    this.part(".note").hidden = !this.session.task?.note;
  }

  focusItem() {
    this.part(".item").focus({ preventScroll: true });
  }

  // Folds go back to how the server sent them, or all open.
  refold() {
    for (const fold of this.part(".item").querySelectorAll("details")) {
      fold.dataset.usual ??= fold.open;
      fold.open = this.unfolded || fold.dataset.usual === "true";
    }
  }

  listEarlier(tasks, more, partial) {
    const rows = tasks.map((task, place) => {
      const answers = task.questions.filter((question) => question.value).map((question) => {
        return `${question.dimension}: ${labelOf(this.session.rubric.dimensions[question.dimension], question.value)}`;
      });
      const marks = [task.skip && "Skipped", task.flag && "Flagged", ...answers].filter(Boolean).join(" · ");
      return button("revisit", [worded("span", {}, task.gist || "(empty)"), element("span", { className: "quiet" }, marks)], { place });
    });
    this.part(".earlier").replaceChildren(element("p", {}, partial ? "No connection, so only this visit’s are listed." : rows.length ? "" : "Nothing yet."), ...rows);
    this.part('[data-do="older"]').hidden = !more;
  }

  #message() {
    const { denied, drained, progress, extra } = this.connection;
    if (denied) return ["No access", denied];
    if (!drained) return ["Fetching the next item…", ""];
    if (this.session.adjudicating) return ["Nothing to adjudicate", "Items come here when experts disagree on them."];
    if (!progress.items) return ["Nothing to label yet", "No item that this rubric asks about has been imported."];
    if (progress.done >= progress.items) return ["All done", "You have been through every item. Thank you."];
    if (extra) return ["Nothing more for now", "The rest are items that you skipped, or have open in another tab."];
    return ["Your share is done", "The other items have their labels, are meant for someone else, or are open in another tab.", "Label more anyway"];
  }

  #drawItem(task) {
    const pane = this.part(".item");
    if (task) pane.replaceChildren(this.#prepare(task));
    else {
      const [title, text, offer] = this.#message();
      pane.replaceChildren(element("div", { className: "message" }, element("h2", {}, title), element("p", {}, text), offer && button("extra", [offer])));
    }
    this.showNote();
    this.part(".offer").hidden = true;
    if (this.unfolded) this.refold();
    if (!this.part("dialog[open]")) this.focusItem();
    pane.scrollTop = 0;
    this.#prepared.clear();
    requestAnimationFrame(() => setTimeout(() => this.#prepare(this.session.tasks[this.session.at + 1])));
  }

  #prepare(task) {
    if (task && !this.#prepared.has(task.html)) this.#prepared.set(task.html, element("div", { innerHTML: task.html }));
    return this.#prepared.get(task?.html);
  }

  #question(question, index) {
    const dimension = this.session.rubric.dimensions[question.dimension];
    const { options, typed, prompt } = choices(dimension);
    const count = this.session.task.questions.length;
    const said = question.opinions.map((opinion) => opinion.value);
    const others = [...new Set(said)].filter((value) => !options.some((option) => option.value === value));
    const buttons = [...others.map((value) => ({ value, label: value })), ...options].map(({ value, label, hint, description }) => {
      const votes = said.filter((each) => each === value).length;
      const tally = votes ? element("span", { className: "votes", title: counted(votes, "expert") }, `×${votes}`) : null;
      return Object.assign(button("answer", [hint && element("kbd", {}, hint), element("bdi", {}, label), tally], { value }), { title: description ?? "" });
    });
    const box = typed && element("input", { inputMode: "decimal", placeholder: prompt, ariaLabel: `A number from ${prompt}, then Enter` });
    if (box) box.dataset.kept = "";
    const turn = (name, sign, disabled) => Object.assign(button(name, [sign]), { disabled, ariaLabel: `The ${name} question` });
    const node = element(
      "div",
      { className: "question", role: "group", ariaLabel: question.dimension },
      count > 1 && element("div", { className: "turn" }, turn("previous", "‹", index === 0), `${index + 1}/${count}`, turn("next", "›", index === count - 1)),
      question.claim && element("p", { className: "claim", dir: direction(question.claim.text) }, element("bdi", { className: "quiet" }, `Claim ${question.claim.number}`), " ", element("bdi", {}, question.claim.text)),
      worded("p", {}, count > 3 && element("bdi", { className: "quiet place" }, `${index + 1}/${count}`), " ", dimension.question),
      element("div", { className: "options" }, box, typed && button("commit", ["Enter"]), ...buttons),
      typed && element("p", { className: "problem", role: "alert" }),
    );
    node.dataset.index = index;
    return node;
  }

  #drawAnswers(task) {
    const nodes = [...this.part(".questions").children];
    nodes.forEach((node, index) => {
      const { value } = task.questions[index];
      node.classList.toggle("active", index === this.session.active);
      for (const option of node.querySelectorAll('[data-do="answer"]')) option.ariaPressed = option.dataset.value === value;
      const box = node.querySelector("input");
      if (box && !isEdited(box) && box !== document.activeElement) box.value = box.dataset.kept = this.offered(index).written(value);
    });
    if (this.#guided !== this.session.question || this.#rubric !== this.session.rubric.version) {
      [this.#guided, this.#rubric] = [this.session.question, this.session.rubric.version];
      this.#drawGuide(this.session.question);
      nodes[this.session.active].scrollIntoView({ block: "nearest" });
    }
  }

  #drawGuide(question) {
    const { instructions, dimensions } = this.session.rubric;
    const dimension = dimensions[question.dimension];
    this.part(".meaning").replaceChildren(...meaning(question, dimension));
    if (this.#explained !== dimension) this.part(".guide").replaceChildren(...guide(dimension, instructions));
    this.#explained = dimension;
    for (const name of [".meaning", ".guide"]) this.part(name).scrollTop = 0;
  }

  // Highlights the claim that is asked about, and the passage that the note is about.
  #drawHighlights(task) {
    const [item, raw, claim] = [this.part(".jk-item"), this.root.classList.contains("showing-raw"), task && this.session.question.claim];
    const subject = [item, raw, claim?.number, task?.passage];
    if (!this.root.isConnected || subject.every((each, place) => each === this.#highlighted[place])) return;
    const moved = subject.slice(0, 3).some((each, place) => each !== this.#highlighted[place]);
    this.#highlighted = subject;
    const upToIt = new Map(task?.questions.filter((each) => each.claim?.number <= claim?.number).map((each) => [each.claim.number, each.claim.text]));
    const ranges = claim ? findClaim(item, [...upToIt.values()], raw) : [];
    this.part(".item").classList.toggle("highlighting", Boolean(claim || task?.passage));
    highlight("claim", ranges);
    highlight("passage", task?.passage ? findPassage(item, task.passage, raw) : []);
    if (moved && ranges.length) reveal(this.part(".item"), ranges[0]);
  }

  #drawNote(task) {
    const [field, quote, asked] = [this.part(".note"), this.part(".passage q"), Boolean(task && this.session.rubric.noteOn)];
    this.root.classList.toggle("first-reading", asked);
    if (asked || task?.passage) field.hidden = false;
    field.placeholder = asked ? "What went wrong? Select a passage to point at it." : "A note on this item";
    setText(quote, task?.passage ?? "");
    quote.dir = direction(quote.textContent);
    this.part(".passage").hidden = !task?.passage;
    this.part('[data-do="finish"]').hidden = !(task && this.session.isBad);
    setText(this.part(".note-keys"), `Keys go to the note. Enter ${task && this.session.isBad ? "brings the next item" : "ends it"}; Shift+Enter starts a new line.`);
  }

  #drawTools(task) {
    const tool = (name) => this.part(`.tools [data-do="${name}"]`);
    for (const name of ["skip", "flag", "note", "raw"]) tool(name).disabled = !task;
    tool("unfold").hidden = !this.part(".item details");
    tool("step").hidden = !this.steps.all.length;
    tool("step").ariaPressed = Boolean(task?.step);
    tool("undo").disabled = !this.session.undoable;
    setText(tool("undo").lastChild, this.session.undoable ? ` ${this.session.undoable}` : "");
    setText(tool("skip").lastChild, task && (finished(task) || task.skip) ? "Next" : "Skip");
    tool("flag").ariaPressed = Boolean(task?.flag);
    tool("raw").ariaPressed = this.root.classList.contains("showing-raw");
    tool("criteria").ariaPressed = this.root.classList.contains("showing-criteria");
    tool("more").ariaExpanded = this.root.classList.contains("showing-more");
    tool("unfold").ariaPressed = this.unfolded;
  }

  #drawStatus() {
    const { session, connection } = this;
    const { progress, trouble, denied, refusal } = connection;
    setText(this.part(".who"), [session.rubric?.name, session.adjudicating ? "adjudicating" : this.name].filter(Boolean).join(" · "));
    if (progress) {
      const pace = session.secondsAnItem;
      const time = pace && progress.left ? ` · about ${duration(pace * progress.left)}` : "";
      const rest = progress.enough ? "" : ` · ${progress.left.toLocaleString("en")} to go${time}`;
      setText(this.part(".count"), `${progress.done.toLocaleString("en")} done${rest}`);
      this.part("progress").value = progress.done / (progress.done + progress.left || 1);
      const enough = progress.enough && !denied ? "You are done, thank you. You may go on if you like." : "";
      setText(this.part(".enough"), enough);
    }
    const typing = [...this.root.querySelectorAll(".question input")].some(isEdited);
    const unsaved = session.outbox.size + typing + Boolean(session.task && this.part(".note").value.trim() !== session.task.note);
    setText(this.part(".saved"), unsaved ? `${unsaved} unsaved…` : refusal ? "Not all saved" : "✓ Saved");
    this.part(".saved").classList.toggle("waiting", Boolean(unsaved || refusal));
    const kept = session.outbox.durable ? "Your answers are kept in this browser" : "Keep this tab open: your answers are only here";
    const notice = denied ? unsaved && `${kept}. A new link will send them.` : trouble ? `${trouble} ${kept}, and will be sent when it is back.` : refusal;
    setText(this.part(".notice"), notice || "");
    this.part(".notice").hidden = !notice;
  }
}
