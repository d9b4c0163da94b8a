"""The error rates of certification and revocation, by seeded simulation. Run with -s to see them."""

import random
from statistics import fmean, median

import numpy as np
import pytest

from triage_bot.classifier.measuring.bounds import upper_bounds
from triage_bot.classifier.measuring.certification import Plan, Trial

PLAN = Plan(budget=0.05, confidence=0.95)
TEAMS = 1000
ROWS = 1280


def rows_until_it_turns(trial, error, rows, chance):
    """How many rows it takes to certify the trial or, if it is certified, to revoke it."""
    was = trial.certified
    for row in range(1, rows + 1):
        if (trial := PLAN.after(trial, chance.random() < error)).certified != was:
            return row
    return None


def simulate(trial, error, rows, teams=200):
    """The share of teams for whom it turned, and their median number of rows."""
    chance = random.Random(0)
    turned = [row for _ in range(teams) if (row := rows_until_it_turns(trial, error, rows, chance))]
    print(f"{error:.0%} wrong: {len(turned) / teams:.1%} turn within {rows} rows, median {turned and median(turned)}")
    return len(turned) / teams, median(turned or [0])


def fed(outcomes, trial=None):
    trial = trial or Trial()
    for wrong in outcomes:
        trial = PLAN.after(trial, wrong)
    return trial


def test_a_borderline_option_is_seldom_certified():
    assert simulate(Trial(), PLAN.budget, ROWS, TEAMS)[0] <= 0.05


def test_retesting_after_every_row_would_certify_it_one_time_in_five():
    wrong = (np.random.default_rng(0).random((TEAMS, ROWS)) < PLAN.budget).cumsum(1)
    bounds = upper_bounds(np.arange(wrong.max() + 1)[:, None], np.arange(1, ROWS + 1), PLAN.confidence)
    rate = fmean((bounds[wrong, np.arange(ROWS)] <= PLAN.budget).any(1))
    print(f"retesting after every row: {rate:.1%}")
    assert 0.15 < rate < 0.3


@pytest.mark.parametrize(("error", "usually_by"), [(0.01, 160), (0.02, 320)])
def test_a_good_option_is_certified(error, usually_by):
    share, rows = simulate(Trial(), error, ROWS)
    assert share > 0.99 and rows <= usually_by


@pytest.mark.parametrize(("error", "at_most"), [(0.02, 0.02), (0.05, 0.2)])
def test_an_option_within_budget_is_seldom_revoked(error, at_most):
    assert simulate(fed([False] * 80), error, 500, 500)[0] <= at_most


@pytest.mark.parametrize(("error", "usually_by"), [(0.1, 200), (0.2, 40), (0.5, 12)])
def test_drift_is_caught_however_long_the_good_history(error, usually_by):
    share, rows = simulate(fed([False] * 10_000), error, ROWS)
    assert share > 0.99 and rows <= usually_by


def test_the_first_test_is_at_eighty_and_a_mistake_moves_the_goal():
    assert not fed([False] * 79).certified and fed([False] * 80).certified
    assert PLAN.goal(fed([False] * 21)) == 80 and PLAN.goal(fed([True])) == 160
    assert not fed([True] + [False] * 158).certified and fed([True] + [False] * 159).certified


def test_starting_over_takes_fresh_rows_and_spends_no_test_twice():
    revoked = fed([False] * 80 + [True] * 5)
    assert (revoked.certified, revoked.checks, PLAN.goal(revoked)) == (False, 0, 160)
    assert fed([False] * 160, revoked).certified
