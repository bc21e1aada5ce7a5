/* JATOS: who has come, which number is theirs, and sending their answers. Any of it may fail, and
   the page then goes on without it. */
import { PACK, retrying, sleep } from "./pack.js";

const START_S = 10;
const REQUEST_S = 15;
const RACE_S = 0.5; // for a claim made at the same moment to be heard of
const MOST_FAULTS = 4;
const LAST_REPORT_S = 2;
const REPORT_EVERY_MS = 20_000;

function within(seconds, request) {
  const late = sleep(seconds).then(() => Promise.reject(new Error("JATOS did not reply.")));
  return Promise.race([request, late]);
}

/** Every participant can read the batch session, so it holds a hash in place of anyone's id. */
function hashOf(who) {
  const step = (hash, letter) => (hash * 131 + letter.codePointAt(0)) % 68719476731;
  return [...who.toLowerCase()].reduce(step, 7);
}

function sessionKey(who) {
  return `p${hashOf(who)}`;
}

/** By each person's key: their `number`, their progress, and when they were last active. */
function claims() {
  return window.jatos.batchSession.getAll() ?? {};
}

/** A number that nobody has. Failing that, the unfinished one that has been idle for longest. */
function freeNumber(others) {
  const standing = (number) => {
    const holders = others.filter((claim) => claim.number === number);
    const isFinished = holders.some((claim) => claim.finished);
    const lastActive = Math.max(0, ...holders.map((claim) => claim.activeAt));
    return { number, isFinished, lastActive };
  };
  const numbers = Array.from({ length: PACK.people }, (_, at) => standing(at + 1));
  numbers.sort((a, b) => a.isFinished - b.isFinished || a.lastActive - b.lastActive);
  return numbers[0].number;
}

/** The number for someone who cannot claim one. Another person may get it too. */
export function fallbackNumber(who) {
  return (hashOf(who) % PACK.people) + 1;
}

export class Server {
  #reportedAt = Date.now();
  #reports = Promise.resolve();

  /** Null if JATOS did not start. It calls `onLoad` even then, but has no parameters. */
  static async connect() {
    try {
      await within(START_S, new Promise((started) => window.jatos.onLoad(started)));
      return window.jatos.urlQueryParameters ? new Server() : null;
    } catch {
      return null;
    }
  }

  get prolificId() {
    return window.jatos.urlQueryParameters.PROLIFIC_PID || null;
  }

  get workerName() {
    return `JATOS worker ${window.jatos.workerId}`;
  }

  send(lines) {
    return within(REQUEST_S, window.jatos.appendResultData(lines));
  }

  /** The person's `number`, and how far they got in any browser. Null if JATOS refuses. */
  async claim(who) {
    // A refusal while the session changes is only a crowd. One while it stands still is a fault.
    for (let faults = 0; faults < MOST_FAULTS; ) {
      const before = JSON.stringify(claims());
      const claim = await this.#claim(sessionKey(who)).catch(() => null);
      if (claim) return claim;
      await sleep(RACE_S * (0.5 + Math.random()));
      if (JSON.stringify(claims()) === before) faults++;
    }
    return null;
  }

  /** Tells others that this number is in use, now and then. Nothing is lost if it fails. */
  report(who, progressNow, isUrgent) {
    if (isUrgent || Date.now() - this.#reportedAt > REPORT_EVERY_MS) {
      this.#reportedAt = Date.now();
      const claim = { ...progressNow(), activeAt: Date.now() };
      const attempt = () => retrying(() => this.#set(sessionKey(who), claim), 3).catch(() => null);
      this.#reports = this.#reports.then(attempt);
    }
  }

  /** Ends the run, after which JATOS sends the person to the completion address. */
  async end() {
    await Promise.race([this.#reports, sleep(LAST_REPORT_S)]);
    window.jatos.endStudy();
  }

  #set(key, value) {
    return within(REQUEST_S, window.jatos.batchSession.set(key, value));
  }

  /** Two changes at one moment may both succeed, so a claim is checked a little later. */
  async #claim(key) {
    if (claims()[key]?.next) return claims()[key];
    for (let checks = 0; ; checks++) {
      const { [key]: mine, ...others } = claims();
      const rivals = Object.keys(others).filter((other) => others[other].number === mine?.number);
      const taken = new Set(Object.values(others).map(({ number }) => number));
      if (mine && checks && (!rivals.length || taken.size >= PACK.people)) return mine;
      // The greater key gives way. So does the lesser, if its rival has not done so by now.
      if (!mine || rivals.some((other) => other < key || checks > 1)) {
        const number = freeNumber(Object.values(others));
        await this.#set(key, { number, next: 0, count: 0, finished: false, activeAt: Date.now() });
      }
      await sleep(RACE_S * (1 + Math.random() / 2));
    }
  }
}
