"""Replays of real runs. The workloads print their own cost, so the outcomes do not depend on the machine's load."""
import os
import shutil
import subprocess

import pytest

from driver import BUILD, records_under
from git_project import BENCH, WORK, Project, codec, run
from made_up_evidence import comparison, store
from sampling import PROGRAMS
from test_verify import digest_of, edit
from workloads import BENCHMARKS, CALLABLES, COMPLETED, UNPROFILED, line

MEASURE = ["--metric", "output:cost ([0-9]+)", "--pairs", "6", "--profile", "none"]


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


@pytest.fixture
def original(assay):
    """A candidate that costs what a declared input says: 130, against 100."""
    (assay.folder / "cost.txt").write_text("130")
    script(assay.folder / "old", "echo cost 100")
    script(assay.folder / "new", "touch ran; echo cost $(cat cost.txt)")
    assay(
        "compare",
        *MEASURE,
        "--inputs",
        "cost.txt",
        "--environment",
        "MODE=fast",
        "--setup",
        "true prepare",
        "./old",
        "./new",
        expect=1,
    )
    (assay.folder / "ran").unlink()
    return assay.record()


def replay(assay, *options, path=None, expect=0, **more):
    assay("replay", path or assay.out, "--yes", "--out", assay.folder / "again", *options, expect=expect, **more)
    assay("verify", assay.folder / "again")
    return max(records_under(assay.folder / "again"), key=lambda record: record["identity"]["started_at"])


def differences(record):
    return {row["field"] for row in record["replay"]["differences"]}


@pytest.mark.parametrize("answer", ["", "n\n", "\n"])
def test_nothing_runs_without_consent(assay, original, answer):
    shown = assay("replay", assay.out, input=answer, expect=2).stderr
    assert all(part in shown for part in ("./old", "./new", "true prepare", "MODE=fast", "--yes"))
    assert not (assay.folder / "ran").exists() and len(assay.records()) == 1
    assay("replay", assay.out, input="y\n")
    assert (assay.folder / "ran").exists()


def test_a_bundle_reproduces_with_the_same_schedule(assay, original):
    assay("pack", assay.out, "--output", "e.zip")
    record = replay(assay, path="e.zip")
    assert record["replay"]["outcome"] == "reproduced" and record["replay"]["differences"] == []
    assert record["replay"]["original_digest"] == digest_of(assay("verify", "e.zip"))
    assert [record["comparison"][key] for key in ("seed", "order")] == [
        original["comparison"][key] for key in ("seed", "order")
    ]


def test_another_result_is_not_reproduced_and_the_changed_input_is_named(assay, original):
    (assay.folder / "cost.txt").write_text("104")
    record = replay(assay, expect=1)
    assert record["replay"]["outcome"] == "not_reproduced"
    assert record["replay"]["quotient"]["estimate"] == pytest.approx(104 / 130)
    assert differences(record) == {"inputs[cost.txt].sha256"}
    assert "inputs[cost.txt].sha256" in assay("report", "again", "--format", "markdown").stdout
    replay(assay, "--tolerance", "30%")


def test_the_opposite_verdict_is_not_reproduced_even_if_the_figure_is(assay, original):
    (assay.folder / "cost.txt").write_text("100")
    result = assay("replay", assay.out, "--yes", "--out", assay.folder / "again", "--tolerance", "50%", expect=1)
    assert "within the tolerance of 50%" in result.stdout
    assert "The verdict was regression, and is now pass." in result.stdout


@pytest.mark.parametrize("baseline, then, now, outcome", [
    (100, 110, 110, "reproduced"), (100, 110, 114, "reproduced"), (100, 110, 130, "not_reproduced"),
    (100, 100, 104, "not_reproduced"), (0, 5, 5, "reproduced"), (0, 5, 9, "not_reproduced"), (0, 0, 0, "reproduced"),
    (0, 0, 5, "not_reproduced"), (-5, -1, -9, "not_reproduced"), (5, 0, 0, "reproduced")])
def test_exact_counts_are_compared_directly(assay, baseline, then, now, outcome):
    (assay.folder / "n").write_text(f"n={then}")
    assay("compare", "--metric", "output:n=([-0-9]+)", *UNPROFILED, f"echo n={baseline}", "cat n",
          expect=int(then > baseline))
    (assay.folder / "n").write_text(f"n={now}")
    assert replay(assay, expect=int(outcome != "reproduced"))["replay"]["outcome"] == outcome


def test_another_projects_cached_checkout_is_not_taken_for_the_source(assay, monkeypatch):
    other = Project(assay.folder / "other", {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.22)\nproject(P NONE)"})
    run("cmake", "-S", other.folder, "-B", assay.folder / "cache/entry/build")
    monkeypatch.setenv("ASSAY_BASELINE_CACHE", str(assay.folder / "cache"))
    own = Project(assay.folder / "own", {"cost": "cost 100"})
    assay("compare", *MEASURE, "--out", assay.out, "cat cost", "cat ./cost", cwd=own.folder)
    assert assay.record()["workload"]["working_directory"] == "${SOURCE}"
    assert replay(assay, cwd=own.folder)["replay"]["outcome"] == "reproduced"


def test_too_few_pairs_are_inconclusive(assay, original):
    assert replay(assay, "--pairs", "2", expect=4)["replay"]["outcome"] == "inconclusive"


def test_an_interval_across_the_tolerance_is_inconclusive(assay, original):
    script(assay.folder / "new", "echo >> calls; echo cost $((100 + $(wc -l < calls) % 2 * 60))")
    quotient = replay(assay, "--other-programs", expect=4)["replay"]["quotient"]
    assert quotient["low"] < 1 / 1.05 and quotient["high"] > 1.05


def test_programs_are_found_by_hash(assay, original):
    (assay.folder / "kept").mkdir()
    shutil.move(assay.folder / "old", assay.folder / "kept" / "renamed")
    script(assay.folder / "old", "echo cost 65")
    assert "no program here has the hash" in assay("replay", assay.out, "--yes", expect=2).stderr
    assert not (assay.folder / "ran").exists()
    assert differences(replay(assay, "--search", "kept")) == set()
    assert "baseline_build.executable_sha256" in differences(replay(assay, "--other-programs", expect=1))
    shown = assay("replay", assay.out, "--yes", "--other-programs", "--out", "again", expect=1).stdout
    assert "2 differences in hash or size" in shown and "sha256" not in shown


def test_a_workload_that_now_fails_exits_with_3(assay, original):
    (assay.folder / "cost.txt").write_text("none")
    assert replay(assay, expect=3)["verdict"] == "failed"


def test_tampered_evidence_is_not_run(assay, original):
    edit(assay.record_folder() / "record.json", lambda record: record["workload"].update(command=["./new", "x"]))
    assert "nothing was run" in assay("replay", assay.out, "--yes", expect=1).stderr
    assert not (assay.folder / "ran").exists()


def test_a_run_is_replayed_too(assay):
    assay("run", "--pairs", "4", "--profile", "none", "--", "true")
    record = replay(assay, "--tolerance", "1e30%")
    assert (record["replay"]["figure"], record["workload"]["repetitions"]) == ("time", 4)


def test_a_profiled_run_is_judged_by_its_time_and_hotspots(assay):
    assay("run", "--pairs", 6, "--warmups", 0, "--rate", 2000, "--", PROGRAMS / "small_linked")
    record = replay(assay, "--build", BUILD, "--tolerance", "1e30%")
    assert (record["replay"]["figure"], record["replay"]["hotspots_outcome"]) == ("time", "reproduced")
    assert record["replay"]["original"] == assay.record()["paired_execution"]["unprofiled"]["per_call"]["median_ns"]


def test_benchmark_cases_are_replayed_one_by_one_from_their_build_folder(assay):
    assay("compare", "--gbench", "--filter", "counters", "--metric", "counter:misses", "--pairs", 4, "--calls", 10,
          *UNPROFILED, line(BENCHMARKS, 1), line(BENCHMARKS, 3), expect=1)
    assert "--build DIR" in assay("replay", assay.out, "--yes", expect=2).stderr
    record = replay(assay, "--build", BUILD)
    assert len(records_under(assay.folder / "again")) == 1
    assert (record["workload"]["kind"], record["workload"]["name"]) == ("google_benchmark", "counters")
    assert (record["replay"]["replayed"], record["replay"]["differences"]) == (pytest.approx(3), [])


def test_a_callable_is_replayed_in_its_pairing_with_its_calls(assay):
    assay("compare", "--filter", "^(work|tiny)$", "--pairing", "lockstep", "--pairs", 4, "--calls", 20, *UNPROFILED,
          line(CALLABLES, 1), line(CALLABLES, 2), expect=COMPLETED)
    (original,) = [record for record in assay.records() if record["workload"]["name"] == "work"]
    record = replay(assay, "--build", BUILD, "--case", "work", "--tolerance", "1e30%")
    assert len(records_under(assay.folder / "again")) == 1
    assert (record["workload"]["kind"], record["replay"]["outcome"]) == ("callable", "reproduced")
    assert record["workload"]["successes"] == 20 * record["workload"]["repetitions"]
    for key in "pairing", "seed", "order":
        assert record["comparison"][key] == original["comparison"][key]


def git(*arguments):
    subprocess.run(
        ["git", "-C", "project", "-c", "user.name=t", "-c", "user.email=t@localhost", *arguments],
        check=True,
        capture_output=True,
    )


def measure_project(assay, *options):
    """Measures uncommitted work against HEAD, and leaves nothing but a bundle and a clone."""
    project = assay.folder / "project"
    project.mkdir()
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.22)\nproject(P C)\nadd_executable(app app.c)\n"
    )
    program = '#include <stdio.h>\nint main(void) { printf("cost %%d\\n", %d + EXTRA); }\n'
    (project / "app.c").write_text(program % 50)
    git("init")
    git("add", ".")
    git("commit", "-m", "first")
    (project / "app.c").write_text(program % 80)
    subprocess.run(
        ["cmake", "-S", project, "-B", project / "build", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_C_FLAGS=-DEXTRA=50",
         "-DCMAKE_C_COMPILER_LAUNCHER=env"],
        check=True,
        capture_output=True,
    )
    assay(
        "compare",
        "--against",
        "HEAD",
        "-B",
        "build",
        "--target",
        "app",
        "--out",
        assay.out,
        *MEASURE,
        *options,
        cwd=project,
        expect=1,
    )
    assay("pack", assay.out, "--output", "e.zip")
    assert differences(replay(assay, path=assay.folder / "e.zip", cwd=project)) == set()
    git("clone", ".", "../clone")
    shutil.rmtree(project)
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])


def test_the_recorded_commits_are_rebuilt_with_the_stored_patch(assay):
    measure_project(assay, "--store-patch")
    assert "--source DIR" in assay("replay", "e.zip", "--yes", expect=2).stderr
    agenda = assay("replay", "e.zip", "--source", "clone", input="n\n", expect=2).stderr
    assert "80 + EXTRA" in agenda and "-DEXTRA=50" in agenda and "LAUNCHER" not in agenda
    record = replay(assay, "--source", "clone", path="e.zip")
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(1.3)
    for key in ("source_commit", "baseline_commit", "diff_sha256"):
        assert record["identity"][key] == assay.record()["identity"][key]
    assert subprocess.run(["git", "-C", "clone", "status", "--porcelain"], capture_output=True).stdout == b""


def test_a_dirty_tree_is_not_stored_unasked_and_cannot_be_rebuilt(assay):
    measure_project(assay)
    assert list(assay.out.rglob("*.patch")) == []
    assert "--store-patch" in assay("replay", "e.zip", "--yes", "--source", "clone", expect=2).stderr


BELOW_THE_TOP = """cmake_minimum_required(VERSION 3.22)
project(demo C)
add_executable(bench bench.c ../../lib/codec.c)
target_include_directories(bench PRIVATE ../../lib)
"""


def test_a_project_below_the_top_is_rebuilt_from_another_clone(assay, monkeypatch):
    project = Project(assay.folder / "origin", {
        "tools/perf/CMakeLists.txt": BELOW_THE_TOP, "tools/perf/bench.c": BENCH, "lib/codec.c": codec(100),
        "data/input.txt": "input"})
    project.commit({"lib/codec.c": codec(130)})
    run("cmake", "-S", project.folder / "tools/perf", "-B", project.build, "-GNinja", "-DCMAKE_BUILD_TYPE=Release")
    assay(*project.against("HEAD~"), *WORK, "--pairs", 4, "--inputs", "data/input.txt", "--out", assay.out,
          cwd=project.folder, expect=1)
    record = assay.record()
    assert record["identity"]["project_folder"] == "tools/perf" and record["build_differences"] == []
    assert record["workload"]["inputs"][0]["path"] == "${SOURCE}/../../data/input.txt"
    assert not any(str(assay.folder).encode() in path.read_bytes() for path in assay.out.rglob("*.json"))

    project.git("clone", ".", "../clone")
    shutil.rmtree(project.folder)
    shutil.rmtree(os.environ["XDG_CACHE_HOME"])
    monkeypatch.delenv("CMAKE_BUILD_PARALLEL_LEVEL", raising=False)
    assert "--parallel" in assay("replay", assay.out, "--source", "clone", input="n\n", expect=2).stderr
    monkeypatch.setenv("CMAKE_BUILD_PARALLEL_LEVEL", "1")
    agenda = assay("replay", assay.out, "--source", "clone/tools/perf", input="n\n", expect=2).stderr
    assert "source/tools/perf -B" in agenda and "--parallel" not in agenda
    again = replay(assay, "--source", "clone")
    assert again["comparison"]["ratio"]["estimate"] == pytest.approx(1.3)
    assert again["workload"]["inputs"] == record["workload"]["inputs"]


@pytest.mark.parametrize("folder", ["../elsewhere", "/etc", "a/../..", ".git"])
def test_a_project_folder_from_a_record_stays_in_the_checkout(assay, folder):
    files = comparison()
    files["observations.json"]["identity"]["project_folder"] = folder
    store(assay.out, [files])
    assert "lies outside the repository" in assay("replay", assay.out, "--yes", "--source", ".", expect=2).stderr


def test_a_commit_from_a_record_is_never_an_option_for_git(assay):
    files = comparison()
    files["observations.json"]["identity"]["source_commit"] = "--output=" + "x" * 40
    store(assay.out, [files])
    assert "is not a commit's hash" in assay("replay", assay.out, "--yes", "--source", ".", expect=2).stderr
