"""Entries that were let in on lighter terms."""

from collections.abc import Iterator

from goldset.checks.subject import Subject
from goldset.model.finding import Finding
from goldset.model.text import count


def check(subject: Subject) -> Iterator[Finding]:
    everything = [*subject.open, *subject.sealed]
    if unread := [facts.id for facts in everything if facts.unreviewed]:
        report = Finding.error if subject.settings.require_review else Finding.warning
        fixes = [f"{count(len(unread), 'entry')} {'was' if len(unread) == 1 else 'were'} approved unread."]
        if any(facts.unreviewed for facts in subject.open):
            fixes.append("After reading one: goldset approve ID.")
        if any(facts.unreviewed for facts in subject.sealed):
            fixes.append("For a sealed one: goldset edit ID --reason TEXT.")
        yield report("review", " ".join(fixes).removesuffix("."), *unread)
    if light := [facts.id for facts in everything if facts.patterns_only]:
        message = f"The scan of {count(len(light), 'entry')} used patterns only, so names may remain."
        means = "the model and the key" if any(facts.patterns_only for facts in subject.sealed) else "the model"
        yield Finding.warning("pii", f"{message} Scan again with {means}: goldset check --rescan", *light)
