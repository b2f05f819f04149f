"""`assay compare`: the order of runs, the pairings, and suites of cases."""
import os
import shutil
from pathlib import Path

import pytest

from driver import codes
from workloads import (BENCHMARKS, CALLABLES, CHORE, COMPLETED, ENOUGH_PAIRS, ONE_PAIR, UNPROFILED, UNTIL_DECIDED,
                       by_name, line, logged, observations, shell, suite)

QUICK = line(CHORE, "spin", 1_000_000)
SLOW = line(CHORE, "spin", 30_000_000)
LOG = ("--environment", "WORK_LOG=log")


def scaled(program, pattern, scale=10):
    kind = ["--gbench"] if program == BENCHMARKS else []
    return [*kind, "--filter", pattern, line(program, 1), line(program, scale)]


def test_the_order_is_seeded_balanced_and_the_one_that_ran(assay):
    def order_with(seed):
        Path("log").write_text("")
        shutil.rmtree(assay.out, ignore_errors=True)
        assay("compare", *ENOUGH_PAIRS, "--warmups", 2, "--seed", seed, shell("echo baseline >> log"),
              shell("echo candidate >> log"), expect=COMPLETED)
        comparison = assay.record()["comparison"]
        assert comparison["seed"] == seed and comparison["order"] == logged()[4::2]
        assert all(first != second for first, second in zip(logged()[::2], logged()[1::2]))
        assert comparison["order"].count("baseline") == 10
        return comparison["order"]

    assert order_with(1) == order_with(1) != order_with(2)


@pytest.mark.parametrize("arms", [
    ["--pairing", "duet", "--concurrent", "--metric", "cpu_time", QUICK, SLOW],
    ["--pairing", "alternate", "--metric", "cpu_time", QUICK, SLOW],
    ["--pairing", "lockstep", *scaled(CALLABLES, "^work$")],
    ["--pairing", "duet", *scaled(CALLABLES, "^work$")],
    ["--pairing", "duet", *scaled(BENCHMARKS, "^work$")],
], ids=["duet", "alternate", "lockstep callable", "duet callable", "duet benchmark"])
def test_each_pairing_finds_a_tenfold_slowdown(assay, arms):
    result = assay("compare", "--pairs", 24, *UNPROFILED, *arms, expect=1)
    record = assay.record()
    comparison = record["comparison"]
    assert (record["verdict"], comparison["change"], comparison["pairing"]) == ("regression", "slower", arms[1])
    assert 1.02 < comparison["ratio"]["low"] <= comparison["ratio"]["estimate"] <= comparison["ratio"]["high"]
    assert comparison["pairs"] == len(comparison["order"]) == 24 and comparison["solo_pairs"] > 0
    assert result.stdout.startswith("regression")
    assay("verify", assay.out)


def test_a_clear_gain_passes_and_stops_early(assay):
    assay("compare", *UNTIL_DECIDED, "--metric", "cpu_time", SLOW, QUICK)
    record = assay.record()
    assert (record["verdict"], record["comparison"]["change"]) == ("pass", "faster")
    assert observations(assay)["comparison"]["ending"] == "decided"


def test_too_few_pairs_decide_nothing(assay):
    assay("compare", "--pairs", 2, *UNPROFILED, QUICK, SLOW, expect=4)
    record = assay.record()
    assert "few_pairs" in codes(record) and "low" not in record["comparison"]["ratio"]
    assert record["comparison"]["change"] == "none_shown" and record["comparison"]["more_time_to_decide_s"] > 0


@pytest.mark.parametrize("arms, pairing, reason", [
    (["--metric", "cpu_time", QUICK, QUICK], "alternate", "not declared safe"),
    (["--metric", "cpu_time", "--max-slowdown", "20%", "--concurrent", SLOW, SLOW], "duet", "may run twice at once"),
    (["--metric", "cpu_time", "--concurrent", "true", "true"], "alternate", "so short"),
    (["--concurrent", "sleep 0.01", "sleep 0.1"], "alternate", "waits"),
    (["--concurrent", line(CHORE, "spin", 100_000_000), line(CHORE, "threads", 50_000_000)], "relay",
     "several threads"),
    (["--concurrent", "--metric", "peak_rss", QUICK, QUICK], "alternate", "metric"),
    (scaled(CALLABLES, "^work$"), "lockstep", "most precise"),
    (scaled(CALLABLES, "two threads"), "relay", "several threads"),
    (["--exclusive", *scaled(CALLABLES, "^work$")], "alternate", "exclusive"),
    (["--setup", "true", *scaled(CALLABLES, "^work$")], "alternate", "set-up"),
    (scaled(BENCHMARKS, "costly_setup"), "duet", "of set-up"),
    (scaled(BENCHMARKS, "set/threads"), "relay", "all cores"),
])
def test_auto_takes_the_finest_valid_pairing_and_says_why(assay, arms, pairing, reason):
    assay("compare", *ONE_PAIR, *arms, expect=COMPLETED)
    comparison = assay.record()["comparison"]
    assert comparison["pairing"] == pairing and reason in comparison["pairing_reason"], comparison["pairing_reason"]


def test_added_sleep_is_a_regression_in_lockstep(assay):
    assay("compare", *UNTIL_DECIDED, *scaled(CALLABLES, "sleep"), expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] > 2


def test_a_duet_that_was_insisted_on_does_not_pass_added_sleep(assay):
    assay("compare", "--pairs", 12, *UNPROFILED, "--concurrent", "--pairing", "duet", "--max-slowdown", "100%",
          "sleep 0.001", "sleep 0.05", expect=(1, 4))
    assert "waiting" in codes(assay.record())


def test_copies_of_a_command_never_overlap_unasked(assay):
    alone = shell("mkdir held && sleep 0.005 && rmdir held")
    assay("compare", "--pairs", 6, *UNPROFILED, alone, alone, expect=4)


def test_exclusive_callables_are_never_alive_together(assay):
    assay("compare", "--pairs", 3, *UNPROFILED, *LOG, "--exclusive", *scaled(CALLABLES, "logged"), expect=4)
    assert [entry.split()[0] for entry in logged()] == ["begin", "end"] * (len(logged()) // 2)


def test_both_arms_of_a_callable_make_the_same_calls(assay):
    assay("compare", "--pairs", 3, *UNPROFILED, *LOG, *scaled(CALLABLES, "logged"), expect=4)
    ends = [entry.split() for entry in logged() if entry.startswith("end")]
    baseline, candidate = ([calls for _, own, calls in ends if own == scale][1:] for scale in ("1", "10"))
    assert baseline == candidate and len(baseline) >= 4  # the first process of each calibrated


def test_both_arms_get_equally_long_paths_and_environments(assay, monkeypatch):
    far = Path("a rather longer folder").resolve()
    far.mkdir()
    shutil.copy(CHORE, far / "on-the-path")
    shutil.copy(CHORE, "c")
    monkeypatch.setenv("PATH", f"{far}:{os.environ['PATH']}")
    for candidate in line(far / "on-the-path"), "on-the-path":
        Path("log").write_text("")
        assay("compare", *ONE_PAIR, *LOG, "./c describe a", candidate + " describe b", expect=4)
        assert len(logged()) == 4 and len({tuple(entry.split()[1:]) for entry in logged()}) == 1


def test_a_duet_shares_one_cpu_and_solo_runs_have_them_all(assay):
    assay("compare", *ONE_PAIR, *LOG, "--concurrent", "--pairing", "duet", line(CHORE, "describe", "a"),
          line(CHORE, "describe", "b"), expect=4)
    every = len(os.sched_getaffinity(0))
    assert [int(entry.split()[3]) for entry in logged()] == [every, every, 1, 1, every, every]


@pytest.mark.parametrize("arms", [
    ["--pairing", "duet", "--concurrent", "--metric", "cpu_time", QUICK, SLOW],
    ["--pairing", "lockstep", *scaled(CALLABLES, "^work$")],
], ids=["duet", "lockstep"])
def test_one_usable_cpu_is_enough(assay, arms):
    last_cpu = max(os.sched_getaffinity(0))
    assay("compare", *UNTIL_DECIDED, *arms, expect=1,
          preexec_fn=lambda: os.sched_setaffinity(0, {last_cpu}))
    assert assay.record()["comparison"]["pairing"] == arms[1]


def test_differing_output_is_reported_and_fails_on_request(assay):
    assay("compare", *ONE_PAIR, "--require-same-output", "--out", "same", "echo a", "echo a", expect=4)
    assay("compare", *ONE_PAIR, "echo a", "echo b", expect=4)
    assert "outputs_differ" in codes(assay.record())
    shutil.rmtree(assay.out)
    assay("compare", *ONE_PAIR, "--require-same-output", "echo a", "echo b", expect=3)
    assert assay.record()["failure"]["kind"] == "output_differs"
    assay("verify", assay.out)


@pytest.mark.parametrize("arms, arm", [
    (["false", "true"], "baseline"),
    (["true", "false"], "candidate"),
    (["no-such-program", "true"], "baseline"),
    (["--concurrent", "--pairing", "duet", "--warmups", 0, "true", "false"], "candidate"),
])
def test_a_failure_names_its_arm(assay, arms, arm):
    result = assay("compare", *arms, expect=3)
    assert assay.record()["failure"]["arm"] == arm and arm in result.stdout
    assay("verify", assay.out)


@pytest.mark.parametrize("program", [CALLABLES, BENCHMARKS], ids=["callables", "benchmarks"])
def test_an_added_case_is_measured_alone_and_a_removed_one_forbids_a_pass(assay, program):
    result = assay("compare", *ONE_PAIR, *scaled(program, "only"), expect=4)
    assert (suite(assay)["added"], suite(assay)["removed"]) == (["only/10"], ["only/1"])
    assert assay.record()["verdict"] == "measured" and "comparison" not in assay.record()
    assert "removed" in result.stdout
    assay("verify", assay.out)


def test_the_suites_list_of_names_holds_no_secret(assay):
    assay("compare", *ONE_PAIR, "--filter", "only", "--name", "lib",
          line(CALLABLES, 1), line(CALLABLES, 2), "--secret-environment", "OTHER=only/1", expect=4)
    assert suite(assay)["added"] == ["lib/only/2"]
    assert len(suite(assay)["removed"]) == 1 and "only/1" not in suite(assay)["removed"][0]


def test_the_exit_code_is_that_of_the_worst_case(assay):
    gate = ["compare", "--pairs", 3, *UNPROFILED, "--metric", "counter:misses"]
    assay(*gate, *scaled(BENCHMARKS, "counters|only/1$"), expect=1)
    assay(*gate, *scaled(BENCHMARKS, "counters|only/1$|errored$"), expect=3)


def test_suite_time_is_shared_by_the_cases(assay):
    assay("compare", *UNPROFILED, "--suite-time", "1ms", "--out", "hurried", *scaled(CALLABLES, "^(work|logged)$"),
          expect=4)
    assay("verify", "hurried")
    assay("compare", *UNPROFILED, "--suite-time", "10m", *scaled(CALLABLES, "^(work|logged)$"), expect=1)
    assert {name: record["verdict"] for name, record in by_name(assay).items()} == {
        "work": "regression", "logged": "regression"}
    assay("verify", assay.out)
