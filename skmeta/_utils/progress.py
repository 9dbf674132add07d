"""Progress bars that show only where someone is watching."""

import sys
from typing import Any


def progress_bar(total: float | None, description: str, unit: str = "words") -> Any:
    """Return a tqdm bar that appears after a second, on a terminal or in a notebook."""
    from tqdm import tqdm

    return tqdm(
        total=total,
        desc=description,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=total is None or total >= 1000,
        delay=1,
        leave=False,
        disable=False if "ipykernel" in sys.modules else None,
    )
