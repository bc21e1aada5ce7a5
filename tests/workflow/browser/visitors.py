"""People who go through a browser pack: simulated from its files, or in real Chromium."""

import json
import re
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

CHROMIUM = shutil.which("chromium")
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def pack_in(folder):
    return json.loads(
        re.search('id="pack".*?>(.*)</script>', (folder / "index.html").read_text("utf-8"))[1]
    )


def steps_in(folder, number):
    (script,) = folder.glob(f"steps-*/{number}.js")
    return json.loads(script.read_text().partition("=")[2].rstrip(";\n"))


def events_of(folder, number, who, respond, start=1.8e9):
    """What the page would send. `respond(kind, names)` gives a response."""
    common = {"tercet": 2, "round": pack_in(folder)["round"], "run": f"run of {who}"}
    events = []
    for step in steps_in(folder, number):
        if "token" in step:
            names = [item["name"] for item in step["items"]]
            said = {"response": respond(step["kind"], names), "seconds": 2.5}
            events.append({"token": step["token"], "items": names} | said)
    return [
        common | {"who": who, "share": number, "n": n, "time": start + 3 * n} | event
        for n, event in enumerate([*events, {"finished": True}])
    ]


def as_text(events):
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


def response_by(kind, values):
    values = list(values)
    if kind == "RANKING":
        return [sorted(values, reverse=True).index(value) for value in values]
    *reference, a, b = values
    return int(abs(reference[0] - b) < abs(reference[0] - a) if reference else b > a)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)
        yield browser
        browser.close()


class Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, handler=Files):
    """Gives the address of a server on this machine."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()
