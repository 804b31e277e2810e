"""Record what a person makes of the questions that a judge is asked. Labels go into git."""

from goldset.actions.context import Context
from goldset.clock import now
from goldset.errors import RefusedError
from goldset.model.labels import Label, Question
from goldset.model.versioned import FORMAT
from goldset.store.results import labels, saved_results


class Unlabelled:
    """The questions of the saved runs, newest run first. They come without the judge's verdict."""

    def __init__(self) -> None:
        self._runs: list[str] = []
        self._asked: list[tuple[str, Question, str]] = []
        """Each with its id, and with the salted grading hash that its entry had."""

    def current(self, context: Context) -> dict[str, Question]:
        """By id. An entry that was changed, sealed or removed since may have had text that must stay out of git."""
        store, saved = context.store, saved_results(context.store.layout)
        if (runs := saved.ids()) != self._runs:  # They are large, so they are read once.
            scanned = [run for run in saved.read_each()[0] if not run.patterns_only]
            entries = (entry for run in reversed(scanned) for entry in run.entries)
            self._asked = [
                (question.id, question, store.salted(entry.grading_hash))
                for entry in entries
                for attempt in entry.attempts
                for question in attempt.questions
            ]
            self._runs = runs
        done = set(labels(store.layout).ids())
        hashes = {facts.id: facts.grading_hash for facts in store.open_facts()}
        return {id: asked for id, asked, then in self._asked if id not in done and hashes.get(asked.entry) == then}


def labels_given(context: Context) -> int:
    return len(labels(context.store.layout).ids())


def record_label(context: Context, question: Question, *, passed: bool, note: str = "") -> Label:
    """It replaces an earlier label of the same question."""
    store = context.store
    if note.strip() and context.patterns_only:
        raise RefusedError("A note goes into git, and --patterns-only can't find names in it. Leave out one of them.")
    note = context.scrubber.scrub([note], keep_reserved=True)[0].value if note.strip() else ""
    who = store.git.user() or "unknown"
    label = Label(format=FORMAT, question=question, passed=passed, note=note, who=who, at=now())
    with store.change() as change:
        labels(store.layout).write(change, label)
    return label
