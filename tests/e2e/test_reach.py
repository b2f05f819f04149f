"""What --only-affected finds that cases reach, on changes whose affected tests are known by construction."""
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

import pytest

from driver import SOURCE, Assay
from git_project import Project

sys.path.append(str(SOURCE / "bench" / "differential"))
from affected_changes import CHANGES, HARMLESS, NARROW, TESTS, Change, copy_project  # noqa: E402

BENCHMARKS = """#include <benchmark/benchmark.h>
__attribute__((noinline)) int late(int x) { return x + %d; }
void plain(benchmark::State& state) { for (auto _ : state) benchmark::DoNotOptimize(state.iterations()); }
void rarely(benchmark::State& state) {
  benchmark::IterationCount count = 0;
  for (auto _ : state) benchmark::DoNotOptimize(++count == 3000000 ? late(count) : 0);
}
BENCHMARK(plain);
BENCHMARK(rarely);
"""
BENCHMARK_LISTS = """cmake_minimum_required(VERSION 3.22)
project(loops CXX)
find_package(benchmark REQUIRED)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE benchmark::benchmark_main)
"""


def survey(assay: Assay, project: Project, *arguments: str) -> dict[str, Any]:
    """The suite of a gate whose verdicts do not matter: no process reports its metric, so each fails at once."""
    shutil.rmtree(assay.out, ignore_errors=True)
    mark = project.folder.parent / "warm"
    mark.unlink(missing_ok=True)
    variables = {**os.environ, "XDG_CACHE_HOME": str(project.folder.parent / "cache"), "PYTEST_CURRENT_TEST": "",
                 "ASSAY_LOCK_FILE": str(project.folder.parent / "lock"), "WARM_MARK": str(mark)}
    assay("compare", "--against", "HEAD", "-B", project.build, "--only-affected", "--metric", "output:never ([0-9]+)",
          "--profile", "none", *arguments, expect=(0, 1, 3, 4), env=variables)
    return json.loads(next(assay.out.rglob("suite.json")).read_text())


def bases(suite: dict[str, Any]) -> dict[str, str]:
    return {row["name"]: row["basis"] for row in suite.get("unaffected", [])}


@pytest.fixture(scope="module")
def reached(tmp_path_factory: pytest.TempPathFactory) -> Project:
    project = Project(tmp_path_factory.mktemp("reach") / "source", {"README.md": ""})
    copy_project(project.folder)
    project.commit({})
    project.configure()
    return project


def change(project: Project, changes: list[Change]) -> frozenset[str]:
    """Makes these the only changes. Returns the tests that they leave unaffected."""
    project.git("checkout", "--quiet", ".")
    project.git("clean", "--quiet", "--force")
    for each in changes:
        each.apply(project.folder)
    return TESTS.difference(*(each.affected for each in changes))


def test_each_change_reaches_its_own_tests_whether_they_are_traced_or_cached(reached: Project, assay: Assay) -> None:
    unaffected = change(reached, HARMLESS + NARROW[::2])
    first = survey(assay, reached, "--tests", ".")
    assert bases(first) == dict.fromkeys(unaffected, "run")
    assert {row["name"] for row in first["reach"]["unrun_edits"]} == {name for each in HARMLESS for name in each.unrun}

    unaffected = change(reached, HARMLESS + NARROW[1::2])
    second = bases(survey(assay, reached, "--tests", "."))
    assert set(second) == unaffected and second["idle"] == "cache" and second["constant"] == "run"


def test_a_damaged_cache_is_not_believed(reached: Project, assay: Assay) -> None:
    change(reached, [each for each in CHANGES if each.name == "unread data"])
    tests = "--tests", "^(idle|hidden)$"
    assert set(bases(survey(assay, reached, *tests))) == {"idle", "hidden"}
    (reached.folder / "data/hidden.txt").write_text("72\n")
    for entry in (reached.folder.parent / "cache/assay/baselines/reach").iterdir():
        text = entry.read_text()
        entry.write_text(text[:text.index('"files":')] + '"files":[]}')
    assert bases(survey(assay, reached, *tests)) == {"idle": "run"}


def test_a_benchmark_runs_its_whole_loop_unless_no_code_has_changed(tmp_path: Path, assay: Assay) -> None:
    project = Project(tmp_path / "source", {"CMakeLists.txt": BENCHMARK_LISTS, "bench.cpp": BENCHMARKS % 1})
    project.configure()
    target = "--gbench", "--target", "bench", "--", "--benchmark_min_time=0.1"
    project.write({"bench.cpp": BENCHMARKS % 2})
    suite = survey(assay, project, *target)
    assert bases(suite) == {"plain": "run"} and suite["reach"]["affected"] == [{"name": "rarely", "function": "late"}]

    project.write({"bench.cpp": BENCHMARKS % 1, "NOTES.md": "Words.\n"})
    assert bases(survey(assay, project, *target)) == {"plain": "same_code", "rarely": "same_code"}
    assert "same_code" not in bases(survey(assay, project, *target, "--benchmark_context=input=NOTES.md")).values()
