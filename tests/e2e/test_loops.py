"""Benchmarks and callables whose calls are not all alike get the verdict of their own, unbroken run."""
import sys

import pytest

from driver import codes
from workloads import (CALLABLES, COMPLETED, HABITS, ONE_PAIR, UNPROFILED, UNTIL_DECIDED, by_name, line, logged,
                       observations)


def compare(assay, pattern, *options, expect, launcher=()):
    assay("compare", "--gbench", "--filter", pattern, *options, line(*launcher, HABITS, 1),
          line(*launcher, HABITS, 10), expect=expect)
    assay("verify", assay.out)


def habit(name):
    return "--environment", f"HABIT={name}"


@pytest.mark.parametrize("name, least_ratio", [("late_inputs", 3), ("flushes", 1.5), ("sleeps_late", 1.5), ("cold", 5)])
def test_a_slowdown_that_brief_loops_never_meet_is_a_regression(assay, name, least_ratio):
    compare(assay, f"^{name}", *UNTIL_DECIDED, expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] > least_ratio
    assert observations(assay)["comparison"]["loops"] == "unbroken"


def test_a_cost_that_only_restarts_would_repeat_is_no_regression(assay):
    compare(assay, "^prepares$", *UNTIL_DECIDED, expect=0)
    assert assay.record()["comparison"]["change"] == "faster"
    assert "calls_differ" in codes(assay.record())


def test_a_benchmark_that_uses_up_its_input_is_not_repeated(assay):
    compare(assay, "^uses_up_input", *UNTIL_DECIDED, "--max-slowdown", "200%", expect=0)


def test_an_unbroken_loop_is_the_librarys_own(assay):
    """It calibrates from one iteration upwards, and reports the last loop alone."""
    assay("run", "--gbench", "--filter", "^logged$", *ONE_PAIR, "--budget", "mean<1s", "--environment", "WORK_LOG=log",
          "--", HABITS, expect=4)
    process = observations(assay)["paired_execution"]["pairs"][0]["reference"]
    loops = [int(entry) for entry in logged()]
    last_run = loops[len(loops) - 1 - loops[::-1].index(1):]
    assert len(last_run) > 2 and last_run == sorted(last_run)
    assert [turn["calls"] for turn in process["turns"]] == [last_run[-1]]


@pytest.mark.parametrize("pattern, turns", [("^logged$", 1), ("^few", 2)])
def test_a_memory_managers_loops_are_not_timed(assay, pattern, turns):
    """Under the manager a call takes a hundred times as long as the candidate's, in both arms."""
    compare(assay, pattern, *UNTIL_DECIDED, *habit("tracks"), expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] > 4
    for pair in observations(assay)["comparison"]["pairs"]:
        assert [turn["calls"] for turn in pair["subject"]["turns"]] == \
            [pair["subject"]["values"]["counter:iterations_made"]] * turns


def test_the_librarys_warm_up_is_not_timed(assay):
    assay("run", "--gbench", "--filter", "^logged$", *ONE_PAIR, "--", HABITS, "--benchmark_min_warmup_time=0.01")
    process = observations(assay)["paired_execution"]["pairs"][0]["reference"]
    assert [turn["calls"] for turn in process["turns"]] == [process["values"]["counter:iterations_made"]]


def test_an_argument_that_is_named_like_a_setting_is_not_taken_for_it(assay):
    assay("run", "--gbench", "--filter", "^named", *ONE_PAIR, "--calls", 400, "--", HABITS)
    assert assay.record()["paired_execution"]["unprofiled"]["per_call"]["n"] == 400


def test_two_cases_of_one_name_get_a_record_each(assay):
    compare(assay, "^twin", *UNTIL_DECIDED, "--max-slowdown", "200%", expect=1)
    assert {name: record["verdict"] for name, record in by_name(assay).items()} == \
        {"twin": "pass", "twin #2": "regression"}


@pytest.mark.parametrize("name", ["chats", "chats anew"])
def test_output_without_a_line_break_is_no_part_of_a_name(assay, name):
    assay("run", "--gbench", "--filter", "late_inputs|prepares", *ONE_PAIR, *habit(name), "--", HABITS)
    assert set(by_name(assay)) == {"late_inputs", "prepares"}


@pytest.mark.parametrize("name, cause", [("localises", "locale"), ("reports itself", "file reporter"),
                                         ("keeps its results", "sets --benchmark_out itself")])
def test_results_that_cannot_be_read_name_the_cause(assay, name, cause):
    assay("run", "--gbench", "--filter", "^logged$", *ONE_PAIR, *habit(name), "--", HABITS, expect=3)
    assert cause in assay.record()["failure"]["message"]


def test_a_launcher_that_closes_descriptors_leaves_the_timing_to_the_library(assay):
    launcher = sys.executable, "-S", "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1:]))"
    compare(assay, "^logged$", *UNTIL_DECIDED, expect=1, launcher=launcher)
    assert observations(assay)["comparison"]["timing"] == "library"


def test_a_profile_is_of_the_unbroken_loop(assay):
    assay("run", "--gbench", "--filter", "^late_inputs$", "--pairs", 3, "--budget", "mean<1s", "--", HABITS, 10,
          "--benchmark_min_time=0.2", expect=4)
    shares = {row["symbol"].split("::")[-1].split("(")[0]: row["inclusive_hits"]
              for row in assay.record()["sampled_cpu_attribution"]}
    assert shares["late_work"] > 3 * shares.get("steady_work", 0)


def test_instructions_are_counted_over_the_unbroken_loop(assay):
    """Six calls in ten of each thousand do ten times the work."""
    compare(assay, "^late_inputs$", "--metric", "instructions", "--calls", 1000, expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] == pytest.approx(6.4, rel=0.01)


def test_a_callables_slow_first_call_is_stated_and_not_taken_for_the_others(assay):
    assay("compare", "--filter", "lazy table", "--pairs", 2, *UNPROFILED, line(CALLABLES, 1), line(CALLABLES, 2),
          expect=COMPLETED)
    record = assay.record()
    (first,) = [row["figures"] for row in record["limitations"] if row["code"] == "slow_first_call"]
    assert first["first_ns"] > 100 * record["comparison"]["candidate"]["per_call"]["median_ns"]


@pytest.mark.parametrize("baseline, verdict", [(1, "inconclusive"), (2, "pass")])
def test_a_callable_whose_first_call_has_grown_much_cannot_pass(assay, baseline, verdict):
    assay("compare", "--filter", "cold start", "--max-slowdown", "30%", *UNTIL_DECIDED, line(CALLABLES, baseline),
          line(CALLABLES, 2), expect=COMPLETED)
    record = assay.record()
    assert record["verdict"] == verdict
    assert ("first_call_slower" in [row["code"] for row in record["limitations"]]) == (baseline == 1)


def test_a_callable_whose_late_calls_are_slower_is_a_regression(assay):
    assay("compare", "--filter", "^late$", *UNTIL_DECIDED, line(CALLABLES, 1), line(CALLABLES, 2), expect=1)
    assert observations(assay)["comparison"]["loops"] == "unbroken"
