"""Texts as vectors. Embedding writes nothing: only `caching` does, and only for the texts that it is given."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from goldset.errors import GoldsetError
from goldset.model.hashes import digest
from goldset.model.similarity import SimilaritySettings
from goldset.progress import Progress, silent
from goldset.similarity.search import Vectors

if TYPE_CHECKING:
    from goldset.similarity.encoder import Encoder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
_RECIPE = 1
"""Raise it when the same model would give other vectors, so that cached ones are dropped."""

Known = dict[bytes, NDArray[np.float16]]
"""Vectors by a 16-byte hash of their text."""


class SimilarityError(GoldsetError):
    """The embedding model can't be fetched or run."""


class Cache(Protocol):
    def read(self, model: str) -> Known: ...
    def write(self, model: str, vectors: Known) -> None: ...


class Embedder:
    """The model is loaded when the first text comes that isn't cached. `cache` is only read."""

    def __init__(
        self,
        settings: SimilaritySettings,
        *,
        root: Path | None = None,
        cache: Cache | None = None,
        progress: Progress = silent,
    ) -> None:
        self._name, self._root, self._progress = settings.model or DEFAULT_MODEL, root, progress
        self._known = cache.read(self._identity) if cache else {}

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text, so that a dot product is a cosine."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        self.prepare(texts)
        vectors = np.array([self._known[_key(text)] for text in texts]).astype(np.float32)
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
        return vectors

    def prepare(self, texts: Iterable[str]) -> None:
        """Embed in one go, with one progress bar, what will be asked for in parts."""
        missing = {key: text for text in texts if (key := _key(text)) not in self._known}
        if not missing:
            return
        from goldset.inference import ModelError

        keys = list(missing)
        try:
            for done, (place, vector) in enumerate(self._encoder.encode(list(missing.values())), 1):
                # Rounded as the cache rounds, so that a second run finds what the first found.
                self._known[keys[place]] = vector.astype(np.float16)
                self._progress("Comparing meanings", done, len(keys))
        except ModelError as error:
            fix = "Go online once, or name a folder with an ONNX model as similarity.model in goldset.yaml."
            raise SimilarityError(f"{error} {fix}") from None

    @contextmanager
    def caching(self, cache: Cache, texts: Iterable[str]) -> Iterator[None]:
        """Afterwards, also if interrupted, the cache holds what is known of these texts, and no more."""
        saved = cache.read(self._identity)
        self._known |= saved
        try:
            yield
        finally:
            wanted = {key: self._known[key] for key in map(_key, texts) if key in self._known}
            if wanted.keys() != saved.keys():
                cache.write(self._identity, wanted)

    @cached_property
    def _identity(self) -> str:
        weights = sorted(((self._root or Path()) / Path(self._name).expanduser()).glob("**/*.onnx"))
        return digest(_RECIPE, self._name, [path.stat().st_mtime_ns for path in weights if path.exists()])

    @cached_property
    def _encoder(self) -> "Encoder":
        from goldset.inference import ModelFiles
        from goldset.similarity.encoder import Encoder

        return Encoder(ModelFiles(self._name, self._root, self._progress), latin_only=self._name == DEFAULT_MODEL)


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()[:16]
