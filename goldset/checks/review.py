"""Entries that were let in on lighter terms."""

from collections.abc import Iterator

from goldset.checks.subject import Subject
from goldset.model.finding import Finding
from goldset.model.text import count


def check(subject: Subject) -> Iterator[Finding]:
    everything = [*subject.open, *subject.sealed]
    if unread := [facts.id for facts in everything if facts.unreviewed]:
        report = Finding.error if subject.settings.require_review else Finding.warning
        fix = "Read one with goldset show ID, then: goldset approve ID"
        yield report("review", f"No person has read {count(len(unread), 'entry')}. {fix}", *unread)
    if light := [facts.id for facts in everything if facts.patterns_only]:
        message = f"The scan of {count(len(light), 'entry')} used patterns only, so names may remain."
        yield Finding.warning("pii", f"{message} Scan again with the model: goldset check --rescan", *light)
