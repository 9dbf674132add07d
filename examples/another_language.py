"""
Classify texts in another language
==================================

``TextClassifier`` sees that its training texts are not English, and takes the multilingual table
inside the package. This scores the topics of SIB-200 in eight languages, with TF-IDF first as the
baseline.

It downloads only the benchmark.
"""

from skmeta import TextClassifier
from skmeta.evaluation import evaluate_sentences

candidates = {"TextClassifier": TextClassifier()}
print(evaluate_sentences(candidates, suite="classification", tasks="SIB-200"))
