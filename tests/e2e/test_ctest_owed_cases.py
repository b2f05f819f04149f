"""Under ctest, a run that was narrowed, stopped or retried does not read as a pass."""
import os
import signal
import subprocess
import time

import pytest

from cmake_project import COST, LIKELY_FINE, costed_project, execute, workloads
from driver import read_valid, records_under
from scripted_benchmarks import SKIP, write_benchmarks

GATE = {"options": "--pairs 4 --profile none --warmups 0", "ASSAY_BASELINE": "HEAD"}
SCRIPTED = """add_executable(bench IMPORTED)
set_target_properties(bench PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/bench")
assay_add_benchmarks(bench METRIC counter:work KEYWORDS)
"""


@pytest.fixture
def project(tmp_path, prefix):
    return costed_project(tmp_path, prefix)


def scripted(project, keywords="", **cases):
    write_benchmarks(project.source / "bench", **cases)
    return project.write(SCRIPTED.replace("KEYWORDS", keywords))


def environment(**variables):
    return {**os.environ, "ASSAY_OPTIONS": GATE["options"], "ASSAY_BASELINE": "HEAD", **variables}


def ctest(project, *arguments, **variables):
    return execute("ctest", "--output-on-failure", *arguments, cwd=project.build, check=False,
                   env=environment(**variables))


@pytest.mark.parametrize("keywords", ["FILTER ^a", "ARGS --benchmark_filter=^a"])
def test_a_narrowed_registration_removes_its_cases(project, keywords):
    scripted(project, a="", b="").commit()
    scripted(project, keywords, a="", b="").configure()
    run = project.ctest(**GATE)
    assert (run.cases, run.outcomes["assay:close"]) == ({"bench/a": "passed"}, "failed"), run.output
    assert run.suite["removed"] == ["bench/b"]
    assert project.ctest(**GATE, ASSAY_ALLOW_REMOVED="1").code == 0


def test_a_widened_or_reworded_filter_removes_nothing(project):
    scripted(project, "FILTER ^a", a="", b="", c="").commit()
    scripted(project, "FILTER -c", a="", b="", c="").configure()
    run = project.ctest(**{**GATE, "options": GATE["options"] + " --filter b"})
    assert (run.code, run.suite["removed"], run.suite["skipped"]) == (0, [], ["bench/a"]), run.output


def test_a_case_that_only_the_candidate_skips_is_removed(project):
    scripted(project, a="", b="", c=SKIP).commit()
    scripted(project, a="", b=SKIP, c=SKIP).configure()
    run = project.ctest("--repeat", "until-pass:2", **GATE)
    assert run.cases == {"bench/a": "passed", "bench/b": "failed", "bench/c": "skipped"}, run.output
    assert (run.suite["removed"], run.suite["skipped"]) == (["bench/b"], ["bench/c"])
    assert project.ctest(**GATE, ASSAY_ALLOW_REMOVED="1").code == 0


def test_under_assay_ci_a_case_may_skip_itself_but_not_lose_its_test(project):
    scripted(project, a="", b="", c=SKIP).commit()
    project.configure()
    run = project.ctest(**GATE, ASSAY_CTEST_UNFILTERED="1")
    assert (run.code, run.suite["skipped"]) == (0, ["bench/c"]), run.output
    run = project.ctest("-E", "bench/b", **GATE, ASSAY_CTEST_UNFILTERED="1")
    assert run.code != 0 and (run.suite["skipped"], run.suite["unmeasured"]) == (["bench/c"], ["bench/b"])


def test_deleting_the_last_registration_fails_the_gate(project):
    project.write(workloads(a=COST)).commit()
    project.configure()
    project.write("").configure()
    result = ctest(project, "-L", "perf")
    assert result.returncode != 0 and "no workload is registered" in result.stdout
    assert ctest(project, ASSAY_ALLOW_REMOVED="1").returncode == ctest(project, ASSAY_BASELINE="").returncode == 0


def test_a_case_that_the_build_brings_in_has_no_test_and_fails_the_run(project):
    (project.source / "bench.c").write_text(
        '#include <unistd.h>\nint main(int n, char** words) { execv(SCRIPT, words); }')
    body = """set(script "${CMAKE_CURRENT_SOURCE_DIR}/WHICH")
        add_executable(bench bench.c)
        target_compile_definitions(bench PRIVATE "SCRIPT=\\"${script}\\"")
        assay_add_benchmarks(bench METRIC counter:work)
        set_property(TARGET bench PROPERTY LINK_LIBRARIES)"""
    write_benchmarks(project.source / "few", a="")
    write_benchmarks(project.source / "all", a="", b="")
    project.write(body.replace("WHICH", "few"), "C").configure()
    project.make()
    project.write(body.replace("WHICH", "all"), "C").commit()
    run = project.ctest(**GATE)
    assert (run.outcomes["assay:close"], run.suite["unmeasured"]) == ("failed", ["bench/b"]), run.output
    assert project.ctest(**GATE).code == 0


@pytest.mark.parametrize("body, objection", [(workloads(a=COST), "were removed"),
                                             (workloads(a=LIKELY_FINE, b=LIKELY_FINE), "decided no case")],
                         ids=["removed", "undecided"])
def test_a_failed_close_fails_again(project, body, objection):
    project.write(workloads(a=COST, b=COST)).commit()
    project.write(body).configure()
    for retry in ["--repeat", "until-pass:2"], ["--rerun-failed"], ["--rerun-failed"]:
        result = ctest(project, *retry)
        assert result.returncode != 0 and objection in result.stdout
    project.write(workloads(a=COST, b=COST)).configure()
    assert ctest(project, "--repeat", "until-fail:2").returncode == 0


def test_a_retry_does_not_replace_a_regression(project, assay, tmp_path):
    """The candidate costs 200 in its first four processes, and the baseline's 100 ever after."""
    script = project.source / "cost.sh"
    script.write_text("echo cost 100\n")
    project.write(workloads(a='COMMAND sh cost.sh METRIC "output:cost ([0-9]+)"')).commit()
    project.configure()
    runs = tmp_path / "runs"
    script.write_text(f"echo >> '{runs}'; [ $(wc -l < '{runs}') -le 4 ] && echo cost 200 || echo cost 100\n")
    for retry in ["--repeat", "until-pass:3"], ["--rerun-failed"]:
        result = ctest(project, *retry, ASSAY_SHARD="1/1")
        assert result.returncode != 0 and "still regression" in result.stdout
    assert [record["verdict"] for record in records_under(project.evidence)] == ["regression"]
    assert "Regression" in assay("report", project.evidence, "--format", "markdown").stdout.splitlines()[0]

    # A whole new run is a new experiment, but a merge does not pick it over the first.
    assert ctest(project, ASSAY_SHARD="1/1").returncode == 0
    assert "recorded a regression of a" in assay("merge", project.evidence, expect=2).stderr


def test_rerun_failed_measures_a_case_that_was_mended(project):
    project.write(workloads(a=COST)).commit()
    project.configure()
    (project.source / "cost.txt").write_text("cost 200\n")
    assert ctest(project).returncode != 0
    (project.source / "cost.txt").write_text("cost 99\n")
    assert ctest(project, "--rerun-failed").returncode == 0


def assert_b_is_owed(project, assay):
    (suite,) = project.evidence.glob("*/suite.json")
    assert read_valid(suite)["open"]
    assert "no record of: b\n" in assay("verify", project.evidence, expect=4).stdout
    assert "Inconclusive: the suite is incomplete" in assay("report", project.evidence, "--format", "markdown").stdout


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM], ids=["KILL", "TERM"])
def test_a_run_that_is_killed_is_incomplete(project, assay, tmp_path, stop):
    (project.source / "hang.sh").write_text(f"touch '{tmp_path}/begun'; exec sleep 600\n")
    project.write(workloads(a=COST, b="COMMAND sh hang.sh")).commit()
    project.configure()
    with subprocess.Popen(["ctest"], cwd=project.build, env=environment(), stdout=subprocess.DEVNULL) as process:
        while not (tmp_path / "begun").exists():
            assert process.poll() is None
            time.sleep(0.01)
        with open(f"/proc/{process.pid}/task/{process.pid}/children") as children:
            tests = [int(child) for child in children.read().split()]
        process.send_signal(stop)
    for test in tests:
        os.kill(test, signal.SIGKILL)
    assert_b_is_owed(project, assay)


def test_a_run_that_ctest_ends_early_says_so(project, assay):
    """--stop-time ends a run in the same way: with neither the other cases nor the clean-up fixture."""
    project.write(workloads(a=COST, b=COST)).commit()
    project.configure()
    assert "The suite is incomplete" in ctest(project, "-R", "^a$", "-FC", "assay_run").stdout
    assert_b_is_owed(project, assay)


def test_rerun_failed_does_not_complete_a_run_that_stopped_at_a_failure(project):
    project.write(workloads(a=COST, b=COST)).commit()
    project.configure()
    (project.source / "cost.txt").write_text("cost 200\n")
    assert ctest(project, "--stop-on-failure").returncode != 0
    (project.source / "cost.txt").write_text("cost 99\n")
    for _ in range(2):
        result = ctest(project, "--rerun-failed")
        assert result.returncode != 0 and "The run before was incomplete" in result.stdout
    assert ctest(project).returncode == 0


def test_a_selection_that_only_matches_a_fixture_leaves_nothing(project):
    project.write(workloads(a=COST)).commit()
    project.configure()
    assert ctest(project, "-R", "open").returncode == ctest(project, "-R", "close").returncode == 0
    assert not list(project.evidence.glob("*/"))
