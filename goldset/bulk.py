"""Make many lasting objects at once, such as entries, without the garbage collector's cost."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

PAUSED_THRESHOLD = 5_000_000
"""The collector still runs once in this many new objects."""
_MIN_OBJECTS_TO_MOVE = 10_000
"""Fewer new objects cost the next collection too little to matter."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector. The new objects are not garbage, and scanning them would double the time."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < PAUSED_THRESHOLD:  # It is off, or an outer block or another thread has paused it.
        yield
        return
    gc.set_threshold(PAUSED_THRESHOLD)
    try:
        yield
    finally:
        # This pair moves the new objects to the oldest generation unvisited. Objects that the program froze stay so.
        if gc.get_count()[0] > _MIN_OBJECTS_TO_MOVE and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*usual)
