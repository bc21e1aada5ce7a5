/* exported Log, claimShare, remembered, remember */
/* global PACK, jatos, element, patiently, trouble */
"use strict";

function remembered(name) {
  try {
    return JSON.parse(localStorage.getItem(`tercet ${PACK.round} ${name}`));
  } catch {
    return null;
  }
}

function remember(name, value) {
  try {
    localStorage.setItem(`tercet ${PACK.round} ${name}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

/** All that one person has done, kept in the browser at once. Events are only ever added. */
class Log {
  #sent = 0;
  #sending = Promise.resolve();

  constructor(who, share) {
    this.who = who;
    this.share = share;
    this.name = `${share} ${who.toLowerCase()}`;
    const run = crypto.getRandomValues(new Uint32Array(2)).join("x");
    Object.assign(this, remembered(this.name) ?? { run, at: 0, events: [] });
    // Another tab has gone on, and this one would write over it.
    addEventListener("storage", ({ key }) => key?.endsWith(`${PACK.round} ${this.name}`) && location.reload());
    this.sent();
  }

  /** The answers that were not undone. */
  get standing() {
    const undone = new Set(this.events.map((event) => event.undo));
    return this.events.filter((event) => event.token && !undone.has(event.n));
  }

  /** `at` is the step to go on from. */
  keep(at, event = null) {
    this.at = at;
    if (event) this.events.push({ n: this.events.length, time: Date.now() / 1000, ...event });
    const kept = remember(this.name, { run: this.run, at, events: this.events });
    trouble("NOT_KEPT", !kept && !PACK.jatos);
    onbeforeunload = kept || PACK.jatos ? null : (leaving) => leaving.preventDefault();
    this.sent();
  }

  /** Settles once JATOS has every event. A line that arrives twice does no harm. */
  sent() {
    const send = async () => {
      const count = this.events.length;
      if (count > this.#sent) await jatos.appendResultData(this.#lines(this.#sent));
      this.#sent = count;
    };
    if (PACK.jatos) this.#sending = this.#sending.then(() => patiently(send));
    return this.#sending;
  }

  get fileName() {
    return `answers-${PACK.round.slice(0, 4)}-${this.share}-${this.run.slice(0, 4)}.txt`;
  }

  saveFile() {
    const href = URL.createObjectURL(new Blob([this.#lines(0)], { type: "text/plain" }));
    element("a", { href, download: this.fileName }).click();
  }

  /** In ASCII, which no mail program or server changes. */
  #lines(first) {
    const { who, share, run } = this;
    const line = (event) => `${JSON.stringify({ tercet: 1, round: PACK.round, run, who, share, ...event })}\n`;
    const escaped = (letter) => `\\u${letter.charCodeAt(0).toString(16).padStart(4, "0")}`;
    return this.events.slice(first).map(line).join("").replace(/[^\n -~]/g, escaped);
  }
}

/**
 * JATOS refuses a change to the batch session that rests on an outdated copy, so two people never
 * get one place. Once every share is out, newcomers replace drop-outs and start on them again.
 */
function claimShare(who) {
  // Every participant can read the session, so it gets no one's id.
  const mark = [...who].reduce((hash, letter) => (hash * 131 + letter.codePointAt(0)) % 68719476731, 7);
  return patiently(async () => {
    const taken = jatos.batchSession.getAll();
    let place = 0;
    while (`place${place}` in taken && taken[`place${place}`] !== mark) place++;
    if (taken[`place${place}`] !== mark) await jatos.batchSession.set(`place${place}`, mark);
    return (place % PACK.people) + 1;
  });
}
