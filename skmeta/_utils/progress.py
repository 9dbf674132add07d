"""Progress bars that show only where someone is watching."""

import sys
from functools import cache
from typing import Any

from skmeta._utils.locks import ForkSafeLock, postponing_forks


@cache
@postponing_forks()
def _bar_class() -> Any:
    from tqdm import tqdm

    # Even a hidden bar takes tqdm's lock and starts its monitor thread; neither survives a fork.
    class Bar(tqdm):
        monitor_interval = 0

    Bar.set_lock(ForkSafeLock())
    return Bar


def progress_bar(total: float | None, description: str, unit: str = "words") -> Any:
    """Return a tqdm bar that appears after a second, on a terminal or in a notebook."""
    # A windowed program has no stderr, and a daemon may have closed it.
    is_watched = (
        hasattr(sys.stderr, "isatty")
        and not getattr(sys.stderr, "closed", False)
        and (sys.stderr.isatty() or "ipykernel" in sys.modules)
    )
    return _bar_class()(
        total=total,
        desc=description,
        unit=unit if unit == "B" else f" {unit}",
        unit_scale=total is None or total >= 1000,
        delay=1,
        leave=False,
        disable=not is_watched,
    )
