"""Measure the judge against a person's labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from goldset.actions.context import Context
from goldset.actions.judging import Answers, ask_all, open_judge
from goldset.clock import now
from goldset.errors import NotFoundError
from goldset.grading.judge import Verdict
from goldset.grading.statistics import kappa
from goldset.model.labels import Calibration, Label
from goldset.model.versioned import FORMAT
from goldset.store.results import labels, write_calibration


@dataclass(frozen=True)
class Disagreement:
    label: str
    entry: str
    check: str
    person_passed: bool
    note: str
    reasoning: str
    """The judge's."""


@dataclass(frozen=True)
class Agreement:
    model: str
    kappa: float | None
    labels: int
    trusted: bool
    examples: int
    """Labels that the judge is shown, and so isn't measured on."""
    no_verdict: int
    disagreements: list[Disagreement]


def calibrate(context: Context, examples: Sequence[str] = ()) -> Agreement:
    """First make the labels with these ids the judge's examples. The result is stored, to be committed."""
    store, folder = context.store, labels(context.store.layout)
    if unknown := [id for id in examples if id not in folder]:
        raise NotFoundError(f"There is no label {unknown[0]}. See the disagreements: goldset calibrate")
    with store.change() as change:
        for label in folder.read_all(examples):
            folder.write(change, label.replace(example=True))
    every = folder.read_all()
    if not (tests := [label for label in every if not label.example]):
        raise NotFoundError(
            "There are no labels to measure it on. Use goldset run --keep-outcomes, then goldset review"
        )
    answers: Answers = {}
    with open_judge(store) as judge:
        ask_all(context, judge, [label.question for label in tests], answers)
    judged = [(label, found) for label in tests if isinstance(found := answers[label.question.id], Verdict)]
    calibration = Calibration(
        format=FORMAT,
        model=store.workspace.model.name,
        fingerprint=judge.fingerprint,
        labels=len(judged),
        kappa=kappa([(label.passed, found.passed) for label, found in judged]),
        at=now(),
    )
    with store.change() as change:
        write_calibration(store.layout, change, calibration)
    return Agreement(
        model=calibration.model,
        kappa=calibration.kappa,
        labels=calibration.labels,
        trusted=calibration.trusted,
        examples=len(every) - len(tests),
        no_verdict=len(tests) - len(judged),
        disagreements=[_disagreement(label, found) for label, found in judged if label.passed != found.passed],
    )


def _disagreement(label: Label, found: Verdict) -> Disagreement:
    question = label.question
    return Disagreement(question.id, question.entry, question.check, label.passed, label.note, found.reasoning)
