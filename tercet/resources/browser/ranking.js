/* exported Ranking */
/* global element, say */
"use strict";

/** An order as it is being given. `slots` has, from least to most, the place of the item that is there. */
class Ranking {
  #earlier = [];

  /** `response` is an answer that was undone, to be corrected. */
  constructor(count, response) {
    this.slots = Array(count).fill(null);
    if (Array.isArray(response)) response.forEach((rank, place) => (this.slots[count - 1 - rank] = place));
    this.boxes = this.slots.map(() => element("div", { className: "slot" }));
    this.strip = element("div", { className: "strip" }, say("LEAST"), ...this.boxes, say("MOST"));
  }

  get complete() {
    return !this.slots.includes(null);
  }

  /** Each item's rank, from 0 for the most. */
  get response() {
    return this.slots.map((_, place) => this.slots.length - 1 - this.slots.indexOf(place));
  }

  pick(place) {
    if (this.slots.includes(place)) this.#change(this.#without(place));
    else this.drop(place, this.slots.indexOf(null));
  }

  drop(place, slot) {
    const slots = this.#without(place);
    const distance = (at) => (slots[at] === null ? Math.abs(at - slot) : Infinity);
    slots.splice([...slots.keys()].sort((a, b) => distance(a) - distance(b))[0], 1);
    slots.splice(slot, 0, place);
    const left = [...slots.keys()].filter((each) => !slots.includes(each));
    if (left.length === 1) slots[slots.indexOf(null)] = left[0];
    this.#change(slots);
  }

  undo() {
    const earlier = this.#earlier.pop();
    this.slots = earlier ?? this.slots;
    return Boolean(earlier);
  }

  draw(media, captions) {
    this.boxes.forEach((box, slot) => {
      const place = this.slots[slot];
      const image = media[place]?.image;
      box.style.backgroundImage = image ? `url("${image.src}")` : "";
      box.textContent = place === null || image ? "" : captions[place];
      box.classList.toggle("next", slot === this.slots.indexOf(null));
    });
  }

  #without(place) {
    return this.slots.map((each) => (each === place ? null : each));
  }

  #change(slots) {
    this.#earlier.push(this.slots);
    this.slots = slots;
  }
}
