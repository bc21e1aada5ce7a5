import numpy as np
import pytest


@pytest.fixture(autouse=True)
def seeded_commands(monkeypatch, demo_folder):
    """`tercet crowd` takes no generator, and draws other questions each time."""
    seeds, make = np.random.SeedSequence(0), np.random.default_rng
    monkeypatch.setattr(
        np.random,
        "default_rng",
        lambda seed=None: make(seeds.spawn(1)[0] if seed is None else seed),
    )
