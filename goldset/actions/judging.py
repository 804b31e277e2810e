"""Have a dataset's judge decide what the rules left open."""

from collections.abc import Sequence

from goldset.actions.context import Context
from goldset.grading.judge import Judge, Verdict, same_family
from goldset.grading.questions import asked_for
from goldset.llm import EndpointError, ReplyError
from goldset.model.labels import LEAST_KAPPA, LEAST_LABELS, Question
from goldset.model.results import Check, Grade, JudgeUse
from goldset.model.text import count
from goldset.store.dataset import DatasetStore
from goldset.store.results import VerdictCache, labels, read_calibration

Answers = dict[str, Verdict | ReplyError]


def open_judge(store: DatasetStore, *, cached: bool = True) -> Judge:
    cache = VerdictCache(store.layout) if cached else None
    return Judge(store.workspace.model, labels(store.layout).read_all(), cache)


def ask_all(context: Context, judge: Judge, questions: Sequence[Question], answers: Answers) -> None:
    """Fills `answers` by question id, so that it holds what was paid for even if the endpoint fails."""
    total = len({question.id for question in questions})
    for question, answer in judge.verdicts(questions):
        answers[question.id] = answer
        context.progress("Asking the judge", len(answers), total)


class Judging:
    def __init__(self, context: Context, warnings: list[str], *, trust: bool) -> None:
        store = context.store
        self._context, self._warnings, self.broke = context, warnings, False
        with open_judge(store) as judge:
            fingerprint = judge.fingerprint
        model, settings, found = store.workspace.model.name, store.settings.grading, read_calibration(store.layout)
        own = found if found and found.fingerprint == fingerprint else None
        gates = trust or settings.trust_judge or bool(own and own.trusted)
        self.use = JudgeUse(model=model, fingerprint=fingerprint, kappa=own.kappa if own else None, gates=gates)
        if not gates:
            state = "was calibrated with another model or other examples" if found else "is not calibrated"
            if own:
                state = f"has {'no κ' if own.kappa is None else f'κ = {own.kappa:.2f}'} on {count(own.labels, 'label')}"
            warnings.append(
                f"The judge {state}, so its verdicts pass or fail no entry. That takes κ above {LEAST_KAPPA} on "
                f"{LEAST_LABELS} labels (goldset calibrate), or --trust-judge."
            )
        if settings.agent_model and same_family(model, settings.agent_model):
            warnings.append(f"The judge, {model}, is of the agent's model family, whose replies it may favour.")

    def judged(self, grades: Sequence[Grade], *, cached: bool) -> list[Grade]:
        """The grades must have been scrubbed."""
        answers: Answers = {}
        with open_judge(self._context.store, cached=cached) as judge:
            try:
                ask_all(self._context, judge, [question for grade in grades for question in grade.questions], answers)
            except EndpointError as error:
                self.broke = True
                self._warnings.append(f"The judge stopped, so the run fails: {error}")
        if unusable := sum(isinstance(answer, ReplyError) for answer in answers.values()):
            effect = " Each counts as failed." * self.use.gates
            self._warnings.append(f"The judge gave no usable verdict on {count(unusable, 'question')}.{effect}")
        return [
            grade.replace(
                checks=[
                    *(check for check in grade.checks if not check.by_judge),
                    *(self._check(question, answers.get(question.id)) for question in grade.questions),
                ]
            )
            for grade in grades
        ]

    def _check(self, question: Question, answer: Verdict | ReplyError | None) -> Check:
        check = Check(name=question.check, status="not judged", expected=asked_for(question), by_judge=True)
        if answer is None:
            return check.replace(got="the judge was not reached")
        if isinstance(answer, ReplyError):  # A reply so bad that the judge won't read it must not pass a gate.
            check = check.replace(got=f"the judge gave no verdict ({answer.reason})")
            return check.replace(status="failed") if self.use.gates else check
        status = "passed" if answer.verdict == "pass" else "failed"
        return check.replace(status=status, got=f"the judge says: {answer.reasoning}", advisory=not self.use.gates)
