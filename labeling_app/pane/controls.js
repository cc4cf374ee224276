// Keys and clicks. An answer goes to the item that is on screen at that moment, since drawing never waits.

import { Letters, Pause, TOO_SOON_MS, WORD_MS, isCharacter, isForeign, keyOf } from "./keys.js";
import { stepValue } from "./steps.js";
import { Boxes, Note, indexOf, isEdited } from "./typing.js";

// No key here may also be an answer: A and B choose between a pair.
const KEYS = {
  arrowleft: "back", arrowright: "skip", s: "skip", z: "undo", f: "flag", n: "note",
  w: "step", r: "raw", t: "unfold", m: "mine", "?": "help", h: "help", j: "next", k: "previous",
};
const NEED_AN_ITEM = new Set(["answer", "skip", "flag", "finish", "note", "detach", "step", "markStep", "clearStep", "next", "previous"]);
const ONLY_SHOW = new Set(["raw", "unfold", "help", "close", "criteria", "more"]);
const MOVE_ON = new Set(["answer", "skip", "finish"]);
const PAGE = 20;
const DOUBLE_CLICK_MS = 700;
const DECIMALS_MS = 700; // a point this soon after a level belongs to that level

// Listens for a view. Returns its note.
export function control(view) {
  const { session, connection, part, root } = view;
  const [note, boxes, pause, letters] = [new Note(view, settle), new Boxes(view), new Pause(), new Letters()];
  let earlier = [];
  let partial = false;
  let goingBack = false; // earlier items are being fetched, so the one on screen is about to go
  let held = ""; // the key that opened the note, whose repeats must not fill it
  let digitAt = -Infinity; // when a digit last answered with no Enter
  let blindAt = -Infinity; // when a key was last pressed with no item on screen
  let clicked = false; // a click brought the item on screen
  let turnedAt = -Infinity; // when a click last put another question in the place of its own, as on a phone
  let stepped = false; // the last click marked or cleared a step
  let moved = false; // a click put something else under the pointer

  async function fetchEarlier(skip) {
    const fetched = await connection.mine(skip).catch(() => null);
    const page = fetched ?? (skip ? [] : session.tasks.slice(0, session.at).reverse());
    partial = !fetched;
    earlier = [...earlier.slice(0, skip), ...page.map((task) => session.recall(task)).filter((task) => task.questions.length)];
    return !partial && page.length === PAGE;
  }

  const actions = {
    answer({ value, index }) {
      const { task } = session;
      session.answer(value, index);
      if (session.task === task && session.isBad) note.open();
    },
    finish: () => session.finish(),
    undo() {
      const undone = session.undo();
      view.showNote();
      view.hint(undone ? `Your last ${undone} was taken back.` : "There is nothing to undo.");
    },
    skip: () => session.skip(),
    next: () => session.move(1),
    previous: () => session.move(-1),
    flag: () => session.mark("flag", session.task.flag ? "" : "yes"),
    raw: () => root.classList.toggle("showing-raw"),
    criteria: () => root.classList.toggle("showing-criteria"),
    more: () => root.classList.toggle("showing-more"),
    help: () => part(".help").showModal(),
    close: () => part("dialog[open]").close(),
    async back() {
      if (session.at > 0) return session.back();
      goingBack = true;
      for (let more = true, skip = 0; more && session.at === 0; skip += PAGE) {
        more = await fetchEarlier(skip);
        session.remember(earlier);
      }
      goingBack = false;
      view.hint(session.at ? "" : "There is no earlier item to go back to.");
      session.back();
    },
    note: () => note.open(),
    detach: () => session.mark("passage", ""),
    step: () => view.steps.ask(),
    markStep() {
      session.mark("step", stepValue(part("[name=step]").value, part("[name=stage]").value));
      actions.close();
    },
    clearStep() {
      session.mark("step", "");
      actions.close();
    },
    unfold() {
      view.unfolded = !view.unfolded;
      view.refold();
    },
    async mine() {
      part(".mine").showModal();
      const more = await fetchEarlier(0);
      view.listEarlier(earlier, more, partial);
    },
    async older() {
      const more = await fetchEarlier(earlier.length);
      view.listEarlier(earlier, more, partial);
    },
    revisit({ place }) {
      part(".mine").close();
      session.show(earlier[place]);
    },
    extra() {
      connection.extra = true;
      connection.drained = false;
    },
  };

  function settle() {
    view.draw();
    connection.nudge();
  }

  function act(name, details = {}) {
    if (connection.denied || !session.rubric || (NEED_AN_ITEM.has(name) && !session.task)) return;
    if (goingBack && name !== "close") return view.hint("That was not counted: the item before is still being fetched.");
    note.close();
    view.hint("");
    for (const box of ONLY_SHOW.has(name) ? [] : boxes.edited) {
      if (name === "answer" && indexOf(box) === (details.index ?? session.active)) boxes.reset(box);
      else if (!boxes.keep(box)) return box.focus(), settle();
    }
    actions[name](details)?.then?.(settle);
    settle();
  }

  function commit(box) {
    const value = boxes.read(box);
    if (value === undefined) return;
    view.focusItem();
    act("answer", { value, index: indexOf(box) });
  }

  function refuseKeys(reason) {
    pause.extend(reason);
    view.hint(`Keys are not counted until you stop for a second. ${pause.reason}`);
  }

  // Returns a function that puts the answers and the screen back as they are now.
  function checkpoint() {
    const [restore, { unfolded }, raw] = [session.checkpoint(), view, root.classList.contains("showing-raw")];
    return () => {
      restore();
      part("dialog[open]:not(.shifted)")?.close();
      root.classList.toggle("showing-raw", raw);
      if (view.unfolded !== unfolded) actions.unfold();
      view.showNote();
      settle();
    };
  }

  function refuseWord(event) {
    const takenBack = letters.takeBack();
    refuseKeys(takenBack ? "That looked like a word, so what its first letters did was taken back. N starts a note." : `“${event.key}” does nothing here: ← goes back, and N starts a note.`);
  }

  function onKey(event) {
    const { target } = event;
    const isField = target.matches?.("input, textarea, select");
    if (!root.isConnected || connection.denied || (isField && !root.contains(target))) return;
    if (event.key !== "Tab") event.stopPropagation(); // Streamlit has keys of its own
    if (isForeign(event)) return;
    const key = keyOf(event);
    if ((event.ctrlKey || event.metaKey) && (key !== "z" || isField || note.writing || event.shiftKey)) return;
    if (event.repeat && (key === "enter" ? target !== note.field || !event.shiftKey : key === " " && target.matches?.("button"))) return event.preventDefault();
    if (key === " ") letters.carryOn();
    else if (!isCharacter(key) && key !== "shift") letters.end();
    if (part("dialog[open]")) return onDialogKey(event, key);
    if (note.writing) return onNoteKey(event, key);
    if (target.matches?.(".question input") && onBoxKey(event, key)) return;
    onShortcut(event, key);
  }

  // Whoever was in full flow when a dialog opened must not close it by accident, and carry on unawares.
  function onDialogKey(event, key) {
    if (isCharacter(key) && letters.mayBeAWord && !event.repeat) return event.preventDefault(), refuseWord(event);
    const stopped = part("dialog.shifted").open && (pause.active || view.justStopped);
    if (stopped && key !== "tab") event.preventDefault();
    if (isCharacter(key) || (stopped && key !== "tab")) pause.extend("To write a note, press N first.");
  }

  function onNoteKey(event, key) {
    if (key === "escape" || (key === "enter" && !event.shiftKey)) {
      event.preventDefault();
      note.close();
      view.focusItem();
      if (key === "enter" && session.isBad) act("finish");
      else settle();
    } else if (key === "tab") note.close();
    else if (event.repeat && key === held) event.preventDefault();
    else if (isCharacter(key) || [" ", "enter", "backspace"].includes(key)) note.open();
  }

  // Returns whether the key was the box's. Once something is typed there, so is every letter.
  function onBoxKey(event, key) {
    const box = event.target;
    if (key === "enter") commit(box);
    else if (key === "escape") boxes.reset(box), view.focusItem(), settle();
    else if (!(event.repeat && isCharacter(key))) return (isEdited(box) && box.value !== "") || !/^[a-z?]$/.test(key);
    event.preventDefault();
    return true;
  }

  function onShortcut(event, key) {
    if (/^Numpad\d$/.test(event.code) && !/^\d$/.test(key)) return view.hint("That key was not counted. Turn Num Lock on to answer with the keypad.");
    if (!isCharacter(key) && (!KEYS[key] || event.shiftKey)) {
      if (pause.active && [" ", "enter"].includes(key)) event.preventDefault(), refuseKeys(); // the sentence goes on
      return;
    }
    const offer = session.task && view.offered(session.active);
    const capital = event.shiftKey && /^[a-z]$/.test(key); // the start of a sentence
    const option = !capital && offer?.options.find((each) => each.keys.includes(key));
    const name = !capital && KEYS[key];
    const now = performance.now();
    const unseen = view.changedAt > blindAt && view.changedAt - blindAt < DOUBLE_CLICK_MS && now - view.changedAt < TOO_SOON_MS;
    const decimals = /[.,]/.test(key) && now - digitAt < DECIMALS_MS;
    if (offer?.typed && /^[\d.,-]$/.test(key) && !(event.repeat || pause.active || unseen || decimals || goingBack)) {
      view.hint("");
      letters.end();
      part(".question.active input").focus();
      return part(".question.active input").select();
    }
    event.preventDefault();
    if (event.repeat) return;
    if (pause.active) return refuseKeys();
    if (!offer && !name && !letters.mayBeAWord) return void (blindAt = now);
    if (unseen && !name) return view.hint("That key was not counted: this item had only just appeared.");
    if (decimals) return refuseKeys("The scale has whole levels only, and the digit before was saved. Z takes it back.");
    if (!option && !name && /\d/.test(key)) return view.hint(`${key} was not counted: it is not one of the answers.`);
    if ((!option && !name) || (name === "note" && letters.mayBeAWord && letters.answered)) return refuseWord(event);
    if (/^[a-z]$/.test(key) && name !== "note" && !event.ctrlKey && !event.metaKey) letters.add(checkpoint, Boolean(option) || name === "skip");
    else letters.end();
    if (letters.mayBeAWord) connection.holdBack(WORD_MS);
    held = key;
    if (option && /\d/.test(key)) digitAt = now;
    if (event.target.matches?.("input")) view.focusItem();
    act(option ? "answer" : name, option ? { value: option.value } : {});
  }

  function onClick(event) {
    const pressed = event.target.closest("button[data-do]");
    const index = indexOf(event.target);
    const name = pressed?.dataset.do;
    const since = performance.now() - view.changedAt;
    // A click this soon after another item appeared was meant for the one before.
    if (MOVE_ON.has(name) && event.detail > 0 && since < (event.detail > 1 ? DOUBLE_CLICK_MS : TOO_SOON_MS) && clicked) return;
    if (MOVE_ON.has(name) && event.detail > 1 && moved) return;
    if (MOVE_ON.has(name) && event.detail > 0 && performance.now() - turnedAt < TOO_SOON_MS) return;
    if (event.detail > 0) pause.end();
    letters.end();
    if (!pressed && event.target.closest(".item")) return onItemClick(event);
    if (name === "commit") return commit(pressed.previousElementSibling);
    const before = { task: session.task, top: part(".questions").scrollTop, dialog: part("dialog[open]") };
    if (event.detail > 0 && pressed && !before.dialog) view.focusItem();
    if (pressed) act(name, { ...pressed.dataset, index });
    else if (index >= 0) {
      note.close();
      session.active = index;
      view.draw();
    }
    clicked = session.task !== before.task;
    const turned = name === "answer" && !clicked && !pressed.checkVisibility();
    if (turned) turnedAt = performance.now();
    moved = turned || Boolean(before.dialog) || (!clicked && part(".questions").scrollTop !== before.top);
  }

  // A click that selects text, or ends a selection, picks no step. Nor does the first half of a double click.
  function onItemClick({ target, detail }) {
    if (connection.denied || !session.task || goingBack) return;
    if (detail > 1 && stepped) session.undo(), view.hint("");
    stepped = detail <= 1 && !note.selected && getSelection().isCollapsed && view.steps.toggle(target);
    settle();
  }

  function onBoxInput({ target, isComposing }) {
    boxes.explain(target, "");
    if (isComposing || !view.offered(indexOf(target)).complete(target.value)) return view.draw();
    digitAt = performance.now();
    commit(target);
  }

  // A number is kept when the expert leaves its box, but not when the window loses focus or the pane is moved.
  function onBoxLeft({ target }) {
    queueMicrotask(() => {
      if (!target.matches("input") || !target.isConnected || target === document.activeElement) return;
      boxes.keep(target);
      settle();
    });
  }

  const on = (target, type, listener, capture = false) => target.addEventListener(type, listener, { capture });
  on(window, "keydown", onKey, true);
  on(window, "keyup", () => (held = ""), true);
  on(window, "pointerdown", ({ target }) => target.closest?.("a") && note.close(), true); // the lead's menu
  // Taken at the window, since in an outage Streamlit's hidden dialog swallows whatever reaches the document.
  for (const type of ["pointerdown", "pointerup", "click"]) on(window, type, (event) => root.contains(event.target) && event.stopPropagation(), true);
  on(window, "click", (event) => root.contains(event.target) && onClick(event), true);
  on(part(".questions"), "input", onBoxInput);
  on(part(".questions"), "focusout", onBoxLeft);
  on(part(".questions"), "focusin", ({ target }) => target.matches("input") && (note.close(), (session.active = indexOf(target))));
  on(part(".questions"), "mousedown", (event) => event.target.matches('[data-do="commit"]') && event.preventDefault());
  on(part(".offer"), "mousedown", (event) => event.preventDefault()); // which would end the selection
  on(part(".item"), "scroll", () => connection.nudge(30_000));
  on(root, "close", () => (part("dialog[open]") || root.querySelector(":is(input, textarea):focus") || view.focusItem(), connection.nudge()), true);
  on(window, "online", () => connection.nudge());
  on(window, "pagehide", () => (note.save(), connection.leave()));
  on(window, "beforeunload", (event) => {
    if (boxes.edited.length || (session.outbox.size && (connection.trouble || !session.outbox.durable))) event.preventDefault();
  });
  return note;
}
