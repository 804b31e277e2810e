"""An export for a runner that comes back: the entry that travelled with it, changed as the runner's own fields were."""

from typing import Any

from goldset.errors import InvalidError
from goldset.exchange.formats import WRITERS
from goldset.exchange.layout import Layout
from goldset.exchange.mapping import Columns, fill
from goldset.exchange.mapping.values import structured
from goldset.exchange.paths import EXTRA, flatten
from goldset.exchange.rows import Json, Row
from goldset.exchange.writing import PREFIX, Sample, Stamp
from goldset.model.entry import Entry


def restore(fields: Json, layout: Layout, columns: Columns) -> Json | None:
    """None unless the fields carry a valid entry."""
    extra = fields.get(EXTRA, {})
    carried: Any = structured(extra.get(f"{PREFIX}entry"))
    if not (writer := WRITERS.get(str(extra.get(f"{PREFIX}format")))):
        return None
    try:
        entry = Entry.parse(carried, "")
    except InvalidError:
        return None
    stamp = Stamp(*(str(extra.get(PREFIX + name)) for name in ("dataset", "version", "sha256")))
    rows = layout.rows(writer.row(Sample(entry, stamp, writer.name)), "", whole=False)
    written = next((fill(row, columns).fields for row in rows if isinstance(row, Row)), {})
    restored = _with_changes(flatten(carried), written, fields)
    added = _with_changes(restored.get(EXTRA, {}), written.get(EXTRA, {}), extra)
    added = {key: value for key, value in added.items() if not key.startswith(PREFIX) or key in entry.metadata.extra}
    return restored | ({EXTRA: added} if added else {})


def _with_changes(base: Json, before: Json, after: Json) -> Json:
    changed = {name for name in before.keys() | after.keys() if name != EXTRA and before.get(name) != after.get(name)}
    return {k: v for k, v in base.items() if k not in changed} | {k: v for k, v in after.items() if k in changed}
