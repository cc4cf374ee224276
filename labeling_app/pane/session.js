// One tab's items and answers. It never waits for the server: each action goes to the outbox and takes effect at once.

const REMEMBERED = 200;

export const finished = (task) => task.questions.every((question) => question.value);

const MARKS = ["flag", "note", "passage", "step", "skip"];

const isSame = (one, other) =>
  ["dimension", "wording", "version"].every((field) => one[field] === other[field]) && one.claim?.number === other.claim?.number;

// Keeps the list itself where its questions are the same, which tells the view that there is nothing to redraw.
function setQuestions(task, questions) {
  if (questions.length !== task.questions.length || questions.some((each, place) => each !== task.questions[place])) task.questions = questions;
}

export class Session {
  rubric = null;
  tasks = []; // earlier items, the one on screen, then those fetched ahead
  at = 0;
  active = 0;
  #undo = [];
  #reversals = []; // of what has changed since the last checkpoint
  #seconds = [];
  #shownAt = performance.now();

  constructor(outbox, adjudicating) {
    this.outbox = outbox;
    this.adjudicating = adjudicating;
  }

  get task() {
    return this.tasks[this.at];
  }

  get question() {
    return this.task?.questions[this.active];
  }

  // What undo would take back: "answer", "flag", "note", "passage", "step" or "skip".
  get undoable() {
    return this.#undo.at(-1)?.kind;
  }

  // Whether the item on screen was found bad, in a project with no rubric, where the note is what counts.
  get isBad() {
    return Boolean(this.rubric?.noteOn) && this.question?.value === this.rubric.noteOn;
  }

  // What this tab still means to label.
  get held() {
    return this.tasks.slice(this.at).filter((task) => !finished(task) && !task.skip);
  }

  get secondsAnItem() {
    return this.#seconds.length < 3 ? null : [...this.#seconds].sort((one, other) => one - other)[this.#seconds.length >> 1];
  }

  // Adds the items that the server has dealt, and drops those ahead that no longer need this person.
  receive(tasks, dropped = []) {
    const known = new Set(this.tasks.slice(this.at).map((task) => task.key));
    const waiting = !this.task;
    const needless = (task, place) => place > this.at && !task.touched && dropped.includes(task.key);
    const fresh = tasks.map((task) => this.#merge(task)).filter((task) => !known.has(task.key));
    this.tasks = [...this.tasks.filter((task, place) => !needless(task, place)), ...fresh];
    this.#trimUndo();
    if (waiting && this.task) this.#open(this.at);
  }

  // Takes a reply that starts with the item on screen as it is now, and has seen every answer. Whatever is the same
  // stays the same object, so that the screen and undo are not disturbed. If the rubric or the items have `changed`,
  // the other items that the tab remembers are checked when they next come on screen.
  refresh(rubric, tasks, changed) {
    const [shown, asked] = [this.task, this.task?.questions];
    this.rubric = rubric;
    for (const task of changed ? this.tasks : []) {
      task.unchecked = true;
      setQuestions(task, task.questions.filter((each) => each.wording === rubric.dimensions[each.dimension]?.wording));
    }
    const dealt = tasks.map((task) => this.#merge(task, true));
    const stays = dealt.includes(shown);
    if (shown && !stays) shown.questions = [];
    const behind = this.tasks.slice(0, this.at).filter((task) => task.questions.length);
    const ahead = this.tasks.slice(this.at + 1).filter((task) => task.questions.length && (task.touched || finished(task)));
    this.tasks = [...behind, ...new Set([...(stays ? [shown] : []), ...ahead, ...dealt])];
    this.at = behind.length;
    this.#trimUndo();
    if (!stays || shown.questions !== asked) this.#open(this.at);
  }

  // Returns the tab's own object for an earlier item. The server may know a newer rubric than the tab does.
  recall(task) {
    return this.tasks.find((known) => known.key === task.key) ?? this.#stamped(task);
  }

  #stamped(task) {
    const questions = task.questions.map((each) => ({ ...each, wording: this.rubric.dimensions[each.dimension]?.wording }));
    return { ...task, questions: questions.filter((each) => each.wording) };
  }

  // Returns the one object for an item, brought up to date. The tab's own answers stand unless the server has `seenAll`.
  #merge(sent, seenAll = false) {
    const [task, own] = [this.#stamped(sent), this.tasks.find((known) => known.key === sent.key)];
    if (!own) return task;
    const questions = task.questions.map((question) => {
      const known = own.questions.find((each) => isSame(each, question));
      return known && seenAll ? Object.assign(known, question) : (known ?? question);
    });
    setQuestions(own, questions);
    for (const field of ["html", "gist", ...(seenAll ? MARKS : [])]) own[field] = task[field];
    own.unchecked = false;
    return own;
  }

  // Undo never passes over an action that it can no longer take back, or it would remove an older one unasked.
  #trimUndo(isVoid = ({ task, question }) => (question ? !task.questions.includes(question) : !task.questions.length)) {
    this.#undo = this.#undo.slice(this.#undo.findLastIndex(isVoid) + 1);
  }

  // Answers without moving on.
  keep(value, index, task = this.task) {
    const question = task.questions[index];
    this.#undo.push({ kind: "answer", task, question, value: question.value, skip: task.skip });
    this.#label(task, question, value);
    this.#mark(task, "skip", "");
  }

  // What the same person did in another tab.
  overhear({ key, kind, value, dimension, claim, adjudicated }) {
    for (const task of new Set(this.tasks.filter((each) => each.key === key && adjudicated === this.adjudicating))) {
      const question = task.questions.find((each) => each.dimension === dimension && each.claim?.number === claim);
      if (kind !== "label") task[kind] = value;
      else if (question) question.value = value;
      this.#trimUndo((step) => step.task === task);
    }
  }

  answer(value, index = this.active) {
    const task = this.task;
    const questions = task.questions;
    const revising = finished(task);
    this.keep(value, index);
    if (this.isBad && !task.note) return;
    const next = [...questions.keys()].filter((place) => !questions[place].value);
    if (next.length) this.active = next.find((place) => place > index) ?? next[0];
    else if (revising && index + 1 < questions.length) this.active = index + 1;
    else this.finish(!revising);
  }

  // Moves on from an item that has all its answers. With `timed`, it counts towards the expert's pace.
  finish(timed = true) {
    if (timed) this.#seconds = [...this.#seconds.slice(-29), (performance.now() - this.#shownAt) / 1000];
    this.#open(this.at + 1);
  }

  // Returns a function that takes back all that is done from now on, an undo included.
  checkpoint() {
    const [{ task, active }, undo] = [this, [...this.#undo]];
    const reversals = (this.#reversals = []);
    return () => {
      for (const reverse of reversals.splice(0).reverse()) reverse();
      this.#undo = undo;
      this.#trimUndo();
      if (!task?.questions.length) return;
      if (task !== this.task) this.show(task);
      this.active = Math.min(active, task.questions.length - 1);
    };
  }

  // Takes back the last action, on its own item. Returns its kind.
  undo() {
    if (!this.#undo.length) return undefined;
    const { kind, task, question, value, skip } = this.#undo.pop();
    if (task !== this.task) this.show(task);
    if (question) {
      this.#label(task, question, value);
      this.#mark(task, "skip", skip);
      this.active = task.questions.indexOf(question);
    } else this.#mark(task, kind, value);
    return kind;
  }

  skip() {
    if (!finished(this.task)) this.mark("skip", "yes");
    this.#open(this.at + 1);
  }

  back() {
    if (this.at > 0) this.#open(this.at - 1);
  }

  // Put earlier items, latest first, before those that the tab knows.
  remember(tasks) {
    const known = new Set(this.tasks.map((task) => task.key));
    const older = tasks.filter((task) => !known.has(task.key)).reverse();
    this.tasks.unshift(...older);
    this.at += older.length;
  }

  // An earlier item goes just before the one on screen, so that finishing it leads back there.
  show(wanted) {
    const place = this.tasks.findIndex((task) => task.key === wanted.key);
    if (place >= this.at) return this.#open(place);
    const [task] = place < 0 ? [wanted] : this.tasks.splice(place, 1);
    if (place >= 0) this.at -= 1;
    this.tasks.splice(this.at, 0, task);
    this.#open(this.at);
  }

  move(step) {
    this.active = Math.min(Math.max(this.active + step, 0), this.task.questions.length - 1);
  }

  // Sets a flag, note, passage, wrong step or skip. A note is saved many times as it is typed, but is undone as one.
  mark(kind, value, task = this.task) {
    if (task[kind] === value) return;
    const last = this.#undo.at(-1);
    if (!(kind === "note" && last?.kind === kind && last.task === task)) this.#undo.push({ kind, task, value: task[kind] });
    this.#mark(task, kind, value);
  }

  #mark(task, kind, value) {
    const before = task[kind];
    if (before === value) return;
    this.#reversals.push(() => this.#mark(task, kind, before));
    task[kind] = value;
    this.#send(task, { kind, value });
  }

  #label(task, question, value) {
    const before = question.value;
    if (before === value) return;
    this.#reversals.push(() => this.#label(task, question, before));
    question.value = value;
    const { dimension, wording, version } = question;
    this.#send(task, { kind: "label", value, dimension, wording, version, claim: question.claim?.number });
  }

  #send(task, fields) {
    task.touched = true;
    this.outbox.add({ ...fields, key: task.key, adjudicated: this.adjudicating });
  }

  #open(place) {
    const forgotten = place > this.at ? Math.max(place - REMEMBERED, 0) : 0;
    this.tasks.splice(0, forgotten);
    this.at = place - forgotten;
    this.#undo = this.#undo.slice(-10 * REMEMBERED);
    this.#reversals.splice(0, this.#reversals.length - REMEMBERED);
    this.active = Math.max(this.task?.questions.findIndex((question) => !question.value) ?? 0, 0);
    this.#shownAt = performance.now();
  }
}
