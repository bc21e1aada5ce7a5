"""Runs a job in forked children, kills each at a random moment, and prints what was left."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[3]))

from tercet.cli import main
from tercet.io.study.file import read_study
from tercet.io.study.store import StudyStore
from tercet.study import Choice
from tercet.workflow.sitting.session import Session

job, rounds, study, *others = sys.argv[1:]
study = Path(study)
original = study.read_bytes()
COMMANDS = {
    "extract": ["frames", str(study), str(study.with_name("frames"))],
    "import": ["import", str(study), *others],
    "merge": ["merge", str(study), *others],
    "export": ["export", str(study), *others, "--format", "answers", "--replace"],
}


def work(pipe):
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    if job != "answer":
        main(COMMANDS[job])
        return
    store = StudyStore(study)
    session = Session(store, 0, "victim")
    while True:
        session.answer(Choice.LEFT)
        os.write(pipe, b"%d\n" % store.study.answers["id"][-1])


def run_child(lifetime):
    """With no lifetime, the child runs to its end."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            work(writer)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        # Every other answering child is killed only once it is surely under way.
        first = pipe.readline() if job == "answer" and random.random() < 0.5 else ""
        if lifetime is not None:
            time.sleep(lifetime)
            os.kill(child, signal.SIGKILL)
        status = os.waitpid(child, 0)[1]
        assert os.WIFSIGNALED(status) or status == 0
        return os.WIFSIGNALED(status), [int(line) for line in (first + pipe.read()).split()]


def reset():
    if job != "answer":
        study.write_bytes(original)
    if job == "export":
        Path(others[0]).write_text("old\n")


longest = 0.04
if job != "answer":
    started = time.monotonic()
    run_child(None)
    longest = time.monotonic() - started
random.seed(0)
acknowledged, results = set(), []
for _ in range(int(rounds)):
    reset()
    killed, ids = run_child(random.uniform(0, longest))
    acknowledged.update(ids)
    saved = read_study(study).answers["id"].tolist()
    result = {"killed": killed, "acknowledged": len(ids), "answers": len(saved)}
    result["lost"] = len(acknowledged - set(saved))
    if job == "export":
        result["lines"] = len(Path(others[0]).read_text().splitlines())
    results.append(result)
print(json.dumps(results))
