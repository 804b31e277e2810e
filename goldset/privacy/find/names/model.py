"""The model that says, for each word of a sentence, how likely it is to be part of a person's name."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goldset.inference import ModelError, ModelFiles, Network, bert, load_tokenizer
from goldset.progress import Progress

DEFAULT_MODEL = "dslim/bert-base-NER-uncased@301540b48433e31000058882c971ddd7bc726547"
_PIECES_PER_WORD = 8

Sentence = tuple[str, ...]


class Tag(NamedTuple):
    person: float
    place: float
    other: float
    """That it names anything else, such as an organisation or a product."""


class Tagger:
    def __init__(self, name: str | None, root: Path | None, progress: Progress) -> None:
        files = ModelFiles(name or DEFAULT_MODEL, root, progress)
        files.get("config.json")
        config = files.settings("config.json")
        labels = {int(n): label.upper().split("-")[-1] for n, label in config.get("id2label", {}).items()}
        self._person = [n for n, label in labels.items() if label.startswith("PER") or _is_name_label(label)]
        self._place = [n for n, label in labels.items() if label in ("LOC", "LOCATION", "GPE", "CITY")]
        self._other = [n for n, label in labels.items() if label != "O" and n not in self._person + self._place]
        if not self._person:
            raise ModelError(f"The model {files.name} has no label for people, such as PER or PERSON.")
        ready = ("model.onnx", "onnx/model.onnx")
        path = files.get("model.safetensors", *ready) if bert.can_convert(config) else files.get(*ready)
        self._is_converted = path.suffix != ".onnx"
        self._network = Network(bert.converted(files, path) if self._is_converted else path)
        self._tokenizer, self._progress = load_tokenizer(files), progress
        self._ends = self._tokenizer.encode("").ids
        self._pieces: dict[str, list[int]] = {}
        self.tags: dict[Sentence, list[Tag]] = {}

    def read(self, sentences: Iterable[Sentence]) -> None:
        """Add these to `tags`. A sentence has at most 60 words."""
        new = [sentence for sentence in dict.fromkeys(sentences) if sentence not in self.tags]
        pieces = [[self._split(word) for word in sentence] for sentence in new]
        ids = [[*self._ends[:1], *(i for word in words for i in word), *self._ends[1:]] for words in pieces]
        for done, (place, logits) in enumerate(self._network.run(ids, batch=self._is_converted), 1):
            odds = np.exp(logits - logits.max(axis=1, keepdims=True))
            shares = odds / odds.sum(axis=1, keepdims=True)
            sums = [shares[:, labels].sum(axis=1) for labels in (self._person, self._place, self._other)]
            firsts = np.cumsum([len(self._ends[:1]), *map(len, pieces[place])])[:-1]
            self.tags[new[place]] = [Tag(*(float(share[i]) for share in sums)) for i in firsts]
            self._progress("Looking for names", done, len(new))

    def _split(self, word: str) -> list[int]:
        if word not in self._pieces:
            # The space marks the start of a word for tokenizers that work on bytes.
            ids = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
            self._pieces[word] = ids[:_PIECES_PER_WORD] or self._tokenizer.encode("?", add_special_tokens=False).ids
        return self._pieces[word]


def _is_name_label(label: str) -> bool:
    return label.replace("_", "") in ("NAME", "FIRSTNAME", "MIDDLENAME", "LASTNAME", "GIVENNAME", "SURNAME")
