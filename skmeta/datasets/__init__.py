"""Benchmarks for words and sentences, and readers for your own."""

from skmeta.datasets._benchmark import Benchmark
from skmeta.datasets._words import fetch_word_benchmark, fetch_word_frequencies

__all__ = ["Benchmark", "fetch_word_benchmark", "fetch_word_frequencies"]
