"""A whole sitting in Firefox and in WebKit, the engine of Safari, as Debian builds them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.common.exceptions import StaleElementReferenceException
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.workflow.browser.participant import CLOCK, ON_SCREEN, brightness
from tests.workflow.browser.test_page import assert_brighter_first
from tests.workflow.browser.visitors import response_by, serving

QUESTIONS = 3


def program(browser, name):
    found = shutil.which(name)
    if not found:
        required = browser in os.environ.get("TERCET_BROWSERS", "")
        (pytest.fail if required else pytest.skip)(f"{name} is not installed")
    return found


def firefox(downloads, request):
    service = webdriver.FirefoxService(program("firefox", "geckodriver"))
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox")
    options.add_argument("--headless")
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    return webdriver.Firefox(options, service)


def webkit(downloads, request):
    driver = program("webkit", "WebKitWebDriver")
    display = subprocess.Popen(
        [program("webkit", "Xvfb"), "-displayfd", "1"], stdout=subprocess.PIPE, text=True
    )
    request.addfinalizer(lambda: (display.terminate(), display.communicate()))
    (downloads.parent / "user-dirs.dirs").write_text(f'XDG_DOWNLOAD_DIR="{downloads}"\n')
    own = {"DISPLAY": f":{display.stdout.readline().strip()}", "XDG_CONFIG_HOME": downloads.parent}
    options = webdriver.WebKitGTKOptions()
    options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
    options.add_argument("--automation")
    return webdriver.WebKitGTK(options, webdriver.WebKitGTKService(driver, env=os.environ | own))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:setting remote_server_addr")  # Selenium's, about itself
@pytest.mark.parametrize("launch", [firefox, webkit])
def test_clips_a_reload_and_the_saved_file(launch, pack, imported, tmp_path, request):
    (downloads := tmp_path / "downloads").mkdir()
    with launch(downloads, request) as browser:
        browser.set_page_load_timeout(40)
        wait = WebDriverWait(browser, 40, 0.05, [StaleElementReferenceException]).until

        def press(key):
            browser.execute_script("skipSecond()")
            webdriver.ActionChains(browser).send_keys(key).perform()

        def go_on():
            """Past a page of text, if there is one. Gives a question whose clips have played."""
            seen = browser.execute_script(f"return ({ON_SCREEN})()")
            for button in browser.find_elements("css selector", ".card .primary:enabled"):
                browser.execute_script("skipSecond()")
                button.click()
            return seen["names"] and "Let all" not in seen["status"] and seen

        folder = pack("triplets", "clip_s=0.3", "block=0", questions=QUESTIONS)
        with serving(folder) as address:
            browser.get(f"{address}?number=1")
            browser.execute_script(CLOCK)
            wait(lambda _: browser.find_element("tag name", "input")).send_keys("one")
            press(Keys.ENTER)
            for count in range(QUESTIONS):
                if count == 1:
                    wait(lambda _: go_on())  # WebKitGTK can hang if reloaded as a clip starts
                    browser.refresh()
                    browser.execute_script(CLOCK)
                seen = wait(lambda _: go_on())
                assert (seen["who"], seen["count"]) == ("one", f"{count} of {QUESTIONS} answers")
                values = [brightness(folder / "media" / f"{name}.jpg") for name in seen["names"]]
                press((Keys.LEFT, Keys.RIGHT)[response_by("", values)])
            wait(lambda _: browser.find_element("tag name", "h1").text == "Thank you")
            press(Keys.ENTER)
            (file,) = wait(lambda _: [f for f in downloads.glob("*.txt") if f.stat().st_size])
    study = imported(file)
    assert (len(study.answers), study.visits[0].finished) == (QUESTIONS, True)
    assert_brighter_first(study)
