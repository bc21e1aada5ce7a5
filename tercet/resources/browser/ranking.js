/* An order as it is being given, and the strip that shows it. */
import { div } from "./elements.js";
import { say } from "./pack.js";

export class Ranking {
  #earlier = [];

  /** `response` is an answer that was undone, to be corrected. */
  constructor(count, response) {
    /** From least to most: the place on screen of the item that is there, or null. */
    this.order = Array(count).fill(null);
    if (Array.isArray(response)) {
      response.forEach((rank, place) => (this.order[count - 1 - rank] = place));
    }
    this.cells = this.order.map(() => div("cell"));
    this.strip = div("strip", div("end", say("LEAST")), ...this.cells, div("end", say("MOST")));
  }

  get isComplete() {
    return !this.order.includes(null);
  }

  /** Each item's rank, from 0 for the most. */
  get response() {
    return this.order.map((_, place) => this.order.length - 1 - this.order.indexOf(place));
  }

  get advice() {
    if (this.isComplete) return "CHECK_ORDER";
    return this.order[0] === null ? "PICK_FIRST" : "PICK_NEXT";
  }

  /** Puts an item in the first free cell, or takes it out again. */
  pick(place) {
    if (this.order.includes(place)) this.#change(this.#without(place));
    else this.drop(place, this.order.indexOf(null));
  }

  /** The items in the way move towards the nearest free cell. A last one left over fills in. */
  drop(place, cell) {
    const order = this.#without(place);
    const free = [...order.keys()].filter((at) => order[at] === null);
    free.sort((a, b) => Math.abs(a - cell) - Math.abs(b - cell));
    order.splice(free[0], 1);
    order.splice(cell, 0, place);
    const left = [...order.keys()].filter((each) => !order.includes(each));
    if (left.length === 1) order[order.indexOf(null)] = left[0];
    this.#change(order);
  }

  /** Returns whether there was a move to take back. */
  undo() {
    const earlier = this.#earlier.pop();
    this.order = earlier ?? this.order;
    return Boolean(earlier);
  }

  draw(media, captions) {
    this.cells.forEach((cell, at) => {
      const place = this.order[at];
      paintThumbnail(cell, media[place], captions[place]);
      cell.classList.toggle("next", at === this.order.indexOf(null));
    });
  }

  #without(place) {
    return this.order.map((each) => (each === place ? null : each));
  }

  #change(order) {
    this.#earlier.push(this.order);
    this.order = order;
  }
}

function paintThumbnail(cell, media, caption) {
  cell.style.backgroundImage = media?.image ? `url("${media.image.src}")` : "";
  cell.textContent = media && !media.image ? caption : "";
}

/** Follows a press to its end, with the item shown under the finger once it moves.
    `released(element)` is told what it was let go over. */
export function followPress(down, media, caption, released) {
  const dragged = div("cell dragged");
  const listening = new AbortController();
  const listen = (type, action) => {
    const ownPointer = (event) => event.pointerId === down.pointerId && action(event);
    addEventListener(type, ownPointer, { signal: listening.signal });
  };
  const stop = () => {
    listening.abort();
    dragged.remove();
  };
  paintThumbnail(dragged, media, caption);
  listen("pointermove", ({ clientX, clientY }) => {
    if (Math.hypot(clientX - down.clientX, clientY - down.clientY) > 10) {
      document.body.append(dragged);
    }
    Object.assign(dragged.style, { left: `${clientX}px`, top: `${clientY}px` });
  });
  listen("pointercancel", stop);
  listen("pointerup", ({ clientX, clientY }) => {
    stop();
    released(document.elementFromPoint(clientX, clientY));
  });
}
