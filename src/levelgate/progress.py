"""Signs of life from a long job."""

import os
import sys
import time
from collections.abc import Collection, Iterator

HAS_DISPLAY = "LEVELGATE_DISPLAY"  # In the environment, if the run shows its own progress.
_QUIET_SECONDS = 15


def with_progress[Item](items: Collection[Item], what: str) -> Iterator[Item]:
    """Whole lines, now and then: several jobs share the terminal, or write to a cluster's log."""
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _QUIET_SECONDS and HAS_DISPLAY not in os.environ:
            print(f"{what}: {done} of {len(items)}", file=sys.stderr, flush=True)
            last = time.monotonic()
        yield item
