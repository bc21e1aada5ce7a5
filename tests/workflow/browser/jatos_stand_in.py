"""A server that does what JATOS does, its failures included."""

import json
import threading
import zipfile
from collections import defaultdict
from pathlib import Path
from urllib.parse import unquote

from tests.workflow.browser.visitors import Files


class Jatos:
    def __init__(self, starting_together=0, both_succeed=False):
        self.session, self.results, self.ended = {"version": 0, "data": {}}, defaultdict(str), set()
        self.failing = set()  # of "init", "channel" and "append"
        self.drops_requests, self.n_refused, self.invalid = False, 0, set()
        self._both_succeed, self._n_appends, self._tabs = both_succeed, 0, {}
        self._together = threading.Barrier(max(starting_together, 1))
        self._lock = threading.Lock()

    def answer(self, what, run, **given):
        """None is a failure."""
        if what in self.failing or run in self.invalid:
            return None
        if what == "set" and given["version"] == 0 == self.session["version"]:
            self._together.wait(30)  # all have seen the same session
        with self._lock:
            return getattr(self, f"_{what}")(run, **given)

    def _init(self, run, tab, reloaded):
        if self._tabs.setdefault(run, tab) != tab and reloaded:
            self.invalid.add(run)  # a duplicate of the tab was reloaded
            return None
        return True

    def _channel(self, run, tab):
        return self._tabs[run] == tab or None  # there is one a run

    def _session(self, run):
        return self.session

    def _set(self, run, key, value, version):
        # The check holds no lock, so changes made at one moment may both pass it.
        if version != self.session["version"] and not (self._both_succeed and version == 0):
            self.n_refused += 1
            return None
        data = self.session["data"] | {key: value}
        self.session = {"version": self.session["version"] + 1, "data": data}
        return True

    def _append(self, run, data):
        # One in four never arrives, and another arrives but its reply does not.
        self._n_appends += 1
        turn = self._n_appends % 4 if self.drops_requests else 1
        self.results[run] += data if turn else ""
        return turn % 2 == 1 or None

    def export(self, path):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("metadata.json", "{}")
            for number, data in enumerate(list(self.results.values()), 1):
                archive.writestr(f"study_result_{number}/comp-result_{number}/data.txt", data)
        return path

    @property
    def handler(self):
        jatos = self

        class Handler(Files):
            def translate_path(self, path):
                own = Path(__file__).with_suffix(".js")
                return str(own) if path == "/jatos.js" else super().translate_path(path)

            def do_GET(self):
                if not self.path.startswith("/end?run="):
                    return super().do_GET()
                if (run := unquote(self.path.partition("=")[2])) in jatos.invalid:
                    return self.send_error(403, "This study run is invalid")
                jatos.ended.add(run)
                self.send_response(302)
                self.send_header("Location", "media/?completed")
                return self.end_headers()

            def do_POST(self):
                given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = jatos.answer(self.path.rpartition("/")[2], **given)
                self.send_response(503 if reply is None else 200)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        return Handler
