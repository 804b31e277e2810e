"""The word lists, which are loaded from the user's cache."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from goldset.privacy.text.folding import fold
from goldset.privacy.words.lists import SortedLines, word_lists


@pytest.fixture(scope="module")
def foreign():
    return word_lists()["foreign"]


@pytest.mark.parametrize("word", ["abbestellen", "commande", "pedido", "zurück"])
def test_a_word_of_another_language_is_listed(foreign, word):
    assert fold(word) in foreign


@given(st.sets(st.text("ab é", min_size=1, max_size=3), min_size=1), st.text("ab é\n", max_size=3))
def test_sorted_lines_hold_what_a_set_of_their_words_holds(words, other):
    lines = SortedLines("\n".join(sorted(words)))
    assert all(word in lines for word in words)
    assert (other in lines) == (other in words)
