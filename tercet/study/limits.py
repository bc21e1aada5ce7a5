"""How much a study, and a fit, may hold."""

MAX_ITEMS = 100_000
MAX_ANSWERS = 2_000_000
MAX_SORT_SIZE = 1_000
RANKING_SIZES = range(3, 7)  # that people are asked for
MAX_RANKED = 30  # items in a ranking, whose pairs grow as their square
MAX_ATTRIBUTES = 8
MIN_ITEMS = 3  # for one question
MAX_NAME_LENGTH = 200
# `tercet.fit` has no frames to keep and no file to save, so it takes more items than a study.
MAX_FITTED_ITEMS = 1_000_000
