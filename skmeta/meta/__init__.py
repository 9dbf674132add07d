"""Views of the same rows, the stages that merge them, and ``MetaEmbedding``."""

from skmeta.meta._align import ProcrustesAligner
from skmeta.meta._autoencoder import MetaAutoencoder
from skmeta.meta._average import MetaAverager
from skmeta.meta._axes import TopComponentRemover, Whitener, WidthReducer
from skmeta.meta._consensus import MetaConsensus
from skmeta.meta._embedding import MetaEmbedding
from skmeta.meta._impute import KNNOOVImputer
from skmeta.meta._linear import MetaConcatenator, MetaGCCA
from skmeta.meta._lle import MetaLLE
from skmeta.meta._methods import make_meta_pipeline
from skmeta.meta._multiview import MultiView
from skmeta.meta._normalize import CenterNormalize
from skmeta.meta._retrofit import Retrofitter
from skmeta.meta._to_views import ViewSplitter, ViewUnion
from skmeta.meta._translate import TranslationImputer

__all__ = [
    "CenterNormalize",
    "KNNOOVImputer",
    "MetaAutoencoder",
    "MetaAverager",
    "MetaConcatenator",
    "MetaConsensus",
    "MetaEmbedding",
    "MetaGCCA",
    "MetaLLE",
    "MultiView",
    "ProcrustesAligner",
    "Retrofitter",
    "TopComponentRemover",
    "TranslationImputer",
    "ViewSplitter",
    "ViewUnion",
    "Whitener",
    "WidthReducer",
    "make_meta_pipeline",
]
