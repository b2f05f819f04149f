"""The intervals, against SciPy's root finder and binomial distribution."""
import subprocess

import numpy as np
import pytest
from scipy import optimize, special, stats

from driver import BUILD

# As docs/methods.md gives them.
FRACTIONS = np.array([1, 0.7, 0.45, 0.28, 0.17, 0.1, 0.05, 0.02])
STAKES = np.array([0.45, 0.2, 0.14, 0.09, 0.055, 0.035, 0.02, 0.01])


def interval(kind, parameter, values, low_error=0.01, high_error=0.01):
    command = [BUILD / "tests/stats/print_interval", kind, str(parameter), str(low_error), str(high_error)]
    printed = subprocess.run(command, input=" ".join(map(str, values)), capture_output=True, text=True, check=True)
    return [float(word) for word in printed.stdout.split()]


def lower_bound(values, clip, error):
    def log_wealth(centre):
        with np.errstate(divide="ignore"):
            logs = np.log1p(np.outer(FRACTIONS, np.clip((values - centre) / clip, -1, 1))).sum(axis=1)
        return special.logsumexp(logs, b=STAKES) + np.log(error)

    return optimize.brentq(log_wealth, values.min() - clip, values.max() + clip, xtol=1e-15)


@pytest.mark.parametrize("count", [12, 100, 3000])
@pytest.mark.parametrize("noise", [stats.norm(), stats.cauchy(), stats.lognorm(1)])
def test_the_clipped_centre_and_its_bounds(noise, count):
    values = 0.01 * noise.rvs(count, random_state=count)
    huber = optimize.brentq(lambda centre: np.clip(values - centre, -0.02, 0.02).sum(), -1, 1, xtol=1e-15)
    expected = [huber, lower_bound(values, 0.02, 0.002), -lower_bound(-values, 0.02, 0.01)]
    assert interval("centre", 0.02, values, 0.002) == pytest.approx(expected, abs=1e-10)


def test_with_normal_noise_the_interval_is_wider_than_students_but_not_twice():
    values = stats.norm(0, 0.01).rvs(100, random_state=1)
    _, low, high = interval("centre", 0.02, values)
    student_low, student_high = stats.t.interval(0.98, 99, values.mean(), stats.sem(values))
    assert 1 < (high - low) / (student_high - student_low) < 2


@pytest.mark.parametrize("fraction, count", [(0.5, 15), (0.5, 400), (0.9, 400), (0.99, 3000)])
def test_a_quantile_is_bounded_no_tighter_than_the_exact_test_allows(fraction, count):
    estimate, low, high = interval("quantile", fraction, np.arange(1, count + 1))  # each value is its rank
    assert estimate == pytest.approx(np.quantile(np.arange(1, count + 1), fraction))
    assert 1e-6 < stats.binom.cdf(low - 1, count, fraction) <= 0.01
    assert 1e-6 < stats.binom.sf(high - 1, count, fraction) <= 0.01
