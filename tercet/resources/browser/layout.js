/* Laying out a question's items, equally large, and as large as the screen allows. */
import { div } from "./elements.js";

const GAP = 8;
const CAPTION_HEIGHT = 36;
const CAPTION_WIDTH = 300; // that its buttons need, with their words

/** In reading order, from one row to one column. */
export function grids(count) {
  const places = [...Array(count).keys()];
  const inRowsOf = (across) =>
    places.filter((at) => at % across === 0).map((at) => places.slice(at, at + across));
  return places.map((at) => inRowsOf(count - at));
}

/** Arranges `figures` in `room`, by the first of the `ways` that make their pictures largest. */
export function arrange(room, figures, ways, aspect) {
  const sizes = ways.map((rows) => {
    const across = Math.max(...rows.map((row) => row.length));
    const widest = (room.clientWidth + GAP) / across - GAP;
    const highest = (room.clientHeight + GAP) / rows.length - GAP - CAPTION_HEIGHT;
    return { rows, widest, width: Math.min(widest, highest * aspect) };
  });
  const { rows, widest, width } = sizes.sort((a, b) => b.width - a.width)[0];
  const set = (name, pixels) => room.style.setProperty(name, `${Math.floor(pixels)}px`);
  set("--width", width);
  set("--height", width / aspect);
  set("--figure-width", Math.max(width, Math.min(widest, CAPTION_WIDTH)));
  // Taking a clip out of the page would stop it, so rows are rebuilt only when they change.
  if (room.dataset.rows === JSON.stringify(rows)) return;
  room.dataset.rows = JSON.stringify(rows);
  room.replaceChildren(...rows.map((row) => div("", ...row.map((at) => figures[at]))));
}
