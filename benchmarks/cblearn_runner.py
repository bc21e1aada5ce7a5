"""Fit with cblearn, which pins an old numpy and so lives in an environment of its own.

    python -m venv cblearn-env && cblearn-env/bin/pip install cblearn==0.4.0

That environment's Python runs this file, so it imports nothing of Tercet's.
"""

import json
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np


class Fitted(NamedTuple):
    values: Any  # (n_items,), or (n_items, n_components)
    wall_s: float  # of the fit alone
    cpu_s: float


def run_cblearn(python: Path | str, jobs: Sequence[dict[str, Any]]) -> list[Fitted]:
    """A job has `rows`, `n_items`, `estimator` (such as "STE"), `seed`, and its own options."""
    given = json.dumps([{**job, "rows": np.asarray(job["rows"]).tolist()} for job in jobs])
    child = subprocess.run(
        [python, "-I", __file__], input=given, stdout=subprocess.PIPE, text=True, check=True
    )
    return [Fitted(np.array(values), *times) for values, *times in json.loads(child.stdout)]


def _fit(rows: Any, n_items: int, estimator: str, seed: int, **options: Any) -> Fitted:
    from cblearn import embedding

    model = getattr(embedding, estimator)(random_state=seed, **{"n_components": 1, **options})
    rows = np.array(rows)
    wall, cpu = time.perf_counter(), time.process_time()
    model.fit(rows, n_objects=n_items)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return Fitted(model.embedding_.squeeze().tolist(), wall, cpu)


if __name__ == "__main__":
    _fit([[0, 1, 2], [2, 1, 0]], 3, "STE", 0)  # so that no job pays for loading
    json.dump([_fit(**job) for job in json.load(sys.stdin)], sys.stdout)
