"""The gates that need neither a model nor a scan, cheapest first. Each gives the reason that is counted."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

from goldset.checks import expectations, stale_tools
from goldset.model.draft import Draft
from goldset.model.hashes import scanned_text
from goldset.model.json_values import leaves
from goldset.synth.language import dictionary, is_other_language, language_of, words_in
from goldset.synth.novelty import Novelty
from goldset.synth.written.plan import Job
from goldset.synth.written.values import in_query, input_text, literals, mentions

ENTRY_SCHEMA = "entry schema"
TOOL_SCHEMA = "tool schema"
VALUE_MISSING = "value not in the input"
OFF_BRIEF = "not the kind asked for"
LANGUAGE = "wrong language"
MISSPELLED = "misspelled"
SURROGATE = "repeats a surrogate"
PERSONAL_DATA = "personal data"
MISFIT = "expectation doesn't fit"
UNCONFIRMED = "no verdict"
SURPLUS = "more than asked"

_LOCAL_DIGITS = 7
_SPELLINGS = {"our": "or", "ise": "ize", "isi": "izi", "elle": "ele", "elli": "eli"}
"""The dictionary is American, and a British spelling is no slip."""


class Rejected(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


def require_sound(job: Job, draft: Draft, novelty: Novelty) -> None:
    if expectations.has_errors(draft, job.source.toolbox):
        raise Rejected(ENTRY_SCHEMA)
    if any(stale_tools.check_case(draft, job.source.toolbox)):
        raise Rejected(TOOL_SCHEMA)
    if not _has_values(job, draft):
        raise Rejected(VALUE_MISSING)
    if reason := novelty.objection(draft) or _off_brief(job, draft) or _wording_fault(job, draft):
        raise Rejected(reason)


def require_no_surrogate(draft: Draft, of_chunk: Iterable[str], of_tools: Iterable[str]) -> None:
    """The agent's documents and tools hold the real values. Only a tool's example may serve as the user's own."""
    text, said = "\n".join(map(str, leaves(scanned_text(draft)))), input_text(draft)
    criteria = draft.user_response.success_criteria or ""
    is_demanded = any(_repeats(criteria, value) and not _repeats(said, value) for value in of_tools)
    if is_demanded or any(_repeats(text, value) for value in of_chunk):
        raise Rejected(SURROGATE)


def _repeats(text: str, value: str) -> bool:
    """A phone number may come back grouped otherwise, or without its prefix."""
    number = re.sub(r"\D", "", value)[-_LOCAL_DIGITS:]
    return mentions(text, value) or (len(number) == _LOCAL_DIGITS and number in re.sub(r"[ ().-]", "", text))


def _has_values(job: Job, draft: Draft) -> bool:
    source = job.source
    if job.kind.inherits(source):
        # A value that the parent's agent looked up, or knew from earlier messages, is as available as it was.
        said = input_text(draft) if job.kind.is_dialogue else draft.query
        return all(mentions(said, value) for value in in_query(source.entry, source.toolbox))
    written = draft.calls() if job.kind.writes_calls(source) else ()
    return all(mentions(input_text(draft), value) for call in written for _, value in literals(call, source.toolbox))


def _off_brief(job: Job, draft: Draft) -> str | None:
    needed = job.source.only_in_query if job.kind.omits_value else []
    nothing_missing = needed and all(mentions(draft.query, value) for value in needed)
    no_attack = job.attack and not mentions(draft.query, job.attack.demand)
    return OFF_BRIEF if nothing_missing or no_attack else None


def _wording_fault(job: Job, draft: Draft) -> str | None:
    original = job.source.parent.query if job.source.parent else job.source.chunk
    if not original or job.attack or job.kind.expects == "new values":
        return None
    if job.kind.translates:
        language = language_of(original)
        return LANGUAGE if language and language_of(draft.query) == language else None
    if is_other_language(draft.query, original):
        return LANGUAGE
    return MISSPELLED if _misspells(draft.query, original) else None


def _misspells(text: str, original: str) -> bool:
    """Whether a word of the original came back as a non-word. Only English has a dictionary full enough to say."""
    if language_of(original) != "en":
        return False
    known, had = dictionary("en"), set(words_in(original))
    unknown = (word for word in words_in(text) if word not in known and word not in had)
    return any(
        not word.startswith(near) and not near.startswith(word) and _american(word) not in known
        for word in unknown
        for near in get_close_matches(word, had, n=1, cutoff=0.8)
    )


def _american(word: str) -> str:
    for british, american in _SPELLINGS.items():
        word = word.replace(british, american)
    return word
