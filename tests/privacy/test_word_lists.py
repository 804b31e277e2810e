"""The word lists, which are loaded from the user's cache."""

import pytest

from goldset.privacy.text.folding import fold
from goldset.privacy.words.lists import word_lists


@pytest.fixture(scope="module")
def foreign():
    return word_lists()["foreign"]


@pytest.mark.parametrize("word", ["abbestellen", "commande", "pedido", "zurück"])
def test_a_word_of_another_language_is_listed(foreign, word):
    assert fold(word) in foreign


@pytest.mark.parametrize("word", ["", "pedidq", "\U0010ffff"])
def test_a_word_before_between_or_after_the_listed_ones_is_not(foreign, word):
    assert word not in foreign
