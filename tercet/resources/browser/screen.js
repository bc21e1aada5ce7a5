/* Which screen may take input. There is one at a time, and it takes only input that began on it,
   after the person has had time to see it. */
import { PACK } from "./pack.js";

const DOUBLE_TAP_MS = 500;
const DOUBLE_TAP_PX = 40;
const main = document.querySelector("main");

let current = null;
/** The latest press of a finger or mouse button, and whether it may act on its screen. */
let press = { screen: null, counts: false, at: -Infinity, x: 0, y: 0 };

export class Screen {
  #keys = new Map();
  #shownAt = performance.now();
  #keysFrom;

  /** Takes the last one's place. Its keys do nothing for the first `keyDelay` seconds. */
  constructor(content, keyDelay = PACK.seeingSeconds) {
    this.#keysFrom = this.#shownAt + 1000 * keyDelay;
    current = this;
    if (content.parentNode !== main) main.replaceChildren(content);
    main.scrollTop = 0;
    main.focus({ preventScroll: true }); // so that keys scroll it, and press no button
  }

  get isCurrent() {
    return current === this;
  }

  get secondsShown() {
    return Math.round(performance.now() - this.#shownAt) / 1000;
  }

  onKey({ key }, action) {
    this.#keys.set(key, action);
  }

  takesPress(event) {
    const near = Math.hypot(event.clientX - press.x, event.clientY - press.y) < DOUBLE_TAP_PX;
    const endsDoubleTap = near && event.timeStamp - press.at < DOUBLE_TAP_MS;
    return !endsDoubleTap && event.timeStamp >= this.#shownAt + 1000 * PACK.seeingSeconds;
  }

  handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = keyOf(event);
    const typing = event.target.matches("input");
    const pressesButton = event.target.matches("button") && [" ", "enter"].includes(key);
    const action = typing || pressesButton ? null : this.#keys.get(key);
    const unmeant = event.repeat || event.timeStamp < this.#keysFrom;
    if (action || (unmeant && (pressesButton || key === "enter"))) event.preventDefault();
    if (action && !unmeant) action();
  }
}

/** On a keyboard for another script, a letter or digit key means what it does on a Latin one. */
function keyOf({ key, code }) {
  const printed = code?.match(/^(?:Key|Digit)(\w)$/)?.[1];
  const isBound = /^[a-z0-9]$/i.test(key) || PACK.ownCharacters.includes(key.toLowerCase());
  return (printed && !isBound ? printed : key).toLowerCase();
}

function notePress(event) {
  const counts = current.takesPress(event);
  // A press that is ignored keeps the time of the one that counted, so that the wait has an end.
  const at = counts ? event.timeStamp : press.at;
  press = { screen: current, counts, at, x: event.clientX, y: event.clientY };
  if (!counts) event.stopPropagation();
}

/** A touch ends in a click on whatever is under the finger by then, which may be a new screen. */
function dropStrayClick(event) {
  const byKey = event.detail === 0 && !event.pointerType;
  if (byKey || (press.counts && press.screen === current)) return;
  event.stopPropagation();
  event.preventDefault();
}

addEventListener("pointerdown", notePress, true);
addEventListener("click", dropStrayClick, true);
addEventListener("keydown", (event) => event.key && current.handleKey(event));
