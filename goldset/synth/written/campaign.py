"""From the gaps of a dataset to requests, and to further rounds for what the gates turned away."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from goldset.model.draft import Draft
from goldset.model.fields import Tier
from goldset.model.hashes import is_scanned
from goldset.synth.quota import Goal
from goldset.synth.rotation import Rotation
from goldset.synth.stock import Stock, tiers_of
from goldset.synth.variant import source_id
from goldset.synth.written import prompts
from goldset.synth.written.kinds import Kind
from goldset.synth.written.plan import Job, plan
from goldset.synth.written.sources import Source, chunk_sources, tool_sources
from goldset.synth.written.writer import Candidate, Writer

_ROUNDS = 3
_TOKENS_PER_CASE, _TOKENS_PER_VERDICT, _TOKENS_PER_SCHEMA = 80, 120, 200


@dataclass(frozen=True)
class Planned:
    """A request for cases. Its estimate includes a verdict on each."""

    source: str
    capability: str
    tier: Tier
    kind: str
    count: int
    input_tokens: int
    output_tokens: int


def starting_points(stock: Stock, category: str | None) -> list[Source]:
    """The tools that no open entry calls, and the chunks unless real entries test retrieval."""
    salt, entries = stock.settings.salt, stock.entries.values()
    called = {tool for entry in entries for tool in entry.tools()}
    sources = [s for s in tool_sources(stock.toolbox, stock.settings.capabilities, salt) if s.is_untested_tool(called)]
    if not any(entry.chunk_ids() and entry.provenance.source != "synthetic" for entry in entries):
        sources += chunk_sources(stock.chunks.texts, stock.toolbox, salt)
    return [s for s in sources if category in (None, s.entry.metadata.category) and not stock.flaw(s.entry)]


class Campaign:
    def __init__(self, stock: Stock, sources: Sequence[Source], kinds: Sequence[Kind], goal: Goal) -> None:
        self._stock, self._kinds, self._goal = stock, kinds, goal
        self._sources = {source.entry.id: source for source in sources}
        self._rotation = Rotation([source.entry for source in sources], stock.cases)
        self._first_cases = self._tool_gaps() if goal.count is None and "happy" in goal.tiers else []
        first = Counter(job.tier for job in self._first_cases)
        self.requested = first + goal.quota(first)

    def estimate(self) -> list[Planned]:
        """The first round."""
        for job in self._first_cases:
            self._rotation.promise(job.source.entry, job.tier, job.kind.name)
        rest = self._plan(self.requested - Counter(job.tier for job in self._first_cases))
        return [self._planned(job) for job in (*self._first_cases, *rest)]

    def run(self, writer: Writer, held: Sequence[Draft], accepted: list[Draft]) -> None:
        """`held` are paid for and lack their verdict. The writer's keeper adds to `accepted`."""
        writer.remember(case for case in self._stock.cases if case.provenance.variant and writer.may_send(case))
        writer.confirm(list(self._resumed(held, writer)))
        for _ in range(_ROUNDS):
            called = {tool for draft in accepted for tool in draft.tools()}
            lacking = [job for job in self._first_cases if job.source.is_untested_tool(called)]
            writer.write(lacking[: self._room(accepted)])
        for draft in accepted:
            self._rotation.add(draft)
        for _ in range(_ROUNDS):
            # Worked out anew, since the gap in tiers depends on which tools got their case.
            quota = self._goal.quota(tiers_of(accepted))
            writer.write(self._plan(Counter(list(quota.elements())[: self._room(accepted)])))

    def _room(self, accepted: list[Draft]) -> int:
        return self.requested.total() - len(accepted)

    def _plan(self, quota: Counter[Tier]) -> list[Job]:
        return plan(quota, self._sources, self._kinds, self._rotation)

    def _tool_gaps(self) -> list[Job]:
        called = {tool for case in self._stock.cases for tool in case.tools()}
        bare = [source for source in self._sources.values() if source.is_untested_tool(called)]
        return [Job(source, kind, "happy") for source in bare for kind in self._kinds if kind.covers_tool]

    def _resumed(self, held: Sequence[Draft], writer: Writer) -> Iterator[Candidate]:
        room, kinds = self.requested.copy(), {kind.name: kind for kind in self._kinds}
        for draft in held:
            parent = draft.provenance.parent
            if parent and parent not in self._stock.entries:  # It was removed or sealed, and this repeats its text.
                writer.keeper.settle(draft, accepted=False)
                continue
            source, kind = self._sources.get(source_id(draft)), kinds.get(draft.provenance.variant or "")
            if not (source and kind and (tier := draft.metadata.tier) and room[tier]):
                continue
            if not is_scanned(draft) or self._stock.flaw(draft) or writer.novelty.objection(draft):
                writer.keeper.settle(draft, accepted=False)
                continue
            room[tier] -= 1
            writer.novelty.add(draft)
            yield Job(source, kind, tier), draft

    def _planned(self, job: Job) -> Planned:
        tools, chunk = self._stock.toolbox.tools, prompts.chunk_text(job)
        entry = job.source.entry
        writing = prompts.writing(job, tools, chunk, []).estimated_tokens + _TOKENS_PER_SCHEMA
        judging = prompts.judging(job, entry, tools, chunk).estimated_tokens + _TOKENS_PER_SCHEMA
        written = job.count * (_TOKENS_PER_CASE + len(entry.query) // 4 + _TOKENS_PER_VERDICT)
        tokens = writing + job.count * judging, written
        return Planned(job.source.name, entry.metadata.category, job.tier, job.kind.name, job.count, *tokens)
