"""A study as plain frozen records. A change makes a new Study, so any Study is a safe snapshot.

Records refer to each other by position: `answers["construct"]` indexes `constructs`, and items
are numbered through all videos in order. docs/technical/file-format.md describes every field.
"""

from tercet.study.contents import Study
from tercet.study.limits import (
    MAX_ANSWERS,
    MAX_ATTRIBUTES,
    MAX_FITTED_ITEMS,
    MAX_ITEMS,
    MAX_NAME_LENGTH,
    MAX_RANKED,
    MAX_SORT_SIZE,
    MIN_ITEMS,
    RANKING_SIZES,
)
from tercet.study.records import (
    UNNAMED,
    Annotator,
    Construct,
    Curve,
    Import,
    Join,
    Phrase,
    Question,
    Response,
    Round,
    SavedLabel,
    Settings,
    Unratable,
    Video,
    Visit,
    index_of,
    name_key,
)
from tercet.study.tables import (
    ADOPTION,
    ANSWER,
    CHANNELS,
    EXAMPLE,
    EXCLUSION,
    ITEM,
    MARK,
    MEMBER,
    NONE,
    REMOVAL,
    RETRACTION,
    SKIP,
    WITH_MEMBERS,
    WITH_REFERENCE,
    Choice,
    Kind,
    Reason,
    Removed,
    Table,
    blank_answers,
    joined,
    select,
    triplet_rows,
)
