"""Making many lasting objects at once, such as entries, without the garbage collector's cost."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_PAUSED = 5_000_000
"""The collector still runs once in this many new objects."""
_MANY = 10_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """None of them is garbage, and looking would double the time."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _PAUSED:  # It is off, or an outer block or another thread has paused it.
        yield
        return
    gc.set_threshold(_PAUSED)
    try:
        yield
    finally:
        # This pair moves the new objects to the oldest generation unvisited. Objects that the program froze stay so.
        if gc.get_count()[0] > _MANY and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*usual)
