"""Write one case by hand."""

from collections.abc import Mapping
from typing import Any

from goldset.actions.approve import approve_drafts
from goldset.actions.context import Context
from goldset.actions.import_files import parse_draft
from goldset.actions.intake import Intake, take
from goldset.actions.lookup import require_free
from goldset.model.entry import Case
from goldset.model.hashes import input_hash, opaque_id


def add(context: Context, case: Mapping[str, Any] | Case, *, approve: bool) -> Intake:
    store = context.store
    draft = parse_draft(case.to_dict() if isinstance(case, Case) else dict(case), "The new case", "manual")
    draft = draft if draft.id else draft.replace(id=opaque_id(context.salt, input_hash(draft)))
    with store.locked():
        require_free(store, draft.id)
        intake = take(context, Intake([draft]), approve=False)
        intake.approval = approve_drafts(context, [draft], reviewed=True) if approve else None
    return intake
