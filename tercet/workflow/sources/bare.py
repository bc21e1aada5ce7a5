"""Items with nothing to show, which imported answers refer to by number or name."""

from dataclasses import replace

import numpy as np

from tercet.study import Study, Video
from tercet.study.removing import BARE
from tercet.workflow.sources.items import check_count, sampled_items
from tercet.workflow.sources.source import ANY_VIDEO, Source, timed_identities


class BareItems(Source):
    name = BARE

    def identities(self, study: Study, index: int) -> list[str]:
        if study.videos[index].ordered and not study.item_names:
            return timed_identities(ANY_VIDEO, study, index)
        return [""] * len(study.items_of(index))


def with_bare_items(study: Study, count: int, ordered: bool) -> Study:
    """Give items to a study that has none. If `ordered`, item k stands for k / rate seconds."""
    check_count(count, f"That is {count:,}")
    source = Video("items", source=BareItems.name, ordered=ordered, complete=True)
    items = sampled_items(0, np.arange(count) / study.settings.rate, study.settings.rate)
    return replace(study, videos=(source,), items=items)
