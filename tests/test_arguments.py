import pytest

import goldset
from tests.builders import case


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        (lambda workspace: workspace.approve(["case-1"]), "argument 1: Input should be a valid string"),
        (lambda workspace: workspace.approve("case-1", tier="hapy"), "argument tier: Input should be 'happy'"),
        (lambda workspace: workspace.approve("case-1", split="sealed"), "argument split"),
        (lambda workspace: workspace.entries(teir="edge"), "argument teir: Unexpected keyword"),
        (lambda workspace: workspace.synth(kinds="typos"), "argument kinds"),
        (lambda workspace: workspace.add("Where is it?"), "argument 1"),
        (lambda workspace: workspace.holdout.open(), "argument reason: Missing"),
        (lambda workspace: goldset.Workspace(workspace.root / "absent"), "is not a folder"),
    ],
)
def test_a_slip_in_a_call_is_refused_and_changes_nothing(workspace, slip, said):
    library = goldset.Workspace(workspace, patterns_only=True)
    library.add(case(1))
    with pytest.raises(goldset.GoldsetError, match=said):
        slip(library)
    assert ([draft.id for draft in library.drafts()], library.entries()) == (["case-1"], [])
