"""Every number in the default model that was set by measurement, with its reason.

Values are in standard deviations of the label. The regimes are a table in `label/time_prior.py`.
"""

from typing import NamedTuple


class Tuning(NamedTuple):
    # How people answer.
    rounding: float = 0.05**2  # of the corner of |x|, which would trip the optimiser
    spread_floor: float = 0.5  # keeps errors from vanishing among three equal items
    typical_spread: float = 2.5  # of a random question, so that growth leaves the slope alone
    slope: tuple[float, float] = (3.0, 0.6)  # as the paper's crowd workers had; the SD of its log
    slopes: tuple[float, float] = (0.5, 25.0)  # beyond these, the sampler's steps go astray
    growth: tuple[float, float] = (0.1, 0.4)  # mean and SD: little, unless the answers show it
    growths: tuple[float, float] = (-1.0, 1.2)  # from STE's to just past Weber's law
    usual_lapse: float = 0.04  # of the same workers
    odd_people: float = 0.04  # the share who guess, and again the share unlike their group
    # A sort counts as this many triplets for each of its items, which keeps its band honest.
    answers_per_sorted_item: float = 1.25

    # The sampler.
    step: float = 0.55  # three of these turn a quarter of an orbit, to an unrelated draw
    rough_sweeps: int = 3  # a start is too smooth, and a prior learnt from it would keep it so
    clear_gap: tuple[float, float] = (8.0, 2.0)  # in nats plus standard errors; less is luck
    band_tail: float = 0.06  # of the draws beyond each edge; in simulation that covers 90%
    calibration: float = 0.85  # the prior allows for rougher signals than most are

    # Questions.
    random_every: int = 4  # random questions find the folds that active ones take for granted
    neighbours: int = 8  # an answer informs items up to this far away in time
    damping: float = 2.0  # stakes fall faster than an answer warrants, since draws lag behind

    # Plans, fitted to simulations with active questions.
    decay: float = 1.4  # a label's error, 1 - ρ², falls about as answers to this power
    fewest_answers: int = 80  # these three reach ρ = 0.95
    answers_per_frame: float = 1.6
    answers_per_unordered_item: float = 5.0


TUNING = Tuning()
