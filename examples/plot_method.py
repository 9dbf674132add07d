"""
The paper's method, stage by stage
==================================

Two made-up sources in two dimensions, each of which lacks one word.
"""

import matplotlib.pyplot as plt
import numpy as np

from skmeta import Embedding, MultiView, make_meta_pipeline

words = np.array(["cat", "dog", "pug", "car", "bus", "van", "tea", "jam"])
angles = np.array([0.1, 0.8, 0.45, 2.2, 2.9, 2.55, 4.3, 4.9])
rng = np.random.default_rng(0)


def make_source(turn, scale, lacking):
    turned = angles + turn + rng.normal(0, 0.05, len(words))
    vectors = scale * rng.uniform(0.7, 1.3, (len(words), 1)) * np.c_[np.cos(turned), np.sin(turned)]
    return Embedding(words[words != lacking], vectors[words != lacking])


views = MultiView.from_embeddings([make_source(0, 1, "pug"), make_source(1.7, 0.5, "van")])
# With so few words, a third neighbour would come from another topic.
method = make_meta_pipeline("average").set_params(impute__max_neighbors=2)
combined = method.fit_transform(views)

# %%
# Colours are sources, and hollow markers are imputed vectors.


def draw(ax, title, arrays, original, colours):
    for view, (array, colour) in enumerate(zip(arrays, colours, strict=True)):
        ax.scatter(*array.T, edgecolors=colour, c=np.where(original[:, view], colour, "white"))
        for word, point in zip(views.words, array, strict=True):
            if np.isfinite(point).all():
                beside = point + (0.22, -0.24)[view] * point / np.linalg.norm(point)
                ax.text(*beside, word, color=colour, ha="center", va="center")
    ax.set(title=title, xlim=(-1.6, 1.6), ylim=(-1.6, 1.6), xticks=[], yticks=[], aspect="equal")


figure, axes = plt.subplots(2, 2, figsize=(7, 7), layout="constrained")
staged = views
for ax, (name, stage) in zip(axes.flat, method.steps[:-1], strict=False):
    staged = stage.transform(staged)
    draw(ax, name, staged.to_arrays(), views.original, ["tab:blue", "tab:orange"])
draw(axes[1, 1], "combine", [combined], np.ones((len(views), 1), bool), ["black"])
plt.show()
