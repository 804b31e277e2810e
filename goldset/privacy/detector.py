"""The recognizers and the model, with what they have already read."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from goldset.model.privacy import PrivacySettings
from goldset.privacy.analyzer import Analyzer
from goldset.privacy.document import Document, Found
from goldset.privacy.inquiry import Inquiry, Rules, Value
from goldset.privacy.tagger import Tagger
from goldset.progress import Progress


class Detector:
    def __init__(self, settings: PrivacySettings, root: Path | None, patterns_only: bool, progress: Progress) -> None:
        self._tagger = None if patterns_only else Tagger(settings.model, root, progress)
        analyzer = Analyzer(settings.patterns)
        self._rules = Rules(lru_cache(maxsize=100_000)(analyzer.find), analyzer.custom, settings.allow)

    def find(
        self,
        documents: Sequence[Document],
        known: Sequence[Collection[str]],
        keep_reserved: bool,
        extra: Collection[Value] = (),
    ) -> list[Found]:
        """`extra` are values that are known to be personal. The model reads for all documents at once."""
        pairs = zip(documents, known, strict=True)
        inquiries = [Inquiry(self._rules, document, surrogates, keep_reserved, extra) for document, surrogates in pairs]
        if self._tagger:
            passages = [passage for inquiry in inquiries for passage in inquiry.passages.values()]
            self._tagger.read(sentence for passage in passages for sentence in passage.sentences.values())
            for passage in passages:
                passage.take(self._tagger.tags)
        return [inquiry.result(with_model=self._tagger is not None) for inquiry in inquiries]
