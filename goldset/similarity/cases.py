"""When two cases are near each other.

Their queries must be alike, and they must have the same context and the same injected faults. A later turn means
little alone ("Yes, go ahead"), so there the conversations must be alike too, and the expected calls the same.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from goldset.model.entry import Case
from goldset.model.hashes import digest, expectation_hash
from goldset.model.similarity import Group, Member
from goldset.similarity.embedder import Embedder
from goldset.similarity.search import Vectors, near_rows


def case_texts(case: Case) -> list[str]:
    """What is embedded: the query and, in a later turn, what the user said before and the reply that it answers."""
    said = [message.content for message in case.history if message.role == "user"]
    replies = [message.content for message in case.history if message.role == "assistant" and message.content]
    return [case.query, "\n".join(said + replies[-1:])] if said or replies else [case.query]


def near_cases(
    left: Sequence[Case], right: Sequence[Case], embedder: Embedder, threshold: float, *, limit: int = 3
) -> Iterator[tuple[Case, Case, float]]:
    """For each case on the left, up to `limit` near ones of other families on the right, the nearest first."""
    lefts, rights = _by_setting(left), _by_setting(right)
    shared = [(cases, rights[setting]) for setting, cases in lefts.items() if setting in rights]
    embedder.prepare(text for ours, theirs in shared for case in (*ours, *theirs) for text in case_texts(case))
    for ours, theirs in shared:
        families = np.array([case.family for case in theirs])
        for row, columns, scores in near_rows(_vectors(ours, embedder), _vectors(theirs, embedder), threshold):
            foreign = np.flatnonzero(families[columns] != ours[row].family)
            for place in foreign[np.argsort(-scores[foreign], kind="stable")[:limit]]:
                yield ours[row], theirs[columns[place]], round(float(scores[place]), 3)


def near_groups(cases: Sequence[Case], embedder: Embedder, threshold: float) -> list[Group]:
    """The cases that near pairs link, the closest groups first. Two cases of one family are no pair."""
    comparable = [alike for alike in _by_setting(cases).values() if len({case.family for case in alike}) > 1]
    embedder.prepare(text for alike in comparable for case in alike for text in case_texts(case))
    groups = [group for alike in comparable for group in _linked(alike, embedder, threshold)]
    return sorted(groups, key=lambda group: (-max(member.similarity for member in group.members), group.ids))


def _by_setting(cases: Sequence[Case]) -> dict[str, list[Case]]:
    settings = defaultdict(list)
    for case in cases:
        faults = [(fixture.tool, fixture.error) for fixture in case.tool_fixtures if fixture.error]
        is_later = len(case_texts(case)) > 1
        calls = [(call.tool, call.compared_params) for call in case.expected_tool_calls] if is_later else None
        settings[digest(case.context, faults, calls) if case.context or faults or is_later else ""].append(case)
    return settings


def _vectors(cases: Sequence[Case], embedder: Embedder) -> list[Vectors]:
    return [embedder.embed(texts) for texts in zip(*map(case_texts, cases), strict=True)]


def _linked(cases: Sequence[Case], embedder: Embedder, threshold: float) -> Iterator[Group]:
    families = np.unique([case.family for case in cases], return_inverse=True)[1]
    labels, nearest, best = np.arange(len(cases)), np.full(len(cases), -1), np.zeros(len(cases), np.float32)
    for row, columns, scores in near_rows(_vectors(cases, embedder), None, threshold):
        foreign = families[columns] != families[row]
        if not foreign.any():
            continue
        columns, scores = columns[foreign], scores[foreign]
        nearest[row], best[row] = columns[scores.argmax()], scores.max()
        closer = scores > best[columns]
        nearest[columns[closer]], best[columns[closer]] = row, scores[closer]
        joined = labels[columns]
        labels[row] = joined.min()
        if joined.max() != labels[row]:
            labels[np.isin(labels, joined)] = labels[row]
    groups = defaultdict(list)
    for row in np.flatnonzero(nearest >= 0).tolist():
        groups[labels[row]].append(row)
    for rows in groups.values():
        members = [
            Member(id=cases[r].id, nearest=cases[nearest[r]].id, similarity=round(float(best[r]), 3)) for r in rows
        ]
        first = expectation_hash(cases[rows[0]])
        yield Group(members=members, same_expectation=all(expectation_hash(cases[r]) == first for r in rows[1:]))
