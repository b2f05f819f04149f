"""A ctest run as a whole: shards, what leaves the suite, and the summary."""
import shutil

import pytest

from cmake_project import COST, LIKELY_FINE, LIKELY_OVER, costed_project, workloads
from driver import read_valid
from heap_driver import count_and_bytes
from workloads import shard_of

GATE = {"options": "--pairs 4 --profile none --warmups 0", "ASSAY_BASELINE": "HEAD"}

BENCHMARKS = """#include <benchmark/benchmark.h>
#include <cstdlib>
void allocate(benchmark::State& state) {
  for (auto _ : state) {
    void* block = std::malloc(1000);
    benchmark::DoNotOptimize(block);
    std::free(block);
  }
  state.counters["work"] = 7;
}
BENCHMARK(allocate)->Name("kept");
BENCHMARK(allocate)->Name("other");
BENCHMARK(allocate)->Name("unregistered");
"""


@pytest.fixture
def project(tmp_path, prefix):
    return costed_project(tmp_path, prefix)


def run_shards(project, count, **options):
    shutil.rmtree(project.evidence, ignore_errors=True)
    return [project.ctest(ASSAY_SHARD=f"{index}/{count}", **options) for index in range(1, count + 1)]


def test_shards_split_the_tests_and_merge_to_the_verdict_of_one_run(project, assay):
    project.write(workloads(a=COST, b=COST, c=COST.replace("cost.txt", "same.txt"), gone=COST))
    (project.source / "same.txt").write_text("cost 5\n")
    project.commit()
    project.write(workloads(a=COST, b=COST, c=COST.replace("cost.txt", "same.txt"), new=COST)).configure()
    (project.source / "cost.txt").write_text("cost 110\n")
    whole = project.ctest(**GATE)

    outcomes = {"a": "failed", "b": "failed", "c": "passed", "new": "failed"}
    for index, run in enumerate(run_shards(project, 3, **GATE), 1):
        assert run.cases == {name: each for name, each in outcomes.items() if shard_of(name, 3) == index}, run.output
        assert all(record["identity"]["suite_size"] == 4 for record in run.records.values())
        assert (run.outcomes["assay:close"] == "failed") == (shard_of("gone", 3) == index)
    for flags in [], ["--as-ctest"]:
        assay("merge", *flags, project.evidence, expect=1)
    assay("verify", assay.out)

    def gist(suite):
        rows = [(row["name"], row["verdict"], row.get("ratio")) for row in suite["cases"]]
        return rows, [suite[key] for key in ("verdict", "geometric_mean", "added", "removed", "skipped", "unmeasured")]

    assert gist(read_valid(next(assay.out.rglob("suite.json")))) == gist(whole.suite)


def test_shards_of_other_baselines_are_refused(project, assay):
    project.write(workloads(a=COST)).commit()
    project.configure()
    project.ctest(ASSAY_SHARD="1/2", **GATE)
    project.ctest(ASSAY_SHARD="2/2")
    assert "mixed baselines" in assay("merge", project.evidence, expect=2).stderr


@pytest.mark.parametrize("body, objection", [
    (workloads(a=COST, b=f"{LIKELY_FINE} METRIC cpu_time ON_INCONCLUSIVE SKIP"), None),
    (workloads(a=COST, b=f"{LIKELY_OVER} ON_INCONCLUSIVE FAIL"), "not allowed to be: b"),
    (workloads(b=f"{COST} BUDGET median<1000s"), "decided no case"),
    (workloads(a=COST, b="COMMAND true INPUTS absent.txt"), "without a record: b"),
    (workloads(a=COST, b="COMMAND true TIMEOUT soon"), "without a record: b"),
], ids=["tolerated", "worrying", "undecided", "refused", "malformed"])
def test_a_merge_judges_as_one_ctest_run_does(project, assay, body, objection):
    project.write(body).commit()
    project.configure()
    assert (project.ctest(**GATE).code == 0) == (objection is None)
    run_shards(project, 2, **GATE)
    assay("merge", project.evidence, expect=4)
    result = assay("merge", "--as-ctest", project.evidence, expect=4 if objection else 0)
    assert (objection or "CTest lets this pass") in result.stdout


def test_a_malformed_shard_fails_the_run(project):
    run = project.run(workloads(a="COMMAND true"), ASSAY_SHARD="0/2")
    assert run.code != 0 and "ASSAY_SHARD is '0/2'" in run.outputs["assay:open"]


@pytest.mark.parametrize("flags", [[], ["--verbose"]])
def test_the_summary_of_a_failed_run_is_printed_once(project, flags):
    run = project.run(workloads(a=LIKELY_FINE, b=LIKELY_FINE), *flags)
    assert run.outcomes["assay:close"] == "failed" and "decided no case" in run.outputs["assay:close"]
    assert run.output.count("suite of 2 cases") == 1


def test_without_the_hook_the_fixture_prints_the_summary(project):
    project.write(workloads(a="COMMAND true", b="COMMAND true")).configure()
    (project.build / "CTestCustom.cmake").write_text("")
    assert "suite of 2 cases" in project.ctest().outputs["assay:close"]


def test_a_benchmark_program(project):
    """One test, since each build of the program takes seconds."""
    (project.source / "bench.cpp").write_text(BENCHMARKS + 'BENCHMARK(allocate)->Name("dropped");\n')
    project.write("""
        find_package(benchmark REQUIRED)
        add_executable(bench bench.cpp)
        target_link_libraries(bench benchmark::benchmark_main)
        assay_add_benchmarks(bench FILTER -unregistered CALLS 50 METRIC counter:work)
        assay_add_benchmarks(bench NAME heap FILTER kept CALLS 50 PROFILE heap LABELS heap)""", "CXX").commit()
    (project.source / "bench.cpp").write_text(BENCHMARKS)
    project.configure()
    project.make()

    run = project.ctest("-R", "^heap/", options="--pairs 2")
    assert run.cases == {"heap/kept": "passed"}, run.output
    allocated = run.records["heap/kept"]["heap"]["views"]["alloc"]
    assert (allocated["per"], *count_and_bytes(allocated)) == ("call", 1, 1000)

    # A filter for one run leaves the registered cases in the count, and adds those that it brings in.
    run = project.ctest("-R", "^bench/", options="--pairs 1 --profile none --filter unregistered")
    assert run.records["bench/unregistered"]["identity"]["suite_size"] == 3 + 2 * 2  # heap/ has two profiles

    run = project.ctest("-R", "^bench/", **GATE)
    assert run.cases == {"bench/kept": "passed", "bench/other": "passed"}, run.output
    assert (run.suite["verdict"], run.suite["removed"]) == ("inconclusive", ["bench/dropped"])
    assert run.code != 0 and "bench/dropped" in run.outputs["assay:close"]
    assert project.ctest("-R", "^bench/kept", **GATE, ASSAY_ALLOW_REMOVED="1").code == 0
