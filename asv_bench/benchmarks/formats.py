"""Reading and writing vector files: against gensim, and against the table's own size."""

import subprocess
import sys

import numpy as np

from skmeta import Embedding, load_embedding

from .common import WORK, best_time, scaled, source, source_file


def _in_new_process(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


class Files:
    """100,000 words of 300 dimensions."""

    params = (".vec", ".bin", ".safetensors", ".vec.gz")
    param_names = ("suffix",)
    timeout = 600

    def setup(self, suffix):
        self.path = source_file("glove", suffix=suffix)
        self.embedding = load_embedding(self.path)
        self.output = WORK / f"written{suffix}"
        Embedding(["warm"], [[1]]).save(self.output)

    def teardown(self, suffix):
        self.output.unlink()

    def time_read(self, suffix):
        load_embedding(self.path)

    def time_read_first_1000_words(self, suffix):
        load_embedding(self.path, max_words=1000)

    def time_write(self, suffix):
        self.embedding.save(self.output)


class TextAgainstGensim:
    """The target is 10 or more, for 100,000 words of 300 dimensions."""

    unit = "times as fast"
    timeout = 600

    def setup(self):
        from gensim.models import KeyedVectors

        self.gensim_load = KeyedVectors.load_word2vec_format
        self.path = source_file("glove")
        self.embedding = source("glove")

    def track_read(self):
        theirs = best_time(lambda: self.gensim_load(self.path), repeat=1)
        return theirs / best_time(lambda: load_embedding(self.path))

    def track_write(self):
        keyed, output = self.embedding.to_gensim(), WORK / "written.vec"
        theirs = best_time(lambda: keyed.save_word2vec_format(str(output)), repeat=1)
        ours = best_time(lambda: self.embedding.save(output))
        output.unlink()
        return theirs / ours


_PEAK_MEMORY = """
import sys, skmeta
from skmeta.embedding import storage_of
table = skmeta.load_embedding(sys.argv[1])
if sys.platform == "linux":  # where getrusage would count the parent's peak too
    peak = 1024 * int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
elif sys.platform == "win32":
    import psutil
    peak = psutil.Process().memory_info().peak_wset
else:
    import resource
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak / (1.3 * storage_of(table).nbytes + 300e6))
"""


class PeakMemory:
    """A whole process that loads 340,000 words. The target is 1 or less."""

    params = (".vec", ".bin", ".safetensors", ".bin.gz")
    param_names = ("suffix",)
    unit = "share of 1.3 tables + 300 MB"
    timeout = 600

    def setup(self, suffix):
        self.path = source_file("glove", 340_000, suffix)
        load_embedding(self.path, max_words=10)  # so that the child finds its code compiled

    def track_load(self, suffix):
        return _in_new_process(_PEAK_MEMORY, self.path)


_OPEN_TIME = """
import sys, time
from skmeta import load_embedding
start = time.perf_counter()
load_embedding(sys.argv[1], mmap=True)
print(1000 * (time.perf_counter() - start))
"""


class OpenNative:
    """The first opening, in a process, of 2 million words. The target is under 50 ms."""

    params = ("word", "päivä")
    param_names = ("stem",)
    unit = "ms"
    timeout = 300

    def setup(self, stem):
        n_words = scaled(2_000_000)
        self.path = WORK / f"open-{len(stem)}-{n_words}.safetensors"
        if not self.path.exists():
            WORK.mkdir(parents=True, exist_ok=True)
            # Opening reads no vector, so narrow ones only save disk.
            words = [f"{stem}{row}" for row in range(n_words)]
            Embedding(words, np.ones((n_words, 8), np.float32)).save(self.path)

    def track_open(self, stem):
        return min(_in_new_process(_OPEN_TIME, self.path) for _ in range(5))
