"""
Sentence features for Finnish
=============================

Repeat Antti Ajanki's comparison of Finnish sentence embeddings: TF-IDF on lemmas, three ways to
pool word vectors, and two transformers, each frozen under the same small network::

    python examples/finnish_comparison.py spacy:fi_core_news_lg

Any Finnish vectors will do, such as fastText's ``cc.fi.300.bin``. The transformers take long
without a GPU, so they keep what they have encoded in a folder; ``--only`` picks rows by name.
"""

import argparse

from sklearn.feature_extraction.text import TfidfVectorizer

from skmeta import (
    BertEncoder,
    BOREPProjector,
    LemmaTokenizer,
    SentenceEncoder,
    SIFPooler,
    WordPooler,
)
from skmeta.evaluation import evaluate_sentences


def make_encoders(vectors, memory):
    multilingual_minilm = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    return {
        "TF-IDF": TfidfVectorizer(
            tokenizer=LemmaTokenizer("fi"), token_pattern=None, ngram_range=(1, 2), min_df=2
        ),
        "mean": WordPooler(vectors),
        "SIF": SIFPooler(vectors),
        "BOREP-mean": BOREPProjector(vectors, pooling="mean", random_state=0),
        "BOREP-max": BOREPProjector(vectors, pooling="max", random_state=0),
        "MiniLM": SentenceEncoder(multilingual_minilm, memory=memory),
        "mBERT": BertEncoder("google-bert/bert-base-multilingual-cased", memory=memory),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Compare sentence features on Finnish tasks.")
    parser.add_argument("vectors", help="a file or a named source of Finnish word vectors")
    parser.add_argument("--only", nargs="+", choices=make_encoders(None, None))
    parser.add_argument("--memory", default="encoded-texts", help="the transformers' folder")
    arguments = parser.parse_args()

    for name, encoder in make_encoders(arguments.vectors, arguments.memory).items():
        if arguments.only is None or name in arguments.only:
            result = evaluate_sentences({name: encoder}, suite="finnish")
            print(result, f"95% intervals: {result.intervals()[name]}\n", sep="\n", flush=True)
            if result.interrupted:
                break
