// Keeps a session in step with the server: one request at a time, each carrying all that is not yet acknowledged.

import { randomId } from "./outbox.js";

const MAX_ACTIONS = 500;
const AHEAD = 40;
const AT_A_TIME = 10;
const HEARTBEAT_MS = 30_000;
const POSTPONED_MS = 5000;
const IDLE_MS = 15 * 60_000; // after this, the tab's items go to others
const TIMEOUT_MS = 20_000;

export class Connection {
  progress = null;
  trouble = "";
  denied = "";
  refusal = "";
  extra = false;
  shifted = false; // what is on screen was changed from outside
  drained = false; // the last request asked for items and got none
  #tab = randomId();
  #version = "";
  #timer = null;
  #due = Infinity;
  #busy = false;
  #failures = 0;
  #activeAt = Date.now();
  #notBefore = 0;

  constructor(session, { token, outbox }, { changed, visible, occupied }) {
    Object.assign(this, { session, token, changed, visible, occupied });
    this.place = `judgekit ${outbox} ${session.adjudicating}`;
    this.before = {};
    try {
      this.before = JSON.parse(sessionStorage.getItem(this.place)) ?? {};
    } catch {} // without storage, a reload starts from the head of the queue
    this.extra = Boolean(this.before.extra);
  }

  // The expert did something.
  nudge(delay = 25) {
    this.#activeAt = Date.now();
    this.keepPlace();
    if (!this.#failures) this.#schedule(delay);
  }

  // Sends nothing for a moment, so that an action and its taking back arrive together, and withdraw no certificate.
  holdBack(delay) {
    this.#notBefore = Date.now() + delay;
  }

  keepPlace() {
    if (!this.#version) return;
    try {
      sessionStorage.setItem(this.place, JSON.stringify({ tab: this.#tab, key: this.session.task?.key, extra: this.extra }));
    } catch {}
  }

  // The page is going. Whatever this last request does not deliver is still in the outbox.
  leave() {
    const outbox = this.session.outbox.pending().slice(0, 100);
    const holding = this.session.held.slice(0, 1).map((task) => task.key); // in case this is a reload
    const { adjudicating } = this.session;
    this.#post("sync", { tab: this.#tab, version: this.#version, adjudicating, outbox, holding, leaving: true }, true).catch(() => {});
  }

  async mine(skip) {
    return (await this.#post("mine", { adjudicating: this.session.adjudicating, skip })).tasks;
  }

  #schedule(delay) {
    if (Date.now() + delay >= this.#due) return;
    clearTimeout(this.#timer);
    this.#due = Date.now() + delay;
    this.#timer = setTimeout(() => {
      this.#due = Infinity;
      if (Date.now() < this.#notBefore) this.#schedule(this.#notBefore - Date.now());
      else if (!this.#busy) this.#sync();
    }, delay);
  }

  async #sync() {
    const { session } = this;
    const pending = session.outbox.pending();
    const outbox = pending.slice(0, MAX_ACTIONS);
    const present = this.visible() && Date.now() - this.#activeAt < IDLE_MS;
    const holding = present ? session.held.slice(0, 2 * AHEAD).map((task) => task.key) : [];
    // Until the server has every answer, it might deal an item that is already done.
    const want = present && outbox.length === pending.length ? Math.min(holding.length ? AT_A_TIME : 3, AHEAD - holding.length) : 0;
    const first = this.#version ? { resume: session.task?.key } : { replaces: this.before.tab, resume: this.before.key };
    const shown = session.task;
    const version = shown?.unchecked ? "" : this.#version; // with none, the server sends the item on screen afresh
    const request = { tab: this.#tab, adjudicating: session.adjudicating, extra: this.extra, version, ...first };
    let again = HEARTBEAT_MS;
    this.#busy = true;
    try {
      const reply = await this.#post("sync", { ...request, outbox, holding, want: Math.max(want, 0) });
      session.outbox.acknowledge(outbox, reply.refused);
      this.#failures = 0;
      this.trouble = "";
      for (const cause of Object.values(reply.refused)) this.refusal = `An answer was not saved: ${cause}.`;
      // A change from outside waits until the expert has stopped typing, and for a reply that knows the item on screen
      // and has seen every answer.
      const postponed = reply.rubric && this.occupied();
      const overtaken = reply.rubric && (session.outbox.size || session.task !== shown);
      if (postponed) this.progress = reply;
      else if (!overtaken) this.#take(reply, want);
      if (session.outbox.size) again = 25;
      else if (postponed) again = POSTPONED_MS;
      else if (overtaken || session.task?.unchecked || (want > 0 && reply.tasks.length >= want)) again = 25;
      else if (present && !session.task) again = this.drained ? 5000 : 25;
    } catch (error) {
      if (error.denied) this.denied = error.message;
      else this.trouble = error.said ?? "No connection.";
      again = Math.min(250 * 2 ** this.#failures++, 3000);
    }
    this.#busy = false;
    if (!this.denied) this.#schedule(again);
    this.changed();
    this.keepPlace();
  }

  #take(reply, want) {
    const { session } = this;
    const onScreen = () => [session.rubric?.version, session.task, session.task?.html, session.task?.questions];
    const before = session.task && onScreen();
    if (reply.rubric) {
      session.refresh(reply.rubric, reply.tasks, reply.version !== this.#version);
      this.#version = reply.version;
    } else session.receive(reply.tasks, reply.drop);
    if (before && onScreen().some((part, place) => part !== before[place])) this.shifted = true;
    this.drained = want > 0 && reply.left === 0;
    this.progress = reply;
  }

  async #post(path, body, keepalive = false) {
    const response = await fetch(new URL(`../api/${path}`, import.meta.url), {
      method: "POST",
      headers: { Authorization: `Bearer ${this.token}`, "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(TIMEOUT_MS),
      keepalive,
    });
    const reply = await response.json();
    if (!response.ok) throw Object.assign(new Error(reply.error), { said: reply.error, denied: response.status === 403 });
    return reply;
  }
}
