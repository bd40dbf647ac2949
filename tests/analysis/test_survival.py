import numpy as np
import pytest

from hubwalk.analysis.survival import half_life, survival_curve


def watched(lives, looks):
    """When each was last seen alive, and first seen gone."""
    looks = np.array([0, *looks, np.inf])
    after = looks.searchsorted(lives)
    return looks[after - 1], looks[after]


def test_one_later_look_has_a_closed_form():
    ages = 100 + np.linspace(0, 0.01, 400)
    is_gone = np.arange(400) % 4 > 0
    spans = np.where(is_gone, 0, ages), np.where(is_gone, ages, np.inf)
    assert half_life(*spans).estimate == pytest.approx(50, rel=1e-3)
    assert survival_curve(*spans)[-1] == pytest.approx((100, 0.25), rel=1e-3)


def test_the_interval_covers_the_truth_as_often_as_it_says():
    chance = np.random.default_rng(0)
    found = [half_life(*watched(chance.exponential(90, 200), [30, 70, 200])) for _ in range(200)]
    assert np.mean([it.low < 90 * np.log(2) < it.high for it in found]) > 0.91
    assert np.mean([it.estimate for it in found]) == pytest.approx(90 * np.log(2), rel=0.03)


def test_the_curve_follows_lives_that_are_not_exponential_and_not_all_watched_as_long():
    lives = np.random.default_rng(1).uniform(0, 200, 6_000)
    parts = watched(lives[::2], range(10, 101, 10)), watched(lives[1::2], range(10, 51, 10))
    for age, share in survival_curve(*np.concatenate(parts, axis=1)):
        assert share == pytest.approx(1 - age / 200, abs=0.025)


def test_without_a_loss_or_a_survivor_there_is_only_a_bound():
    none_gone = half_life(np.full(50, 10.0), np.full(50, np.inf))
    assert (none_gone.estimate, none_gone.high) == (None, None)
    assert none_gone.low == pytest.approx(np.log(2) * 500 / 1.9207)
    all_gone = half_life(np.zeros(50), np.full(50, 10.0))
    assert (all_gone.estimate, all_gone.low) == (None, None) and 0 < all_gone.high < 10
