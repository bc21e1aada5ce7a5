/* Who is answering. That is kept with the tab, in its history entry, so that a reload keeps it and
   another tab cannot change it. Consent is kept there too, so each new person gives their own. */
import { card, textPage } from "./cards.js";
import { button, div, element, paragraph } from "./elements.js";
import { Log, readStored, writeStored } from "./log.js";
import { PACK, say } from "./pack.js";
import { Server, fallbackNumber } from "./server.js";
import { Visit, reloadAfresh } from "./visit.js";

function tabState() {
  return history.state?.round === PACK.round ? history.state : {};
}

function keepWithTab(facts) {
  history.replaceState({ ...tabState(), ...facts, round: PACK.round }, "");
}

/** Forgets the person, and the number that was in their link. */
function freeTab() {
  const address = new URL(location.href);
  address.searchParams.delete("number");
  history.replaceState(null, "", address);
  location.reload();
}

function showWho(who, notYou) {
  const bar = document.querySelector("#who");
  const other = notYou && button(say("NOT_YOU"), notYou, { className: "link" });
  bar.replaceChildren(element("bdi", {}, who), other || "");
  bar.hidden = false;
}

/** Gives `who`, and their `number` unless JATOS hands those out. */
function askWho() {
  const asksNumber = !PACK.jatos && PACK.people > 1;
  const name = element("input", { required: true, maxLength: 200, pattern: ".*\\S.*" });
  const number = element("input", { type: "number", required: true, min: 1, max: PACK.people });
  name.dir = "auto";
  number.value = asksNumber ? (new URLSearchParams(location.search).get("number") ?? "") : 1;
  const { content } = card(
    say("WHO"),
    !PACK.jatos && paragraph(say("SAME_NAME"), "muted"),
    element("label", {}, say(PACK.prolific ? "PROLIFIC_ID" : "YOUR_NAME"), name),
    element("label", { hidden: !asksNumber }, say("YOUR_NUMBER"), number),
    div("row", element("button", { className: "primary" }, say("START"))),
  );
  content.autocomplete = "off";
  name.focus();
  return new Promise((resolve) => {
    content.onsubmit = (event) => {
      event.preventDefault();
      const who = name.value.trim().replace(/\s+/g, " ");
      resolve(PACK.jatos ? { who } : { who, number: number.valueAsNumber });
    };
  });
}

/** Settles only once the person has agreed. */
function askConsent() {
  const declined = () => {
    const advice = PACK.prolific && paragraph(say("RETURN_SUBMISSION"));
    card(say("THANKS"), paragraph(say("DECLINED")), advice);
  };
  return new Promise((agreed) => {
    const actions = { AGREE: agreed, DECLINE: declined };
    textPage(PACK.consent.title, [paragraph(PACK.consent.body)], actions, { deliberate: true });
  });
}

/** Null where the person goes on without JATOS, and will send a file. */
async function connect() {
  card(say("LOADING"));
  const server = await Server.connect();
  if (server) return server;
  return new Promise((resolve) => {
    const actions = { TRY_AGAIN: reloadAfresh, GO_ON: () => resolve(null) };
    textPage(say("NO_SERVER"), [paragraph(say("WITHOUT_SERVER"))], actions);
  });
}

async function identify(server) {
  PACK.prolific ||= Boolean(server?.prolificId);
  const linked = server?.prolificId ?? (PACK.prolific ? null : server?.workerName);
  if (linked && linked !== tabState().who) history.replaceState(null, "");
  if (!tabState().who) keepWithTab(linked ? { who: linked } : await askWho());
  return { who: tabState().who, isLinked: Boolean(linked) };
}

/** This browser remembers the number, in case JATOS cannot say next time. */
async function claimNumber(who, server) {
  const key = `number of ${who.toLowerCase()}`;
  const known = tabState().number ?? readStored(key);
  const claim = known ? null : await server?.claim(who);
  const number = known ?? claim?.number ?? fallbackNumber(who);
  writeStored(key, number);
  keepWithTab({ number });
  return claim;
}

/** A browser may still hold the page of an earlier round that was at this address. */
async function reloadIfReplaced() {
  const response = await fetch(location.href, { cache: "no-cache" }).catch(() => null);
  const page = response?.ok ? await response.text() : "";
  if (page.includes('id="pack"') && !page.includes(PACK.round)) location.reload();
}

async function start() {
  if (!PACK.jatos && location.protocol !== "file:" && !tabState().who) reloadIfReplaced();
  const server = PACK.jatos ? await connect() : null;
  const { who, isLinked } = await identify(server);
  showWho(who, !isLinked && freeTab);
  if (PACK.consent && !tabState().agreed) await askConsent();
  card(say("LOADING"));
  const claim = PACK.jatos ? await claimNumber(who, server) : null;
  const run = tabState().run ?? crypto.getRandomValues(new Uint32Array(2)).join("x");
  keepWithTab({ agreed: true, run });
  const log = new Log(tabState(), server && ((lines) => server.send(lines)));
  const visit = new Visit(log, server, freeTab);
  showWho(who, !isLinked && (() => visit.handOver()));
  visit.start(claim, PACK.jatos && !server?.prolificId);
}

start();
