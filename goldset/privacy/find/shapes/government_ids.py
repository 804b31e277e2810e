"""Government ids that have a layout or a checksum of their own."""

from collections.abc import Iterator
from importlib import import_module

from goldset.privacy.text.patterns import find_spans
from goldset.privacy.text.spans import Span

_NATIONAL = {
    r"\d{3}\.\d{3}\.\d{3}-\d\d": "br.cpf",
    r"[12] ?\d\d ?[01]\d ?\d[\dAB] ?\d{3} ?\d{3} ?\d\d": "fr.nir",
    r"[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d": "mx.curp",
    r"\d{17}[\dX]": "cn.ric",
    r"[2-9]\d{3} \d{4} \d{4}": "in_.aadhaar",
    r"\d{6}(?:\d\d)?[-+]\d{4}": "se.personnummer",
    r"756\.\d{4}\.\d{4}\.\d\d": "ch.ssn",
    r"\d\d?\.\d{3}\.\d{3}-[\dK]": "cl.rut",
    r"\d{3}[ -]\d{3}[ -]\d{3}": "ca.sin",
}


def national_ids(text: str) -> Iterator[Span]:
    yield from find_spans(r"(?<![\w-])\d{3}([ -])\d\d\1\d{4}(?!\w|-\w)", text, "government_id")
    for pattern, module in _NATIONAL.items():
        for span in find_spans(rf"(?<![\w.-]){pattern}(?!\w|[ .-]\d)", text, "government_id"):
            if import_module(f"stdnum.{module}").is_valid(span.of(text)):
                yield span
