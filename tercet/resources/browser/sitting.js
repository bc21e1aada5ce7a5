/* Where a person is in their sitting. It all follows from their log, so that a reload, an undo or
   another tab cannot put it wrong. Tercet wrote the steps: each a page of text, or a question. */
import { PACK } from "./pack.js";

function questionKey({ kind, items }) {
  return [kind, ...items.map(({ name }) => name).sort()].join();
}

export class Sitting {
  #log;
  #elsewhere;
  /** Items whose files would not load. They are tried again after a reload. */
  #broken = new Set();

  /** `elsewhere` says how far the person got in another browser: the `next` step, and a `count`. */
  constructor(log, steps, elsewhere) {
    this.#log = log;
    this.steps = steps;
    this.#elsewhere = elsewhere;
    this.hasSpares = false;
  }

  /** Spare questions make up for those that are left out. */
  addSpares(spares) {
    const own = new Set(this.steps.filter((step) => step.token).map(questionKey));
    this.steps = [...this.steps, ...spares.filter((step) => !own.has(questionKey(step)))];
    this.hasSpares = true;
  }

  get #answers() {
    return this.#log.answers.filter((answer) => !answer.practice);
  }

  get count() {
    return this.#elsewhere.count + this.#answers.length;
  }

  get isComplete() {
    return this.count >= PACK.questions;
  }

  /** The answer that undo takes back. */
  get lastAnswer() {
    return this.#answers.at(-1);
  }

  /** The steps that are still to come. No question holds an item that this person has marked. */
  get coming() {
    if (this.isComplete) return [];
    const marked = this.#answers.map(({ items, marked }) => items[marked]);
    const leftOut = new Set([...marked, ...this.#broken]);
    const answered = this.#log.answers.map(({ token }) => token);
    const done = new Set([...answered, ...this.#log.events.map(({ page }) => page)]);
    const isOpen = (step) =>
      !done.has(step.token ?? step.page) && !step.items?.some(({ name }) => leftOut.has(name));
    return this.steps.slice(this.#elsewhere.next).filter(isOpen);
  }

  isBroken({ name }) {
    return this.#broken.has(name);
  }

  leaveOut(items) {
    for (const { name } of items) this.#broken.add(name);
  }
}
