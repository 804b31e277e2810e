"""A person's verdicts on outcomes, which `goldset calibrate` holds the judge to."""

from typing import Literal

from flask import Blueprint, render_template

from goldset.actions.review.labels import labels_given
from goldset.errors import InvalidError
from goldset.model.base import Model
from goldset.model.draft import ObservedCall
from goldset.model.inputs import Message
from goldset.model.labels import LEAST_LABELS, RUBRICS, Question
from goldset.web.chat import exchanges
from goldset.web.text import Highlighter
from goldset.web.visit import Notice, Visit, in_turn

routes = Blueprint("labelling", __name__)


class Verdict(Model):
    do: Literal["pass", "fail", "skip"]
    note: str = ""


@routes.post("/label")
@in_turn
def label(visit: Visit) -> str:
    asked, id = visit.body(Verdict), visit.id or ""
    if asked.do == "skip":
        visit.review.skip([id])
    else:
        visit.review.label(visit.context, id, passed=asked.do == "pass", note=asked.note)
    visit.id = None
    return show(visit, Notice("Skipped." if asked.do == "skip" else f"Labelled as a {asked.do}.", offer="undo"))


def show(visit: Visit, notice: Notice | None) -> str:
    waiting = visit.review.questions(visit.context)
    visit.id = visit.id if visit.id in waiting else next(iter(waiting), None)
    question = waiting.get(visit.id or "")
    return render_template(
        "labels.html",
        **visit.frame(notice),
        question=question,
        **(_parts(question) if question else {}),
        waiting=len(waiting),
        done=labels_given(visit.context),
        least=LEAST_LABELS,
        mark=Highlighter(()),
    )


def _parts(question: Question) -> dict[str, object]:
    history, calls = (question.material.get(name) or [] for name in ("history", "tool_calls"))
    if question.check not in RUBRICS or not isinstance(history, list) or not isinstance(calls, list):
        raise InvalidError("A saved run holds a question that this goldset doesn't know. Run the agent again.")
    return {
        "rubric": RUBRICS[question.check],
        "history": exchanges([Message.parse(message, question.entry) for message in history]),
        "calls": [ObservedCall.parse(call, question.entry) for call in calls],
    }
