/* Laying out a question's items, equally large, and as large as the screen allows. */
import { div } from "./elements.js";

const GAP = 8;
const CAPTION_HEIGHT = 36;
const NAME_HEIGHT = 20; // of a word that has no room beside the caption's buttons
/** The widths that a caption needs: for its buttons, for a word as well, and for their words. */
const [NARROWEST, WITH_NAME, WIDEST] = [100, 160, 300];

/** In reading order, from one row to one column. */
export function grids(count) {
  const places = [...Array(count).keys()];
  const inRowsOf = (across) =>
    places.filter((at) => at % across === 0).map((at) => places.slice(at, at + across));
  return places.map((at) => inRowsOf(count - at));
}

/** Arranges `figures` in `room`, by the first of the `ways` that make their pictures largest. */
export function arrange(room, figures, ways, aspect) {
  const hasWord = figures.some((figure) => figure.querySelector("span").textContent.length > 2);
  const sizes = ways.map((rows) => {
    const across = Math.max(...rows.map((row) => row.length));
    const widest = (room.clientWidth + GAP) / across - GAP;
    const caption = CAPTION_HEIGHT + (hasWord && widest < WITH_NAME ? NAME_HEIGHT : 0);
    const highest = (room.clientHeight + GAP) / rows.length - GAP - caption;
    return { rows, widest, caption, width: Math.min(widest, highest * aspect) };
  });
  sizes.sort((a, b) => (a.widest < NARROWEST) - (b.widest < NARROWEST) || b.width - a.width);
  const [{ rows, widest, caption, width }] = sizes;
  const set = (name, pixels) => room.style.setProperty(name, `${Math.floor(pixels)}px`);
  set("--width", width);
  set("--height", width / aspect);
  set("--figure-width", Math.max(width, Math.min(widest, WIDEST)));
  set("--caption-height", caption);
  room.classList.toggle("two-lines", caption > CAPTION_HEIGHT);
  // Taking a clip out of the page would stop it, so rows are rebuilt only when they change.
  if (room.dataset.rows === JSON.stringify(rows)) return;
  room.dataset.rows = JSON.stringify(rows);
  room.replaceChildren(...rows.map((row) => div("", ...row.map((at) => figures[at]))));
}
