"""
The paper's tables, on your own sources
=======================================

Make Tables 2, 3, 4, 6 and 7 of García-Ferrero, Agerri and Rigau (2021) for any vector files::

    python examples/paper_tables.py --table 3 glove.vec fasttext.vec wordnet.vec minilm.vec

The first source is the reference of the alignment. The benchmarks are downloaded on first use.
Tables 6 and 7 train networks on GLUE, which takes some minutes for each row.
"""

import argparse
from dataclasses import replace
from pathlib import Path

from skmeta import MetaEmbedding, Source
from skmeta.evaluation import (
    WordProtocol,
    evaluate_ablations,
    evaluate_pairwise,
    evaluate_sentences,
    evaluate_words,
)


def read(paths):
    return {path.stem: Source(path, lowercase=True, max_words=200_000) for path in paths}


def show(result, baseline):
    """Print the scores, and the first column's differences from one row."""
    print(result, end="\n\n")
    if result.interrupted:
        raise KeyboardInterrupt
    for name, row in result.intervals(baseline).items():
        task, difference = next(iter(row.items()))
        print(f"{task} of {name}, less that of {baseline}: {difference}")


# %%
# Table 2: one file and one benchmark, under eight protocols. Each row adds one choice.


def table_2(paths):
    choices = {
        "As it is": {},
        "Clean the data set": {"lowercase_data": True, "clean_data": True},
        "Lower-case the embedding": {"lowercase_embedding": True},
        "Trim to 100,000 words": {"trim": "vocabulary", "max_words": 100_000},
    }
    for path in paths:
        print(f"{path.name:26}  mean  skip  coverage")
        protocol = WordProtocol(lowercase_data=False, lowercase_embedding=False, trim=None)
        for label, choice in choices.items():
            protocol = replace(protocol, **choice)
            print(f"{label:26}", end="")
            for policy in ("mean", "skip"):
                variant = replace(protocol, handle_unknown=policy)
                result = evaluate_words({"it": path}, protocol=variant, tasks="Google")
                print(f"{result.scores['it']['Google']:6.1f}", end="")
            print(f"{result.coverage['it']['Google']:10.0%}")


# %%
# Tables 3 and 4: each source on the word benchmarks, and each pair of sources.


def table_3(paths):
    show(evaluate_words(read(paths)), baseline=paths[0].stem)


def table_4(paths):
    show(evaluate_pairwise(read(paths), "average"), baseline=paths[0].stem)


# %%
# Table 6: GLUE, for the mean of each sentence's word vectors.


def table_6(paths):
    merged = {name: MetaEmbedding(read(paths), name) for name in ("average", "recommended-1")}
    show(evaluate_sentences(read(paths) | merged, suite="glue"), baseline=paths[0].stem)


# %%
# Table 7: the paper's method without each of its steps.


def table_7(paths):
    show(evaluate_ablations(read(paths), "average"), baseline="all steps")
    on_glue = evaluate_ablations(read(paths), "average", evaluator=evaluate_sentences, suite="glue")
    show(on_glue, baseline="all steps")


TABLES = {2: table_2, 3: table_3, 4: table_4, 6: table_6, 7: table_7}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the paper's tables for your sources.")
    parser.add_argument("sources", nargs="+", type=Path)
    parser.add_argument("--table", type=int, choices=TABLES, action="append")
    arguments = parser.parse_args()
    for number in arguments.table or TABLES:
        print(f"\nTable {number}\n", flush=True)
        TABLES[number](arguments.sources)
