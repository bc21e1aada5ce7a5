/* One question on screen. */
import { button, div, element, paragraph } from "./elements.js";
import { arrange, grids } from "./layout.js";
import { frameFor, playIn, players, stopAll } from "./media.js";
import { BY_TOUCH, PACK, say, sleep } from "./pack.js";
import { Ranking, followPress } from "./ranking.js";
import { Screen } from "./screen.js";

const [LEFT, RIGHT, CANT_TELL] = [0, 1, 2];
const BETWEEN_CLIPS_S = 0.2;
const NOTICE_S = 1.5;
const ENTER = { key: "enter", sign: say("KEY_ENTER") };
const ESCAPE = { key: "escape", sign: say("KEY_ESC") };

/** For each kind of question, the ways to put its items in rows. A is left of B, or above it. */
const KINDS = {
  TRIPLET: { ways: () => [[[0], [1, 2]], [[1, 0, 2]], [[1], [0], [2]]] },
  PAIR: { ways: grids },
  RANKING: { ways: grids, isRanked: true },
};

export class Question {
  #step;
  #media;
  #actions;
  #kind;
  #ranking;
  #screen;
  #figures;
  #seen;
  #parts = {
    room: div("items"),
    status: element("p", { className: "status", dir: "auto", role: "status" }),
    footer: element("footer"),
  };
  #isAnswered = false;
  #playing = null;
  #enlarged = null;
  #notice = null;

  /** `actions` has `answer(event)`, `goOn()`, `undo()`, `pause()` and `skip(items)`.
      `count` is of the answers so far, and `earlier` a response that was just undone. */
  constructor(step, media, actions, { count, earlier }) {
    this.#step = step;
    this.#media = media;
    this.#actions = actions;
    this.#kind = { ...PACK.kinds[step.kind], ...KINDS[step.kind] };
    this.#ranking = this.#kind.isRanked ? new Ranking(media.length, earlier) : null;
    this.#seen = media.map(({ clip }) => !clip || Boolean(this.#ranking?.isComplete));
    this.#figures = media.map((_, place) => this.#figure(place));
    const { room, status, footer } = this.#parts;
    const stage = div("stage", room, this.#ranking?.strip, status);
    this.#screen = new Screen(div("question", this.#header(count), stage, footer));
    this.#addFooter(count);
    this.#bindItemKeys();
    this.#refresh();
    this.#layOut();
    window.onresize = () => this.#layOut();
    this.#playNext();
  }

  get #isReady() {
    return this.#seen.every(Boolean);
  }

  /** A click on a sound plays it, since listening again is how one looks at it. */
  get #isSound() {
    return this.#media.some(({ image }) => !image);
  }

  #header(count) {
    const title = element("h1", { dir: "auto" }, this.#kind.title);
    const phrases = (this.#step.hint ?? this.#kind.hint).split(/\s{2,}/);
    const hint = div("muted hint", ...phrases.map((phrase) => paragraph(phrase)));
    hint.dir = "auto";
    const bar = element("progress", { value: count / PACK.questions, ariaLabel: say("PROGRESS") });
    const pause = button(say("PAUSE"), this.#actions.pause, { key: ESCAPE });
    return element("header", {}, bar, div("", title, hint), pause);
  }

  #figure(place) {
    const { captions, replay, mark } = this.#kind;
    const { image, clip } = this.#media[place];
    const frame = frameFor(this.#media[place], players[place], captions[place]);
    const tool = (sign, text, action, key = null) => {
      const made = button(say(text), action, { key, label: say(text), className: text });
      made.prepend(element("i", {}, sign));
      return made;
    };
    const toggleSize = () => this.#enlarge(this.#enlarged === null ? place : null);
    const caption = element(
      "figcaption",
      {},
      element("span", {}, captions[place]),
      clip && tool("►", "PLAY", () => this.#play(place), replay[place]),
      image && tool("⤢", "SHOW_LARGER", toggleSize),
      tool("⊘", "NOT_RATABLE", () => this.#mark(place), mark[place]),
    );
    const side = place - this.#media.length + 2;
    if (this.#ranking) frame.onpointerdown = (event) => this.#press(event, place);
    else if (side < 0 || this.#isSound) frame.onclick = () => this.#play(place);
    else frame.onclick = () => this.#give(side);
    if (this.#ranking && this.#isSound) {
      const put = button(say("PUT_NEXT"), () => this.#pick(place), { className: "put" });
      put.onpointerdown = (event) => event.stopPropagation(); // it starts no drag
      frame.append(put);
    }
    return element("figure", {}, caption, frame);
  }

  #addFooter(count) {
    const { keys } = PACK;
    const offer = (text, key, action, className = "") => {
      this.#screen.onKey(key, action);
      return button(say(text), action, { key, className });
    };
    const choices = [offer("CANT_TELL", keys.cant_tell, () => this.#give(CANT_TELL))];
    if (this.#ranking) {
      this.#parts.done = offer("DONE", ENTER, () => this.#giveOrder(), "primary");
      choices.push(this.#parts.done);
      this.#ranking.cells.forEach((cell, at) => {
        cell.onpointerdown = (event) => this.#press(event, this.#ranking.order[at]);
      });
    } else {
      choices.unshift(offer("A", keys.left, () => this.#give(LEFT)));
      choices.push(offer("B", keys.right, () => this.#give(RIGHT)));
    }
    const undo = () => (this.#ranking?.undo() ? this.#refresh() : this.#actions.undo());
    this.#parts.footer.append(
      paragraph(say("OF_QUOTA", { count }), "muted count"),
      div("choices", ...choices),
      offer("UNDO", keys.undo, undo),
    );
  }

  #bindItemKeys() {
    const { replay, mark, pick, enlarge } = this.#kind;
    const screen = this.#screen;
    for (const place of this.#media.keys()) {
      screen.onKey(replay[place], () => this.#play(place));
      screen.onKey(mark[place], () => this.#mark(place));
      if (this.#ranking) screen.onKey(pick[place], () => this.#pick(place));
    }
    screen.onKey(enlarge, () => {
      const next = (this.#enlarged ?? -1) + 1;
      this.#enlarge(next < this.#media.length ? next : null);
    });
    screen.onKey(ESCAPE, () => {
      if (this.#enlarged === null) this.#actions.pause();
      else this.#enlarge(null);
    });
  }

  #layOut() {
    const shapeOf = ({ image, text }) => {
      if (image) return image.naturalWidth / image.naturalHeight;
      return text ? 5 / 4 : 16 / 9;
    };
    const alone = [[[this.#enlarged]]];
    const ways = this.#enlarged === null ? this.#kind.ways(this.#media.length) : alone;
    arrange(this.#parts.room, this.#figures, ways, Math.max(...this.#media.map(shapeOf)));
  }

  #enlarge(place) {
    this.#enlarged = place;
    this.#playing = null;
    stopAll();
    this.#refresh();
    this.#layOut();
    if (place === null) this.#playNext();
    else this.#play(place);
  }

  #playNext() {
    const isOpen = this.#screen.isCurrent && !this.#isAnswered;
    if (isOpen && !this.#isReady) this.#play(this.#seen.indexOf(false));
  }

  #play(place) {
    if (!this.#media[place].clip) return;
    if (this.#enlarged !== null && this.#enlarged !== place) {
      this.#enlarge(place);
      return;
    }
    this.#playing = place;
    this.#notice = null;
    playIn(this.#figures[place].querySelector(".frame"), (error) => this.#stopped(place, error));
    this.#refresh();
  }

  async #stopped(place, error) {
    if (this.#playing !== place) return;
    this.#playing = null;
    if (error) this.#notice = { text: "NOT_PLAYED", skippable: this.#step.items[place] };
    if (error?.name === "NotAllowedError") this.#notice = { text: "TAP_TO_PLAY" };
    this.#seen[place] ||= !error;
    this.#refresh();
    await sleep(BETWEEN_CLIPS_S);
    if (!error && this.#playing === null) this.#playNext();
  }

  async #sayNotYet() {
    if (this.#notice) return;
    const notice = { text: "NOT_YET" };
    this.#notice = notice;
    this.#refresh();
    await sleep(NOTICE_S);
    if (this.#notice === notice) this.#notice = null;
    this.#refresh();
  }

  /** A press on an item of a ranking ends as a click on it, or as a drag to a cell. */
  #press(down, place) {
    if (place === null || down.button) return;
    const from = down.currentTarget;
    followPress(down, this.#media[place], this.#kind.captions[place], (over) => {
      if (!this.#screen.isCurrent) return;
      const cell = this.#ranking.cells.indexOf(over);
      if (from.contains(over)) {
        if (this.#isSound) this.#play(place);
        else this.#pick(place);
      } else if (cell >= 0 && this.#mayPlace(place)) {
        this.#ranking.drop(place, cell);
        this.#refresh();
      }
    });
  }

  #mayPlace(place) {
    if (!this.#seen[place]) this.#sayNotYet();
    return this.#seen[place] && !this.#isAnswered;
  }

  /** The pick that settles an order of pictures gives it. Sounds wait, to be heard in order. */
  #pick(place) {
    if (!this.#mayPlace(place)) return;
    this.#ranking.pick(place);
    this.#refresh();
    if (this.#isReady && !this.#isSound) this.#giveOrder();
  }

  #mark(place) {
    if (place === this.#playing || this.#mayPlace(place)) this.#answer({ marked: place });
  }

  #giveOrder() {
    if (this.#ranking.isComplete) this.#give(this.#ranking.response);
  }

  #give(response) {
    if (this.#isReady) this.#answer({ response });
    else this.#sayNotYet();
  }

  #answer(said) {
    if (this.#isAnswered) return;
    this.#isAnswered = true;
    this.#playing = null;
    stopAll();
    const { token, items, feedback } = this.#step;
    const names = items.map(({ name }) => name);
    const event = { token, items: names, seconds: this.#screen.secondsShown, ...said };
    this.#actions.answer(feedback ? { ...event, practice: true } : event);
    if (!feedback) this.#actions.goOn();
    else this.#showFeedback(...(feedback[said.response] ?? [say("FIRST_IMPRESSION"), null, []]));
  }

  /** After a practice answer. It is a screen of its own, so the answer's key cannot dismiss it. */
  #showFeedback(words, isRight, verdicts) {
    const look = (verdict) => ({ true: "right", false: "wrong" })[verdict] ?? "neutral";
    const { footer } = this.#parts;
    const { goOn } = this.#actions;
    verdicts.forEach((verdict, place) => this.#figures[place].classList.add(look(verdict)));
    footer.className = `feedback ${look(isRight)}`;
    const next = button(say("CONTINUE"), goOn, { key: ENTER, className: "primary" });
    footer.replaceChildren(paragraph(words), next);
    this.#screen = new Screen(footer.parentNode, PACK.settleSeconds);
    for (const key of [ENTER, ...Object.values(PACK.keys)]) this.#screen.onKey(key, goOn);
    this.#refresh();
  }

  #refresh() {
    const ranking = this.#ranking;
    this.#figures.forEach((figure, place) => {
      const isPlaced = Boolean(ranking?.order.includes(place));
      figure.classList.toggle("playing", place === this.#playing);
      figure.classList.toggle("placed", isPlaced && !ranking.isComplete);
      figure.querySelector(".put")?.toggleAttribute("disabled", isPlaced);
      figure.classList.toggle("enlarged", place === this.#enlarged);
    });
    if (ranking) {
      ranking.draw(this.#media, this.#kind.captions);
      this.#parts.done.hidden = !ranking.isComplete;
    }
    this.#parts.status.replaceChildren(...this.#statusParts());
    this.#parts.status.classList.toggle("alert", Boolean(this.#notice));
  }

  #statusParts() {
    if (this.#isAnswered) return [];
    if (this.#notice) {
      const { text, skippable } = this.#notice;
      const skip = () => this.#actions.skip([skippable]);
      return skippable ? [say(text), button(say("SKIP"), skip)] : [say(text)];
    }
    const text = this.#isReady ? this.#ranking?.advice : "WATCH_ALL";
    const advice = text ? say(text) : "";
    if (BY_TOUCH || this.#isSound) return [advice];
    const larger = this.#enlarged === null ? "ENLARGE" : "ENLARGED";
    return [advice, "   ", say(larger, { key: this.#kind.enlarge.sign })];
  }
}
