"""Catch2 and nanobench programs. Allocations show exactly which code was measured, and per how many calls."""
import shutil
from pathlib import Path

import pytest

import library_programs as programs
from cmake_project import Project
from driver import codes
from workloads import COMPLETED, ONE_PAIR, UNTIL_DECIDED, by_name, line, observations

BRIEF = ("--benchmark-warmup-time", 2, "--benchmark-samples", 5)
ODD = '-odd, [name] "a/b" <*>'
CATCH2_ALLOCATIONS = {
    "plain/spin": 0, f"{ODD}/outer/one/allocate": 1, f"{ODD}/outer/two/allocate": 2, "generated/same name": 3,
    "generated/times 30": 30, "generated/same name #2": 4, "generated/times 40": 40, "advanced/inputs": 5,
    "state/late/calls": 0, "state/shared/fill": 0, "state/shared/use": 0}

either_catch2 = pytest.mark.parametrize("build", [programs.catch2_2, programs.catch2_3], ids=["2", "3"])


def stripped_catch2():
    return programs.catch2_2("-s", "-no-pie")


def allocations(assay, flag, *command):
    assay("run", flag, "--pairs", 1, "--warmups", 0, "--budget", "allocations<=1000", "--", *command, expect=COMPLETED)
    return {name: record["budgets"][0]["value"]["estimate"] for name, record in by_name(assay).items()}


def compare(assay, flag, pattern, program, setting, *arguments):
    assay("compare", flag, "--filter", pattern, *UNTIL_DECIDED, line(program, *arguments),
          line("env", setting, program, *arguments), expect=1)
    return assay.record()


def run_with_fault(assay, flag, program, fault, *options, expect):
    arguments = BRIEF if flag == "--catch2" else ()
    return assay("run", flag, *ONE_PAIR, "--environment", f"FAULT={fault}", *options, "--", program, *arguments,
                 expect=expect)


@pytest.mark.parametrize("build", [stripped_catch2, programs.catch2_3], ids=["2 stripped", "3"])
def test_each_catch2_benchmark_is_a_case_and_only_its_timed_calls_count(assay, build):
    assert allocations(assay, "--catch2", build(), *BRIEF) == CATCH2_ALLOCATIONS
    assay("verify", assay.out)


@either_catch2
def test_twice_the_work_is_found_in_lockstep_and_checked_as_written(assay, build):
    comparison = compare(assay, "--catch2", "plain", build(), "STEPS=4000", *BRIEF)["comparison"]
    assert 1.5 < comparison["ratio"]["estimate"] < 2.7
    log = observations(assay)["comparison"]
    assert log["timing"] == "turns" and (log.get("unbroken_checks") or log["abandoned_restarts"])


def test_a_slowdown_that_only_the_librarys_long_loops_reach_is_found(assay):
    record = compare(assay, "--catch2", "late", programs.catch2_2(), "LATE_STEPS=20000", "--benchmark-warmup-time", 40,
                     "--benchmark-samples", 5)
    assert "calls_differ" in codes(record)


def test_a_slowdown_that_needs_the_work_of_an_earlier_benchmark_is_found(assay):
    compare(assay, "--catch2", "use", programs.catch2_2(), "LATE_STEPS=20000", "--benchmark-warmup-time", 20,
            "--benchmark-samples", 5)


def test_an_assertion_on_a_siblings_work_gets_that_work(assay):
    assay("run", "--catch2", *ONE_PAIR, "--environment", "LEAST_FILLED=5", "--filter", "use", "--", programs.catch2_2(),
          *BRIEF)
    assert assay.record()["verdict"] == "measured"


def test_set_up_stays_out_of_a_catch2_profile(assay):
    assay("run", "--catch2", "--pairs", 3, "--rate", 2000, "--filter", "advanced", "--", programs.catch2_2(), *BRIEF)
    hits = {row["symbol"].split("(")[0]: row["inclusive_hits"] for row in assay.record()["sampled_cpu_attribution"]}
    assert hits["timed_work"] > 10 * hits.get("untimed_work", 0)


@either_catch2
@pytest.mark.parametrize("fault, case, cause", [
    ("assertion before", "plain", 'REQUIRE(!has_fault("assertion before")) failed at catch2_benchmarks.cpp:'),
    ("assertion after", "plain/spin", 'CHECK(!has_fault("assertion after")) failed'),
    ("exception", "plain/spin", "the fifth call")])
def test_a_fault_in_its_test_case_fails_a_benchmark(assay, build, fault, case, cause):
    run_with_fault(assay, "--catch2", build(), fault, "--filter", "plain|times 30", expect=3)
    records = by_name(assay)
    assert cause in records[case]["failure"]["message"]
    assert records["generated/times 30"]["verdict"] == "measured"


def test_a_crash_before_a_benchmark_is_a_failed_case_whatever_the_test_is_called(assay):
    run_with_fault(assay, "--catch2", programs.catch2_2(), "crash before", "--filter", "plain|generated", expect=3)
    records = by_name(assay)
    assert records["generated"]["failure"]["kind"] == "signal"
    assert records["plain/spin"]["verdict"] == "measured"


@pytest.mark.parametrize("fault", ["assertion elsewhere", "crash elsewhere"])
def test_a_fault_in_a_test_case_without_benchmarks_fails_none(assay, fault):
    """Stripped, so that all of its test cases have to run."""
    run_with_fault(assay, "--catch2", stripped_catch2(), fault, "--filter", "plain|crashes|unit test", expect=0)
    assert assay.record()["workload"]["name"] == "plain/spin"


@pytest.mark.parametrize("build, runs",
                         [(programs.catch2_2, False), (programs.catch2_3, False), (stripped_catch2, True)])
def test_unit_tests_do_not_run_where_symbols_show_that_they_hold_no_benchmark(assay, build, runs):
    assay("run", "--catch2", *ONE_PAIR, "--environment", "NOTE_UNIT_TEST=note", "--filter", "plain", "--", build(),
          *BRIEF)
    assert Path("note").exists() == runs


def test_the_users_test_spec_and_reporter_are_accepted(assay):
    assay("run", "--catch2", *ONE_PAIR, "--", programs.catch2_2(), "plain,[bench]", "-r", "compact", *BRIEF)
    assert set(by_name(assay)) == {"plain/spin", f"{ODD}/outer/one/allocate", f"{ODD}/outer/two/allocate"}


def test_a_static_program_is_timed_by_catch2_and_says_so(assay):
    command = ("--warmups", 0, "--", programs.catch2_2("-static"), "plain", *BRIEF)
    assay("run", "--catch2", *ONE_PAIR, *command)
    assert "catch2_without_hooks" in codes(assay.record())
    assert observations(assay)["paired_execution"]["timing"] == "library"
    refusal = assay("run", "--catch2", *ONE_PAIR, "--metric", "cpu_time", *command, expect=2)
    assert "only wall time" in refusal.stdout + refusal.stderr


@pytest.mark.parametrize("flag, cause", [("--catch2", "wrote no Catch2 report"), ("--nanobench", "ran no nanobench")])
def test_a_program_without_the_library_fails(assay, flag, cause):
    result = assay("run", flag, "--", "true", expect=3)
    assert cause in " ".join((result.stdout + result.stderr).split())


def cases_in_ctest(folder, prefix, objects, keywords):
    project = Project(folder, prefix)
    names = " ".join(Path(shutil.copy(each, project.source)).name for each in objects)
    project.write(f"add_executable(bench {names})\nset_target_properties(bench PROPERTIES LINKER_LANGUAGE CXX)\n"
                  f"assay_add_benchmarks(bench {keywords})", languages="CXX").configure()
    project.make()
    return project.ctest().cases


def test_cmake_recognises_catch2(tmp_path, prefix):
    cases = cases_in_ctest(tmp_path, prefix, programs.catch2_2_objects(), f'FILTER "odd|same" ARGS {line(*BRIEF)}')
    assert cases == {f"bench/{name}": "passed" for name in CATCH2_ALLOCATIONS if "odd" in name or "same" in name}


def test_cmake_recognises_nanobench(tmp_path, prefix):
    objects = [programs.nanobench_object("nanobench_apart", "nanobench_benchmarks.cpp", "-O2", "-g"),
               programs.nanobench_library()]
    assert cases_in_ctest(tmp_path, prefix, objects, "FILTER sized") == {"bench/sized/4": "passed",
                                                                         "bench/sized/5": "passed"}


@pytest.mark.parametrize("build", [programs.nanobench_apart, programs.nanobench_inlined], ids=["apart", "inlined"])
def test_each_nanobench_run_is_a_case_and_only_its_timed_operations_count(assay, build):
    expected = {"spin": 0, "quiet/allocate": 1, "quiet/allocate #2": 2, "batch": 3, "sized/4": 4, "sized/5": 5,
                "fixed": 6}
    has_counters = build is programs.nanobench_apart
    if has_counters:
        expected["reads the clock"] = 0
    if programs.nanobench_minor_version() >= 4:
        expected["set up"] = 7
    if programs.nanobench_minor_version() >= 6 and has_counters:
        expected.update({"left": 8, "right": 80, "left #2": 9, "right #2": 90})
    assert allocations(assay, "--nanobench", build()) == expected
    assay("verify", assay.out)


def test_twice_the_work_of_nanobench_is_found(assay):
    comparison = compare(assay, "--nanobench", "spin", programs.nanobench_apart(), "STEPS=4000")["comparison"]
    assert 1.5 < comparison["ratio"]["estimate"] < 2.7


def test_fixed_epochs_make_the_calls_of_the_source(assay):
    assay("run", "--nanobench", *ONE_PAIR, "--filter", "fixed", "--", programs.nanobench_apart())
    (pair,) = observations(assay)["paired_execution"]["pairs"]
    assert [turn["calls"] for turn in pair["reference"]["turns"]] == [4 * 100]  # the first epoch is not timed


def test_an_operation_may_read_the_clock(assay):
    assay("run", "--nanobench", *ONE_PAIR, "--filter", "clock", "--", programs.nanobench_apart())
    (pair,) = observations(assay)["paired_execution"]["pairs"]
    assert all(turn["wall_ns"] >= 50_000 * turn["calls"] > 0 for turn in pair["reference"]["turns"])


@pytest.mark.parametrize("flags, fault, cause",
                         [((), "exit code", "exited with code 3"), (("-static",), "", "-static")])
def test_a_nanobench_program_that_fails_or_takes_no_hooks_gives_no_figure(assay, flags, fault, cause):
    result = run_with_fault(assay, "--nanobench", programs.nanobench_apart(*flags), fault, expect=3)
    assert cause in " ".join((result.stdout + result.stderr).split())


@pytest.mark.parametrize("build, own", [(programs.nanobench_in_catch2, {"second/own": 3}),
                                        (programs.nanobench_in_doctest, {})], ids=["catch2", "doctest"])
def test_nanobench_in_a_test_case_runs_only_that(assay, monkeypatch, build, own):
    monkeypatch.setenv("FAULT", "assertion elsewhere")
    assert allocations(assay, "--nanobench", build()) == {"first, hosted/allocate": 1, "second/allocate": 2, **own}


def test_a_doctest_assertion_fails_the_case(assay):
    run_with_fault(assay, "--nanobench", programs.nanobench_in_doctest(), "assertion after", expect=3)
    records = by_name(assay)
    assert 'CHECK(!has_fault("assertion after")) failed' in records["first, hosted/allocate"]["failure"]["message"]
    assert records["second/allocate"]["verdict"] == "measured"
