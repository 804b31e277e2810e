"""A cache of embeddings: hashes of texts and their vectors, never the texts."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import pyrage
from numpy.typing import NDArray

from goldset.store import keys
from goldset.store.transaction import write_atomically


@dataclass(frozen=True)
class VectorFile:
    path: Path
    writable: bool
    recipients: list[str] | None = None
    """For sealed entries, since a vector gives its text away: the file is encrypted to these keys."""

    def read(self, model: str) -> dict[bytes, NDArray[np.float16]]:
        """Nothing, if the file is missing, damaged, another model's or for other keys."""
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile, pyrage.DecryptError):
            content = self.path.read_bytes()
            if self.recipients is not None:
                content = pyrage.decrypt(content, keys.identities())
            saved = np.load(io.BytesIO(content))
            if saved["model"] == self._label(model):
                return dict(zip(saved["keys"].tolist(), saved["vectors"], strict=True))
        return {}

    def write(self, model: str, vectors: dict[bytes, NDArray[np.float16]]) -> None:
        if not self.writable or self.recipients == []:
            return
        buffer = io.BytesIO()
        np.savez(buffer, model=self._label(model), keys=np.array(list(vectors), "V16"), vectors=list(vectors.values()))
        content = buffer.getvalue()
        if self.recipients is not None:
            content = pyrage.encrypt(content, keys.parse_recipients(self.recipients))
        with suppress(OSError):
            write_atomically(self.path, content)

    def _label(self, model: str) -> str:
        """Other recipients make it another file, so that a removed key soon opens it no longer."""
        return " ".join([model, *keys.hashes(self.recipients or ())])
