"""Google Benchmark binaries with a main() of their own, through the preloaded hooks and the linked ones."""
import json
import subprocess
from pathlib import Path

import pytest


from workloads import (BENCHMARKS, COMPLETED, ENOUGH_PAIRS, HOOKED_BENCHMARKS, ONE_PAIR, UNPROFILED, by_name, line,
                       logged, observations, shell, suite)

either_hooks = pytest.mark.parametrize("program", [BENCHMARKS, HOOKED_BENCHMARKS], ids=["preloaded", "linked"])


def compare(assay, program, pattern, *options, expect=COMPLETED):
    return assay("compare", "--gbench", "--filter", pattern, *options, line(program, 1), line(program, 10),
                 expect=expect)


@either_hooks
def test_a_tenfold_slowdown_is_found_in_lockstep(assay, program):
    compare(assay, program, "^work$", *ENOUGH_PAIRS, "--pairing", "lockstep", expect=1)
    comparison = assay.record()["comparison"]
    assert (comparison["pairing"], comparison["change"]) == ("lockstep", "slower")
    assay("verify", assay.out)


@either_hooks
def test_both_arms_run_the_iterations_that_are_recorded(assay, program):
    compare(assay, program, "^logged$", *ONE_PAIR, "--environment", "WORK_LOG=log", "--pairing", "alternate",
            "--calls", 30)
    (pair,) = observations(assay)["comparison"]["pairs"]
    counts = [turn["calls"] for turn in pair["reference"]["turns"]]
    assert counts == [turn["calls"] for turn in pair["subject"]["turns"]]
    for scale in "1", "10":
        own_account = [int(entry.split()[1]) for entry in logged() if entry.split()[0] == scale]
        assert own_account[-len(counts):] == counts


def test_names_are_told_from_chatter_and_each_selects_only_itself(assay):
    assay("run", "--gbench", *ONE_PAIR, "--calls", 10, "--filter", "^odd[^s]|[Pp]rocess|suite", "--", BENCHMARKS)
    assert set(by_name(assay)) == {"odd<std::map<int, char*>>/(a+b)[0];{1}|^$?", 'odd "quoted" back\\slash ü', "odd."}
    assay("verify", assay.out)


def test_counters_labels_and_fixtures_are_kept(assay):
    assay("run", "--gbench", *ONE_PAIR, "--filter", "counters|Table", "--", BENCHMARKS, 3)
    arms = {name: record["paired_execution"]["unprofiled"] for name, record in by_name(assay).items()}
    assert arms["counters"]["label"] == 'a "label"'
    assert set(arms["counters"]["values"]) == {"counter:misses", "counter:items_per_second"}
    assert arms["counters"]["values"]["counter:misses"] == 300
    assert arms["Table/scan/64"]["values"] == {"counter:rows": 64}


@either_hooks
def test_set_up_and_pauses_stay_out_of_the_profile(assay, program):
    assay("run", "--gbench", "--pairs", 2, "--calls", 200, "--rate", 1000, "--filter", "paused", "--", program, 20)
    hits = {row["symbol"]: row["inclusive_hits"] for row in assay.record()["sampled_cpu_attribution"]}
    timed = sum(count for symbol, count in hits.items() if "::timed_work" in symbol)
    untimed = sum(count for symbol, count in hits.items() if "untimed_work" in symbol)
    assert timed > 10 * untimed
    assay("verify", assay.out)


@either_hooks
@pytest.mark.parametrize("pattern, timing, calls_per_turn, turns", [
    ("set/iterations", "turns", 37, None),
    ("set/repetitions", "turns", None, 3),
    ("set/both", "turns", 37, 3),
    ("set/aggregates", "turns", None, 3),
    ("set/unit", "turns", None, None),
    ("set/complexity", "turns", None, None),
    ("batches", "turns", None, None),
    ("set/threads", "library", None, 1),
    ("set/min_time", "turns", None, 1),
])
def test_settings_in_the_source_are_obeyed(assay, program, pattern, timing, calls_per_turn, turns):
    compare(assay, program, pattern, *ONE_PAIR)
    log = observations(assay)["comparison"]
    assert log["timing"] == timing
    baseline, candidate = (log["pairs"][-1][arm]["turns"] for arm in ("reference", "subject"))
    assert len(baseline) == len(candidate) == (turns or len(baseline)) > 0
    assert calls_per_turn is None or {turn["calls"] for turn in baseline + candidate} == {calls_per_turn}
    assert log["loops"] == "unbroken" or log["unbroken_checks"]
    cpu_per_call = [min(turn["cpu_ns"] / turn["calls"] for turn in arm) for arm in (baseline, candidate)]
    assert cpu_per_call[0] < cpu_per_call[1]


@pytest.mark.parametrize("name, kind, words", [
    ("errored", "benchmark_error", "no input file"),
    ("errored_in_loop", "benchmark_error", "lost the device"),
    ("aborts", "signal", "SIGABRT"),
])
def test_a_broken_benchmark_fails_with_its_cause(assay, name, kind, words):
    result = assay("run", "--gbench", *ONE_PAIR, "--filter", f"^bad/{name}$", "--", BENCHMARKS, expect=3)
    assert assay.record()["failure"]["kind"] == kind and words in result.stdout
    assay("verify", assay.out)


def test_a_filter_that_matches_nothing_fails(assay):
    result = assay("run", "--gbench", "--filter", "absent", "--", BENCHMARKS, expect=3)
    failure = assay.record()["failure"]
    assert (failure["kind"], failure["stderr_tail"]) == ("nothing_measured", "")
    assert "'absent' matches no case" in result.stdout


def test_a_malformed_filter_is_bad_usage(assay):
    assert "not a POSIX extended regex" in assay("run", "--gbench", "--filter", "(", "--", BENCHMARKS, expect=2).stderr


@pytest.mark.parametrize("program", ["true", "echo"])
def test_a_program_without_benchmarks_fails(assay, program):
    assay("run", "--gbench", *ONE_PAIR, "--", program, expect=3)
    assert assay.record()["failure"]["kind"] == "nothing_measured"


def test_the_librarys_variables_do_not_steer_the_run(assay, monkeypatch):
    monkeypatch.setenv("BENCHMARK_FILTER", "errored")
    assay("run", "--gbench", *ONE_PAIR, "--filter", "^work$", "--", BENCHMARKS)
    assert assay.record()["workload"]["name"] == "work"


def test_the_set_up_command_comes_before_the_listing_too(assay):
    assay("run", "--gbench", *ONE_PAIR, "--filter", "^work$", "--setup", shell("touch data"), "--cleanup", "rm data",
          "--", "sh", "-c", 'test -e data && exec "$0" "$@"', BENCHMARKS)
    assert assay.record()["verdict"] == "measured" and not Path("data").exists()


def test_a_case_that_cannot_be_paired_as_asked_does_not_stop_the_others(assay):
    result = compare(assay, BENCHMARKS, "set/(threads|iterations)", *ONE_PAIR, "--pairing", "lockstep", expect=2)
    assert "set/threads/threads:2 cannot be paired as lockstep" in result.stderr
    assert list(by_name(assay)) == ["set/iterations/iterations:37"]
    assert suite(assay)["unmeasured"] == ["set/threads/threads:2"]
    assay("verify", assay.out)


def test_a_benchmark_that_skips_itself_is_listed_and_not_judged(assay):
    """Skipping came with version 1.8 of the library, so a script plays the binary."""
    timed = {"name": "kept", "iterations": 10, "real_time": 2, "cpu_time": 2, "time_unit": "ms"}
    skipped = {**timed, "name": "needs_gpu", "iterations": 0, "skipped": True, "skip_message": "no device"}
    Path("results.json").write_text(json.dumps({"context": {}, "benchmarks": [timed, skipped]}))
    script = """case "$*" in *nothing*) ;; *list_tests*) echo kept; echo needs_gpu;;
                *) for flag; do case $flag in --benchmark_out=*) cp results.json "${flag#*=}";; esac; done;; esac"""
    assay("run", "--gbench", "--pairs", 1, *UNPROFILED, "--", "sh", "-c", script, "sh")
    assert assay.record()["paired_execution"]["unprofiled"]["per_call"]["median_ns"] == 2e6
    assert suite(assay)["skipped"] == ["needs_gpu"]
    assay("run", "--gbench", *ONE_PAIR, "--filter", "gpu", "--", "sh", "-c", script, "sh", expect=3)


def test_linked_hooks_change_nothing_outside_assay():
    subprocess.run([HOOKED_BENCHMARKS, "--benchmark_filter=set/both", "--benchmark_out=out.json"], check=True,
                   capture_output=True)
    rows = json.loads(Path("out.json").read_text())["benchmarks"]
    assert [row["iterations"] for row in rows if row["run_type"] == "iteration"] == [37] * 3
