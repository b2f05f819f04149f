"""Each kind of workload, compiled against an installed Assay, in a multi-config build with spaces in its paths."""
import hashlib
import json
import shutil

import pytest

from cmake_project import Project, execute, install_assay
from driver import SOURCE

ODD = r'odd ;[ "\ ${x} $<1:y> # é ]] @z@'
GOOD = {"copy", "bench/count", f"bench/{ODD}", "calls/sum", f"calls/{ODD}"}
BAD = {"broken/wrong", "unmatched", "malformed", "unbuilt"}


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    project = Project(folder, install_assay(folder))
    shutil.copytree(SOURCE / "tests/consumers/kinds", project.source, dirs_exist_ok=True)
    project.configure(generator="Ninja Multi-Config")
    project.make("--config", "Release")
    return project


@pytest.fixture(scope="module")
def run(kinds):
    return kinds.ctest("-C", "Release", ASSAY_LOCK_FILE=str(kinds.build / "lock"), ASSAY_BASELINE="")


def test_each_case_is_one_test_under_its_own_name(run):
    assert run.cases == {**dict.fromkeys(GOOD, "passed"), **dict.fromkeys(BAD, "failed")}, run.output
    assert {name for name, record in run.records.items() if record["verdict"] == "measured"} == GOOD


def test_a_command_runs_in_its_source_folder(kinds, run):
    record = run.records["copy"]
    digest = hashlib.sha256((kinds.source / "corpus.txt").read_bytes()).hexdigest()
    assert record["paired_execution"]["unprofiled"]["stdout_sha256"] == digest
    assert [(row["path"], row["sha256"]) for row in record["workload"]["inputs"]] == [("${SOURCE}/corpus.txt", digest)]
    assert record["workload"]["command"] == ["${BUILD}/Release/copier", "corpus.txt"]
    assert record["identity"]["issue"] == "17"
    assert record["build"]["configuration"] == "Release"


def test_a_benchmark_keeps_its_counters_and_label(run):
    arm = run.records["bench/count"]["paired_execution"]["unprofiled"]
    assert arm["values"]["counter:widgets"] == 42
    assert arm["label"] == "a label"


def test_callables_count_their_checks(run):
    workload = run.records["calls/sum"]["workload"]
    assert (workload["successes"], workload["failures"]) == (2 * 300, 0)
    assert run.records["broken/wrong"]["verdict"] == "failed"


@pytest.mark.parametrize("name, cause", [("unmatched", "matches no case"), ("unbuilt", "Release/unbuilt"),
                                         ("malformed", "'('")])
def test_a_registration_without_cases_fails_with_the_cause(run, name, cause):
    assert cause in " ".join(run.outputs[name].split())


def test_the_installed_assay_verifies_the_run(kinds, run):
    assert run.suite["verdict"] == "failed"
    execute(kinds.prefix / "bin/assay", "verify", kinds.evidence / run.suite["run_id"])


def test_the_suite_size_ignores_the_selection(kinds):
    run = kinds.ctest("-C", "Release", "-R", "^calls/sum$", options="--pairs 2")
    assert run.outcomes == dict.fromkeys(["assay:open", "calls/sum", "assay:close"], "passed"), run.output
    assert run.records["calls/sum"]["identity"]["suite_size"] == len(GOOD | BAD)
    assert "profiler" in run.records["calls/sum"]
    assert set(run.suite["skipped"]) == (GOOD | BAD) - {"calls/sum"}


def test_a_multi_config_build_needs_a_configuration_that_was_built(kinds):
    run = kinds.ctest()
    assert run.code != 0 and "ctest -C Release" in run.output
    run = kinds.ctest("-C", "Debug")
    assert set(run.cases.values()) == {"failed"}


def compile_lines(project):
    rows = json.loads((project.build / "compile_commands.json").read_text())
    return {row["file"].rsplit("/", 1)[1]: row["command"].split() for row in rows if "my project" in row["file"]}


def test_add_subdirectory_gives_the_same_names_and_adds_only_debug_info(tmp_path):
    project = Project(tmp_path, "")
    for name in ["main", "library", "other"]:
        (project.source / f"{name}.cpp").touch()
    project.write("""
        add_library(library library.cpp)
        add_executable(main main.cpp)
        add_executable(other other.cpp)
        target_link_libraries(main PRIVATE library)
        target_link_libraries(other PRIVATE Assay::callables Assay::gbench_hooks Assay::probe Assay::timeline)
        assay_add_callables(main)
        """, languages="CXX", find=f'add_subdirectory("{SOURCE}" assay EXCLUDE_FROM_ALL)')
    project.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    lines = compile_lines(project)
    assert {name for name, words in lines.items() if "-g" in words} == {"main.cpp", "library.cpp"}
    assert not [word for words in lines.values() for word in words if word.startswith(("-O", "-W"))]
    assert "BuildProgram.cmake" in execute("ninja", "-C", project.build, "-t", "commands", "all").stdout

    project.configure("-DASSAY_DEBUG_INFO=OFF")
    assert not any("-g" in words for words in compile_lines(project).values())
