"""Run a sentence-embedding model: the mean of its token vectors."""

import re
import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from goldset.inference import ModelError, ModelFiles, Network, load_tokenizer
from goldset.model.text import normalise
from goldset.similarity.search import Vectors

_MOST_TOKENS = 256
_MOST_CHARACTERS = 4000
_DEFAULT_WIDTH = 384
_LETTER = re.compile(r"[^\W\d_]")
_LATIN = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff]")


class Encoder:
    def __init__(self, files: ModelFiles, *, latin_only: bool) -> None:
        self._name, self._latin_only = files.name, latin_only
        self._tokenizer = load_tokenizer(files)
        self._network = Network(files.get("onnx/model.onnx", "model.onnx"))

    def encode(self, texts: Sequence[str]) -> Iterator[tuple[int, Vectors]]:
        """Each text's position and vector, in no set order. Of a long text, the start and the end count."""
        texts = [_ends(text) for text in texts]
        places, sequences = [], []
        for place, text in enumerate(texts):
            # To a model of English, all texts in another script look alike.
            if self._latin_only and 2 * len(_LATIN.findall(text)) <= len(_LETTER.findall(text)):
                yield place, _spelling(text)
            else:
                ids, half = list(self._tokenizer.encode(text).ids), _MOST_TOKENS // 2
                places.append(place)
                sequences.append(ids if len(ids) <= _MOST_TOKENS else ids[:half] + ids[-half:])
        for number, output in self._network.run(sequences):
            if output.ndim > 2:
                raise ModelError(f"{self._name} is not a sentence-embedding model.")
            yield places[number], _unit(np.atleast_2d(output).mean(axis=0))


def _ends(text: str) -> str:
    half = _MOST_CHARACTERS // 2
    short = text if len(text) <= _MOST_CHARACTERS else f"{text[:half]} {text[-half:]}"
    return short.encode(errors="replace").decode()


def _spelling(text: str) -> Vectors:
    """The text's pairs of characters, hashed into a vector."""
    vector, padded = np.zeros(_DEFAULT_WIDTH, np.float32), f" {normalise(text)} "
    for pair in {padded[start : start + 2] for start in range(len(padded) - 1)}:
        code = zlib.crc32(pair.encode())
        vector[(code >> 1) % _DEFAULT_WIDTH] += 1 if code & 1 else -1
    return _unit(vector)


def _unit(vector: Vectors) -> Vectors:
    return vector / np.float32(np.linalg.norm(vector) or 1)
