"""Fills numba's cache before a run of the whole suite, so that no two workers compile a kernel.

A kernel that these fits miss is compiled by the first test that needs it.
"""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import tercet

N_ITEMS = 30


def random_rows(count, width):
    return np.random.default_rng(0).random((count, N_ITEMS)).argsort()[:, :width]


def fit_labels():
    tercet.fit(random_rows(200, 3), N_ITEMS)
    learner = tercet.Learner(N_ITEMS, seed=0)
    for person in (0, 1):
        for row in random_rows(100, 3):
            learner.tell(*row, annotator=person)
    learner.label()
    learner.tell(*learner.ask(annotator=0), annotator=0)
    learner.label()


def fit_embeddings_and_attributes():
    # The larger count of each pair is enough work for the threaded kernels.
    for count in (200, 70_000):
        tercet.fit(random_rows(count, 3), N_ITEMS, "ste", restarts=1)
    for count in (20, 400):
        sorts = [[row[:6], row[6:]] for row in random_rows(count, 12).tolist()]
        tercet.fit_groups(sorts, N_ITEMS, n_attributes=1)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session):
    """xdist's workers collect the tests meanwhile, and are given none until this yields."""
    config = session.config
    whole_suite = config.args_source == config.ArgsSource.TESTPATHS
    if whole_suite and not config.option.collectonly and not hasattr(config, "workerinput"):
        with ProcessPoolExecutor(2, get_context("spawn")) as pool:
            fits = [pool.submit(fit) for fit in (fit_labels, fit_embeddings_and_attributes)]
        for fit in fits:
            # The tests run anyway, since they say more about a broken fit than this can.
            if error := fit.exception():
                warning = pytest.PytestWarning(f"Not all kernels were compiled ahead: {error!r}")
                config.issue_config_time_warning(warning, stacklevel=2)
    return (yield)
