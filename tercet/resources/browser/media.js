/* Loading items ahead of their questions, and playing them. */
import { div, element } from "./elements.js";
import { readStored, writeStored } from "./log.js";
import { PACK, retrying, say } from "./pack.js";

// Safari lets an element play sound only once a touch has started it, so these are reused.
export const players = Array.from({ length: 6 }, () =>
  element("video", { playsInline: true, preload: "auto" }),
);
const loading = new Map();
let watching = null; // the timer that follows the clip that is playing

function setVolume(volume) {
  for (const player of players) player.volume = volume;
}

setVolume(readStored("volume") ?? history.state?.volume ?? 1);

export function volumeSlider() {
  const slider = element("input", { type: "range", min: 0.1, max: 1, step: 0.05 });
  slider.value = Math.sqrt(players[0].volume);
  slider.oninput = () => setVolume(slider.value ** 2);
  slider.onchange = () => {
    const { volume } = players[0];
    if (!writeStored("volume", volume)) history.replaceState({ ...history.state, volume }, "");
  };
  return element("label", { className: "muted" }, say("VOLUME"), slider);
}

export function wakePlayers() {
  for (const player of players) if (!player.src) player.load();
}

export function stopAll() {
  clearInterval(watching);
  for (const player of players) {
    player.onended = player.onerror = player.onplaying = null;
    player.pause();
  }
}

async function fetchItem({ name, extensions, text }) {
  const media = { text };
  for (const extension of extensions) {
    const address = `media/${name}.${extension}`;
    if (extension === "jpg") {
      media.image = element("img", { src: address, alt: "", draggable: false });
      await media.image.decode();
    } else if (location.protocol === "file:") {
      media.clip = address;
    } else {
      const response = await fetch(address); // whole, so that it never stalls halfway
      if (!response.ok) throw new Error(address);
      media.clip = URL.createObjectURL(await response.blob());
    }
  }
  return media;
}

/** Gives an item's decoded `image`, its `clip`'s address and its `text`. It tries while wanted. */
export function loadItem(item) {
  if (!loading.has(item.name)) {
    const entry = { isLoaded: false };
    loading.set(item.name, entry);
    entry.media = retrying(() => (loading.get(item.name) === entry ? fetchItem(item) : {}));
    entry.media.then(() => (entry.isLoaded = true));
  }
  return loading.get(item.name).media;
}

export function isLoaded(item) {
  return Boolean(loading.get(item.name)?.isLoaded);
}

/** Loads these items one after another, so that the first never waits, and frees all others. */
export async function loadAhead(items) {
  const names = new Set(items.map(({ name }) => name));
  for (const [name, { media }] of loading) {
    if (names.has(name)) continue;
    loading.delete(name);
    media.then(({ clip }) => clip && URL.revokeObjectURL(clip));
  }
  loadAhead.latest = items;
  for (const item of items) if (loadAhead.latest === items) await loadItem(item);
}

/** Sounds all look alike, so each shows its `name`, and a bar of how far it has played. */
export function frameFor({ image, clip, text }, player, name = "♪") {
  if (clip) player.src = clip;
  const face = image ?? div("name", name);
  const words = text && element("p", { className: "words", dir: "auto" }, text);
  return div(image ? "frame" : "frame sound", face, clip && player, words, clip && div("played"));
}

/** Plays a frame's clip from its start. `stopped(error)` is called when it ends, or cannot play. */
export function playIn(frame, stopped) {
  const player = frame.querySelector("video");
  const showPlayed = (share) => frame.style.setProperty("--played", share);
  const stop = (error) => {
    stopAll();
    showPlayed(error ? 0 : 1);
    stopped(error);
  };
  stopAll();
  player.currentTime = 0;
  let before = 0;
  watching = setInterval(() => {
    const { currentTime, duration } = player;
    showPlayed(currentTime / duration || 0);
    // Now and then WebKit halts on the last frame, and never says that the clip has ended.
    if (currentTime === before && duration - currentTime < 0.05) stop(null);
    before = currentTime;
  }, 100);
  player.onerror = () => stop(player.error);
  player.onended = () => stop(null);
  player.play().catch((error) => error.name === "AbortError" || stop(error));
}

/** Runs one of the round's scripts, which is all that a page opened from disk may load as data. */
export function loadSteps(number) {
  return new Promise((resolve, reject) => {
    const script = element("script", { src: `${PACK.folder}/${number}.js`, onerror: reject });
    script.onload = () => (script.steps ? resolve(script.steps) : reject(new Error(script.src)));
    document.head.append(script);
  });
}
