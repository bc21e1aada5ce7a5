/* Plays a share of a round. Tercet has written down its whole course: a list of steps, each a page
   of text or a question. */
/* global PACK, jatos, Log, QuestionPage, button, claimShare, element, frameFor, loadItem, loadOnly,
   onKey, patiently, players, remember, remembered, say, show, stopAll, volumeSlider, wakePlayers */
"use strict";

const QUESTIONS_AHEAD = 4;
let log, steps;
let turn; // of the page that is being made, so that a slow one never covers a later one

function card(title, ...parts) {
  const dir = PACK.rightToLeft ? "rtl" : "ltr";
  const page = element("form", { className: "card", dir }, element("h1", {}, title), ...parts);
  turn = {};
  stopAll();
  show(page);
  return page;
}

/** `actions` has what each of the page's steps does. The answer keys press its buttons in turn. */
function textPage({ title, body, steps: ways, examples = [], sample = null }, actions, ...extras) {
  const keys = [PACK.keys.left, PACK.keys.right, PACK.keys.cant_tell];
  const acts = ways.map((way) => () => {
    wakePlayers();
    actions[way]();
  });
  const buttons = ways.map((way, at) => button(say(way), acts[at], keys[at], at ? "" : "primary"));
  const row = element("div", { className: "row" }, ...buttons);
  const page = card(say(title, { name: log?.who }), element("p", {}, body), ...extras, row);
  const shownAt = performance.now();
  keys.forEach((key, at) => {
    const act = acts[ways.length === 1 ? 0 : at];
    if (act) onKey(key, () => performance.now() - shownAt > 1000 * PACK.settleSeconds && act());
  });
  buttons[0]?.focus({ preventScroll: true });
  if (examples.length) addExamples(row, examples);
  if (sample) addSoundCheck(row, sample);
  return page;
}

async function addExamples(before, examples) {
  const media = await Promise.all(examples.map(([item]) => loadItem(item)));
  if (!before.isConnected) return;
  const figures = examples.map(([, value], at) => {
    const figure = element("figure", {}, frameFor(media[at], players[at]), media[at].clip && "►  ", value);
    figure.onclick = () => {
      if (!media[at].clip) return;
      figure.className = "playing";
      players[at].onended = () => (figure.className = "");
      players[at].play();
    };
    return figure;
  });
  before.before(element("p", { className: "muted" }, say("EXAMPLES")), element("div", { className: "examples" }, ...figures));
}

async function addSoundCheck(before, item) {
  const { clip } = await loadItem(item);
  if (!before.isConnected) return;
  players[0].src = clip;
  before.before(element("div", { className: "row" }, button(say("PLAY_SAMPLE"), () => players[0].play()), volumeSlider()));
  players[0].play().catch(() => {}); // the button is there for browsers that refuse
}

/** `earlier` is the response that was just undone. */
async function play(earlier = null) {
  const marked = new Set(log.standing.map(({ items, marked }) => items[marked]));
  const coming = steps.slice(log.at).filter((step) => !step.items?.some(([name]) => marked.has(name)));
  const [step] = coming;
  if (!step) return finish();
  const next = steps.indexOf(step) + 1;
  const items = coming.filter((each) => each.items).slice(0, QUESTIONS_AHEAD + 1).flatMap((each) => each.items);
  const ready = Promise.all((step.items ?? []).map(loadItem));
  loadOnly(items);
  if (!step.token) {
    const goOn = () => {
      log.keep(next);
      play();
    };
    return textPage(step, { ...pauseActions(), GO_ON: goOn, BEGIN: goOn, HEARD: goOn });
  }
  const mine = (turn = {});
  stopAll();
  show(element("p", { className: "card muted" }, say("LOADING")));
  const media = await ready;
  const to = { answer: (event) => log.keep(next, event), goOn: () => play(), undo, pause };
  if (turn === mine) new QuestionPage(step, media, to, earlier);
}

function undo() {
  const last = log.standing.at(-1);
  const at = steps.findIndex((step) => step.token && step.token === last?.token);
  if (at < 0 || steps[at].feedback) return;
  log.keep(at, { undo: last.n });
  play(last.response);
}

function pauseActions() {
  return { GO_ON: () => play(), STOP: () => closingPage("LATER"), INSTRUCTIONS: () => textPage(PACK.instructions, pauseActions()) };
}

function pause() {
  const hasClips = steps.some((step) => step.sample);
  textPage({ title: "PAUSED", body: say("SAVED"), steps: ["GO_ON", "STOP", "INSTRUCTIONS"] }, pauseActions(), hasClips && volumeSlider());
}

function closingPage(reason, saved = false) {
  const sendBack = [say("KEPT_HERE"), say("SEND_BACK", { file: log.fileName })].join(" ");
  const body = [say(reason), PACK.jatos ? "" : sendBack].join("\n\n").trim();
  const ways = [!PACK.jatos && "SAVE_FILE", reason === "LATER" && "GO_ON", saved && "FINISH"].filter(Boolean);
  const leave = () => {
    history.replaceState(null, "", "#");
    location.reload();
  };
  const save = () => {
    log.saveFile();
    closingPage(reason, true);
  };
  textPage({ title: "THANKS", body, steps: ways }, { SAVE_FILE: save, GO_ON: () => play(), FINISH: leave });
}

async function finish() {
  if (!log.events.at(-1)?.finished) log.keep(steps.length, { finished: true });
  if (!PACK.jatos) return closingPage("ALL_DONE");
  // The file is for a connection that never comes back.
  const actions = { SAVE_FILE: () => log.saveFile(), FINISH: () => log.sent().then(() => jatos.endStudy()) };
  textPage({ title: "THANKS", body: say("SENDING"), steps: ["FINISH", "SAVE_FILE"] }, actions);
  actions.FINISH();
}

function loadShare(share) {
  const load = (onload, onerror) => document.head.append(element("script", { src: `shares/${share}.js`, onload, onerror }));
  return patiently(() => new Promise(load), "NOT_LOADED").then(() => window.STEPS);
}

/** `shareOf` is asked only once the person has agreed. */
function sitDown(who, shareOf) {
  const begin = async () => {
    remember(`agreed ${who.toLowerCase()}`, true);
    card(say("LOADING"));
    const share = await shareOf();
    steps = await loadShare(share);
    log = new Log(who, share);
    if (!PACK.jatos) {
      remember("last", { who, share });
      history.replaceState(null, "", "#answering");
    }
    // A page, and not a clip, comes first: browsers play sound only after a touch.
    if (steps[log.at]?.token) textPage({ ...PACK.instructions, title: "WELCOME_BACK" }, pauseActions());
    else play();
  };
  const declined = () => card(say("THANKS"), element("p", {}, say("DECLINED")));
  if (!PACK.consent || remembered(`agreed ${who.toLowerCase()}`)) begin();
  else textPage(PACK.consent, { AGREE: begin, DECLINE: declined });
}

function askWho() {
  const last = remembered("last");
  if (last && location.hash === "#answering") return sitDown(last.who, () => last.share);
  const given = new URLSearchParams(location.search).get("number");
  const name = element("input", { required: true, maxLength: 200, pattern: ".*\\S.*", value: last?.who ?? "", dir: "auto" });
  const number = element("input", { type: "number", required: true, min: 1, max: PACK.people });
  number.value = PACK.people === 1 ? 1 : (given ?? last?.share ?? "");
  const fields = [element("label", {}, say("YOUR_NAME"), name), element("label", { hidden: PACK.people === 1 }, say("YOUR_NUMBER"), number)];
  const start = element("div", { className: "row" }, element("button", { className: "primary" }, say("START")));
  card(say("WHO"), element("p", { className: "muted" }, say("SAME_NAME")), ...fields, start).onsubmit = (event) => {
    event.preventDefault();
    sitDown(name.value.trim().replace(/\s+/g, " "), () => number.valueAsNumber);
  };
  name.select();
}

if (PACK.jatos) {
  jatos.onLoad(() => {
    const who = jatos.urlQueryParameters?.PROLIFIC_PID || `JATOS worker ${jatos.workerId}`;
    sitDown(who, () => claimShare(who));
  });
} else {
  askWho();
}
