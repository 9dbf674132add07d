"""The standard build as a whole process, and its stages."""

import subprocess
import sys

import numpy as np

from skmeta import MultiView, make_meta_pipeline

from .common import WORK, best_time, source, source_file
from .search import queries_and_donors

NAMES = "fasttext", "glove"
# A process inherits its parent's peak, so a small launcher stands in between.
MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e9)
"""


def run_command(*arguments):
    """Return the seconds and peak gigabytes of one ``skmeta`` command."""
    command = [sys.executable, "-c", MEASURE, sys.executable, "-m", "skmeta", *map(str, arguments)]
    return tuple(
        map(float, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split())
    )


def bare_products():
    """Return F: the seconds that NumPy needs for the float32 products behind the two searches."""
    pairs = [queries_and_donors(*NAMES), queries_and_donors(*NAMES[::-1])]

    def multiply():
        for queries, donors in pairs:
            for start in range(0, len(queries), 1024):
                queries[start : start + 1024] @ donors.T

    return best_time(multiply, 2)


class StandardBuild:
    """Two text files of 100,000 x 300 to a text file, by the paper's method, with exact search."""

    def setup_cache(self):
        build = ["build", *map(source_file, NAMES), "-o", WORK / "standard.vec"]
        runs = [
            run_command(*build, "--method", "average", "--algorithm", "brute") for _ in range(3)
        ]
        return {
            "average": min(runs),
            "recommended": min(run_command(*build) for _ in range(2)),
            "F": bare_products(),
        }

    def track_seconds(self, results):
        return results["average"][0]

    def track_seconds_of_f(self, results):
        return results["F"]

    def track_time_over_f(self, results):
        """The target is 0.5 on a processor with VNNI."""
        return results["average"][0] / results["F"]

    def track_peak_gigabytes(self, results):
        return results["average"][1]

    def track_seconds_by_the_recommended_method(self, results):
        return results["recommended"][0]


def track_seconds_for_help():
    return min(run_command("--help")[0] for _ in range(3))


class Stages:
    """Fit one stage of the paper's method, and compute all of its rows from finished input."""

    params = ("normalize", "align", "impute", "combine")
    param_names = ("stage",)
    number, repeat, rounds, warmup_time = 1, 2, 1, 0

    def setup(self, stage):
        views = MultiView.from_embeddings([source(name) for name in NAMES])
        for name, self.step in make_meta_pipeline("average").steps:
            if name == stage:
                break
            if name != "impute":
                views = self.step.fit_transform(views)
        self.views = MultiView.from_arrays(views.to_arrays())

    def time_stage(self, stage):
        np.asarray(self.step.fit_transform(self.views))

    def peakmem_stage(self, stage):
        self.time_stage(stage)
