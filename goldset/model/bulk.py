"""Making many entries at once, without the garbage collector's cost."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Entries hold no cycles, and looking for some would double the time that reading them takes."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        # This pair moves the new objects to the oldest generation unvisited. Objects that the program froze stay so.
        if gc.get_count()[0] > 100_000 and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.enable()
