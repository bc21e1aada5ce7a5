"""Which of a study's items may be asked about together."""

import numpy as np

from tercet.engine.answers.pool import Pool
from tercet.study import Study


def pool_of(study: Study) -> Pool:
    """As the lead has set it. What annotators cannot rate is barred besides."""
    pool = Pool.of_all(study.n_items)
    if study.settings.scope == "video":
        videos = study.items["video"]
        pool = Pool(np.cumsum(np.diff(videos, prepend=videos[:1]) > 0), pool.barred)
    return pool.without(study.skipped)
