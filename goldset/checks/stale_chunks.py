"""Expected chunks that left the index, or whose text is no longer what was approved."""

import shlex
from collections.abc import Iterator

from goldset.checks.subject import Subject
from goldset.model.chunks import ChunkIndex
from goldset.model.entry import Case
from goldset.model.finding import Finding


def check(subject: Subject) -> Iterator[Finding]:
    for entry in subject.entries:
        yield from check_case(entry, subject.chunks)


def check_case(case: Case, index: ChunkIndex) -> Iterator[Finding]:
    if not index.texts:
        return
    for id in case.chunk_ids():
        approved = case.provenance.chunk_hashes.get(id)
        if id not in index.texts:
            rename = f"goldset check --rename-chunk {shlex.quote(f'{id}=NEW')}"
            fix = f"If it moved: {rename}. Otherwise: goldset edit {case.id}"
            yield Finding.error("stale", f'The chunk "{id}" is not in the index. {fix}', case.id)
        elif approved and index.text_hash(id) not in (approved, None):
            fix = f"If it still answers the query: goldset approve {case.id}"
            yield Finding.warning("stale", f'The text of the chunk "{id}" changed since approval. {fix}', case.id)


def chunk_hashes(case: Case, index: ChunkIndex) -> dict[str, str]:
    """What to record at approval."""
    return {id: hash for id in case.chunk_ids() if (hash := index.text_hash(id))}
