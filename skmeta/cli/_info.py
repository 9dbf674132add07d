"""``skmeta info``: describe embeddings and model files."""

import argparse
from typing import Any

from skmeta._utils.files import expand_home
from skmeta.cli import _common


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the flags."""
    parser.add_argument(
        "sources", nargs="+", metavar="SRC", help=f"a model file, or {_common.SOURCE_HELP}"
    )
    _common.add_read_arguments(parser)


def _describe_table(embedding: Any) -> dict[str, Any]:
    """Return what decides whether a source can be merged with others."""
    return {
        "words": f"{len(embedding):,}",
        "width": embedding.width,
        "type": embedding.dtype.name,
        "with capitals": f"{sum(word != word.lower() for word in embedding.words):,}",
        "frequent first": "assumed" if embedding.frequency_ordered else "no",
        "n-grams": "yes" if embedding.has_subwords else "no",
        "pieces": "yes" if embedding.has_pieces else "no",
        "first words": ", ".join(map(repr, embedding.words[:10])),
    }


def _describe_model(model: Any, description: dict[str, Any]) -> dict[str, Any]:
    """Return what a model reads and predicts, and what wrote it."""
    columns = model.pipeline_[0].columns
    details = {
        "model": type(model).__name__,
        "written by": f"skmeta {description['skmeta_version']}, format {description['version']}",
        "columns": ", ".join(k if name is None else f"{k} {name!r}" for name, k in columns),
        "table": getattr(model, "embedding_", "none"),
        "features": f"{model.coef_.shape[1]:,}",
    }
    if not hasattr(model, "classes_"):
        return details | {"targets": len(model.coef_)}
    classes = model.classes_.tolist()
    shown = ", ".join(map(repr, classes[:20])) + ", ..." * (len(classes) > 20)
    return details | {"classes": f"{len(classes):,}: {shown}"}


def run(arguments: argparse.Namespace) -> None:
    """Print a description of each source. A model file is loaded, and so checked."""
    from skmeta.models import load_model, read_description

    for source in arguments.sources:
        if expand_home(source).is_file() and (description := read_description(source)):
            details = _describe_model(load_model(source), description)
        else:
            details = _describe_table(_common.read_source(source, arguments))
        print(_common.printable(source))
        for name, value in details.items():
            print(f"  {name:<15} {_common.printable(str(value))}")
