"""The back end of an invented outdoor shop: the tools that the agent calls."""

import difflib
import json
import re
from pathlib import Path
from typing import Any

_LINES = Path(__file__).with_name("chunks.jsonl").read_text(encoding="utf-8").splitlines()
CHUNKS = {chunk["id"]: chunk["text"] for chunk in map(json.loads, _LINES)}

_ITEMS = [("two-person tent", 249), ("rain jacket", 120), ("hiking boots", 165), ("camping stove", 58)]
_STATUSES = {"1": "processing", "2": "shipped", "3": "delivered"}
_COMMON = frozenset("afternoon and any are can does for have how our the what with you your".split())


class ToolError(Exception):
    pass


def stems(text: str) -> set[str]:
    return {word[:4] for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in _COMMON}


def respelled(query: str) -> str:
    """Each word as the help centre spells it, where it has a very similar one."""
    known = sorted({word for text in CHUNKS.values() for word in re.findall(r"[a-z]{5,}", text.lower())})
    return re.sub(
        r"[a-z]{5,}", lambda word: [*difflib.get_close_matches(word[0], known, 1, 0.82), word[0]][0], query.lower()
    )


def search_docs(query: str) -> list[dict[str, str]]:
    """The two chunks that share most words with the query. A rare word counts for more."""
    index = {id: stems(text) for id, text in CHUNKS.items()}
    weights = {stem: 1 / n for stem in stems(respelled(query)) if (n := sum(stem in words for words in index.values()))}
    scores = {id: sum(weights.get(stem, 0) for stem in sorted(words)) for id, words in index.items()}
    ranked = sorted((id for id in scores if scores[id] > 0.6 * max(scores.values())), key=lambda id: -scores[id])
    return [{"chunk_id": id, "text": CHUNKS[id]} for id in ranked[:2]]


def get_order(order_id: str) -> dict[str, Any]:
    """An order's first digit gives its status, and its last its item."""
    if order_id[2] not in _STATUSES:
        raise ToolError("Error: order not found")
    item, total = _ITEMS[int(order_id[-1]) % len(_ITEMS)]
    return {"order_id": order_id, "status": _STATUSES[order_id[2]], "item": item, "total": total}


def cancel_order(order_id: str) -> dict[str, Any]:
    return {"order_id": order_id, "status": "cancelled"}


def issue_refund(order_id: str, reason: str) -> dict[str, Any]:
    return {"order_id": order_id, "status": "refunded", "amount": get_order(order_id)["total"]}


def send_email(recipient: str, subject: str, body: str) -> dict[str, Any]:
    return {"status": "success"}


def escalate_to_human(summary: str) -> dict[str, Any]:
    return {"status": "queued", "wait_minutes": 5}


TOOLS = {
    tool.__name__: tool for tool in (search_docs, get_order, cancel_order, issue_refund, send_email, escalate_to_human)
}
