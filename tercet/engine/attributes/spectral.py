"""Starts for a fit, from the eigenvectors of the graph that links items put in one bin."""

import warnings

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import LinearOperator, eigsh

from tercet.arrays import Floats, Ints
from tercet.engine.answers.data import Answers
from tercet.engine.attributes.answers import Groups

_DENSE_UP_TO = 48  # items; the iterative solver needs more of them than eigenvectors
_WIDEST_BLUR = 12.0
_CLUSTERINGS = 8


def eigenmaps(
    groups: Groups, weights: Floats, count: int, through_time: bool, rng: np.random.Generator
) -> Floats:
    """(count, n_items): the directions that vary least within bins, each with an SD of 1."""
    n_items = groups.n_items
    incidence = groups.incidence
    of_bins = (weights * groups.informative)[groups.group_of_bin]
    shown = incidence.T @ of_bins
    blur = _blur(groups, shown.mean()) if through_time else sparse.eye_array(n_items, format="csr")
    degree = blur.T @ shown + 1e-9
    # Without the added term, the leading vectors would each pick out a few rarely shown items.
    spread = blur @ sparse.diags_array(1 / np.sqrt(degree + 0.2 * degree.mean()))
    back, to_items = spread.T.tocsr(), incidence.T.tocsr()
    per_bin = (of_bins / groups.bin_sizes)[:, None]
    share = shown / (shown.sum() + 1e-9)

    def linked(vectors: Floats) -> Floats:
        vectors = vectors.reshape(n_items, -1)
        values = spread @ vectors
        values -= share @ values
        # The solver gives up on a matrix of low rank, which few answers make.
        return back @ (to_items @ (per_bin * (incidence @ values))) + 1e-6 * vectors

    if n_items <= max(_DENSE_UP_TO, 2 * count):
        vectors = np.linalg.eigh(linked(np.eye(n_items)))[1]
    else:
        operator = LinearOperator((n_items, n_items), linked, dtype=np.float64)
        vectors = eigsh(operator, count, which="LA", v0=rng.standard_normal(n_items), tol=1e-2)[1]
    maps = (spread @ vectors[:, ::-1][:, np.arange(count) % n_items]).T
    maps -= (maps @ share)[:, None]
    return np.ascontiguousarray(maps / np.sqrt(maps**2 @ share + 1e-12)[:, None])


def order_by_bins(implied: Answers, through_time: bool, rng: np.random.Generator) -> Floats:
    """A start for a label, from triplets whose reference and nearer item shared a bin."""
    nothing = np.empty(0, np.int64)
    groups = Groups.of_members(nothing, nothing, nothing, implied)
    (values,) = eigenmaps(groups, implied.weights, 1, through_time and bool(implied.segments), rng)
    # By rank, because the vector of a skewed signal is nearly flat where most items lie.
    return np.linspace(-1.5, 1.5, len(values))[values.argsort().argsort()]


def split_by_direction(
    groups: Groups, basis: Floats, n_attributes: int, rng: np.random.Generator
) -> Floats:
    """(groups, n_attributes): sorts clustered by the directions of `basis` that their bins part.

    One triplet says too little for this, so each is shared out evenly.
    """
    weights = np.full((len(groups), n_attributes), 1 / n_attributes)
    usable = groups.informative & ~groups.is_triplet
    if usable.sum() <= n_attributes:
        return weights
    features = _between_bin_scatter(groups.subset(usable), basis)
    if len(np.unique(features, axis=0)) > n_attributes:
        tries = (_clustered(features, n_attributes, rng) for _ in range(_CLUSTERINGS))
        weights[usable] = np.eye(n_attributes)[min(tries, key=lambda found: found[0])[1]]
    return weights


def _clustered(features: Floats, count: int, rng: np.random.Generator) -> tuple[float, Ints]:
    with warnings.catch_warnings(action="ignore"):  # an empty cluster loses to another try
        centres, cluster = kmeans2(features, count, iter=12, minit="++", seed=rng)
    return float(((features - centres[cluster]) ** 2).sum()), cluster


def _between_bin_scatter(sorts: Groups, basis: Floats) -> Floats:
    """Each sort's scatter between bins, less what chance would give, as a unit vector."""
    values = basis.T[sorts.items]
    values -= (np.add.reduceat(values, sorts.starts[:-1]) / sorts.sizes[:, None])[sorts.group_of]
    sums = np.stack([np.bincount(sorts.bin_of, column) for column in values.T], axis=1)
    bin_means = (sums / sorts.bin_sizes[:, None])[sorts.bin_of]
    by_chance = ((sorts.n_bins - 1) / (sorts.sizes - 1))[sorts.group_of, None]
    excess = bin_means - by_chance * values
    products = (values[:, [axis]] * excess[:, axis:] for axis in range(len(basis)))
    features = np.hstack([np.add.reduceat(each, sorts.starts[:-1]) for each in products])
    return features / (np.linalg.norm(features, axis=1, keepdims=True) + 1e-12)


def _blur(groups: Groups, times_shown: float) -> sparse.csr_array:
    """A moving average within each video, wide enough to take in several answers."""
    width = float(np.clip(3 / (times_shown + 1e-9), 1.0, _WIDEST_BLUR))
    video = np.repeat(np.arange(len(groups.segments)), groups.segments)
    reach = min(int(2.5 * width), groups.n_items - 1)
    lags = np.arange(-reach, reach + 1)
    diagonals = [
        np.exp(-0.5 * (lag / width) ** 2) * (video[lag:] == video[: len(video) - lag])
        for lag in np.abs(lags)
    ]
    bell = sparse.diags_array(diagonals, offsets=lags, format="csr")
    return sparse.diags_array(1 / bell.sum(axis=1)) @ bell
