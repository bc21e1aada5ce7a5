/* The truth about a person's answers: which have reached someone, and which could be lost. */
import { paragraph } from "./elements.js";
import { PACK, say } from "./pack.js";

function inWords(log) {
  const sendBack = say("SEND_BACK", { file: log.fileName });
  if (PACK.jatos && !log.unsent) return say("SAVED");
  if (PACK.jatos) return `${say("UNSENT", { count: log.unsent })} ${sendBack}`;
  if (!log.isAllKept) return `${say("NOT_KEPT")} ${sendBack}`;
  return `${say(log.isAllSaved ? "IN_FILE" : "KEPT_HERE")} ${sendBack}`;
}

/** A paragraph that `showStatus` keeps true for as long as it is on screen. */
export function statusPart(log) {
  return paragraph(inWords(log), "safety");
}

/** Under JATOS nobody comes back for what a browser has kept, so unsent answers are at risk too. */
export function isAtRisk(log) {
  return PACK.jatos ? log.unsent > 0 && !log.isAllSaved : !log.isAllKept;
}

export function showStatus(log) {
  for (const part of document.querySelectorAll(".safety")) part.textContent = inWords(log);
  // One or two answers are on their way to JATOS at any time.
  const isBehind = isAtRisk(log) && (!PACK.jatos || log.unsent > 2);
  const warning = document.querySelector("#warning");
  warning.textContent = PACK.jatos ? say("UNSENT", { count: log.unsent }) : say("NOT_KEPT");
  warning.hidden = !isBehind || Boolean(document.querySelector(".safety"));
  window.onbeforeunload = isAtRisk(log) ? (leaving) => leaving.preventDefault() : null;
}
