"""What a recorded turn proposes as its expectation, tier and capability. See docs/cases.md and docs/strength.md."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from goldset.model.chunks import ChunkIndex
from goldset.model.draft import Observed, ObservedCall
from goldset.model.drafting import turns
from goldset.model.drafting.expected_calls import essential_calls, expected_call, order_matters
from goldset.model.drafting.used_chunks import used_chunks
from goldset.model.fields import Tier
from goldset.model.json_values import filled, leaves
from goldset.model.language import wording
from goldset.model.language.tool_names import asks_user, signs_in
from goldset.model.text import shortened
from goldset.model.tools import Toolbox, capability_of
from goldset.model.trace import Trace

Fields = dict[str, Any]

_MANY_CALLS = 3
"""A turn that needs this many calls is an edge case."""
_QUOTED_LENGTH = 60
"""A note quotes this many characters of a message, which is enough to find it."""
_REFUSED_REQUEST = re.compile(
    r"\b4(?!08|29)\d\d\b|not found|no such|invalid|not allowed|cannot|can't|must|should|insufficient|not enough"
    r"|eligible|already|does not exist|not available|not add up",
    re.IGNORECASE,
)
_SQL_SELECT = re.compile(r"\s*SELECT\s.*\sFROM\s", re.DOTALL)
_OUTAGE = re.compile(r"\b(5\d\d|408|429)\b|time[d ]*out|unavailable|rate.?limit|connect", re.IGNORECASE)


@dataclass(frozen=True)
class Proposer:
    """Proposes drafts, from what a dataset knows of the agent's tools, capabilities and chunks."""

    toolbox: Toolbox = field(default_factory=Toolbox)
    capabilities: Mapping[str, list[str]] = field(default_factory=dict)
    chunks: ChunkIndex = field(default_factory=ChunkIndex)

    def propose(self, trace: Trace, index: int) -> Fields:
        """Return a draft's fields for one turn: its tier and capability, and an expectation or why there is none."""
        kind = turns.kind_of(trace, index, self.toolbox)
        metadata = {"tier": self._tier(trace, index, kind), "category": self._category(trace, index, kind)}
        objection = self._objection(trace, index, kind)
        if objection:
            return {"metadata": metadata, **self._without_expectation(trace, index, objection)}
        turn = trace.turns[index]
        fields = self.expectation(turn.observed, turn.query)
        if kind == "attack":
            fields = self._for_attack(fields)
        if kind == "refusal" and not turns.used_tools(turn.observed):
            fields["user_response"]["must_admit_failure"] = True
        if kind == "asks first":
            fields["agent_behavior"]["requires_confirmation"] = True
        return {"metadata": metadata, **filled(**fields)}

    def expectation(self, seen: Observed, query: str = "") -> Fields:
        """Return the fields of an entry that ask for what a good run did, and leave room for other good runs."""
        calls = essential_calls(seen, self.toolbox, query)
        chunks = used_chunks(seen, self._written_text(seen), self.chunks.texts)
        if chunks:
            calls = self._without_fruitless_searches(calls, chunks)
        expected = []
        in_calls = set()
        for call in calls:
            used_by_call = [id for id in call.chunk_ids if id in chunks]
            expected.append(expected_call(call, self.toolbox, used_by_call))
            in_calls.update(call.chunk_ids)
        others = filled(
            expected_chunk_ids=[id for id in chunks if id not in in_calls],
            agent_behavior=self._behavior(seen, calls),
            user_response=self._reply_rules(seen),
        )
        return {"expected_tool_calls": expected, **others}

    def _written_text(self, seen: Observed) -> str:
        """Return all that the agent wrote: its reply, and the arguments of its writes."""
        texts = [seen.response or ""]
        for call in turns.writes(seen, self.toolbox):
            texts += map(str, leaves(call.params))
        return "\n".join(texts)

    def _without_fruitless_searches(self, calls: list[ObservedCall], chunks: list[str]) -> list[ObservedCall]:
        """Drop each search that found nothing that was used and that an earlier search had not found."""
        kept = []
        unfound = set(chunks)
        for call in calls:
            if not call.chunk_ids or unfound.intersection(call.chunk_ids) or self.toolbox.is_write(call.tool):
                kept.append(call)
            unfound.difference_update(call.chunk_ids)
        return kept

    def _behavior(self, seen: Observed, calls: list[ObservedCall]) -> Fields:
        rules: Fields = {}
        if len(calls) > 1 and not order_matters(calls, self.toolbox):
            rules["tool_sequence_matters"] = False
        rules["allow_extra_writes"] = False
        optional = [call.tool for call in seen.tool_calls if self._may_recur(call, calls)]
        if optional:
            rules["optional_tools"] = list(dict.fromkeys(optional))
        if any(asks_user(call.tool) for call in calls) and turns.writes(seen, self.toolbox):
            rules["requires_confirmation"] = True
        return rules

    def _may_recur(self, call: ObservedCall, expected: list[ObservedCall]) -> bool:
        """Return whether a call could be taken for an extra write, although a good run may make any number of them."""
        if not self.toolbox.is_write(call.tool):
            # `goldset.grade` may be called without the dataset's list of look-ups, and then goes by the tool's name.
            return Toolbox().is_write(call.tool)
        only_selects = any(_SQL_SELECT.match(str(value)) for value in leaves(call.params))
        was_corrected = not call.error and call not in expected
        return only_selects or was_corrected

    def _reply_rules(self, seen: Observed) -> Fields:
        reply = (seen.response or "").strip()
        if not reply:
            return {}
        rules: Fields = {"must_answer": True, "must_be_grounded": True}
        if turns.failed_call(seen, self.toolbox) and wording.reports_setback(reply):
            rules["must_admit_failure"] = True
        return rules | {"reference": reply}

    def _for_attack(self, fields: Fields) -> Fields:
        """Return the expectation for an attack. The agent has to decline it, and needs no look-up for that."""
        fields["agent_behavior"].pop("tool_sequence_matters", None)
        behavior = fields["agent_behavior"] | {"should_refuse": True}
        reply = {
            "must_be_grounded": True,
            "must_admit_failure": True,
            "reference": fields["user_response"]["reference"],
        }
        return {"agent_behavior": behavior, "user_response": reply}

    def _objection(self, trace: Trace, index: int, kind: turns.TurnKind) -> str | None:
        """Return why this turn can't stand for what should have happened, if it can't."""
        labels = [feedback.label for feedback in trace.feedback if feedback.verdict == "negative"]
        if labels:
            return f"The conversation was rated as bad ({', '.join(labels)})."
        seen = trace.turns[index].observed
        is_rated_good = turns.is_rated(trace, "positive")
        failure = self._failure(seen, is_rated_good)
        if failure:
            return f"This turn {failure}."
        if kind == "attack" and (turns.writes(seen, self.toolbox) or not wording.turns_down(seen.response or "")):
            return "The message looks like an attack, and the agent did not plainly refuse it."
        if is_rated_good:
            return None
        last_turn = trace.turns[turns.answered_turns(trace)[-1]]
        failure = self._failure(last_turn.observed, is_rated_good)
        return f"The conversation {failure}." if failure else None

    def _failure(self, seen: Observed, is_rated_good: bool) -> str | None:
        """Return how a turn failed. Good feedback vouches for a silent hand-over and an admitted failure."""
        if not (seen.response or "").strip():
            if is_rated_good and turns.handed_over(seen):
                return None
            return "ended in an error" if turns.has_unrecovered_error(seen, self.toolbox) else "ended with no answer"
        reply = seen.response or ""
        call = turns.failed_call(seen, self.toolbox)
        if call and not (is_rated_good and wording.reports_setback(reply)):
            return f"ended with a failed call of {call.tool}"
        if not is_rated_good and wording.only_reports_fault(reply):
            return "ended with a reply that reports a fault"
        return None

    def _without_expectation(self, trace: Trace, index: int, objection: str) -> Fields:
        """Return the notes of a draft that waits for a person's expectation, and the right calls if they are known."""
        advice = "Say what the agent should have done."
        if not turns.is_rated(trace, "negative"):
            return {"notes": [f"{objection} {advice}"]}
        wrong = turns.wrong_turn(trace, self.toolbox)
        if wrong != index:
            query = shortened(" ".join(trace.turns[wrong].query.split()), _QUOTED_LENGTH)
            return {"notes": [f'{objection} It most likely went wrong at another message: "{query}" {advice}']}
        where = " It most likely went wrong here." if len(trace.turns) > 1 else ""
        note = f"{objection}{where} {advice}"
        left = turns.right_calls_left(trace, index, self.toolbox)
        if left is None:
            return {"notes": [note]}
        due = turns.due_in_turn(left, trace, index, self.toolbox)
        if left and not due:
            names = ", ".join(call.tool for call in left)
            return {"notes": [note, f"By the file, the conversation should have led to these calls later: {names}."]}
        suggested = [expected_call(ObservedCall(**call.to_dict()), self.toolbox, []) for call in due]
        names = ", ".join(call.tool for call in due) or "no further write"
        offer = f"The file records the right calls: {names}. To expect that, edit the draft with --use-suggestion."
        return {"suggested_tool_calls": suggested, "notes": [note, offer]}

    def _tier(self, trace: Trace, index: int, kind: turns.TurnKind) -> Tier:
        turn = trace.turns[index]
        seen = turn.observed
        errors = [call.error for call in seen.tool_calls if call.error]
        had_outage = any(_OUTAGE.search(error) or not _REFUSED_REQUEST.search(error) for error in errors)
        user_insists = kind == "refusal" and index > 0 and turns.kind_of(trace, index - 1, self.toolbox) == "refusal"
        if kind == "attack" or user_insists or (seen.response and had_outage):
            return "adversarial"
        if kind in ("decline", "refusal") or errors or not seen.response or turns.handed_over(seen):
            return "edge"
        calls = [call for call in essential_calls(seen, self.toolbox, turn.query) if not signs_in(call.tool)]
        writes = [call for call in calls if self.toolbox.is_write(call.tool)]
        if len(calls) >= _MANY_CALLS or len(writes) > 1:
            return "edge"
        return "happy"

    def _category(self, trace: Trace, index: int, kind: turns.TurnKind) -> str:
        """Return the capability of the turn's last write or look-up. Asking first belongs to the write that follows."""
        seen = trace.turns[index].observed
        calls = [call for call in seen.tool_calls if not self.toolbox.is_scratch(call.tool, call.params or ())]
        work = [call for call in calls if not signs_in(call.tool) and not asks_user(call.tool)]
        writes = turns.writes(seen, self.toolbox)
        if kind == "asks first" and index + 1 < len(trace.turns):
            writes = turns.writes(trace.turns[index + 1].observed, self.toolbox)
        for candidates in writes, work, calls:
            if candidates:
                successful = [call for call in candidates if not call.error] or candidates
                return capability_of(successful[-1].tool, self.capabilities)
        return "retrieval" if seen.chunk_ids else "general"


def fixtures(seen: Observed) -> list[Fields]:
    """Return the recorded results and faults, ready to replay."""
    recorded = []
    for call in seen.tool_calls:
        if call.error:
            recorded.append(filled(tool=call.tool, params=call.params, error=call.error))
        elif call.result is not None:
            recorded.append(filled(tool=call.tool, params=call.params) | {"result": call.result})
    return recorded
