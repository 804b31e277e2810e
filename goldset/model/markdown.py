"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word, as in get_order, means nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]<>|#&~]|(?<![^\W_])_|_(?![^\W_])")


def escape(text: str) -> str:
    """One line that shows just this text."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {escape(text)}" for text in texts)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return markup_table(header, ([escape(str(cell)) for cell in row] for row in rows))


def markup_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """For cells that are Markdown already."""
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])
