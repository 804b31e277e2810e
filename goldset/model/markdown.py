"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

# An underscore inside a word, as in get_order, means nothing to Markdown.
_MARKUP = re.compile(r"[\\`*\[\]<>|#&~$]|!(?=\d)|(?<![^\W_])_|_(?![^\W_])")
# A forge makes a link of a mention or a bare address, but not of one with an invisible joiner in it.
_LINK = re.compile(r"@(?=[A-Za-z])|:(?=//)|www(?=\.)")


def escape(text: str) -> str:
    """One line that shows just this text, also in a comment on GitHub or GitLab."""
    line = _MARKUP.sub(r"\\\g<0>", " ".join(text.split()))
    return _LINK.sub("\\g<0>\u2060", line)


def bullets(texts: Iterable[str]) -> str:
    return "\n".join(f"- {escape(text)}" for text in texts)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return markup_table(header, ([escape(str(cell)) for cell in row] for row in rows))


def markup_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """For cells that are Markdown already."""
    head, *body = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])
