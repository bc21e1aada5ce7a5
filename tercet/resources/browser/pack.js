/* The round that this page asks, and its words. workflow/browser/script.py writes the data. */

export const PACK = JSON.parse(document.querySelector("#pack").textContent);

/** Whether the person has a finger and no mouse, and so probably no keyboard either. */
export const BY_TOUCH = matchMedia("(pointer: coarse) and (hover: none)").matches;

/** Words that Tercet wrote out, with advice about keys replaced where there are none. */
export function forDevice(words) {
  const replace = (text, [forKeys, forTouch]) => text.split(forKeys).join(forTouch);
  return BY_TOUCH ? PACK.touchWords.reduce(replace, words) : words;
}

export function filledIn(words, values) {
  return words.replace(/\{(\w+)\}/g, (blank, name) =>
    Object.hasOwn(values, name) ? values[name] : blank,
  );
}

/** One of the texts in workflow/texts.py, by its name. */
export function say(name, values = {}) {
  return filledIn(forDevice(PACK.words[name]), values);
}

export function sleep(seconds) {
  return new Promise((wake) => setTimeout(wake, 1000 * seconds));
}

/** Tries until it works, or so many times. The waits vary, so that two people stop colliding. */
export async function retrying(attempt, times = Infinity) {
  for (let failures = 1; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      if (failures >= times) throw error;
      await sleep(Math.min(0.15 * 1.5 ** failures, 8) * (0.5 + Math.random()));
    }
  }
}
