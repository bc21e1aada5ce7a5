/* exported QuestionPage */
/* global PACK, Ranking, button, element, frameFor, onKey, players, say, show, sleep, stopAll */
"use strict";

const CANT_TELL = 2;
const GAP = 8;
const CAPTION = 36;
const PAUSE_S = 0.2;

/** One question. `to` has what happens on `answer(event)`, `goOn()`, `undo()` and `pause()`. */
class QuestionPage {
  #locked = false;
  #playing = null;
  #enlarged = null;
  #notice = null;
  #shownAt = performance.now();

  constructor(step, media, to, earlier) {
    Object.assign(this, { step, media, to, kind: PACK.kinds[step.kind] });
    this.ranking = step.kind === "RANKING" ? new Ranking(media.length, earlier) : null;
    this.seen = media.map(({ clip }) => !clip || Boolean(this.ranking?.complete));
    this.figures = media.map((_, place) => this.#figure(place));
    this.items = element("div", { className: "items" });
    this.status = element("p", { className: "status", dir: "auto", role: "status" });
    this.stage = element("div", { className: "stage" }, this.items, this.ranking?.strip, this.status);
    this.footer = element("footer");
    show(element("div", { className: "question" }, this.#header(), this.stage, this.footer));
    this.#addControls();
    this.#refresh();
    this.#layOut();
    onresize = () => this.#layOut();
    this.#playNext();
  }

  get #ready() {
    return this.seen.every(Boolean);
  }

  #header() {
    const { title, hint } = this.kind;
    const words = [element("h1", { dir: "auto" }, title), element("p", { className: "muted", dir: "auto" }, this.step.hint ?? hint)];
    const bar = element("progress", { value: this.step.progress[0], ariaLabel: say("PROGRESS") });
    const pause = button(say("PAUSE"), this.to.pause, { sign: say("KEY_ESC") });
    return element("header", {}, bar, element("div", {}, ...words), pause);
  }

  #figure(place) {
    const { captions, replay, mark } = this.kind;
    const frame = frameFor(this.media[place], players[place]);
    const again = this.media[place].clip && button("►", () => this.#play(place), replay[place]);
    const cannot = button(say("NOT_RATABLE"), () => this.#mark(place), mark[place]);
    const caption = element("figcaption", {}, element("span", {}, captions[place]), again, cannot);
    const side = place - this.media.length + 2;
    frame.onpointerdown = (event) => this.#hold(event, place);
    if (!this.ranking) frame.onclick = (event) => (side < 0 ? this.#play(place) : event.detail < 2 && this.#give(side));
    return element("figure", { className: this.ranking || side >= 0 ? "choosable" : "" }, caption, frame);
  }

  #addControls() {
    const { keys } = PACK;
    const offer = (words, key, action, className) => {
      onKey(key, action);
      return button(say(words), action, key, className);
    };
    const choices = [offer("CANT_TELL", keys.cant_tell, () => this.#give(CANT_TELL))];
    if (this.ranking) {
      const enter = { key: "enter", sign: say("KEY_ENTER") };
      this.done = offer("DONE", enter, () => this.ranking.complete && this.#give(this.ranking.response), "primary");
      choices.push(this.done);
      this.ranking.boxes.forEach((box, slot) => (box.onpointerdown = (event) => this.#hold(event, this.ranking.slots[slot])));
    } else {
      choices.unshift(offer("A", keys.left, () => this.#give(0)));
      choices.push(offer("B", keys.right, () => this.#give(1)));
    }
    const undo = offer("UNDO", keys.undo, () => (this.ranking?.undo() ? this.#refresh() : this.to.undo()));
    const count = element("span", { className: "muted", dir: "auto" }, this.step.progress[1]);
    this.footer.append(count, element("div", { className: "row" }, ...choices), undo);
    this.media.forEach((_, place) => {
      onKey(this.kind.replay[place], () => this.#play(place));
      onKey(this.kind.mark[place], () => this.#mark(place));
      if (this.ranking) onKey(this.kind.pick[place], () => this.#pick(place));
    });
    onKey(this.kind.enlarge, () => this.#enlarge((this.#enlarged ?? -1) + 1));
    onKey({ key: "escape" }, () => (this.#enlarged === null ? this.to.pause() : this.#enlarge(Infinity)));
  }

  /** In whichever rows make the items largest. A is always on the left. */
  #layOut() {
    const places = [...this.media.keys()];
    const inRowsOf = (across) => places.filter((at) => at % across === 0).map((at) => places.slice(at, at + across));
    const ways = { TRIPLET: [[[0], [1, 2]], [[1, 0, 2]]], PAIR: [[[0, 1]]] }[this.step.kind] ?? places.map((at) => inRowsOf(at + 1));
    const aspect = Math.max(...this.media.map(({ image }) => (image ? image.naturalWidth / image.naturalHeight : 16 / 9)));
    const { clientWidth, clientHeight } = this.items;
    const widthOf = (rows) => {
      const across = Math.max(...rows.map((row) => row.length));
      return Math.min((clientWidth + GAP) / across - GAP, ((clientHeight + GAP) / rows.length - GAP - CAPTION) * aspect);
    };
    const rows = this.#enlarged === null ? ways.sort((a, b) => widthOf(b) - widthOf(a))[0] : [[this.#enlarged]];
    this.items.style.setProperty("--width", `${Math.floor(widthOf(rows))}px`);
    this.items.style.setProperty("--height", `${Math.floor(widthOf(rows) / aspect)}px`);
    // Taking a clip out of the page would stop it, so rows are rebuilt only when they change.
    if (this.rows === JSON.stringify(rows)) return;
    this.rows = JSON.stringify(rows);
    this.items.replaceChildren(...rows.map((row) => element("div", {}, ...row.map((at) => this.figures[at]))));
  }

  #enlarge(place) {
    this.#enlarged = place < this.media.length ? place : null;
    this.#layOut();
    this.#refresh();
    if (this.#enlarged === null) this.#playNext();
    else this.#play(place);
  }

  #playNext() {
    if (this.stage.isConnected && !this.#locked && !this.#ready) this.#play(this.seen.indexOf(false));
  }

  #play(place) {
    const player = players[place];
    if (!this.media[place].clip) return;
    if (![null, place].includes(this.#enlarged)) return this.#enlarge(place);
    const stopped = (notice) => {
      if (this.#playing !== place) return;
      this.#playing = null;
      this.#refresh(notice);
    };
    stopAll();
    this.#playing = place;
    player.currentTime = 0;
    player.onerror = () => stopped("NOT_LOADED");
    player.onended = async () => {
      this.seen[place] = true;
      stopped();
      await sleep(PAUSE_S);
      if (this.#playing === null) this.#playNext();
    };
    player.play().catch((error) => error.name === "AbortError" || stopped(error.name === "NotAllowedError" ? "TAP_TO_PLAY" : "NOT_LOADED"));
    this.#refresh();
  }

  /** A press on an item of a ranking ends as a pick, or as a drag to a slot. */
  #hold(down, place) {
    if (!this.ranking || place === null || down.button) return;
    const from = down.currentTarget;
    addEventListener("pointerup", (up) => {
      const over = document.elementFromPoint(up.clientX, up.clientY);
      const slot = this.ranking.boxes.indexOf(over);
      if (from.contains(over)) return this.#pick(place);
      if (slot < 0 || !this.#mayMove(place)) return;
      this.ranking.drop(place, slot);
      this.#refresh();
    }, { once: true });
  }

  #mayMove(place) {
    if (!this.seen[place]) this.#refresh("NOT_YET");
    return this.seen[place] && !this.#locked;
  }

  #pick(place) {
    if (!this.#mayMove(place)) return;
    this.ranking.pick(place);
    this.#refresh();
    if (this.ranking.complete && this.#ready) this.#give(this.ranking.response);
  }

  #mark(place) {
    if (place === this.#playing || this.#mayMove(place)) this.#answer({ marked: place });
  }

  #give(response) {
    if (this.#ready) this.#answer({ response });
    else this.#refresh("NOT_YET");
  }

  #answer(said) {
    if (this.#locked) return;
    this.#locked = true;
    stopAll();
    const { token, items, feedback } = this.step;
    const seconds = Math.round(performance.now() - this.#shownAt) / 1000;
    this.to.answer({ token, items: items.map(([name]) => name), seconds, ...said });
    if (feedback) this.#showFeedback(...(feedback[said.response] ?? [say("FIRST_IMPRESSION"), null, []]));
    else this.to.goOn();
  }

  #showFeedback(words, right, verdicts) {
    const look = (verdict) => ({ true: "right", false: "wrong" })[verdict] ?? "neutral";
    verdicts.forEach((verdict, place) => this.figures[place].classList.add(look(verdict)));
    const goOn = button(say("CONTINUE"), this.to.goOn, { sign: say("KEY_ENTER") }, "primary");
    this.footer.className = `feedback ${look(right)}`;
    this.footer.replaceChildren(element("p", { dir: "auto" }, words), goOn);
    goOn.focus();
    const shownAt = performance.now();
    const settled = () => performance.now() - shownAt > 1000 * PACK.settleSeconds && this.to.goOn();
    for (const key of Object.values(PACK.keys)) onKey(key, settled);
    onKey({ key: "enter" }, this.to.goOn);
    this.#playing = null;
    this.#refresh();
  }

  #refresh(notice = null) {
    const { ranking } = this;
    if (notice) {
      this.#notice = notice;
      if (notice === "NOT_YET") sleep(1.5).then(() => this.#refresh(false));
    } else if (notice === false || this.#ready || this.#notice !== "NOT_YET") {
      this.#notice = null;
    }
    this.figures.forEach((figure, place) => {
      figure.classList.toggle("playing", place === this.#playing);
      figure.classList.toggle("placed", Boolean(ranking && !ranking.complete && ranking.slots.includes(place)));
    });
    ranking?.draw(this.media, this.kind.captions);
    if (ranking) this.done.hidden = !ranking.complete;
    const advice = ranking && (ranking.complete ? "CHECK_ORDER" : ranking.slots[0] === null ? "PICK_FIRST" : "PICK_NEXT");
    const state = this.#locked ? "" : (this.#notice ?? (this.#ready ? (advice ?? "") : "WATCH_ALL"));
    const larger = say(this.#enlarged === null ? "ENLARGE" : "ENLARGED", { key: this.kind.enlarge.sign });
    const hint = !this.#notice && this.media[0].image && element("span", { className: "key-hint" }, `   ${larger}`);
    this.status.replaceChildren(say(state), hint || "");
    this.status.classList.toggle("alert", Boolean(this.#notice));
  }
}
