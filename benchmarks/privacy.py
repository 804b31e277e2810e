"""The scrubber beside stock Presidio: CPU time on conversations, and leak and keep rates on labelled text.

What is not on this machine is left out, with a line on how to get it.
"""

import argparse
import importlib
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from goldset.errors import ScanError
from goldset.privacy import Scrubber
from tests.privacy.labelled_text import records

# tldextract reads this as it is imported, with Presidio. Stock Presidio would otherwise fetch a list of domains.
os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""

Scrub = Callable[[list[Any]], list[Any]]
OURS, STOCK = "goldset", "stock Presidio"
MOST_OF_STOCK_TIME = 0.5
RETAIL, SCORER = "data/tau_retail/trajectories.json", "tools/score_pii.py"


class Unavailable(Exception):
    """A system can't run here. The message says how to get it."""


def ours(*, patterns_only: bool) -> Scrub:
    scrubber = Scrubber(patterns_only=patterns_only)
    return lambda documents: [result.value for result in scrubber.scrub(documents)]


def stock() -> Scrub:
    import spacy
    from presidio_analyzer import AnalyzerEngine

    # Presidio would download it unasked.
    if not spacy.util.is_package("en_core_web_lg"):
        raise Unavailable("It needs spaCy's large model (425 MB): .venv/bin/python -m spacy download en_core_web_lg")
    engine = AnalyzerEngine()

    def blanked(value: Any) -> Any:
        if not isinstance(value, str):
            return [blanked(item) for item in value]
        for hit in engine.analyze(value, "en"):
            value = value[: hit.start] + "*" * (hit.end - hit.start) + value[hit.end :]
        return value

    return blanked


def systems() -> Iterator[tuple[str, Scrub]]:
    """Those that run here, loaded."""
    loaders = {
        OURS: partial(ours, patterns_only=False),
        f"{OURS} --patterns-only": partial(ours, patterns_only=True),
        STOCK: stock,
    }
    for name, load in loaders.items():
        try:
            scrub = load()
            scrub(["Ida Okafor, ida@example.com, 12 Elm Street"])
        except (Unavailable, ScanError) as error:
            print(f"Not measured: {name}. {error}", flush=True)
        else:
            yield name, scrub


def texts_of(message: dict[str, Any]) -> list[str]:
    arguments = [call["function"]["arguments"] for call in message.get("tool_calls") or ()]
    return [text for text in (message.get("content"), *arguments) if text and message["role"] != "system"]


def speed(shared: Path) -> bool:
    """Whether no target was missed. Every system gets the same strings."""
    has_retail = (shared / RETAIL).is_file()
    if has_retail:
        retail = json.loads((shared / RETAIL).read_text("utf-8"))
        conversations = [[text for message in one["traj"] for text in texts_of(message)] for one in retail]
    else:
        print(
            f"There is no {shared / RETAIL}, so the short texts of tests/privacy are timed, with no target.\n"
            "  For the real figure, save 60 retail runs from historical_trajectories in "
            "github.com/sierra-research/tau-bench there."
        )
        conversations = [[record["text"]] for record in records("tuning")]
    print(f"{len(conversations)} conversations, {sum(len(t) for c in conversations for t in c):,} characters")
    seconds = {}
    for name, scrub in systems():
        start = time.process_time()
        scrub(conversations)
        seconds[name] = time.process_time() - start
        print(f"{name:<26}{seconds[name]:6.1f} CPU s, after loading", flush=True)
    if not (has_retail and OURS in seconds and STOCK in seconds):
        return True
    share = seconds[OURS] / seconds[STOCK]
    print(f"{share:.2f} of stock Presidio's time; the target is at most {MOST_OF_STOCK_TIME}")
    return share <= MOST_OF_STOCK_TIME


def rates(shared: Path) -> None:
    if not (shared / SCORER).is_file():
        print(
            f"Not measured: leak and keep rates. They need {SCORER} and data/pii, which are kept outside this "
            f"repository and aren't in {shared}. Name their folder with --shared."
        )
        return
    sys.path.append(str((shared / SCORER).parent))
    scorer = importlib.import_module("score_pii")
    sets = {path.stem: scorer.load(path) for path in sorted(shared.glob("data/pii/*.jsonl"))}
    sets["held out"] = records("held_out")
    for name, scrub in systems():
        for label, gold in sets.items():
            verdicts = [scorer.judge(*pair) for pair in zip(gold, scrub([one["text"] for one in gold]), strict=True)]
            leaks = [piece is not None for values, _ in verdicts for _, _, piece in values]
            keeps = [kept for _, strings in verdicts for _, kept in strings]
            leak, keep = sum(leaks) / len(leaks), sum(keeps) / len(keeps)
            print(f"{name:<26}{label:<10}leak {leak:.3f}  keep {keep:.3f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"), help="the folder with data/ and tools/")
    parser.add_argument("--only", choices=("speed", "rates"))
    options = parser.parse_args()
    is_met = options.only == "rates" or speed(options.shared)
    if options.only != "speed":
        rates(options.shared)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
