"""A server that does what JATOS's manual says, and drops requests."""

import json
import threading
import zipfile
from collections import defaultdict
from pathlib import Path

from tests.workflow.browser.visitors import Files


class Jatos:
    def __init__(self, starting_together):
        self.session, self.results, self.ended = {"version": 0, "data": {}}, defaultdict(str), set()
        self.n_refused, self.offline, self._n_appends = 0, False, 0
        self._together, self._lock = threading.Barrier(starting_together), threading.Lock()

    def answer(self, what, run, **given):
        """None is a failure."""
        if what == "set" and given["version"] == 0 == self.session["version"]:
            self._together.wait(30)  # all have seen the same session
        with self._lock:
            if what == "set":
                if given["version"] != self.session["version"]:
                    self.n_refused += 1
                    return None
                data = self.session["data"] | {given["key"]: given["value"]}
                self.session = {"version": given["version"] + 1, "data": data}
            if what == "append":
                # One in four never arrives, and another arrives but its reply does not.
                self._n_appends += 1
                arrives = not self.offline and self._n_appends % 4
                self.results[run] += given["data"] if arrives else ""
                return True if arrives and self._n_appends % 4 != 2 else None
            if what == "end":
                self.ended.add(run)
                return "shares/?completed"
            return self.session

    def export(self, path):
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("metadata.json", "{}")
            for number, data in enumerate(self.results.values(), 1):
                archive.writestr(f"study_result_{number}/comp-result_{number}/data.txt", data)

    @property
    def handler(self):
        jatos = self

        class Handler(Files):
            def translate_path(self, path):
                own = Path(__file__).with_suffix(".js")
                return str(own) if path == "/jatos.js" else super().translate_path(path)

            def do_POST(self):
                given = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = jatos.answer(self.path.rpartition("/")[2], **given)
                self.send_response(503 if reply is None else 200)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

        return Handler
