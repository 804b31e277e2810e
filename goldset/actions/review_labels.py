"""The questions that wait for a person's label, in a sitting of the review page."""

from goldset.actions.context import Context
from goldset.actions.label import record_label, to_label
from goldset.actions.review import Review, StaleError
from goldset.model.labels import Question
from goldset.store.results import labels, saved_results


class Labelling:
    def __init__(self, review: Review) -> None:
        self._review = review
        self._questions: dict[str, Question] = {}
        self._runs: list[str] = []

    def waiting(self, context: Context) -> dict[str, Question]:
        """By id. One whose entry was sealed after the run is left out."""
        store = context.store
        if (runs := saved_results(store.layout).ids()) != self._runs:  # Runs are large, and never change.
            self._questions, self._runs = (
                {question.id: question for question in to_label(context)} | self._questions,
                runs,
            )
        done, sealed = set(labels(store.layout).ids()), set(store.holdout.seals.ids())
        turns = {id: turn for turn, id in enumerate(self._review.skipped, 1)}
        ids = (id for id, question in self._questions.items() if id not in done and question.entry not in sealed)
        return {id: self._questions[id] for id in sorted(ids, key=lambda id: turns.get(id, 0))}

    def done(self, context: Context) -> int:
        return len(labels(context.store.layout).ids())

    def label(self, context: Context, id: str, *, passed: bool, note: str) -> None:
        store = context.store
        with store.locked():
            if not (question := self.waiting(context).get(id)):
                raise StaleError("This question was labelled elsewhere since the page read it, so nothing was written.")
            with self._review.history.step(store, "label", [id], also=[labels(store.layout).file(id)]):
                record_label(context, question, passed=passed, note=note)
