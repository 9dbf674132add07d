"""Views of the same rows, the stages that merge them, and ``MetaEmbedding``."""

from skmeta.meta._embedding import MetaEmbedding
from skmeta.meta._finish import finish_table
from skmeta.meta._methods import make_meta_pipeline
from skmeta.meta._resolve import merged_vectors, resolve_vectors
from skmeta.meta._streaming import connect, write_table
from skmeta.meta._table import MetaTable
from skmeta.meta.combiners import (
    BaseCombiner,
    MetaAutoencoder,
    MetaAverager,
    MetaConcatenator,
    MetaConsensus,
    MetaGCCA,
    MetaLLE,
)
from skmeta.meta.stages import (
    CenterNormalize,
    KNNOOVImputer,
    ProcrustesAligner,
    Retrofitter,
    TopComponentRemover,
    TranslationImputer,
    Whitener,
    WidthReducer,
)
from skmeta.meta.views import (
    MultiView,
    ViewSplitter,
    ViewUnion,
    by_name,
    count_shared,
    principal_axes,
    view_weights,
)

__all__ = [
    "BaseCombiner",
    "CenterNormalize",
    "KNNOOVImputer",
    "MetaAutoencoder",
    "MetaAverager",
    "MetaConcatenator",
    "MetaConsensus",
    "MetaEmbedding",
    "MetaGCCA",
    "MetaLLE",
    "MetaTable",
    "MultiView",
    "ProcrustesAligner",
    "Retrofitter",
    "TopComponentRemover",
    "TranslationImputer",
    "ViewSplitter",
    "ViewUnion",
    "Whitener",
    "WidthReducer",
    "by_name",
    "connect",
    "count_shared",
    "finish_table",
    "make_meta_pipeline",
    "merged_vectors",
    "principal_axes",
    "resolve_vectors",
    "view_weights",
    "write_table",
]
