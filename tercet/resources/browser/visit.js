/* Leads one person through their sitting: its steps, pauses, and the last page. */
import { card, examplesPart, soundCheck, textPage } from "./cards.js";
import { button, div, paragraph } from "./elements.js";
import { isLoaded, loadAhead, loadItem, loadSteps, volumeSlider } from "./media.js";
import { PACK, filledIn, forDevice, retrying, say, sleep } from "./pack.js";
import { Question } from "./question.js";
import { Sitting } from "./sitting.js";
import { isAtRisk, showStatus, statusPart } from "./status.js";

const QUESTIONS_AHEAD = 4;
const SLOW_S = 2;
const SPARES = 0; // the number of the file that holds them

export class Visit {
  #log;
  #server;
  #leave;
  #sitting = null;

  /** `server` is null without JATOS. `leave()` frees the tab for the next person. */
  constructor(log, server, leave) {
    this.#log = log;
    this.#server = server;
    this.#leave = leave;
    log.onchange = () => {
      showStatus(log);
      this.#report();
    };
    log.onothertab = () => this.#pause("OTHER_TAB");
  }

  /** `claim` says how far the person has got in any browser, where JATOS knows. They are
      `unlinked` if they came to JATOS with no Prolific id. */
  async start(claim, unlinked) {
    const log = this.#log;
    if (!log.events.length) log.add({ began: [claim?.next ?? 0, claim?.count ?? 0], unlinked });
    const [next, count] = log.events.find((event) => event.began)?.began ?? [0, 0];
    const loading = retrying(() => loadSteps(log.number));
    const { screen } = this.#waiting({ TRY_AGAIN: reloadAfresh, SAVE_FILE: () => log.saveFile() });
    this.#sitting = new Sitting(log, await loading, { next, count });
    if (!screen.isCurrent) return;
    // A page, and not a clip, comes first: browsers play sound only after a touch.
    if (this.#sitting.coming[0]?.token) this.#instructions("WELCOME_BACK");
    else this.#next();
  }

  /** Before someone else takes the tab. Answers that would be lost are offered as a file. */
  handOver() {
    if (isAtRisk(this.#log) && this.#log.answers.length) this.#closing("LATER");
    else this.#leave();
  }

  /** `earlier` is a response that was just undone. */
  #next(earlier = null) {
    const sitting = this.#sitting;
    if (!sitting) return reloadAfresh();
    const { coming } = sitting;
    const [step] = coming;
    const questions = coming.filter(({ token }) => token).slice(0, QUESTIONS_AHEAD + 1);
    if (!step) return sitting.isComplete || sitting.hasSpares ? this.#finish() : this.#getSpares();
    const own = step.items ?? this.#itemsOnPage(step);
    loadAhead([...own, ...questions.flatMap(({ items }) => items)]);
    if (!step.token) return this.#withMedia(own, (media) => this.#page(step, media));
    const actions = {
      answer: (event) => this.#log.add(event),
      goOn: () => this.#next(),
      undo: () => this.#undo(),
      pause: () => this.#pause("PAUSED"),
      skip: (items) => this.#skip(items),
    };
    const state = { count: sitting.count, earlier };
    return this.#withMedia(own, (media) => new Question(step, media, actions, state));
  }

  /** Says that something is loading. If that takes long, it offers the `actions`. */
  #waiting(actions) {
    const buttons = Object.entries(actions).map(([text, action]) => button(say(text), action));
    const help = div("help", paragraph(say("NOT_LOADED")), div("row", ...buttons));
    help.hidden = true;
    sleep(SLOW_S).then(() => (help.hidden = false));
    return card(say("LOADING"), help);
  }

  async #withMedia(items, show) {
    const loading = Promise.all(items.map(loadItem));
    const skip = () => this.#skip(items.filter((item) => !isLoaded(item)));
    const { screen } = this.#waiting({ SKIP: skip, PAUSE: () => this.#pause("PAUSED") });
    const media = await loading;
    if (screen.isCurrent) show(media);
    showStatus(this.#log);
  }

  async #getSpares() {
    const { screen } = this.#waiting({ PAUSE: () => this.#pause("PAUSED") });
    const spares = await retrying(() => loadSteps(SPARES), 6).catch(() => []);
    if (!this.#sitting.hasSpares) this.#sitting.addSpares(spares);
    if (screen.isCurrent) this.#next();
  }

  #skip(items) {
    this.#sitting.leaveOut(items);
    this.#next();
  }

  #undo() {
    const last = this.#sitting.lastAnswer;
    if (!last) return;
    this.#log.add({ undo: last.n, run: last.run });
    this.#next(last.response);
  }

  #itemsOnPage({ examples = [], sample }) {
    const items = sample ? [sample] : examples;
    return items.filter((item) => !this.#sitting.isBroken(item));
  }

  #page(step, media) {
    const goOn = () => {
      this.#log.add({ page: step.page });
      this.#next();
    };
    const actions = { [step.goOn]: goOn };
    if (step.isBreak) this.#pause("BREAK", goOn, say("REST"));
    else if (step.sample && media.length) soundCheck(step, media[0], actions, goOn);
    else this.#text(step, media, actions);
  }

  #text(page, media, actions) {
    const items = page.sample ? [] : this.#itemsOnPage(page);
    const parts = [paragraph(forDevice(page.body)), items.length && examplesPart(items, media)];
    textPage(filledIn(page.title, { name: this.#log.who }), parts, actions);
  }

  #instructions(title) {
    const page = { ...PACK.instructions, title: say(title) };
    const show = (media) => this.#text(page, media, { GO_ON: () => this.#next() });
    this.#withMedia(this.#itemsOnPage(page), show);
  }

  #pause(title, goOn = () => this.#next(), advice = "") {
    const actions = { GO_ON: goOn, STOP: () => this.#closing("LATER") };
    if (this.#sitting) actions.INSTRUCTIONS = () => this.#instructions("INSTRUCTIONS");
    actions.SAVE_FILE = () => this.#log.saveFile();
    const parts = [statusPart(this.#log), advice && paragraph(advice)];
    textPage(say(title), [...parts, PACK.hasSound && volumeSlider()], actions);
    showStatus(this.#log);
  }

  #finish() {
    if (!this.#log.events.at(-1).finished) this.#log.add({ finished: true });
    this.#closing("ALL_DONE");
  }

  /** The last page, or with the `reason` LATER the page on which someone stops early. */
  #closing(reason) {
    const log = this.#log;
    const isDone = reason === "ALL_DONE";
    const save = () => {
      log.saveFile();
      this.#closing(reason);
    };
    const mustSave = !this.#server && !log.isAllSaved;
    const actions = mustSave ? { SAVE_FILE: save } : {};
    if (!mustSave && !PACK.jatos) actions.FINISH = this.#leave;
    if (!mustSave && PACK.jatos && isDone) actions.FINISH = () => this.#complete();
    if (!isDone) actions.GO_ON = () => this.#next();
    actions.SAVE_FILE = save;
    if (isDone && this.#sitting.lastAnswer) actions.UNDO = () => this.#undo();
    const words = paragraph(closingWords(isDone));
    const { screen } = textPage(say("THANKS"), [words, statusPart(log)], actions);
    if (actions.UNDO) screen.onKey(PACK.keys.undo, actions.UNDO);
    showStatus(log);
  }

  /** Goes to the completion address, once every answer has been sent or else saved in a file. */
  async #complete() {
    const log = this.#log;
    const leave = () => {
      if (PACK.completionUrl) location.assign(PACK.completionUrl);
      else card(say("THANKS"), paragraph(say("ALL_DONE")), statusPart(log));
    };
    if (!this.#server) return leave();
    // JATOS takes this only while the run is valid, which a duplicated tab may have ended.
    log.add({ finished: true });
    const offer = () => {
      const actions = isAtRisk(log) ? {} : { FINISH: leave };
      actions.SAVE_FILE = () => {
        log.saveFile();
        shown = offer();
      };
      return textPage(say("THANKS"), [paragraph(say("SENDING")), statusPart(log)], actions).screen;
    };
    let shown = offer();
    while (shown.isCurrent && !log.isAllSent) await sleep(0.1);
    return shown.isCurrent && this.#server.end();
  }

  /** JATOS is told only of answers that it has, so that another browser leaves none out. */
  #report() {
    const log = this.#log;
    if (!this.#server || !this.#sitting || !log.isAllSent) return;
    const finished = Boolean(log.events.at(-1).finished);
    const progress = () => {
      const { steps, count, coming } = this.#sitting;
      const next = coming.length ? steps.indexOf(coming[0]) : steps.length;
      return { number: log.number, next, count, finished };
    };
    this.#server.report(log.who, progress, finished);
  }
}

function closingWords(isDone) {
  if (isDone) return say(PACK.jatos ? "PRESS_FINISH" : "ALL_DONE");
  if (!PACK.jatos) return say("LATER");
  return [say("NOT_LATER"), PACK.prolific ? say("RETURN_SUBMISSION") : ""].join(" ");
}

/** Past the browser's cache, which may hold the page of an earlier round at this address. */
export async function reloadAfresh() {
  if (location.protocol !== "file:" && !PACK.jatos) {
    await fetch(location.href, { cache: "reload" }).catch(() => null);
  }
  location.reload();
}
