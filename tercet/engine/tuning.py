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
    outliers: float = 0.04  # the share who guess, and again the share unlike their group
    pair_slope: float = 1.4  # against a triplet's, whose margin holds the noise of one more item
    # A sort counts as this many triplets for each of its items, which keeps its band honest.
    answers_per_sorted_item: float = 1.25

    # How people differ. A view's angle is 0 for the shared label, and π / 2 for an unrelated one.
    angle_spread: float = 0.38  # among real raters of film clips, as a share of their mean angle
    first_angle: float = 0.6  # of a start, since chains find agreement more easily than its absence
    dense_view: float = 0.1  # a person's answers an item; with fewer, mirroring moves gain nothing
    small_angle: float = 0.3  # below it, the extra work for views that differ gains nothing
    widest_angle: float = 1.4  # of the mean angle; beyond it, nothing is shared
    dissenters: float = 0.03  # the share of people whose angle is uniform
    # Of the residuals, in items: the median of its log-normal prior, and the SD of its log.
    length_scale: tuple[float, float] = (15.0, 0.8)
    # As a share of all items. Residuals that drift any slower would explain away a shared trend.
    longest_scale: float = 0.1

    # Who counts in the label.
    careless: tuple[float, float] = (0.25, 0.38)  # lapse rates between which a view fades out
    full_weight: float = 0.25  # of the usual number of answers, so that trial runs count for less

    beats_a_coin: float = 3.0  # nats of leave-one-out score; coin tosses seldom gain as many
    optimism: float = 9.0  # nats that overfitting a person's view can gain on 100 coin tosses
    # How far the log of a label's error varies with who is asked, for two real raters.
    panel_error: float = 0.5
    # Two groups: people correlate at least this much within each, and this much less between them.
    camps: tuple[float, float] = (0.6, 0.5)
    least_camp: float = 0.2  # of the people; fewer are dissenters
    camp_evidence: float = 2.0  # nats by which two labels must predict held-out people better

    # A person's view can be told from their noise only if they see an item again, or one nearby.
    near: int = 2  # items apart
    # The share of such showings below which the agreement is withheld, and that sittings aim at.
    least_overlap: float = 0.2
    planned_overlap: float = 0.27
    # By how much the log of the angles may come out too low with no overlap; none from 0.8 on.
    thin_bias: tuple[tuple[float, float], tuple[float, float]] = ((0.0, 0.8), (0.25, 0.0))

    # Peaks, where answers are mostly orders.
    peak_heights: tuple[float, ...] = (4.0, 6.0, 9.0, 13.0)  # in SDs of the ordinary items
    # An end's chance of being a peak goes from the first to the second, with either sign below.
    peak_chance: tuple[float, float] = (0.018, 0.6)
    long_tail: tuple[float, float] = (1.4, 1.9)  # how far out it lies, over a normal tail
    brief_jump: tuple[float, float] = (0.4, 1.0)  # how far it rises above the items around it
    settled_heights: float = 0.003  # of the precision; with less in doubt, no triplet is asked
    heights_from: float = 0.87  # the precision from which a label's ends are worth asking about
    spike_size: float = 3.5
    spike_chance: float = 0.0003  # for an item, each way, while the label shows no spike
    evident_spike: tuple[float, float] = (0.7, 1.5)  # from this jump to that, one more is expected
    spike_caution: float = 25.0  # by which its odds are multiplied in choosing questions
    # The importance, in that of a usual item, that an item gains while it has never lost or won.
    unbeaten: tuple[float, float] = (1.5, 0.3)

    # Direction.
    slips: float = 0.15  # the least lapse rate on an easy pair, so that one slip settles nothing
    decisive: float = 7.0  # log odds: eight easy pairs from one person, or three each from two

    # The sampler.
    hmc_length: float = 1.55  # of a trajectory: a quarter period, which gives an independent draw
    # A cap on the slope times a view's conditional SD at one site. Beyond it, steps
    # overshoot and count as lapses, which answers cannot show if each item is seen once.
    max_sharpness: float = 2.0
    rough_sweeps: int = 3  # a start is too smooth, and a prior learnt from it would keep it so
    # Between chains' LOO scores: nats, plus standard errors, plus nats an answer. Less is noise.
    loo_tolerance: tuple[float, float, float] = (8.0, 2.0, 0.002)

    # Questions.
    random_every: int = 4  # random questions find the folds that active ones take for granted
    neighbours: int = 8  # an answer informs items up to this far away in time
    # How far apart in value a ranking's items may lie, as a share of all that is uncertain.
    ranking_reach: tuple[float, float] = (0.03, 0.4)
    damping: float = 2.0  # importance falls faster than an answer warrants, since draws lag behind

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
