"""Exact search for near vectors, one block at a time, so that memory doesn't grow with the number of pairs."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One row of length 1 for each text."""

_BLOCK_CELLS = 4_000_000
_ROUNDING = 1e-5


def near_rows(
    left: Sequence[Vectors], right: Sequence[Vectors] | None, threshold: float
) -> Iterator[tuple[int, NDArray[np.intp], Vectors]]:
    """Each row of `left` that has near rows in `right`, with those and their scores. No `right` means earlier rows.

    An item may have several vectors, one in each array. It is as near to another as the least alike of them.
    """
    others = left if right is None else right
    if not len(others[0]):
        return
    height = max(1, min(512, _BLOCK_CELLS // len(others[0])))
    for start in range(0, len(left[0]), height):
        rows = slice(start, start + height)
        columns = slice(rows.stop if right is None else None)
        block = left[0][rows] @ others[0][columns].T
        for ours, theirs in zip(left[1:], others[1:], strict=True):
            np.minimum(block, ours[rows] @ theirs[columns].T, out=block)
        for row, scores in enumerate(block, start):
            near = np.flatnonzero(scores[: row if right is None else None] >= threshold - _ROUNDING)
            if len(near):
                yield row, near, np.minimum(scores[near], 1)
