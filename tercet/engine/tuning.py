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
    pair_slope: float = 1.4  # against a triplet's, whose margin holds the noise of one more item
    # A sort counts as this many triplets for each of its items, which keeps its band honest.
    answers_per_sorted_item: float = 1.25

    # How people differ. A view's angle is 0 for the shared label, and π / 2 for an unrelated one.
    angle_spread: float = 0.38  # among real raters of film clips, as a share of their mean angle
    first_angle: float = 0.6  # of a start: it is easier to find that people agree than the opposite
    dense_view: float = 0.1  # answers an item from one person; with fewer, mirroring gains nothing
    plain_angle: float = 0.3  # below it, the extra work for views that differ gains nothing
    widest_angle: float = 1.4  # of a group's mean; beyond it, nothing is shared
    dissenters: float = 0.03  # the share whose angle may be anything, whatever their group's
    memory: tuple[float, float] = (15.0, 0.8)  # items that an own part lasts; the SD of its log
    # As a share of all items. Own parts that drift any slower would explain away a shared trend.
    longest_memory: float = 0.1

    # Who counts in the label.
    careless: tuple[float, float] = (0.25, 0.38)  # lapse rates between which a view fades out
    full_part: float = 0.25  # of the usual number of answers; a trial run must not hold a study up

    beats_a_coin: float = 3.0  # nats on left-out answers; coin tosses seldom gain as many
    lucky_view: float = 9.0  # nats that a view of their own can seem to gain on 100 coin tosses
    # How far the log of a label's error varies with who is asked, for two real raters.
    panel_luck: float = 0.5
    # Two groups: people correlate at least this much within each, and this much less between them.
    camps: tuple[float, float] = (0.6, 0.5)

    # Direction.
    slips: float = 0.15  # on a plain pair; cautious, so that one slip settles nothing
    decisive: float = 7.0  # log odds: eight plain pairs from one person, or three each from two

    # The sampler.
    reach: float = 1.55  # of a trajectory: a quarter of an orbit, which leads to an unrelated draw
    # The slope times how far a view is free to move at one item. Beyond it, steps overshoot and
    # count as lapses; and where each item is seen once, answers cannot tell the difference.
    sharpest: float = 2.0
    rough_sweeps: int = 3  # a start is too smooth, and a prior learnt from it would keep it so
    # Between two chains' fits: nats, plus standard errors, plus nats an answer. Less is luck.
    clear_gap: tuple[float, float, float] = (8.0, 2.0, 0.002)

    # Questions.
    random_every: int = 4  # random questions find the folds that active ones take for granted
    neighbours: int = 8  # an answer informs items up to this far away in time
    # How far apart in value a ranking's items may lie, as a share of all that is uncertain.
    ranking_reach: tuple[float, float] = (0.03, 0.4)
    damping: float = 2.0  # stakes fall faster than an answer warrants, since draws lag behind

    # Plans, fitted to simulations with active questions.
    decay: float = 1.4  # a label's error, 1 - ρ², falls about as answers to this power
    fewest_answers: int = 80  # these three reach ρ = 0.95
    answers_per_frame: float = 1.6
    answers_per_unordered_item: float = 5.0
    usual_agreement: float = 0.4  # between two raters of emotion in films
    cost_of_people: float = 0.22  # with those raters, answers grow as people to this power
    crowd: int = 50  # from here on, each view is mere noise, and more people cost no more
    pair_every: int = 6  # the fewest pairs that did as well as any share; none let views fold


TUNING = Tuning()
