"""IP addresses."""

import ipaddress
from collections.abc import Iterator

from goldset.privacy.text.patterns import find_spans
from goldset.privacy.text.spans import Span

_PUBLIC_SERVERS = {"8.8.8.8", "8.8.4.4", "1.1.1.1", "1.0.0.1", "9.9.9.9"}
DOCUMENTATION = [
    ipaddress.ip_network(block) for block in ("192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "2001:db8::/32")
]


def ip_addresses(text: str) -> Iterator[Span]:
    """Those of the open internet. A private or loopback address points at no one."""
    pattern = (
        r"(?<![\w.])\d{1,3}(?:\.\d{1,3}){3}(?!\w|\.\d)|(?i:(?<![\w])(?:[0-9a-f]{0,4}:){2,7}[0-9a-f]{1,4}(?![\w:]))"
    )
    for span in find_spans(pattern, text, "ip"):
        try:
            address = ipaddress.ip_address(value := span.of(text))
        except ValueError:
            continue
        is_open = address.is_global and not address.is_reserved and not address.is_multicast
        if (is_open and value not in _PUBLIC_SERVERS) or any(address in block for block in DOCUMENTATION):
            yield span
