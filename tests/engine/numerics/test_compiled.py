"""Kernels in fresh processes: their cache, and their threads."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
HELPER = (
    "from tercet.engine.numerics.helpers import helper\n@helper\ndef step(x):\n    return x + {}\n"
)
KERNEL = """
from tercet.engine.numerics.compiled import kernel
from steps import step
@kernel
def twice(x):
    return step(step(x))
print(twice(0), sum(twice.stats.cache_hits.values()))
"""
FITS = """
import zlib
from concurrent.futures import ThreadPoolExecutor
import numpy as np
import tercet
from tercet.engine.simulation.annotators import STANDARD, make_signal
rows = STANDARD.answer_random(make_signal("cuts", 300), 70_000, np.random.default_rng(0))
def fit(_):
    return zlib.crc32(tercet.fit(rows, 300, "ste").values)
with ThreadPoolExecutor(3) as pool:
    print(*{fit(0), *pool.map(fit, range(6))})
"""


def run(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment |= {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1", **variables}
    done = subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


@pytest.fixture
def script(tmp_path):
    (tmp_path / "steps.py").write_text(HELPER.format(1))
    (tmp_path / "script.py").write_text(KERNEL)
    return tmp_path / "script.py"


def test_a_damaged_cache_is_rebuilt(script):
    assert run(script) == "2 0"
    for pattern in ("*.nbc", "*.nbi"):
        (damaged,) = script.parent.rglob(pattern)
        damaged.write_bytes(damaged.read_bytes()[:40])
        assert run(script) == "2 0"
    assert run(script) == "2 1"


def test_a_changed_helper_in_another_file_is_compiled_anew(script):
    run(script)
    script.with_name("steps.py").write_text(HELPER.format(5))
    assert run(script) == "10 0"


def test_kernels_run_where_no_cache_can_be_written(script):
    # A file where the folder should be stops even the administrator, unlike permissions.
    blocked = script.with_name("__pycache__")
    blocked.touch()
    assert run(script, XDG_CACHE_HOME=str(blocked), HOME=str(blocked)) == "2 0"
    assert not list(script.parent.rglob("*.nbi"))


def test_the_label_is_the_same_on_any_threads_and_from_several_callers():
    alone = run("-c", FITS, NUMBA_NUM_THREADS="1")
    assert alone.isdigit()
    assert run("-c", FITS, NUMBA_NUM_THREADS="3", NUMBA_THREADING_LAYER="workqueue") == alone
