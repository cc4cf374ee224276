// The first wrong step of a run. It is stored as "step 2", or with its stage as "step 2: arguments".

import { setText } from "./dom.js";

const STEP = '[data-step]:not([data-step=""])';

export const stepValue = (step, stage) => [step, stage].filter(Boolean).join(": ");

export class Steps {
  constructor(view, changed) {
    this.view = view;
    const select = view.part(".stage select");
    select.innerHTML = view.part("[name=stage]").innerHTML;
    select.addEventListener("change", () => (view.session.mark("step", stepValue(this.#marked[0], select.value)), changed()));
  }

  // The steps on screen. A lone answer has none to choose from.
  get all() {
    const steps = [...this.view.part(".item").querySelectorAll(STEP)];
    return steps.length > 1 || steps[0]?.matches(".tool") ? steps : [];
  }

  get #marked() {
    return this.view.session.task?.step.split(": ") ?? [];
  }

  // Marks the step that was clicked, or clears it if it is the marked one. Returns whether it was a step.
  toggle(target) {
    const step = !target.closest("summary") && target.closest(STEP);
    if (!this.all.includes(step)) return false;
    const clearing = step.dataset.step === this.#marked[0];
    this.view.session.mark("step", clearing ? "" : step.dataset.step);
    this.view.hint(clearing ? "No step is marked as wrong." : "Marked as the first wrong step. Click it again to clear that.");
    return true;
  }

  // Opens the dialog that does the same by keyboard.
  ask() {
    const [step, stage = ""] = this.#marked;
    const options = this.all.map((node) => {
      const words = (node.querySelector("summary b") ?? node.querySelector(".raw") ?? node).textContent.slice(0, 70);
      return new Option(`${node.dataset.step}: ${words}`, node.dataset.step, false, node.dataset.step === step);
    });
    if (!options.length) return;
    this.view.part("[name=step]").replaceChildren(...options);
    this.view.part("[name=stage]").value = stage;
    this.view.part("dialog.step").showModal();
  }

  draw() {
    const [[step, stage = ""], { all }] = [this.#marked, this];
    const wrong = all.find((node) => node.dataset.step === step);
    for (const node of all) {
      node.classList.add("pickable");
      node.classList.toggle("wrong", node === wrong);
    }
    // The stage is asked beside the item, since anything added to it would move the text under a double click.
    this.view.part(".stage").hidden = !wrong;
    setText(this.view.part(".stage span"), `The fault in ${step}`);
    this.view.part(".stage select").value = stage;
  }
}
