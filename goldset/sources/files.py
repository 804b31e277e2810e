"""From what a user typed (files, folders, globs, URLs, `-`) to things that can be opened."""

import glob
import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from goldset.errors import NotFoundError
from goldset.sources import remote

_GZIP = b"\x1f\x8b"


@dataclass(frozen=True, slots=True)
class Source:
    """A file, a URL or, with neither, standard input, which can be read only once."""

    path: Path | None
    url: str | None = None
    size: int = 0
    """In bytes as stored. 0 is unknown."""

    @property
    def name(self) -> str:
        return remote.shown(self.url) if self.url else str(self.path or "standard input")

    @contextmanager
    def open(self) -> Iterator[io.BufferedReader]:
        """The bytes, unpacked if they are gzip."""
        with ExitStack() as stack:
            stream: Any
            if self.url:
                stream = stack.enter_context(io.BufferedReader(remote.RemoteFile(self.url)))
            elif self.path:
                stream = stack.enter_context(self.path.open("rb"))
            else:
                stream = io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
                stack.callback(stream.detach)
            if stream.peek(2).startswith(_GZIP):
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield stream


def find_sources(arguments: Iterable[str | os.PathLike[str]]) -> list[Source]:
    """Each file once: arguments in the order given, and the files of a folder or a glob by name."""
    found: dict[str | None, Source] = {}
    for given in arguments:
        if (argument := os.fspath(given)) == "-":
            found.setdefault(None, Source(None))
        elif remote.is_url(argument):
            for url, size in remote.list_files(argument).items():
                found.setdefault(url, Source(None, url, size))
        else:
            for path in _expand(argument):
                found.setdefault(os.path.realpath(path), Source(path, size=path.stat().st_size if path.exists() else 0))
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
