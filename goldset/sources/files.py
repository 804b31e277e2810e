"""From what a user typed (files, folders, globs, `-`) to things that can be opened."""

import glob
import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from goldset.errors import NotFoundError

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Source:
    path: Path | None
    """None is standard input, which can be read only once."""

    @property
    def name(self) -> str:
        return "standard input" if self.path is None else str(self.path)

    @contextmanager
    def open(self) -> Iterator[io.BufferedIOBase]:
        """The bytes, unpacked if they are gzip."""
        with ExitStack() as stack:
            if self.path is None:
                stream = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
                stack.callback(stream.detach)
            else:
                stream = stack.enter_context(self.path.open("rb"))
            yield stack.enter_context(gzip.GzipFile(fileobj=stream)) if stream.peek(2).startswith(_GZIP) else stream


def find_sources(arguments: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Each file once: arguments in the order given, and the files of a folder or a glob by name."""
    found: dict[str | None, Source] = {}
    for argument in map(os.fspath, arguments):
        for path in [None] if argument == "-" else _expand(argument):
            found.setdefault(os.path.realpath(path) if path else None, Source(path))
    return list(found.values())


def _expand(argument: str) -> list[Path]:
    pattern = os.path.expanduser(argument)  # noqa: PTH111 (pathlib raises for an unknown ~user)
    matches = [pattern] if os.path.lexists(pattern) else sorted(glob.glob(pattern, recursive=True))  # noqa: PTH207
    if not matches:
        raise NotFoundError(f"{argument}: no such file or folder. Check the path.")
    if files := [file for match in matches for file in _files(Path(match))]:
        return files
    raise NotFoundError(f"{argument}: there are no files in it. Name a file, or a folder that holds some.")


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = (file for file in path.rglob("*") if not any(p.startswith(".") for p in file.relative_to(path).parts))
    return sorted(file for file in inside if file.is_file())
