"""Each metric with its direction, exact counts, and budgets."""
import shutil

import pytest

from driver import codes
from workloads import BENCHMARKS, CALLABLES, CHORE, ONE_PAIR, UNPROFILED, line, shell

FEW_PAIRS = ("--pairs", 3, *UNPROFILED)
SCORE = ("--metric", r"output:score (\S+)")
BENCHMARK_ARMS = (line(BENCHMARKS, 1), line(BENCHMARKS, 10))


def scoring(score):
    return shell(f"echo score 1; echo other 5; printf 'score {score}\\r\\n'")


@pytest.mark.parametrize("baseline, candidate, options, code, change", [
    (100, 100, ["--max-slowdown", "0%"], 0, "none_shown"),
    (100, 102, [], 0, "slower"),
    (100, 103, [], 1, "slower"),
    (100, 101, ["--max-slowdown", "0%"], 1, "slower"),
    (100, 50, [], 0, "faster"),
    (100, 50, ["--higher-is-better"], 1, "slower"),
    (100, 200, ["--higher-is-better"], 0, "faster"),
])
def test_an_exact_count_needs_no_statistics(assay, baseline, candidate, options, code, change):
    assay("compare", *FEW_PAIRS, *SCORE, *options, scoring(baseline), scoring(candidate), expect=code)
    comparison = assay.record()["comparison"]
    ratio = comparison["ratio"]
    assert ratio["low"] == ratio["estimate"] == ratio["high"] == pytest.approx(candidate / baseline)
    assert comparison["change"] == change
    assay("verify", assay.out)


def test_a_baseline_of_zero_gives_a_difference(assay):
    assay("compare", *FEW_PAIRS, *SCORE, scoring(0), scoring(3), expect=1)
    ratio = assay.record()["comparison"]["ratio"]
    assert (ratio["scale"], ratio["estimate"]) == ("difference", 3)


def test_a_count_that_varies_is_not_exact(assay):
    assay("compare", *FEW_PAIRS, *SCORE, scoring(1), shell("echo >> log; echo score $(wc -l < log) >&2"), expect=4)
    assert "low" not in assay.record()["comparison"]["ratio"]


def test_output_without_the_number_fails(assay):
    result = assay("compare", *FEW_PAIRS, *SCORE, scoring(1), "echo score none", expect=3)
    assert assay.record()["failure"]["kind"] == "nothing_measured" and "regex" in result.stdout


def test_peak_memory_gates(assay):
    assay("compare", "--pairs", 12, *UNPROFILED, "--metric", "peak_rss", line(CHORE, "hold", 1),
          line(CHORE, "hold", 40), expect=1)
    comparison = assay.record()["comparison"]
    assert comparison["unit"] == "bytes"
    assert comparison["candidate"]["metric_median"] - comparison["baseline"]["metric_median"] == pytest.approx(
        39 << 20, rel=0.1)


def test_a_counter_gates(assay):
    assay("compare", "--gbench", *FEW_PAIRS, "--filter", "counters", "--metric", "counter:misses", *BENCHMARK_ARMS,
          expect=1)
    assert assay.record()["comparison"]["ratio"]["low"] == pytest.approx(10)


def test_a_rate_is_better_when_higher(assay):
    assay("compare", "--gbench", "--pairs", 18, *UNPROFILED, "--calls", 100, "--filter", "counters", "--metric",
          "counter:items_per_second", *BENCHMARK_ARMS, expect=1)
    comparison = assay.record()["comparison"]
    assert comparison["higher_is_better"] and comparison["ratio"]["high"] < 1 and comparison["change"] == "slower"


def test_a_missing_counter_lists_those_that_exist(assay):
    result = assay("run", "--gbench", *ONE_PAIR, "--filter", "counters", "--metric", "counter:hits", "--", BENCHMARKS,
                   expect=3)
    assert "counter:misses" in result.stdout


def test_manual_time_is_what_the_benchmark_reports(assay):
    assay("compare", "--gbench", "--pairs", 18, *UNPROFILED, "--filter", "manual", "--metric", "manual_time",
          *BENCHMARK_ARMS, expect=1)
    comparison = assay.record()["comparison"]
    assert comparison["baseline"]["metric_median"] == pytest.approx(1e6)
    assert comparison["ratio"]["estimate"] == pytest.approx(10)


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs Valgrind where there are no hardware counters")
@pytest.mark.parametrize("arms", [
    [line(CHORE, "spin", 30_000_000), line(CHORE, "spin", 60_000_000)],
    ["--filter", "surrounded", line(CALLABLES, 1), line(CALLABLES, 2)],
    ["--gbench", "--filter", "paused", line(BENCHMARKS, 1), line(BENCHMARKS, 2)],
], ids=["command", "callable", "benchmark"])
def test_twice_the_timed_work_is_twice_the_instructions(assay, arms):
    assay("compare", "--pairs", 1, "--warmups", 0, "--metric", "instructions", *arms, expect=(1, 4))
    record = assay.record()
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(2, rel=0.03)
    assert "instructions_only" in codes(record)
    assay("verify", assay.out)


@pytest.mark.parametrize("budget, code", [
    ("median<1h", 0), ("median<1us", 1), ("mean<1us", 1), ("max<1us", 1), ("p99<1us", 1), ("p99<1h", 4),
    ("peak_rss<200MiB", 0), ("peak_rss<4MiB", 1), ("cpu_time<1us", 1),
])
def test_budgets_gate_without_a_baseline(assay, budget, code):
    assay("run", "--pairs", 12, *UNPROFILED, "--budget", budget, "--", CHORE, "hold", 8, expect=code)
    (result,) = assay.record()["budgets"]
    assert (result["budget"], result["assessment"]) == (budget, {0: "pass", 1: "regression", 4: "inconclusive"}[code])


def test_a_budget_on_calls_and_one_on_a_count(assay):
    assay("run", "--pairs", 18, *UNPROFILED, "--calls", 200, "--budget", "p99<1m", "--budget", "median<1ns",
          "--filter", "^work$", "--", CALLABLES, expect=1)
    assert [result["assessment"] for result in assay.record()["budgets"]] == ["pass", "regression"]
    assay("run", *FEW_PAIRS, *SCORE, "--budget", "output<=7", "--", scoring(7))
    assay("run", *FEW_PAIRS, *SCORE, "--budget", "output<7", "--", scoring(7), expect=1)
    assay("verify", assay.out)


def test_an_exceeded_budget_overrules_a_passing_comparison(assay):
    assay("compare", *FEW_PAIRS, *SCORE, "--budget", "output<5", scoring(9), scoring(8), expect=1)
    assert assay.record()["comparison"]["assessment"] == "pass"
