"""The questions that wait for a person's label, in a sitting of the review page."""

from goldset.actions.context import Context
from goldset.actions.label import Unlabelled, record_label
from goldset.actions.review import Review, StaleError
from goldset.model.labels import Question
from goldset.store.results import labels


class Labelling:
    def __init__(self, review: Review) -> None:
        self._review, self._unlabelled = review, Unlabelled()

    def waiting(self, context: Context) -> dict[str, Question]:
        """By id, with those that were skipped last."""
        turns = {id: turn for turn, id in enumerate(self._review.skipped, 1)}
        return dict(sorted(self._unlabelled.current(context).items(), key=lambda item: turns.get(item[0], 0)))

    def done(self, context: Context) -> int:
        return len(labels(context.store.layout).ids())

    def label(self, context: Context, id: str, *, passed: bool, note: str) -> None:
        store = context.store
        with store.locked():
            if not (question := self.waiting(context).get(id)):
                raise StaleError("This question was labelled elsewhere, or its entry changed, so nothing was written.")
            with self._review.history.step(store, "label", [id], also=[labels(store.layout).file(id)]):
                record_label(context, question, passed=passed, note=note)
