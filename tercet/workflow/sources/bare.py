"""Items with nothing to show, which imported answers refer to by number or name."""

from dataclasses import replace

import numpy as np

from tercet.study import Study, Video
from tercet.workflow.sources.items import check_count, sampled_items
from tercet.workflow.sources.source import Source


class BareItems(Source):
    name = "items"


def with_bare_items(study: Study, count: int, ordered: bool) -> Study:
    """For a study with no items yet. In time order, item k stands for k / rate seconds."""
    check_count(count, f"That is {count:,}")
    source = Video("items", source=BareItems.name, ordered=ordered, complete=True)
    items = sampled_items(0, np.arange(count) / study.settings.rate, study.settings.rate)
    return replace(study, videos=(source,), items=items)
