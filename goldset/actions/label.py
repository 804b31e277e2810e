"""Record what a person makes of the questions that a judge is asked."""

from goldset.actions.context import Context
from goldset.model.clock import now
from goldset.model.labels import Label, Question
from goldset.model.versioned import FORMAT
from goldset.store.results import labels, saved_results


def to_label(context: Context) -> list[Question]:
    """The unlabelled questions of the saved runs, newest run first. They come without the judge's verdict."""
    layout = context.store.layout
    runs, labelled = saved_results(layout).read_each()[0], set(labels(layout).ids())
    grades = (grade for run in reversed(runs) for entry in run.entries for grade in entry.grades)
    questions = {question.id: question for grade in grades for question in grade.questions}
    return [question for id, question in questions.items() if id not in labelled]


def record_label(context: Context, question: Question, *, passed: bool, note: str = "") -> Label:
    """It replaces an earlier label of the same question. The note is scrubbed, since labels go into git."""
    store = context.store
    note = context.scrubber.scrub([note], keep_reserved=True)[0].value if note.strip() else ""
    who = store.git.user() or "unknown"
    label = Label(format=FORMAT, question=question, passed=passed, note=note, who=who, at=now())
    with store.change() as change:
        labels(store.layout).write(change, label)
    return label
