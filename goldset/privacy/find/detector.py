"""The recognizers and the model, with what they have already read."""

from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

from goldset.model.privacy import PrivacySettings
from goldset.privacy.find.analyzer import Analyzer
from goldset.privacy.find.document_scan import DocumentScan, Rules
from goldset.privacy.find.names.model import Tagger
from goldset.privacy.text.document import Document, Found
from goldset.privacy.text.spans import Value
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
        scans = [
            DocumentScan(self._rules, document, surrogates, keep_reserved, extra) for document, surrogates in pairs
        ]
        if self._tagger:
            passages = [passage for scan in scans for passage in scan.passages.values()]
            self._tagger.read(sentence for passage in passages for sentence in passage.sentences.values())
            for passage in passages:
                passage.take(self._tagger.tags)
        return [scan.result(with_model=self._tagger is not None) for scan in scans]
