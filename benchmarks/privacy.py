"""The scrubber beside stock Presidio: CPU time on conversations, and leak and keep rates on labelled text.

Run: python -m benchmarks.privacy [SHARED [speed|rates]]
SHARED, by default ../shared, holds data/tau_retail, data/pii and tools/score_pii.py.
Stock Presidio needs spaCy's en_core_web_lg installed.
"""

import importlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from goldset.privacy import Scrubber
from tests.privacy.labelled_text import records

# tldextract reads this as it is imported, with Presidio. Stock Presidio would otherwise fetch a list of domains.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

Scrub = Callable[[list[Any]], list[Any]]


def ours(*, patterns_only: bool) -> Scrub:
    scrubber = Scrubber(patterns_only=patterns_only)
    return lambda documents: [result.value for result in scrubber.scrub(documents)]


def stock() -> Scrub:
    import spacy
    from presidio_analyzer import AnalyzerEngine

    if not spacy.util.is_package("en_core_web_lg"):
        sys.exit("Install spaCy's en_core_web_lg first, which stock Presidio would download unasked.")
    engine = AnalyzerEngine()

    def blanked(value: Any) -> Any:
        if not isinstance(value, str):
            return [blanked(item) for item in value]
        for hit in engine.analyze(value, "en"):
            value = value[: hit.start] + "*" * (hit.end - hit.start) + value[hit.end :]
        return value

    return blanked


SYSTEMS: dict[str, Callable[[], Scrub]] = {
    "goldset": lambda: ours(patterns_only=False),
    "goldset --patterns-only": lambda: ours(patterns_only=True),
    "stock Presidio": stock,
}


def speed(shared: Path) -> None:
    """Both get the same strings: each message's text and each call's arguments."""
    conversations = [
        [
            text
            for message in record["traj"]
            for text in (message.get("content"), *(c["function"]["arguments"] for c in message.get("tool_calls") or ()))
            if text and message["role"] != "system"
        ]
        for record in json.loads((shared / "data/tau_retail/trajectories.json").read_text("utf-8"))
    ]
    print(f"{len(conversations)} conversations, {sum(len(t) for c in conversations for t in c):,} characters")
    for name, load in SYSTEMS.items():
        scrub = load()
        scrub(["Ida Okafor, ida@example.com, 12 Elm Street"])
        start = time.process_time()
        scrub(conversations)
        print(f"{name:<26}{time.process_time() - start:6.1f} CPU s, after loading", flush=True)


def rates(shared: Path) -> None:
    sys.path.append(str(shared / "tools"))
    scorer = importlib.import_module("score_pii")
    sets = {name: scorer.load(shared / f"data/pii/{name}.jsonl") for name in ("agent", "public", "reports")}
    for name, load in SYSTEMS.items():
        scrub = load()
        for label, gold in (sets | {"held out": records("held_out")}).items():
            verdicts = [scorer.judge(*pair) for pair in zip(gold, scrub([one["text"] for one in gold]), strict=True)]
            leaks = [piece is not None for values, _ in verdicts for _, _, piece in values]
            keeps = [kept for _, strings in verdicts for _, kept in strings]
            print(
                f"{name:<26}{label:<10}leak {sum(leaks) / len(leaks):.3f}  keep {sum(keeps) / len(keeps):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    if len(sys.argv) > 1 and not Path(sys.argv[1]).is_dir():
        sys.exit(__doc__)
    for part in sys.argv[2:] or ("speed", "rates"):
        {"speed": speed, "rates": rates}[part](Path(sys.argv[1] if len(sys.argv) > 1 else "../shared"))
