"""Meta-embeddings, sentence features and their evaluation, for scikit-learn."""

import importlib
from typing import Any

__version__ = "0.1.0"

# Names are imported on first use, so that the command line starts without NumPy.
_EXPORTS = {
    "_utils.cache": ["clear_cache"],
    "formats": ["VectorFileError"],
    "embedding": ["Embedding"],
    "sources": ["Source", "load_embedding"],
    "meta": [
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
    ],
    "text": [
        "BOREPProjector",
        "BertEncoder",
        "LaserEncoder",
        "LemmaTokenizer",
        "LowCoverageWarning",
        "PairFeaturizer",
        "SIFPooler",
        "SentenceEncoder",
        "USIFPooler",
        "WordPooler",
        "compact",
    ],
    "mlp": ["DropoutMLPClassifier", "DropoutMLPRegressor"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _MODULE_OF:
        return getattr(importlib.import_module(f"skmeta.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module 'skmeta' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
