import gc

from goldset.bulk import collector_paused


def test_the_collector_is_left_as_it_was_also_when_pauses_overlap():
    usual, first, second = gc.get_threshold(), collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    assert gc.get_threshold()[0] > usual[0]
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert (gc.get_threshold(), gc.get_freeze_count()) == (usual, 0)
