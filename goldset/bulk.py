"""Making many lasting objects at once, such as entries, without the garbage collector's cost."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """None of them is garbage, and looking would double the time. It still runs once in five million objects."""
    usual = gc.get_threshold()
    gc.set_threshold(max(usual[0], 5_000_000) if usual[0] else 0)
    try:
        yield
    finally:
        # This pair moves the new objects to the oldest generation unvisited. Objects that the program froze stay so.
        if gc.get_count()[0] > 10_000 and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*usual)
