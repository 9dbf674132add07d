"""Several views of the same rows, and what is learned across them."""

from skmeta.meta.views._languages import Languages, check_languages, tags_of
from skmeta.meta.views._multiview import (
    BLOCK_ROWS,
    MultiView,
    compute_view,
    compute_views,
    derive,
    index_of,
    is_frequency_ordered,
    jobs_of,
    map_blocks,
    read_rows,
    resolve_sources,
    sample_rows,
    views_of_union,
    with_jobs,
)
from skmeta.meta.views._names import ViewKey, ViewWeights, by_name, position_of, view_weights
from skmeta.meta.views._statistics import count_shared, principal_axes, sum_blocks, sum_over_rows
from skmeta.meta.views._to_views import ViewSplitter, ViewUnion
from skmeta.meta.views._union import Union, unite

__all__ = [
    "BLOCK_ROWS",
    "Languages",
    "MultiView",
    "Union",
    "ViewKey",
    "ViewSplitter",
    "ViewUnion",
    "ViewWeights",
    "by_name",
    "check_languages",
    "compute_view",
    "compute_views",
    "count_shared",
    "derive",
    "index_of",
    "is_frequency_ordered",
    "jobs_of",
    "map_blocks",
    "position_of",
    "principal_axes",
    "read_rows",
    "resolve_sources",
    "sample_rows",
    "sum_blocks",
    "sum_over_rows",
    "tags_of",
    "unite",
    "view_weights",
    "views_of_union",
    "with_jobs",
]
