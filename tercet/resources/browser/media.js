/* exported loadItem, loadOnly, frameFor, players, stopAll, volumeSlider, wakePlayers */
/* global element, patiently, say */
"use strict";

// Safari lets an element play sound only if it has once been started by a touch, so these are reused.
const players = Array.from({ length: 6 }, () => element("video", { playsInline: true, preload: "auto" }));
const loading = new Map();

function wakePlayers() {
  for (const player of players) if (!player.src) player.load();
}

function stopAll() {
  for (const player of players) {
    player.onended = player.onerror = null;
    player.pause();
  }
}

/** An item is its name and its files' extensions. Gives its decoded `image` and its `clip`'s address. */
function loadItem([name, ...extensions]) {
  const load = async () => {
    const media = {};
    for (const extension of extensions) {
      const address = `media/${name}.${extension}`;
      if (extension === "jpg") {
        media.image = element("img", { src: address, alt: "", draggable: false });
        await media.image.decode();
      } else if (location.protocol === "file:") {
        media.clip = address;
      } else {
        // Whole, so that it never stalls halfway.
        const response = await fetch(address);
        if (!response.ok) throw new Error(address);
        media.clip = URL.createObjectURL(await response.blob());
      }
    }
    return media;
  };
  if (!loading.has(name)) loading.set(name, patiently(load, "NOT_LOADED"));
  return loading.get(name);
}

/** Loads these items one after another, so that the first never waits, and lets go of all others. */
async function loadOnly(items) {
  const names = new Set(items.map(([name]) => name));
  for (const [name, media] of loading) {
    if (names.has(name)) continue;
    loading.delete(name);
    media.then(({ clip }) => URL.revokeObjectURL(clip));
  }
  const turn = (loadOnly.turn = {});
  for (const item of items) if (turn === loadOnly.turn) await loadItem(item);
}

function frameFor({ image, clip }, player) {
  if (clip) player.src = clip;
  return element("div", { className: image ? "frame" : "frame sound" }, image ?? "♪", clip && player);
}

function volumeSlider() {
  const slider = element("input", { type: "range", min: 0.1, max: 1, step: 0.05 });
  slider.value = Math.sqrt(players[0].volume);
  slider.oninput = () => players.forEach((player) => (player.volume = slider.value ** 2));
  return element("label", { className: "muted" }, say("VOLUME"), slider);
}
