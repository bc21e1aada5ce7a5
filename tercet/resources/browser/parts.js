/* exported element, button, say, show, onKey, sleep, patiently, trouble */
/* global PACK */
"use strict";

/** Children that are strings become text, and never markup. */
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function button(words, action, key = null, className = "") {
  // The second half of a double click would land on the next page.
  const onclick = (event) => event.detail < 2 && action();
  const sign = key && element("kbd", {}, key.sign);
  return element("button", { type: "button", className, onclick, dir: "auto" }, words, sign);
}

function say(text, values = {}) {
  return (PACK.words[text] ?? text).replace(/\{(\w+)\}/g, (blank, name) => values[name] ?? blank);
}

let keyActions = new Map();

/** Puts a page in place of the last, and forgets that one's keys. */
function show(page) {
  keyActions = new Map();
  document.querySelector("main").replaceChildren(page);
}

function onKey({ key }, action) {
  keyActions.set(key, action);
}

document.addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  const ownKey = event.target.matches("input") || (event.target.matches("button") && [" ", "enter"].includes(key));
  const action = keyActions.get(key);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.repeat && !event.target.matches("input")) {
    if (action || ownKey) event.preventDefault(); // a held key answers once
  } else if (action && !ownKey) {
    event.preventDefault();
    action();
  }
});

function sleep(seconds) {
  return new Promise((wake) => setTimeout(wake, 1000 * seconds));
}

/** Shows a text above every page, or with `holds` false takes it away. */
function trouble(text, holds) {
  const line = document.querySelector("#trouble");
  if (holds) line.textContent = say(text);
  if (line.textContent === say(text)) line.hidden = !holds;
}

/** Tries until it works. The waits are uneven, so that two people do not collide for ever. */
async function patiently(attempt, complaint) {
  for (let failures = 0; ; failures++) {
    try {
      const result = await attempt();
      if (failures && complaint) trouble(complaint, false);
      return result;
    } catch {
      if (failures && complaint) trouble(complaint, true);
      await sleep(Math.min(0.2 * 1.5 ** failures, 8) * (0.5 + Math.random()));
    }
  }
}
