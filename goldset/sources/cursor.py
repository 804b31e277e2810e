"""A position in a stream of text, of which only a window is in memory."""

import codecs
import io
import json
import re
import zlib

_CHUNK = 1 << 16
_VISIBLE = re.compile(r"[^ \t\r\n\ufeff]")  # Files joined with `cat` have a byte order mark in the middle.


class Cursor:
    def __init__(self, stream: io.BufferedIOBase, text: str = "") -> None:
        self.text = text
        self.at = 0
        self.line = 1
        self.column = 1
        self.damaged = False
        """Whether the stream broke off before its end."""
        self._stream = stream
        self._unread: list[str] = []
        """What `narrow` gave back, the nearest piece last."""
        self._decoder: codecs.IncrementalDecoder | None = None

    @property
    def ahead(self) -> int:
        return len(self.text) - self.at

    def read(self, size: int = 1) -> bool:
        """Widen the window by at least `size` characters or to the end. False if there was no more."""
        pieces = []
        while size > 0 and (piece := self._piece()) is not None:
            pieces.append(piece)
            size -= len(piece)
        if pieces:
            self.text, self.at = "".join([self.text[self.at :], *pieces]), 0
        return bool(pieces)

    def narrow(self) -> None:
        """Make a wide window small again. What lies ahead is read anew."""
        if len(self.text) > 2 * _CHUNK:
            starts = range(self.at, len(self.text), _CHUNK)
            self._unread += [self.text[start : start + _CHUNK] for start in reversed(starts)]
            self.text, self.at = "", 0

    def locate(self, index: int) -> tuple[int, int]:
        """The line and column of a character ahead."""
        if lines := self.text.count("\n", self.at, index):
            return self.line + lines, index - self.text.rfind("\n", self.at, index)
        return self.line, self.column + index - self.at

    def move(self, index: int) -> None:
        self.line, self.column = self.locate(index)
        self.at = index

    def seek(self, pattern: re.Pattern[str], longest: int = 1) -> bool:
        """Move to the last character of the next match, or to the end if there is none."""
        while not (match := pattern.search(self.text, self.at)):
            self.move(max(self.at, len(self.text) - longest))
            if not self.read():
                self.move(len(self.text))
                return False
        self.move(match.end() - 1)
        return True

    def peek(self) -> str:
        """Skip white space and give the next character, or "" at the end."""
        if self.text.startswith("{", self.at):
            return "{"
        return self.text[self.at] if self.seek(_VISIBLE) else ""

    def _piece(self) -> str | None:
        if self._unread:
            return self._unread.pop()
        try:
            data = b"" if self.damaged else self._stream.read1(_CHUNK)
            # Bad bytes become surrogates, so that they spoil one record and not the file.
            self._decoder = self._decoder or codecs.getincrementaldecoder(json.detect_encoding(data))("surrogateescape")
            return self._decoder.decode(data) if data else None
        except (OSError, EOFError, zlib.error, UnicodeError):
            self.damaged = True
            return None
