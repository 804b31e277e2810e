import pytest
from pytest import approx

from goldset.grading.statistics import detectable, kappa, mcnemar, pass_hat, rate


@pytest.mark.parametrize(
    ("passed", "total", "low", "high"), [(20, 20, 0.839, 1), (40, 50, 0.670, 0.888), (0, 1, 0, 0.793)]
)
def test_wilson(passed, total, low, high):
    found = rate((str(n), n < passed) for n in range(total))
    assert (found.value, found.low, found.high) == approx((passed / total, low, high), abs=6e-4)


def test_copies_of_an_entry_are_no_new_evidence():
    for passed in 8, 10:
        once, often = (rate((str(n), n < passed) for n in range(10) for _ in range(copies)) for copies in (1, 7))
        assert (often.low, often.high, often.entries, often.families) == (once.low, once.high, 70, 10)
    assert rate([]) is None


@pytest.mark.parametrize(
    ("worse", "better", "p"), [(5, 0, 0.0625), (0, 6, 0.031), (8, 2, 0.109), (0, 0, 1), (3000, 3000, 1)]
)
def test_mcnemar(worse, better, p):
    assert mcnemar(worse, better) == approx(p, abs=5e-4)


def test_reliability_agreement_and_power():
    assert pass_hat(6, 8, 3) == approx(0.357, abs=5e-4)
    assert kappa([(True, True)] * 20 + [(False, False)] * 15 + [(True, False)] * 5 + [(False, True)] * 10) == 0.4
    assert kappa([(True, True)] * 60) is None and kappa([]) is None
    assert detectable(50, 0.2) == approx(0.18, abs=5e-3)
