"""`assay bisect` on histories whose culprit is known."""
import pytest

from git_project import WORK, Project, codec

BROKEN = "int work(void) { return undeclared; }\n"


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.configure()
    return project


def history(project, *steps):
    """A commit for each step, which is an amount of work or a source text."""
    return [project.commit({"codec.c": codec(step) if isinstance(step, int) else step}, f"step {number}")
            for number, step in enumerate(steps)]


def bisect(assay, project, good, bad, expect):
    return assay("bisect", good, bad, "-B", project.build, "--target", "bench", *WORK, expect=expect)


def test_finds_the_commit_skips_one_that_does_not_build_and_records_each_step(assay, project):
    commits = history(project, 100, 101, 100, BROKEN, 101, 130, 131, 130)
    before = project.snapshot()

    result = bisect(assay, project, project.first, "main", expect=0)

    assert f"first slow commit: {commits[5]}" in result.stdout
    assert f"{commits[3][:10]} step 3: skipped" in result.stdout
    assert project.snapshot() == before
    steps = {(record["identity"].get("baseline_commit"), record["identity"]["source_commit"]): record["verdict"]
             for record in assay.records()}
    assert steps[project.first, commits[7]] == "regression"
    assert steps[project.first, commits[4]] == "pass"
    assert steps[commits[4], commits[5]] == "regression"
    assert len(steps) <= 6
    assay("verify", assay.out)


def test_a_culprit_next_to_a_broken_commit_is_given_as_a_range(assay, project):
    commits = history(project, 100, BROKEN, 130)

    result = bisect(assay, project, project.first, "main", expect=4)

    suspects = result.stdout[result.stdout.index("one of"):]
    assert commits[1][:10] in suspects and commits[2][:10] in suspects and commits[0][:10] not in suspects


def test_goes_into_a_merged_branch(assay, project):
    project.git("checkout", "--quiet", "-b", "topic")
    commits = history(project, 101, 140, 141)
    project.git("checkout", "--quiet", "main")
    project.commit({"README": "meanwhile"})
    project.git("merge", "--quiet", "--no-edit", "topic")

    assert f"first slow commit: {commits[1]}" in bisect(assay, project, project.first, "main", expect=0).stdout


def test_ends_that_do_not_differ_or_are_the_wrong_way_round_are_refused(assay, project):
    history(project, 150, 100)

    assert "not shown to be slower" in bisect(assay, project, project.first, "main", expect=4).stdout
    assert "not an ancestor" in bisect(assay, project, "main", project.first, expect=2).stderr


def test_a_library_is_refused_as_the_target(assay, project):
    history(project, 130)
    result = assay("bisect", project.first, "main", "-B", project.build, "--target", "codec", expect=2)
    assert "is not a program" in result.stderr and "bench" in result.stderr


BENCHMARKS = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.22)
project(demo C CXX)
find_package(benchmark REQUIRED)
add_executable(bench bench.cpp codec.c)
target_link_libraries(bench PRIVATE benchmark::benchmark_main)
""",
    "bench.cpp": """#include <benchmark/benchmark.h>
extern "C" int work();
static void count(benchmark::State& state, bool calls_codec) {
  for (auto _ : state) benchmark::ClobberMemory();
  state.counters["work"] = calls_codec ? work() : 7;
}
BENCHMARK_CAPTURE(count, steady, false);
BENCHMARK_CAPTURE(count, codec, true);
""",
    "codec.c": codec(100)}


def test_of_a_benchmark_program_only_the_worst_case_is_followed(assay, tmp_path):
    project = Project(tmp_path / "benchmarks", BENCHMARKS)
    project.configure()
    commits = history(project, 101, 150, 151)

    result = assay("bisect", project.first, "main", "-B", project.build, "--target", "bench", "--gbench",
                   "--metric", "counter:work", "--profile", "none")

    assert f"first slow commit: {commits[1]}" in result.stdout
    names = [record["workload"]["name"] for record in assay.records()]
    assert sum("steady" in name for name in names) == 1 < sum("codec" in name for name in names)
