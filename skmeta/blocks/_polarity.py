"""Tell whether negation reverses a text's target.

"Not good" is the opposite of "good" in a review, but "card not working" is still about a card.
"""

import numpy as np

#: Texts whose difference is the direction of praise and blame.
POLAR_WORDS = [
    "good great excellent wonderful love best enjoyable recommend happy",
    "bad poor terrible awful hate worst boring useless disappointed",
]
# How much of the difference between the targets lies along that direction, in a polar task.
_POLAR_SHARE, _SIGNIFICANT = 0.04, 2
# More targets than the stars of a rating are no scale from blame to praise.
_MAX_POLAR_TARGETS = 10


def negation_reverses(
    plain: np.ndarray, negated: np.ndarray, polar: np.ndarray, targets: np.ndarray
) -> bool:
    """Judge by the vectors of texts without and with negation, and those of ``POLAR_WORDS``.

    Texts with a negation decide, if they clearly do. Otherwise, it does where the targets differ
    as praise and blame do.
    """
    targets = targets - targets.mean(axis=0)
    changes = negated - plain
    has_negation = np.abs(changes).max(axis=1, initial=0) > 1e-4
    others = plain[~has_negation]
    if len(others) < 2:
        return False
    directions = targets[~has_negation].T @ (others - others.mean(axis=0))
    if has_negation.any():
        changes = changes[has_negation] - changes[has_negation].mean(axis=0)
        gains = np.einsum("ij,ij->i", changes @ directions.T, targets[has_negation], dtype=float)
        if abs(gains.sum()) > _SIGNIFICANT * np.linalg.norm(gains):
            return bool(gains.sum() > 0)
    if targets.shape[1] > _MAX_POLAR_TARGETS:
        return False
    valence = (polar[0] - polar[1]).astype(np.float64)
    along = np.linalg.norm(directions @ valence) ** 2
    return bool(along > _POLAR_SHARE * (valence @ valence) * np.sum(np.float64(directions) ** 2))
