"""Have a dataset's judge decide what the rules left open."""

from collections.abc import Sequence

from goldset.actions.context import Context
from goldset.grading.judge import Judge, Verdict, same_family
from goldset.grading.questions import unanswered
from goldset.llm import EndpointError, ReplyError
from goldset.model.grades import Attempt, Check
from goldset.model.labels import TRUST_RULE, Calibration, Question
from goldset.model.results import JudgeUse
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
    """The judge's part in one run."""

    def __init__(self, context: Context, warnings: list[str], *, trust: bool) -> None:
        store = context.store
        self._context, self._warnings = context, warnings
        self.broke = False
        """The endpoint failed before every question was answered."""
        with open_judge(store) as judge:
            fingerprint = judge.fingerprint
        model, settings, saved = store.workspace.model.name, store.settings.grading, read_calibration(store.layout)
        own = saved if saved and saved.fingerprint == fingerprint else None
        advisory = not (trust or settings.trust_judge or (own and own.trusted))
        self.use = JudgeUse(model=model, fingerprint=fingerprint, kappa=own.kappa if own else None, advisory=advisory)
        if advisory:
            warnings.append(
                f"The judge {_shortfall(saved, fingerprint)}, so its verdicts pass or fail no entry. "
                f"That takes {TRUST_RULE} (goldset calibrate), or --trust-judge."
            )
        if settings.agent_model and same_family(model, settings.agent_model):
            warnings.append(f"The judge, {model}, is of the agent's model family, whose replies it may favour.")

    def judged(self, attempts: Sequence[Attempt], *, cached: bool) -> list[Attempt]:
        """The attempts must have been scrubbed."""
        answers: Answers = {}
        questions = [question for attempt in attempts for question in attempt.questions]
        with open_judge(self._context.store, cached=cached) as judge:
            try:
                ask_all(self._context, judge, questions, answers)
            except EndpointError as error:
                self.broke = True
                self._warnings.append(f"The judge stopped, so the run fails: {error}")
        if unusable := sum(isinstance(answer, ReplyError) for answer in answers.values()):
            effect = "" if self.use.advisory else " Each counts as failed."
            self._warnings.append(f"The judge gave no usable verdict on {count(unusable, 'question')}.{effect}")
        return [self._with_answers(attempt, answers) for attempt in attempts]

    def _with_answers(self, attempt: Attempt, answers: Answers) -> Attempt:
        by_rules = [check for check in attempt.checks if not check.by_judge]
        by_judge = [self._check(question, answers.get(question.id)) for question in attempt.questions]
        return attempt.replace(checks=by_rules + by_judge)

    def _check(self, question: Question, answer: Verdict | ReplyError | None) -> Check:
        if answer is None:
            return unanswered(question, "the judge was not reached")
        if isinstance(answer, ReplyError):  # A reply so bad that the judge won't read it must not pass a gate.
            check = unanswered(question, f"the judge gave no verdict ({answer.reason})")
            return check if self.use.advisory else check.replace(status="failed")
        check = unanswered(question, f"the judge says: {answer.reasoning}")
        return check.replace(status="passed" if answer.passed else "failed", advisory=self.use.advisory)


def _shortfall(saved: Calibration | None, fingerprint: str) -> str:
    if not saved:
        return "is not calibrated"
    if saved.fingerprint != fingerprint:
        return "was calibrated with another model or other examples"
    kappa = "no κ" if saved.kappa is None else f"κ = {saved.kappa:.2f}"
    return f"has {kappa} on {count(saved.labels, 'label')}"
