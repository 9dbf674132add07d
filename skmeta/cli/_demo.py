"""``skmeta demo``: build and try a small meta-embedding."""

import argparse
from typing import Any

from skmeta.cli import _common

_MODELS = {"minilm": "hf:sentence-transformers/all-MiniLM-L6-v2", "t5": "hf:google-t5/t5-small"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo has no flags."""


def _show_neighbors(word: str, embeddings: dict[str, Any]) -> None:
    for name, embedding in embeddings.items():
        nearest = (
            [other for other, _ in embedding.most_similar(word, 6)]
            if word in embedding
            else ["(no vector)"]
        )
        print(f"  {name:<7} {', '.join(nearest)}")


def _show_accuracies(embeddings: dict[str, Any]) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    from skmeta.datasets import load_topics
    from skmeta.text import WordPooler

    topics = load_topics()
    print(
        f"\nAccuracy on {len(topics.data)} model-written, model-labelled sentences about "
        f"{len(topics.target_names)} topics,\nby WordPooler and logistic regression (mean and "
        "standard deviation over 3 x 5 folds):"
    )
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=3, random_state=0)
    for name, embedding in embeddings.items():
        model = make_pipeline(WordPooler(embedding), StandardScaler(), LogisticRegression(C=0.01))
        scores = cross_val_score(model, topics.data, topics.target, cv=folds)
        print(f"  {name:<7} {scores.mean():.1%} +- {scores.std():.1%}")
    print("A sample this small shows the workflow. To compare vectors, run skmeta evaluate.")


def run(arguments: argparse.Namespace) -> None:
    """Merge two token tables, look at the result, and classify texts with it."""
    from skmeta.meta import MetaEmbedding
    from skmeta.sources import load_embedding

    print(
        "Reading two models' token tables (a first run downloads 330 MB, and compiles code).",
        flush=True,
    )
    sources = {name: load_embedding(model, lowercase=True) for name, model in _MODELS.items()}
    embeddings: dict[str, Any] = {**sources, "meta": MetaEmbedding(sources).fit().to_embedding()}
    _common.print_table(
        [
            [f"  {name}", f"{len(table):,} words x {table.width}"]
            for name, table in embeddings.items()
        ]
    )

    print("\nThe nearest words to 'music':")
    _show_neighbors("music", embeddings)
    only_one = [
        word for word in sources["minilm"].words if word not in sources["t5"] and len(word) > 6
    ]
    word = "penguin" if "penguin" in only_one else only_one[0]
    print(f"\nThe nearest words to {word!r}, which only one source has:")
    _show_neighbors(word, embeddings)
    _show_accuracies(embeddings)
