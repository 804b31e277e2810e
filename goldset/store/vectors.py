"""The cache of the open split's embeddings: hashes of texts and their vectors, never the texts."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from goldset.store.transaction import write_atomically


@dataclass(frozen=True)
class VectorFile:
    path: Path
    writable: bool

    def read(self, model: str) -> dict[bytes, NDArray[np.float16]]:
        """Nothing, if the file is missing, damaged or another model's."""
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), self.path.open("rb") as file:
            saved = np.load(file)
            if saved["model"] == model:
                return dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
        return {}

    def write(self, model: str, vectors: dict[bytes, NDArray[np.float16]]) -> None:
        if self.writable:
            content = io.BytesIO()
            np.savez(content, model=model, keys=np.array(list(vectors), "V16"), vectors=list(vectors.values()))
            with suppress(OSError):
                write_atomically(self.path, content.getvalue())
