"""Callables: what is timed and counted, and each way in which one can fail."""
import subprocess

import pytest

from driver import codes
from workloads import CALLABLES, ONE_PAIR, PLAIN_CALLABLES, UNPROFILED, by_name, logged, observations, suite


def test_every_kind_of_result_is_checked_under_the_supplied_main(assay):
    assay("run", *ONE_PAIR, "--calls", 1000, "--", PLAIN_CALLABLES)
    records = by_name(assay)
    assert set(records) == {"value", "move-only", "reference", 'nothing; "quoted" ü\n'}
    for record in records.values():
        workload = record["workload"]
        assert (workload["kind"], workload["successes"], workload["failures"]) == ("callable", 1000, 0)
        assert record["identity"]["suite_size"] == 4
    assay("verify", assay.out)


def test_thirty_thousand_calls_are_all_counted(assay):
    assay("run", "--pairs", 2, "--filter", "thirty", "--", CALLABLES)
    record = assay.record()
    assert (record["workload"]["successes"], record["workload"]["failures"]) == (60_000, 0)
    for arm in "unprofiled", "profiled":
        assert record["paired_execution"][arm]["per_call"]["n"] == 60_000
    assert "calls.bin" in [artifact["path"] for artifact in record["artifacts"]]
    assay("verify", assay.out)


def test_set_up_runs_once_in_a_process_that_makes_the_calls_asked_for(assay):
    assay("run", "--pairs", 2, *UNPROFILED, "--calls", 1009, "--environment", "WORK_LOG=log", "--filter", "logged",
          "--", CALLABLES)
    assert logged()[-4:] == ["begin 1", "end 1 1009"] * 2


def test_only_very_short_calls_are_batched(assay):
    assay("run", *ONE_PAIR, "--filter", "^(tiny|work)$", "--", CALLABLES, 10)
    records = by_name(assay)
    assert records["work"]["paired_execution"]["unprofiled"]["per_call"]["batch_size"] == 1
    assert records["tiny"]["paired_execution"]["unprofiled"]["per_call"]["batch_size"] > 1
    assert "batched_calls" in codes(records["tiny"]) - codes(records["work"])


def test_set_up_and_checks_stay_out_of_the_profile(assay):
    assay("run", "--pairs", 2, "--calls", 500, "--rate", 1000, "--filter", "surrounded", "--", CALLABLES, 4)
    hits = {row["symbol"]: row["inclusive_hits"] for row in assay.record()["sampled_cpu_attribution"]}
    timed = sum(count for symbol, count in hits.items() if "::timed_work" in symbol)
    untimed = sum(count for symbol, count in hits.items() if "untimed_work" in symbol)
    assert timed > 10 * untimed


def test_failed_checks_are_counted(assay):
    result = assay("run", "--filter", "every tenth", "--", CALLABLES, expect=3)
    record = assay.record()
    assert record["failure"]["kind"] == "failed_check"
    assert (record["workload"]["successes"], record["workload"]["failures"]) == (27_000, 3_000)
    assert "3000 of 30000 calls" in result.stdout
    assay("verify", assay.out)


@pytest.mark.parametrize("name, kind, words", [
    ("check without result", "failed_check", "check of the result failed"),
    ("throws", "exit_code", "the matrix is singular"),
    ("aborts", "signal", "about to abort"),
    ("exits", "nothing_measured", "no timed call"),
    ("measures nothing", "exit_code", "never called measure()"),
    ("measures twice", "exit_code", "only once"),
    ("twin", "exit_code", "several workloads are named"),
])
def test_a_broken_callable_fails_with_its_cause(assay, name, kind, words):
    result = assay("run", *ONE_PAIR, "--filter", f"^bad/{name}$", "--", CALLABLES, expect=3)
    assert assay.record()["failure"]["kind"] == kind and words in result.stdout
    assay("verify", assay.out)


def test_a_failure_does_not_stop_the_other_cases(assay):
    assay("run", *ONE_PAIR, "--filter", "throws|only", "--", CALLABLES, expect=3)
    assert [(row["name"], row["verdict"]) for row in suite(assay)["cases"]] == [
        ("bad/throws", "failed"), ("only/1", "measured")]
    assert by_name(assay)["only/1"]["workload"]["description"] == "Named after the scale"


def test_a_wrapper_needs_the_flag(assay):
    assay("run", *ONE_PAIR, "--callables", "--filter", "^work$", "--", "sh", "-c", '"$0"; true', CALLABLES)
    assert observations(assay)["paired_execution"]["timing"] == "turns"
    assert "not a program of callables" in assay("run", "--callables", "--", "true", expect=3).stdout


def test_by_hand_the_program_times_and_checks_itself():
    good = subprocess.run([CALLABLES, "1", "thirty thousand"], capture_output=True, text=True)
    assert good.returncode == 0 and "30000 calls, 0 failed" in good.stdout
    bad = subprocess.run([CALLABLES, "1", "bad/every tenth"], capture_output=True, text=True)
    assert bad.returncode == 1 and "30000 calls, 3000 failed" in bad.stdout
