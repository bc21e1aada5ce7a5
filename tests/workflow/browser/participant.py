"""Someone at the real page, who goes only by what is on screen."""

from functools import cache
from pathlib import Path

import numpy as np

from tercet.io.media.picture import read_image
from tests.workflow.browser.visitors import response_by

# The page ignores input that comes too soon to be meant. This lets a test stop time, and skip it.
CLOCK = """
const now = performance.now.bind(performance);
let [skipped, stoppedAt] = [0, null];
performance.now = () => stoppedAt ?? now() + skipped;
Object.defineProperty(Event.prototype, "timeStamp", { get: () => performance.now() });
window.stopClock = () => (stoppedAt = performance.now());
window.skipSecond = () => ([skipped, stoppedAt] = [skipped + 1000, null]);
"""
# Items are in the question's own order, whichever way they are laid out.
ON_SCREEN = """() => {
  const text = (selector) => document.querySelector(selector)?.innerText ?? "";
  const caption = (figure) => figure.querySelector("figcaption span").innerText;
  const order = (figure) => caption(figure).replace("Reference", "0");
  const figures = [...document.querySelectorAll(".items figure")];
  const middle = ({ x, y, width, height }) => [x + width / 2, y + height / 3];
  figures.sort((a, b) => order(a).localeCompare(order(b)));
  return {
    title: text("h1"), who: text("#who bdi"), safety: text(".safety"), count: text(".count"),
    names: figures.map((figure) => figure.querySelector("img")?.src.slice(-20, -4)),
    points: figures.map((figure) => middle(figure.querySelector(".frame").getBoundingClientRect())),
    status: text(".status"),
    isFeedback: Boolean(document.querySelector(".feedback")),
    warnsOnLeaving: Boolean(window.onbeforeunload),
  };
}"""


@cache
def brightness(file):
    return float(read_image(file).mean())


class Participant:
    def __init__(self, page, folder, touch=False):
        self.page, self.folder, self.touch = page, Path(folder), touch

    def look(self):
        """Take a second over the screen, once it has loaded."""
        self.page.wait_for_selector(".question, .card .buttons, .card input")
        return self.page.evaluate(f"() => (skipSecond(), ({ON_SCREEN})())")

    def hurry(self):
        """Until the next look no time passes, however slow this computer is."""
        self.page.evaluate("stopClock()")

    def press(self, *keys):
        for key in keys:
            self.look()
            self.hurry()
            self.page.keyboard.press(key)

    def click(self, words):
        button = self.page.get_by_role("button", name=words).first
        button.wait_for()
        self.page.evaluate("skipSecond()")
        button.tap() if self.touch else button.click()

    def tap(self, point):
        (self.page.touchscreen.tap if self.touch else self.page.mouse.click)(*point)

    def sit_down(self, name="one", number=2):
        self.page.locator("input").first.fill(name)
        if number:
            self.page.locator("input").last.fill(str(number))
        self.press("Enter")
        self.page.wait_for_selector("#who bdi", state="attached")

    def to_question(self):
        """Through any pages of text, to what is then on screen. None at the last page."""
        while not (seen := self.look())["points"] or seen["isFeedback"]:
            if seen["title"] == "Thank you":
                return None
            self.page.locator("button.primary").click()
        return seen

    def answer(self):
        """Rightly, as to brightness."""
        seen = self.to_question()
        values = [brightness(self.folder / "media" / f"{name}.jpg") for name in seen["names"]]
        if len(values) > 3:
            places, keys = np.argsort(values)[:-1], "1234"
        else:
            places, keys = [response_by("", values) - 2], ("ArrowLeft", "ArrowRight")
        for place in places:
            self.tap(seen["points"][place]) if self.touch else self.page.keyboard.press(keys[place])

    def save_file(self, folder):
        """From a page that offers it."""
        with self.page.expect_download() as download:
            self.click("Save my answers")
        file = folder / f"{len(list(folder.iterdir()))}-{download.value.suggested_filename}"
        download.value.save_as(file)
        return file

    def text(self):
        return self.page.inner_text("main")
