import os
import zipfile
from contextlib import ExitStack

import numpy as np
import pytest

from tercet.io.study.file import read_study
from tests.workflow.browser.participant import CLOCK, Participant
from tests.workflow.browser.visitors import CHROMIUM, Files, chromium, serving

COMPLETION = "https://app.prolific.com/submissions/complete?cc=TEST"


@pytest.fixture(scope="module")
def browser():
    # Where one is asked for, as in CI, its lack is a failure.
    if not (CHROMIUM or "chromium" in os.environ.get("TERCET_BROWSERS", "")):
        pytest.skip("Chromium is not installed")
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser):
    """Opens a pack from disk or a server. Checks that nothing failed, or went elsewhere."""
    with ExitStack() as stack:
        faults, addresses = [], {}

        def open_pack(folder, served=False, touch=False, query="", handler=Files, beside=None):
            """In a browser of its own, or in another tab `beside` a participant."""
            if served and folder not in addresses:
                addresses[folder] = stack.enter_context(serving(folder, handler))
            home = addresses[folder] if served else f"{folder.as_uri()}/"
            if beside:
                context, touch = beside.page.context, beside.touch
            else:
                size = {"width": 390, "height": 660} if touch else {"width": 1000, "height": 600}
                context = stack.enter_context(browser.new_context(viewport=size, has_touch=touch))
                context.set_default_timeout(20_000)
                context.add_init_script(CLOCK)
                own = (home, "blob:", "data:", COMPLETION)
                context.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
                context.on("weberror", lambda failure: faults.append(failure.error.stack))
            page = context.new_page()
            page.goto(f"{home}index.html{query}")
            return Participant(page, folder, touch)

        yield open_pack
    assert not faults


@pytest.fixture
def pack(command, make_video, tmp_path):
    """Of 24 ever brighter frames. For JATOS, the folder that its archive holds."""

    def make(task, *settings, source=None, options=(), people=2, questions=6, name="pack"):
        study, folder = tmp_path / "s.h5", tmp_path / name
        if not study.exists():
            source = source or make_video("v.mp4", np.linspace(0, 1, 24))
            command("new", study, source, "--questions", task, "--construct", "glow")
        assert command("set", study, "practice=0", *settings)[0] == 0
        size = ("--people", people, "--questions", questions)
        assert command("crowd", study, folder, *size, *options)[0] == 0
        for archive in folder.glob("*.jzip"):
            zipfile.ZipFile(archive).extractall(folder)
        return next(folder.glob("**/index.html")).parent

    return make


@pytest.fixture
def imported(command, tmp_path):
    """The study of `pack`, after these files were imported."""

    def import_files(*files):
        status, _, errors = command("import", tmp_path / "s.h5", *files)
        assert status == 0, errors
        return read_study(tmp_path / "s.h5")

    return import_files
