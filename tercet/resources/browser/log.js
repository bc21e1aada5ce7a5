/* What one person has done, and where each part of it is safe. Events are only ever added. Each is
   stored under a key of its own, so that no tab can write over another's. */
import { element } from "./elements.js";
import { PACK, retrying } from "./pack.js";

const LAYOUT = 2; // of a line, as io/formats/returned.py reads it

export function readStored(key) {
  try {
    return JSON.parse(localStorage.getItem(`tercet ${PACK.round} ${key}`));
  } catch {
    return null;
  }
}

/** Returns whether it worked. Storage may be blocked, or full. */
export function writeStored(key, value) {
  try {
    localStorage.setItem(`tercet ${PACK.round} ${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

function storedKeys(start) {
  const prefix = `tercet ${PACK.round} `;
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(prefix + start));
    return keys.map((key) => key.slice(prefix.length));
  } catch {
    return [];
  }
}

export class Log {
  /** By event number: the `event`, and whether it is `stored`, `sent`, or in a `saved` file. */
  #entries = new Map();
  #prefix;
  #send;
  #isSending = false;
  /** Called when more is safe, or less. */
  onchange = () => {};
  /** Called when another tab has added to this log. */
  onothertab = () => {};

  /** `send(lines)` uploads, where there is a server. `run` names a log that is new here. */
  constructor({ who, number, run }, send = null) {
    Object.assign(this, { who, number });
    this.#send = send;
    this.#prefix = `${JSON.stringify([number, who.toLowerCase()])} `;
    for (const key of storedKeys(this.#prefix)) this.#takeIn(readStored(key));
    this.run = this.events[0]?.run ?? run;
    addEventListener("storage", (event) => this.#follow(event));
    this.#upload();
  }

  get events() {
    const events = [...this.#entries.values()].map(({ event }) => event);
    return events.sort((a, b) => a.n - b.n);
  }

  /** The answers that were not undone. */
  get answers() {
    const { events } = this;
    const undone = new Set(events.map((event) => event.undo));
    return events.filter((event) => event.token && !undone.has(event.n));
  }

  /** How many answers, or undoings of one, have not reached the server. */
  get unsent() {
    const isWork = ({ event }) => (event.token && !event.practice) || event.undo;
    return this.#lacking("sent").filter(isWork).length;
  }

  get isAllSent() {
    return !this.#lacking("sent").length;
  }

  /** Whether all of it has left the browser, to the server or in a file. */
  get isAllSaved() {
    return !this.#lacking("sent", "saved").length;
  }

  /** Whether all of it would outlast this tab. */
  get isAllKept() {
    return !this.#lacking("sent", "saved", "stored").length;
  }

  get fileName() {
    return `answers-${PACK.round.slice(0, 4)}-${this.number}-${this.run.slice(0, 4)}.txt`;
  }

  add(event) {
    // The clock numbers events, so that tabs which cannot see each other never share a number.
    const n = Math.max(Date.now(), (this.events.at(-1)?.n ?? 0) + 1);
    const entry = { event: { run: this.run, n, time: Date.now() / 1000, ...event } };
    this.#entries.set(n, entry);
    this.#mark(this.#lacking("stored"));
    this.#upload();
  }

  saveFile() {
    const entries = [...this.#entries.values()];
    const file = new Blob([this.#lines(entries)], { type: "text/plain" });
    element("a", { href: URL.createObjectURL(file), download: this.fileName }).click();
    this.#mark(entries, { saved: true });
  }

  #lacking(...facts) {
    return [...this.#entries.values()].filter((entry) => !facts.some((fact) => entry[fact]));
  }

  /** Another tab has changed the browser's storage. It may also have emptied it. */
  #follow({ key, newValue }) {
    if (key && !key.startsWith(`tercet ${PACK.round} ${this.#prefix}`)) return;
    if (!newValue) this.#mark([...this.#entries.values()], { stored: false });
    else if (this.#takeIn(JSON.parse(newValue))) this.onothertab();
    this.onchange();
    this.#upload();
  }

  /** Returns whether its event is new. */
  #takeIn(entry) {
    if (!entry?.event) return false;
    const known = this.#entries.get(entry.event.n);
    this.#entries.set(entry.event.n, Object.assign(known ?? {}, entry, { stored: true }));
    return !known;
  }

  #mark(entries, facts = {}) {
    for (const entry of entries) {
      Object.assign(entry, facts);
      entry.stored = writeStored(this.#prefix + entry.event.n, entry) || entry.stored;
    }
    this.onchange();
  }

  /** One upload at a time, until all is sent. A line that arrives twice does no harm. */
  async #upload() {
    if (!this.#send || this.#isSending) return;
    this.#isSending = true;
    while (!this.isAllSent) {
      await retrying(async () => {
        const entries = this.#lacking("sent");
        if (entries.length) await this.#send(this.#lines(entries));
        this.#mark(entries, { sent: true });
      });
    }
    this.#isSending = false;
  }

  /** In ASCII, which no mail program or server changes. */
  #lines(entries) {
    const common = { tercet: LAYOUT, round: PACK.round, who: this.who, share: this.number };
    const lines = entries.map(({ event }) => `${JSON.stringify({ ...common, ...event })}\n`);
    const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return lines.join("").replace(/[^\n -~]/g, escaped);
  }
}
