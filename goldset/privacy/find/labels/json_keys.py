"""What the keys around a value, or the heading of its column, announce."""

from collections import defaultdict
from collections.abc import Sequence

from goldset.privacy.find.labels.meaning import kind_of_keys, kind_of_label
from goldset.privacy.find.labels.tables import headings
from goldset.privacy.text.document import Field
from goldset.privacy.text.patterns import search


def announced_kinds(fields: Sequence[Field]) -> list[str | None]:
    """For each field, the kind that its keys or its column's heading announce."""
    kinds = [_of_key(field) if field.form == "key" else kind_of_keys(*place_of(field)) for field in fields]
    rows = defaultdict(list)
    for place, field in enumerate(fields):
        if field.row is not None:
            rows[field.row].append(place)
    by_width: dict[int, tuple[list[int], list[str | None]]] = {}
    for row in rows.values():
        if any(columns := headings([fields[place].text for place in row])):
            by_width.setdefault(len(row), (row, columns))
    for row in rows.values():
        heading, columns = by_width.get(len(row), (row, []))
        for place, kind in zip(row, columns if heading is not row else [], strict=False):
            is_word = fields[place].text.isidentifier() and kind_of_label(fields[place].text)
            kinds[place] = kinds[place] if is_word else kind or kinds[place]
    return kinds


def place_of(field: Field) -> tuple[tuple[str, ...], frozenset[str]]:
    """Siblings matter only beside a name, and an object may have thousands."""
    is_name = field.keys and len(field.siblings) < 200 and search(r"(?i)n[ao]m|title", field.keys[-1])
    return field.keys[-2:], frozenset(field.siblings if is_name else ())


def _of_key(field: Field) -> str | None:
    """The keys of `{"customers": {...}}` are customers."""
    owner = kind_of_label(field.keys[-1].removesuffix("s")) if field.keys and field.keys[-1].endswith("s") else None
    return "account_id" if owner in ("role", "account_id") and search(r"\d{3}", field.text) else None
