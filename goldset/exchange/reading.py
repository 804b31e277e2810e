"""Files in, cases out, with an account of how each file was read."""

import glob
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from goldset.bulk import collector_paused
from goldset.errors import InvalidError
from goldset.exchange import tables
from goldset.exchange.cases import Cases
from goldset.exchange.containers import read_parts
from goldset.exchange.layout import Layout
from goldset.exchange.limits import MAX_DEPTH, UnreadableError
from goldset.exchange.mapping import Columns
from goldset.exchange.mapping.columns import fold
from goldset.exchange.rows import FileReport, Found, Json, Row, Table
from goldset.model.problem import Problem
from goldset.model.text import count, did_you_mean
from goldset.sources import Record, Source


@dataclass
class Reading:
    found: list[Found] = field(default_factory=list)
    files: list[FileReport] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@collector_paused()
def read_files(sources: Iterable[Source], chosen: Mapping[str, str]) -> Reading:
    """`chosen` has the user's field for a column."""
    reading, columns = Reading(), Columns(chosen)
    files = _Files(columns, reading.problems)
    layout = Layout(columns, files)
    for source in (sources := list(sources)):
        files.load(source)
    for source in sources:
        report, cases = FileReport(source.name), Cases(layout, columns)
        files.current, problems = source, list[Problem]()
        for row in _rows(files.load(source), layout, source.name):
            problems += [row] if isinstance(row, Problem) else cases.add(row)
            report.format = getattr(row, "format", "") or report.format
        found = cases.found
        report.cases, report.mapping = len(found), cases.mapping()
        report.format = "goldset" if found and all(case.is_ours for case in found) else report.format
        reading.found += found
        reading.files.append(report)
        reading.problems += problems
    _require_seen(columns, reading)
    reading.problems += _spellings(reading.found)
    included = {source.name for source in files.included}
    if included & {source.name for source in sources}:  # Read as part of another file, it isn't read alone as well.
        return read_files([source for source in sources if source.name not in included], chosen)
    return reading


def grouped(problems: Iterable[Problem]) -> Iterator[Problem]:
    """The same cause in one file is said once."""
    places = defaultdict[tuple[str, str], list[str]](list)
    for problem in problems:
        places[problem.where.partition(", ")[0], problem.cause].append(problem.where)
    for (_, cause), (first, *others) in places.items():
        yield Problem(f"{first} and {count(len(others), 'other place')}" if others else first, cause)


def _rows(records: list[Record], layout: Layout, name: str) -> Iterator[Row | Problem]:
    if records and all(isinstance(record.value, list) and record.in_array for record in records):
        records = [Record([record.value for record in records], name)]
    for record in records:
        whole = len(records) == 1 and not record.in_array
        try:
            yield from layout.rows(record.value, name if whole else record.where, whole=whole)
        except UnreadableError as error:
            yield Problem(name, str(error))
        except RecursionError:
            yield Problem(record.where, f"is nested more than {MAX_DEPTH} levels deep. Flatten it.")


def _spellings(found: list[Found]) -> Iterator[Problem]:
    """Each spelling of a category would be a capability of its own."""
    first: dict[str, tuple[str, str]] = {}
    for case in found:
        if isinstance(category := case.fields.get("metadata.category"), str):
            spelling, where = first.setdefault(fold(category), (category, case.where))
            if spelling != category:
                yield Problem(case.where, f"its category is that of {where}, spelled otherwise. Both were kept.")


def _require_seen(columns: Columns, reading: Reading) -> None:
    names = {column for report in reading.files for column in report.mapping}
    for column in columns.unseen.values():
        unread = "".join(f"\n{problem}" for problem in grouped(reading.problems)) if not names else ""
        raise InvalidError(f"--map: no file has the column {column!r}{did_you_mean(column, names) or '.'}{unread}")


class _Files:
    def __init__(self, columns: Columns, problems: list[Problem]) -> None:
        self.current = Source(None)
        self.included: set[Source] = set()
        self._columns, self._problems = columns, problems
        self._records: dict[Source, list[Record]] = {}
        self._indexes: dict[object, tuple[int, dict[str, Json]]] = {}
        self._beside: dict[tuple[Source, str], list[Record]] = {}

    @property
    def name(self) -> str:
        return Path(self.current.name).name

    def load(self, source: Source) -> list[Record]:
        if source not in self._records:
            self._records[source] = records = []
            for part in self._parts(source):
                self._problems.append(part) if isinstance(part, Problem) else records.append(part)
        return self._records[source]

    def beside(self, pattern: str) -> list[Record]:
        """A file from elsewhere can't make goldset read what lies outside its folder."""
        if (key := (self.current, pattern)) not in self._beside:
            folder = self.current.path.parent if self.current.path else None
            paths = [folder / name for name in sorted(glob.glob(pattern, root_dir=folder))] if folder else []  # noqa: PTH207
            inside = [p for p in paths if folder and p.is_file() and p.resolve().is_relative_to(folder.resolve())]
            sources = [Source(path, size=path.stat().st_size) for path in inside if path != self.current.path]
            self.included.update(sources)
            self._beside[key] = [record for source in sources for record in self.load(source)]
        return self._beside[key]

    def by_id(self, wanted: Callable[[Json], bool]) -> dict[str, Json]:
        if self._indexes.get(wanted, (0,))[0] != len(self._records):
            values = (record.value for records in self._records.values() for record in records)
            index = {str(value["id"]): value for value in values if isinstance(value, dict) and wanted(value)}
            self._indexes[wanted] = len(self._records), index
        return self._indexes[wanted][1]

    def _parts(self, source: Source) -> Iterator[Record | Problem]:
        rate = partial(tables.rate, columns=self._columns)
        parts = list(read_parts(source, rate))
        sheets = [part for part in parts if isinstance(part, Table)]
        understood = sum(map(bool, map(rate, sheets)))
        for part in parts:
            for one in (
                tables.read_table(part, self._columns, alone=not understood) if isinstance(part, Table) else [part]
            ):
                if (
                    isinstance(part, Table)
                    and isinstance(one, Record)
                    and understood > 1
                    and "goldset" not in one.value
                ):
                    one.value.setdefault("sheet", part.sheet)
                yield one
