"""Average the views."""

import numpy as np

from skmeta._utils.validation import check_number, check_option
from skmeta.meta.combiners._base import BaseCombiner
from skmeta.meta.views import MultiView, ViewWeights
from skmeta.neighbors import unit_rows


class MetaAverager(BaseCombiner):
    """Take the mean of the views that each row has, padded with zeros to the widest.

    Read more in :doc:`/merging`.

    Parameters
    ----------
    weights : list or mapping of float, default=None
        The weight of each view. A mapping takes names or positions, and other views weigh 1.
    imputed_weight : float, default=1.0
        A further factor for a view that its source did not list.
    renormalize : bool, default=False
        Whether to scale the means to unit length.

    Attributes
    ----------
    weights_ : ndarray of shape (n_views,)
        The weight of each view.
    n_features_out_ : int
        The width of the result.

    Examples
    --------
    >>> from skmeta import MetaAverager, MultiView
    >>> views = MultiView.from_arrays({"wide": [[1, 1]], "narrow": [[5]]})
    >>> MetaAverager(weights={"wide": 3}).fit_transform(views)
    array([[2.  , 0.75]], dtype=float32)
    """

    def __init__(
        self, *, weights: ViewWeights = None, imputed_weight: float = 1.0, renormalize: bool = False
    ) -> None:
        self.weights = weights
        self.imputed_weight = imputed_weight
        self.renormalize = renormalize

    def learn(self, views: MultiView) -> None:
        check_number("imputed_weight", self.imputed_weight)
        check_option("renormalize", self.renormalize, (False, True))
        self.n_features_out_ = max(views.widths)

    def combine(self, views: MultiView) -> np.ndarray:
        weights = self.weights_ * np.where(views.original, 1, self.imputed_weight * views.present)
        totals = weights.sum(axis=1, keepdims=True)
        shares = (weights / np.where(totals > 0, totals, 1)).astype(np.float32)
        mean = np.zeros((len(views), self.n_features_out_), np.float32)
        for array, share in zip(views.to_arrays(fill_value=0), shares.T, strict=True):
            array *= share[:, None]
            mean[:, : array.shape[1]] += array
        return unit_rows(mean) if self.renormalize else mean
