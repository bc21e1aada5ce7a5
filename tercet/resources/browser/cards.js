/* Screens of text with a row of buttons. */
import { button, div, element, paragraph } from "./elements.js";
import { frameFor, playIn, players, stopAll, volumeSlider, wakePlayers } from "./media.js";
import { PACK, say } from "./pack.js";
import { Screen } from "./screen.js";

const SCROLLING_KEYS = [" ", "arrowdown", "arrowup", "pagedown", "pageup"];

export function card(title, ...parts) {
  const dir = PACK.rightToLeft ? "rtl" : "ltr";
  const content = element("form", { className: "card", dir }, element("h1", {}, title), ...parts);
  stopAll();
  const screen = new Screen(content, PACK.settleSeconds);
  return { screen, content };
}

/** `actions` has what each button does, by its text's name, with the usual one first.
    The keys for A and B press the first two. So does Enter the first, unless `deliberate`. */
export function textPage(title, parts, actions, { deliberate = false } = {}) {
  const usable = (key) => (SCROLLING_KEYS.includes(key.key) ? null : key);
  const keys = [usable(PACK.keys.left), usable(PACK.keys.right)];
  const buttons = Object.entries(actions).map(([text, action], at) => {
    const act = () => {
      wakePlayers();
      action();
    };
    return button(say(text), act, { key: keys[at], className: at ? "" : "primary" });
  });
  // The row always runs from the left, as the keys do.
  const row = element("div", { className: "row buttons", dir: "ltr" }, ...buttons);
  const { screen } = card(title, ...parts, row);
  keys.forEach((key, at) => {
    const pressed = buttons[buttons.length === 1 ? 0 : at];
    if (key && pressed) screen.onKey(key, () => pressed.click());
  });
  if (!deliberate) screen.onKey({ key: "enter" }, () => buttons[0]?.click());
  return { screen, buttons };
}

/** `media` are the loaded items of `examples`, each of which is an item and its value. */
export function examplesPart(examples, media) {
  const figures = examples.map(({ value }, at) => {
    const frame = frameFor(media[at], players[at]);
    const figure = element("figure", {}, frame, media[at].clip && "►  ", value);
    figure.onclick = () => {
      if (!media[at].clip) return;
      for (const each of figures) each.classList.toggle("playing", each === figure);
      playIn(frame, () => figure.classList.remove("playing"));
    };
    return figure;
  });
  return div("", paragraph(say("EXAMPLES"), "muted"), div("examples", ...figures));
}

/** Its first button waits until the sample has sounded. `skip` is offered if it cannot. */
export function soundCheck({ title, body }, sample, actions, skip) {
  const frame = frameFor(sample, players[0]);
  const failure = div("row", paragraph(say("NOT_PLAYED")), button(say("SKIP"), skip));
  const play = () => {
    playIn(frame, (error) => (failure.hidden = !error || error.name === "NotAllowedError"));
    players[0].onplaying = () => (buttons[0].disabled = false);
  };
  const controls = div("row", button(say("PLAY_SAMPLE"), play), volumeSlider());
  const { buttons } = textPage(title, [paragraph(body), controls, failure], actions);
  failure.hidden = true;
  buttons[0].disabled = true;
  play();
}
