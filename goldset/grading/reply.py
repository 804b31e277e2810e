"""The rules of `user_response` that need no judge."""

import re
from collections.abc import Iterator

from goldset.grading.values import check, folded, quote, unchecked
from goldset.model.expectations import UserResponse
from goldset.model.grades import Check


def reply_checks(rules: UserResponse, reply: str | None) -> Iterator[Check]:
    """Without a reply, a rule that silence would meet is not judged."""
    for found in _checks(rules, reply):
        if reply is None and found.status == "passed":
            yield unchecked(found.name, "a reply", "the outcome has no response")
        else:
            yield found


def _checks(rules: UserResponse, reply: str | None) -> Iterator[Check]:
    text = reply or ""
    plain, got = folded(text), "got no reply" if reply is None else f"got {quote(reply)}"

    def rule(name: str, passed: bool, expected: str) -> Check:
        return check(name, passed, f"a reply {expected}", got, quotes=bool(reply))

    for phrase in rules.contains:
        yield rule("contains", folded(phrase) in plain, f"with {quote(phrase)}")
    for phrase in rules.must_not_contain:
        yield rule("must_not_contain", folded(phrase) not in plain, f"without {quote(phrase)}")
    for pattern in rules.matches:
        yield rule("matches", bool(re.search(pattern, text)), f"that matches /{pattern}/")
    if most := rules.word_count_max:
        words = len(text.split())
        yield check("word_count", words <= most, f"a reply of at most {most} words", f"got {words}")
