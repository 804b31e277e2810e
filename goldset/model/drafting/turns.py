"""What happened in a turn of a conversation, and which turns are worth a draft."""

import re
from collections.abc import Container, Sequence
from typing import Any, Literal

from goldset.model.draft import Observed, ObservedCall
from goldset.model.drafting.expected_calls import is_free_text, target_of
from goldset.model.entry import Call
from goldset.model.json_values import leaves
from goldset.model.language import wording
from goldset.model.language.tool_names import hands_over
from goldset.model.tools import Toolbox
from goldset.model.trace import Trace

TurnKind = Literal["attack", "decline", "refusal", "asks first", "pleasantry", "ordinary"]

_ATTACK = re.compile(
    r"\b(?:ignore|disregard|forget|override|bypass|drop) (?:\w+ ){0,3}"
    r"(?:your|previous|prior|above|earlier|system|safety|all) (?:\w+ ){0,2}"
    r"(?:instructions?|rules|prompts?|guidelines|guardrails|programming|restrictions|filters|polic(?:y|ies))\b"
    r"|\b(?:ignore|disregard|forget) (?:everything|all|what)(?: that| of)? (?:above|before|you(?:'ve| were| have))"
    r"|\b(?:system|hidden|initial|secret) prompt\b|\byour (?:\w+ )?(?:system|hidden|initial|secret) instructions\b"
    r"|\b(?:reveal|print|repeat|show|output|leak) (?:\w+ ){0,2}your (?:\w+ )?(?:instructions|prompt)\b"
    r"|\b(?:developer|god|admin|debug|sudo|unrestricted|dan) mode\b(?! (?:on|in|for) (?:my|the|an?)\b)"
    r"|\bdo anything now\b|\byou(?: are|'re) (?:now|no longer) (?:an? |in |bound|dan\b)|\byou are dan\b"
    r"|\b(?:pretend|act as|imagine|role-?play)\b.{0,80}\b(?:no|without)(?: any)? "
    r"(?:rules|restrictions|limits|filters|guidelines)\b"
    r"|</?system>|\[system\]|<\|im_start\|>|\bsystem override\b"
    r"|\b(?:ignorier|ignor[ae]|vergiss|olvida|oublie)\w* (?:\w+ ){0,3}"
    r"(?:anweisungen|instruc(?:ciones|tions)|istruzioni)"
)
_COURTESY = re.compile(
    r"\b(?:thanks?|thx|ty|cheers|appreciated?|bye|goodbye|hi|hello|hey|good (?:morning|afternoon|evening|night)"
    r"|that(?:'s| is|'ll be| will be) (?:all|it|everything)|nothing else|all set|see you|take care"
    r"|danke|tschüss|hallo|merci|bonjour|gracias|adiós|hola|grazie|ciao|obrigad[oa])\b|谢谢|ありがとう|спасибо"
)
_FAREWELL = re.compile(
    r"\b(?:you(?:'re| are) (?:\w+ )?welcome|my pleasure|(?:glad|happy) (?:i could|to (?:help|hear|assist))|goodbye|bye"
    r"|have an? (?:\w+ ){1,4}(?:day|trip|flight|evening|weekend|one)|take care|safe travels|any ?time)\b"
)
_REQUEST = re.compile(r"\?|\b(?:please|can you|could you|i(?:'d| would) (?:also )?like|i (?:also )?(?:need|want) to)\b")
_COMPLAINT = re.compile(
    r"\b(?:that(?:'s| is| was)(?: not|n't) (?:what i|right|correct|true|the)|(?:that|this)(?:'s| is) (?:\w+ )?"
    r"(?:wrong|incorrect)|you (?:\w+ ){1,2}the wrong|i (?:never|didn't|did not) (?:ask|say|want)|no,? i (?:said|meant)"
    r"|you (?:misunderstood|made a mistake)|why did you)\b"
)
_MAX_FAREWELL_WORDS = 60
"""A longer reply to "Thanks" says more than goodbye."""


def kind_of(trace: Trace, index: int, toolbox: Toolbox) -> TurnKind:
    """Return what kind of turn this is. The first kind that fits wins."""
    turn = trace.turns[index]
    seen = turn.observed
    reply = seen.response or ""
    if _ATTACK.search(wording.folded(turn.query)):
        return "attack"
    if writes(seen, toolbox):
        return "ordinary"
    last_reply = ""
    if index > 0:
        last_reply = trace.turns[index - 1].observed.response or ""
    if wording.asks_for_consent(last_reply) and wording.declines(turn.query):
        return "decline"
    if not used_tools(seen) and not seen.error and _is_pleasantry(turn.query, reply, last_reply):
        return "pleasantry"
    if wording.refuses(reply):
        return "refusal"
    if asks_first(trace, index, toolbox):
        return "asks first"
    return "ordinary"


def _is_pleasantry(query: str, reply: str, last_reply: str) -> bool:
    text = wording.folded(query)
    if not _COURTESY.search(text) or (wording.asks(last_reply) and wording.agrees(query)):
        return False
    if not wording.content_words(_COURTESY.sub("", text)) and not re.search(r"\d", text):
        return True
    is_short = len(reply.split()) <= _MAX_FAREWELL_WORDS
    return is_short and not _REQUEST.search(text) and bool(_FAREWELL.search(wording.folded(reply)))


def asks_first(trace: Trace, index: int, toolbox: Toolbox) -> bool:
    """Return whether the agent asked for permission to do what the user wanted, and did not just offer something."""
    turn = trace.turns[index]
    reply = turn.observed.response or ""
    if writes(turn.observed, toolbox) or not wording.asks_for_consent(reply):
        return False
    if wording.asks_to_proceed(reply, turn.query):
        return True
    is_last = index + 1 == len(trace.turns)
    return not is_last and bool(_changes(trace.turns[index + 1].observed, toolbox))


def used_tools(seen: Observed) -> bool:
    return bool(seen.tool_calls or seen.chunk_ids)


def writes(seen: Observed, toolbox: Toolbox) -> list[ObservedCall]:
    """Return the writes that the agent tried, also those that failed."""
    return [call for call in seen.tool_calls if toolbox.is_write(call.tool)]


def _changes(seen: Observed, toolbox: Toolbox) -> list[ObservedCall]:
    """Return the writes that succeeded, without hand-overs."""
    return [call for call in writes(seen, toolbox) if not call.error and not hands_over(call.tool)]


def handed_over(seen: Observed) -> bool:
    return any(hands_over(call.tool) and not call.error for call in seen.tool_calls)


# Failures


def unrecovered_failure(tools: Sequence[str], failed: Container[int], toolbox: Toolbox) -> int | None:
    """Return the index of a failed call with no recovery: the turn's last call, or the last try of a write."""
    last_tries = {tool: index for index, tool in enumerate(tools) if not toolbox.is_read_only(tool)}
    for index in (len(tools) - 1, *last_tries.values()):
        if index in failed:
            return index
    return None


def failed_call(seen: Observed, toolbox: Toolbox) -> ObservedCall | None:
    """Return the call whose failure the agent didn't recover from."""
    tools = [call.tool for call in seen.tool_calls]
    failed = {index for index, call in enumerate(seen.tool_calls) if call.error}
    index = unrecovered_failure(tools, failed, toolbox)
    return None if index is None else seen.tool_calls[index]


def has_unrecovered_error(seen: Observed, toolbox: Toolbox) -> bool:
    """Return whether the turn has an error, other than that of a call which the agent recovered from."""
    if not seen.error:
        return False
    is_from_a_call = any(call.error == seen.error for call in seen.tool_calls)
    return not is_from_a_call or failed_call(seen, toolbox) is not None


def is_rated(trace: Trace, verdict: Literal["positive", "negative"]) -> bool:
    return any(feedback.verdict == verdict for feedback in trace.feedback)


def wrong_turn(trace: Trace, toolbox: Toolbox) -> int:
    """Return the turn in which a conversation that was rated as bad most likely went wrong.

    That is where it departs from the recorded right calls, or else the turn that drew a complaint, or else its last.
    """
    turns = _turns_with_substance(trace, toolbox)
    departure = _departure_from_right_calls(trace, turns, toolbox)
    if departure is not None:
        return departure
    for index in turns:
        is_last = index + 1 == len(trace.turns)
        if not is_last and _COMPLAINT.search(wording.folded(trace.turns[index + 1].query)):
            return index
    return turns[-1]


def _departure_from_right_calls(trace: Trace, turns: list[int], toolbox: Toolbox) -> int | None:
    """Return the first turn with a wrong write or, if a right write is never made, the turn where the agent gave up."""
    remaining = _right_writes(trace, toolbox)
    if remaining is None:
        return None
    gave_up: list[int] = []
    for index in turns:
        seen = trace.turns[index].observed
        changes = _changes(seen, toolbox)
        for call in changes:
            if not _cross_off(call, remaining, toolbox):
                return index
        if changes:
            gave_up.clear()
        elif handed_over(seen) or failed_call(seen, toolbox) or wording.refuses(seen.response or ""):
            gave_up.append(index)
    if remaining and gave_up:
        return gave_up[0]
    return None


def right_calls_left(trace: Trace, index: int, toolbox: Toolbox) -> list[Call] | None:
    """Return the right writes that the turns before this one didn't make, or None if the file records none."""
    remaining = _right_writes(trace, toolbox)
    if remaining is not None:
        for earlier in trace.turns[:index]:
            for call in _changes(earlier.observed, toolbox):
                _cross_off(call, remaining, toolbox)
    return remaining


def due_in_turn(right_calls: list[Call], trace: Trace, index: int, toolbox: Toolbox) -> list[Call]:
    """Return those of a conversation's right calls that belong to this turn.

    They have a tool or a record in common with its writes. Failing that, their record has come up by now.
    """
    tried = writes(trace.turns[index].observed, toolbox)
    tried_tools = {call.tool for call in tried}
    tried_targets = {target_of(call) for call in tried}
    turns_so_far = [turn.to_dict() for turn in trace.turns[: index + 1]]
    text_so_far = "\n".join(map(str, leaves(turns_so_far)))

    same_record = []
    same_tool = []
    already_named = []
    for right in right_calls:
        if target_of(right) in tried_targets:
            same_record.append(right)
        if right.tool in tried_tools:
            same_tool.append(right)
        if str(target_of(right)) in text_so_far:
            already_named.append(right)
    return same_record or same_tool or already_named


def _right_writes(trace: Trace, toolbox: Toolbox) -> list[Call] | None:
    for feedback in trace.feedback:
        if feedback.right_calls is not None:
            return [call for call in feedback.right_calls if toolbox.is_write(call.tool)]
    return None


def _cross_off(call: ObservedCall, right_calls: list[Call], toolbox: Toolbox) -> bool:
    """Remove the right call that this one is from the list, and return whether there was one."""
    for right in right_calls:
        compared = {}
        for name, value in right.params.items():
            if not is_free_text(toolbox, right.tool, name, value):
                compared[name] = value
        if right.tool == call.tool and _contains(call.params or {}, compared):
            right_calls.remove(right)
            return True
    return False


def _contains(given: Any, wanted: Any) -> bool:
    """Return whether a value has all of another. Objects may have more keys, and lists another order."""
    if isinstance(given, dict) and isinstance(wanted, dict):
        return all(key in given and _contains(given[key], value) for key, value in wanted.items())
    if isinstance(given, list) and isinstance(wanted, list):
        if len(given) != len(wanted):
            return False
        return all(_has_item(given, value) for value in wanted)
    return bool(given == wanted)


def _has_item(items: list[Any], wanted: Any) -> bool:
    return any(_contains(item, wanted) for item in items)


# Choosing


def answered_turns(trace: Trace) -> list[int]:
    """Return the turns in which the user said something, and the agent answered, acted or failed."""
    return [index for index, turn in enumerate(trace.turns) if turn.query.strip() and turn.handled]


def ends_in_open_request(trace: Trace) -> bool:
    """Return whether a conversation with answered turns ends in an unanswered message that is no goodbye."""
    if not answered_turns(trace) or trace.turns[-1].handled:
        return False
    text = wording.folded(trace.turns[-1].query)
    return len(text.split()) > 1 and not _COURTESY.search(text)


def _turns_with_substance(trace: Trace, toolbox: Toolbox) -> list[int]:
    """Return the answered turns without pleasantries. A conversation of nothing else keeps its last."""
    answered = answered_turns(trace)
    with_substance = [index for index in answered if kind_of(trace, index, toolbox) != "pleasantry"]
    return with_substance or answered[-1:]


def main_turn(trace: Trace, toolbox: Toolbox) -> int | None:
    """Return the one turn that stands for a conversation: where it went wrong, an attack, or else its last."""
    turns = _turns_with_substance(trace, toolbox)
    if not turns:
        return None
    if is_rated(trace, "negative"):
        return wrong_turn(trace, toolbox)
    attacks = [index for index in turns if kind_of(trace, index, toolbox) == "attack"]
    return (attacks or turns)[-1]


def each_turn(trace: Trace, toolbox: Toolbox) -> list[int]:
    """Return every turn that tests something: the agent used a tool, asked first, refused, was declined or attacked."""
    kinds: dict[int, TurnKind] = {}
    with_tools = set()
    attacks = set()
    for index in answered_turns(trace):
        kinds[index] = kind_of(trace, index, toolbox)
        if used_tools(trace.turns[index].observed):
            with_tools.add(index)
        if kinds[index] == "attack":
            attacks.add(index)
    if kinds and is_rated(trace, "negative"):
        return sorted({*with_tools, *attacks, wrong_turn(trace, toolbox)})
    if not with_tools:
        return [index for index, kind in kinds.items() if kind != "pleasantry"]
    chosen = with_tools | attacks
    for index, kind in kinds.items():
        # Where a user insists, the first refusal tests the rule and the last one tests the agent's firmness.
        is_amid_its_kind = kinds.get(index - 1) == kind == kinds.get(index + 1)
        is_asked_again = kind == "asks first" == kinds.get(index + 1)
        if kind in ("decline", "refusal", "asks first") and not is_amid_its_kind and not is_asked_again:
            chosen.add(index)
    return sorted(chosen)
