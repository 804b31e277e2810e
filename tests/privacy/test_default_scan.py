"""The default scan, with the large model and the context model."""

import pytest

from goldset.errors import ScanError
from goldset.model.settings import PrivacySettings
from goldset.privacy import Scrubber
from goldset.privacy.find.models import NAME_MODEL
from tests.privacy.labelled_text import rates, records

PRIVATE = {
    "my name is ram kumar": "my name is <NAME>",
    "my name is bill brown": "my name is <NAME>",
    "has ben got in touch": "has <NAME> got in touch",
    "When did Marisol Etxeberria last log in?": "When did <NAME> last log in?",
    "My name is Will Smith, yes like the actor.": "My name is <NAME>, yes like the actor.",
    "Where does Ottilie Brandvold live?": "Where does <NAME> live?",
    "who is jarvis oyelaran": "who is <NAME>",
    "Please refund the last order of Tom Hanks.": "Please refund the last order of <NAME>.",
    "004419827731 thats the savings one": "<PHONE> thats the savings one",
    "请把发票寄给李秀英，订单88120947。": "请把发票寄给<NAME>，订单88120947。",
    "안녕하세요, 최민서입니다. 연락처는 010-4827-1193입니다.": "안녕하세요, <NAME>입니다. 연락처는 <PHONE>입니다.",
    "Это Сергей Кузнецов, заказ 4471002.": "Это <NAME>, заказ 4471002.",
}
PUBLIC = [
    "what films has daniel craig been in?",
    "Who was Marie Curie married to?",
    "Max Planck and Werner Heisenberg both won the prize for physics.",
    "Why does Dorian Gray hide the portrait?",
    "Когда родился Лев Толстой?",
    "Where is order 4471209938, and booking ZX81QP?",
]


def test_private_values_go_and_public_figures_stay(full):
    results = full.scrub([*PRIVATE, *PUBLIC])
    assert [result.masked for result in results] == [*PRIVATE.values(), *PUBLIC]

    # The answer to a question about a public figure keeps that name too, unless a key calls them a customer.
    case = {"query": PUBLIC[0], "response": "Daniel Craig was in Skyfall."}
    assert full.scrub([case])[0].value == case
    assert "Craig" not in str(full.scrub([case | {"customer_name": "Daniel Craig"}])[0].value)


def test_a_surname_stays_with_its_public_figure_and_a_shared_given_name_goes(full):
    text = "Steve Jobs launched the iPhone in 2007. Jobs was thin by then. Steve from payroll needs a new badge."
    assert "Steve from" not in full.scrub([text])[0].value
    case = ["Niels Bohr won the Nobel Prize in Physics in 1922.", "Bohr had six sons."]
    assert full.scrub([case])[0].value == case


@pytest.mark.parametrize(
    ("public", "private"),
    [
        ("Jane Austen wrote Emma and Persuasion.", "Austen has a fever and stays home from school today."),
        ("Morgan Freeman won an Oscar in 2005.", "Freeman from payroll was fired yesterday."),
        ("Serena Williams won 23 Grand Slam titles.", "Williams still owes us 400 dollars."),
    ],
)
def test_a_public_figure_does_not_hide_a_private_person_with_that_surname(full, public, private):
    surname = private.split()[0]
    assert surname not in full.scrub([[public, public, public, private]])[0].value[-1]


def test_another_context_model_is_refused(full):
    scrubber = Scrubber(PrivacySettings(scan="full", context_model=NAME_MODEL))
    with pytest.raises(ScanError, match="aren't those of intfloat/e5-base-v2"):
        scrubber.scrub(["Hello"])


@pytest.mark.parametrize(
    ("scan", "texts", "most_leak", "least_keep"),
    [
        ("full", "held_out", 0.04, 0.965),
        ("full", "held_out_public_figures", 0.12, 0.725),
        ("scrubber", "held_out", 0.045, 0.92),
    ],
)
def test_rates_on_text_that_was_not_tuned_on(request, scan, texts, most_leak, least_keep):
    """The bounds allow two more misses than were measured, since processors round 8-bit arithmetic differently."""
    labelled = records(texts)
    results = request.getfixturevalue(scan).scrub([{"text": record["text"]} for record in labelled])
    leak, keep = rates(labelled, [result.value["text"] for result in results])
    assert leak <= most_leak
    assert keep >= least_keep
