"""Autoencoded meta-embeddings (Bollegala and Bao, 2018)."""

from dataclasses import dataclass

import numpy as np
from sklearn.utils import check_random_state

from skmeta._utils.adam import Adam
from skmeta._utils.progress import progress_bar
from skmeta._utils.threads import row_blocks
from skmeta._utils.validation import check_integer, check_number, check_option
from skmeta.meta._base import rotate
from skmeta.meta.combiners._base import BaseCombiner
from skmeta.meta.stages import check_linked
from skmeta.meta.views import MultiView, ViewWeights, compute_views, sample_rows
from skmeta.neighbors import unit_rows

KINDS = ("aaeme", "caeme", "daeme")


def _join(kind: str, codes: list[np.ndarray]) -> np.ndarray:
    return np.sum(codes, axis=0) if kind == "aaeme" else np.hstack(codes)


@dataclass
class _Network:
    """A ReLU encoder and a linear decoder for each view. Each is a matrix and a bias."""

    kind: str
    encoders: list[tuple[np.ndarray, np.ndarray]]
    decoders: list[tuple[np.ndarray, np.ndarray]]

    @classmethod
    def random(
        cls, kind: str, widths: list[int], code_width: int, rng: np.random.RandomState
    ) -> "_Network":
        def layer(n_in: int, n_out: int) -> tuple[np.ndarray, np.ndarray]:
            matrix = rng.uniform(-1, 1, (n_in, n_out)) * np.sqrt(6 / (n_in + n_out))
            return matrix.astype(np.float32), np.zeros(n_out, np.float32)

        decoded_width = code_width * (len(widths) if kind == "caeme" else 1)
        encoders = [layer(width, code_width) for width in widths]
        return cls(kind, encoders, [layer(decoded_width, width) for width in widths])

    @property
    def arrays(self) -> list[np.ndarray]:
        return [array for layer in self.encoders + self.decoders for array in layer]

    def gradients(
        self, inputs: list[np.ndarray], targets: list[np.ndarray], weights: list[float]
    ) -> tuple[float, list[np.ndarray]]:
        """Return the mean loss of a batch, and its gradient by each of ``arrays``."""
        codes = [
            np.maximum(array @ matrix + bias, 0)
            for array, (matrix, bias) in zip(inputs, self.encoders, strict=True)
        ]
        n_views = len(codes)
        if self.kind == "daeme":
            loss, by_decoders, by_codes = self._decode(codes, targets, weights)
            # The squared errors between all pairs sum to n_views times those from the mean.
            mean = np.mean(codes, axis=0)
            for code, by_code in zip(codes, by_codes, strict=True):
                loss += n_views * float(np.mean((code - mean) ** 2))
                by_code += (code - mean) * (2 * n_views / code.size)
        else:
            joined = _join(self.kind, codes)
            lengths = np.linalg.norm(joined, axis=1, keepdims=True)
            lengths[lengths == 0] = 1
            meta = joined / lengths
            loss, by_decoders, by_metas = self._decode([meta] * n_views, targets, weights)
            by_meta = np.sum(by_metas, axis=0)
            by_joined = (by_meta - meta * (by_meta * meta).sum(axis=1, keepdims=True)) / lengths
            by_codes = (
                [by_joined] * n_views if self.kind == "aaeme" else np.hsplit(by_joined, n_views)
            )
        by_encoders = []
        for array, code, by_code in zip(inputs, codes, by_codes, strict=True):
            slopes = by_code * (code > 0)
            by_encoders += [array.T @ slopes, slopes.sum(axis=0)]
        return loss, by_encoders + by_decoders

    def _decode(
        self, codes: list[np.ndarray], targets: list[np.ndarray], weights: list[float]
    ) -> tuple[float, list[np.ndarray], list[np.ndarray]]:
        """Return the weighted errors' sum, and its gradients by the decoders and their inputs."""
        loss, by_decoders, by_codes = 0.0, [], []
        for code, target, weight, (matrix, bias) in zip(
            codes, targets, weights, self.decoders, strict=True
        ):
            errors = code @ matrix + bias - target
            loss += weight * float(np.vdot(errors, errors)) / errors.size
            errors *= 2 * weight / errors.size
            by_decoders += [code.T @ errors, errors.sum(axis=0)]
            by_codes.append(errors @ matrix.T)
        return loss, by_decoders, by_codes


class MetaAutoencoder(BaseCombiner):
    """Encode each view, and join the codes into a unit vector from which all can be rebuilt.

    Each view has a ReLU encoder and a linear decoder. Adam minimises each view's squared error,
    averaged over its width, on at most 50,000 frequent rows. Views are scaled to unit length
    first, and one that a row lacks is zeros. They need no alignment.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    kind : {"aaeme", "caeme", "daeme"}, default="aaeme"
        ``"aaeme"`` sums the codes and ``"caeme"`` concatenates them; both decode every view from
        that unit vector. ``"daeme"`` concatenates them too, but decodes each view from its own
        code, and adds the mean squared error between each pair of codes to the loss.
    n_components : int, default=None
        The most dimensions of the result, which concatenated codes share equally. By default,
        the widest view's for ``"aaeme"``, and otherwise those of all views together.
    weights : list or mapping of float, default=None
        The weight of each view's error. A mapping takes names or positions, and other views
        weigh 1. A view of weight 0 is not encoded either.
    noise : float, default=0.05
        The share of the inputs that is set to zero in training.
    max_iter : int, default=5
        The number of passes over the rows. There are more if needed for ``min_steps``.
    min_steps : int, default=500
        The fewest updates, so that a small vocabulary is learned too.
    batch_size : int, default=256
        The rows in each update.
    learning_rate_init : float, default=0.001
        Adam's step size.
    random_state : int or RandomState, default=None
        The seed of the initial weights, the order of the rows and the noise.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    loss_curve_ : list of float
        The mean loss in each pass.
    n_iter_ : int
        The number of passes made.
    n_features_out_ : int
        The width of the result.

    References
    ----------
    Bollegala and Bao (2018). Learning word meta-embeddings by autoencoding.

    Examples
    --------
    >>> import numpy as np
    >>> from skmeta import MetaAutoencoder, MultiView
    >>> points = np.random.default_rng(0).normal(size=(50, 7))
    >>> views = MultiView.from_arrays([points[:, :4], points[:, 2:]])
    >>> MetaAutoencoder("caeme", n_components=12, random_state=0).fit_transform(views).shape
    (50, 12)
    """

    def __init__(
        self,
        kind: str = "aaeme",
        *,
        n_components: int | None = None,
        weights: ViewWeights = None,
        noise: float = 0.05,
        max_iter: int = 5,
        min_steps: int = 500,
        batch_size: int = 256,
        learning_rate_init: float = 1e-3,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.kind = kind
        self.n_components = n_components
        self.weights = weights
        self.noise = noise
        self.max_iter = max_iter
        self.min_steps = min_steps
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.random_state = random_state

    def _check_params(self) -> None:
        check_option("kind", self.kind, KINDS)
        check_integer("n_components", self.n_components, optional=True)
        check_number("noise", self.noise, 0, 1, ends="[)")
        check_integer("max_iter", self.max_iter)
        check_integer("min_steps", self.min_steps, 0)
        check_integer("batch_size", self.batch_size)
        check_number("learning_rate_init", self.learning_rate_init, 0, 1, ends="(]")

    def learn(self, views: MultiView) -> None:
        self._check_params()
        rng = check_random_state(self.random_state)
        self._used = np.flatnonzero(self.weights_).tolist()
        check_linked(views, views.present, self._used)
        widths = [views.widths[view] for view in self._used]
        n_codes, width = (1, max(widths)) if self.kind == "aaeme" else (len(widths), sum(widths))
        code_width = (self.n_components or width) // n_codes
        if not code_width:
            raise ValueError(
                f"kind={self.kind!r} needs a dimension for each of the {n_codes} views; got "
                f"n_components={self.n_components}. Raise it, or use kind='aaeme'."
            )
        self._network = _Network.random(self.kind, widths, code_width, rng)
        self.n_features_out_ = code_width * n_codes
        rows = sample_rows(views, views.present @ (self.weights_ > 0))
        self._train(self._inputs(views[rows]), np.random.default_rng(rng.randint(2**31 - 1)))

    def _inputs(self, views: MultiView) -> list[np.ndarray]:
        arrays = compute_views(views, self._used)
        return [unit_rows(arrays.pop(0)) for _ in self._used]

    def _train(self, arrays: list[np.ndarray], rng: np.random.Generator) -> None:
        n_rows, weights = len(arrays[0]), self.weights_[self._used].tolist()
        batches = row_blocks(n_rows, self.batch_size)
        self.n_iter_ = max(self.max_iter, -(-self.min_steps // len(batches)))
        self.loss_curve_: list[float] = []
        adam = Adam(self._network.arrays, self.learning_rate_init)
        with progress_bar(self.n_iter_, "Training", "passes") as bar:
            for _ in range(self.n_iter_):
                order, total = rng.permutation(n_rows), 0.0
                for batch in batches:
                    clean = [array[order[batch]] for array in arrays]
                    noisy = [x * (rng.random(x.shape, np.float32) >= self.noise) for x in clean]
                    loss, gradients = self._network.gradients(noisy, clean, weights)
                    adam.step(gradients)
                    total += loss * len(clean[0])
                self.loss_curve_.append(total / n_rows)
                bar.update()

    def combine(self, views: MultiView) -> np.ndarray:
        network, inputs = self._network, self._inputs(views)
        codes = [
            np.maximum(rotate(array, matrix) + bias, 0)
            for array, (matrix, bias) in zip(inputs, network.encoders, strict=True)
        ]
        has_input = np.any([array.any(axis=1, keepdims=True) for array in inputs], axis=0)
        return unit_rows(_join(network.kind, codes)) * has_input
