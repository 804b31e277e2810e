"""Fit the weights in goldset/privacy/find/names/verdict.py, by logistic regression, and print them.

python -m tests.privacy.fit_weights ../shared/data/pii/agent.jsonl ../shared/data/pii/public.jsonl

It reads texts/tuning.txt besides the files that are named.
"""

import json
import sys
from pathlib import Path

import numpy as np

from goldset.privacy.find.analyzer import Analyzer
from goldset.privacy.find.document_scan import DocumentScan, Rules
from goldset.privacy.find.names.model import Tagger
from goldset.privacy.find.names.signs import signs
from goldset.privacy.text.document import Document
from goldset.privacy.text.folding import fold
from goldset.privacy.text.patterns import WORD, matches
from goldset.progress import silent
from tests.privacy.labelled_text import records

RIDGE = 1.0
# A missed name costs more than a lost product.
WEIGHT_OF_A_NAME = 2


def words(values):
    return {fold(word[0]) for value in values for word in matches(WORD, value)}


def examples(labelled, rules, tagger):
    """The signs of each candidate, whether it is a name, and a weight that lets no large set prevail."""
    for record in labelled:
        names = words(item["value"] for item in record["pii"] if item["type"] == "PERSON")
        others = words(item["value"] for item in record["pii"]) - names
        for text, share in {record["text"].lower(): 0.5, record["text"]: 1}.items():
            for passage in DocumentScan(rules, Document(text), (), False, ()).passages.values():
                tagger.read(passage.sentences.values())
                passage.take(tagger.tags)
                for word in passage.words:
                    is_name = fold(word.text) in names
                    is_unscored = record.get("unscored") and fold(word.text) not in words(record["keep"])
                    if word.is_candidate and fold(word.text) not in others and (is_name or not is_unscored):
                        yield signs(passage, word), is_name, share * min(1, 300 / len(labelled))


def fit(x, y, weight):
    beta = np.zeros(x.shape[1])
    for _ in range(30):
        p = 1 / (1 + np.exp(-x @ beta))
        curvature = (x.T * (weight * p * (1 - p))) @ x + RIDGE * np.eye(len(beta))
        beta -= np.linalg.solve(curvature, x.T @ (weight * (p - y)) + RIDGE * beta)
    return beta


def main(paths):
    analyzer, tagger = Analyzer({}), Tagger(None, None, silent)
    sets = [records("tuning"), *([*map(json.loads, Path(p).read_text("utf-8").splitlines())] for p in paths)]
    rows = [row for labelled in sets for row in examples(labelled, Rules(analyzer.find, analyzer.custom, ()), tagger)]
    x = np.array([list(found.values()) for found, _, _ in rows], float)
    y = np.array([is_name for _, is_name, _ in rows], float)
    weight = np.array([share * (WEIGHT_OF_A_NAME if is_name else 1) for _, is_name, share in rows])
    blind = x * [not sign.startswith("model") for sign in rows[0][0]]
    for sign, seeing, unseeing in zip(rows[0][0], fit(x, y, weight), fit(blind, y, weight), strict=True):
        print(f'    "{sign}": ({seeing:.1f}, {unseeing:.1f}),')


if __name__ == "__main__":
    main(sys.argv[1:])
