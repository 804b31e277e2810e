"""Tables in text, as CSV or Markdown, whose headings label the cells below them."""

from collections.abc import Iterator

from goldset.privacy.find.labels.meaning import kind_of_keys
from goldset.privacy.find.labels.values import whole_value
from goldset.privacy.text.patterns import fullmatch, matches
from goldset.privacy.text.spans import BUSINESS, Span


def cells(text: str) -> Iterator[Span]:
    if "\n" not in text:
        return
    for separator in (s for s in ",;\t|" if s in text):
        kinds: list[str | None] = []
        for line in matches(r"[^\r\n]+", text):
            row = list(matches(rf'(?:^|(?<=[{separator}]))(?: *"(?P<cell>[^"]*)"|(?P<cell>[^{separator}]*))', line[0]))
            if len(row) != len(kinds):
                kinds = headings([cell["cell"].strip(" *") for cell in row])
                continue
            for cell, kind in zip(row, kinds, strict=True):
                offset = line.start() + cell.start("cell")
                if kind == BUSINESS and fullmatch(r" *[\w#-]+ *", cell["cell"]):
                    yield Span(offset, offset + len(cell["cell"]), BUSINESS)
                yield from (Span(offset + a, offset + b, found) for a, b, found in whole_value(cell["cell"], kind))


def headings(names: list[str]) -> list[str | None]:
    if len(names) < 2 or not all(fullmatch(r"(?:[\p{L}_#.-]+\d? ?){0,3}", name[:60]) for name in names):
        return []
    return [kind_of_keys((name,), frozenset(names)) for name in names]
