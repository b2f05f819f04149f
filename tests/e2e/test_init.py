"""`assay init`, and `--preset` in place of a build folder."""
import json
import os

import pytest
import yaml

from driver import SOURCE, records_under
from git_project import Project, run

HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(P CXX)\nenable_testing()\n"
GBENCH = """#include <benchmark/benchmark.h>
void BM_nothing(benchmark::State& state) { for (auto _ : state) benchmark::ClobberMemory(); }
BENCHMARK(BM_nothing);
BENCHMARK_MAIN();
"""
# Only `speed` is ever compiled.
FILES = {
    "CMakeLists.txt": HEAD + """option(P_BENCHMARKS "" OFF)
option(P_GPU_TESTS "" OFF)
add_subdirectory(third_party/lib EXCLUDE_FROM_ALL)
add_library(parts OBJECT EXCLUDE_FROM_ALL nano.cpp)
add_executable(nano EXCLUDE_FROM_ALL plain.cpp)
target_link_libraries(nano parts)
add_executable(catch EXCLUDE_FROM_ALL catch.cpp)
add_executable(unit EXCLUDE_FROM_ALL plain.cpp)
add_test(NAME unit_one COMMAND unit)
add_test(NAME runs_catch COMMAND catch)
if(P_BENCHMARKS)
  add_subdirectory(bench)
endif()
""",
    "bench/CMakeLists.txt": "add_executable(speed speed.cpp)\ntarget_link_libraries(speed benchmark)\n",
    ".gitignore": "/build\n*.cmake\n",
    "bench/speed.cpp": GBENCH,
    "nano.cpp": '#include <nanobench.h>\nvoid f() { ankerl::nanobench::Bench()\n  .run("x", [] {}); }\n',
    "catch.cpp": 'TEST_CASE("t") { BENCHMARK( "b" ) { return 1; }; }\n',
    "plain.cpp": 'TEST_CASE("t") {\n  // BENCHMARK("gone") {};\n  /* nanobench: .run( */\n}\n',
    "third_party/lib/CMakeLists.txt": "add_executable(theirs ../../bench/speed.cpp)\nadd_test(their_test true)\n",
}
SCRIPTED = {
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.22)\nproject(P NONE)\nenable_testing()\n"
                      'add_test(NAME t COMMAND sh -c "test $LEVEL = 3")\n',
    "CMakePresets.json": json.dumps({"version": 4, "include": ["presets/base.json"], "configurePresets": [
        {"name": "folderless"}, {"name": "idle", "inherits": "base"}]}),
    "presets/base.json": json.dumps({"version": 4, "configurePresets": [
        {"name": "base", "hidden": True, "binaryDir": "${sourceDir}/build/${presetName} $env{LEVEL}",
         "environment": {"LEVEL": "3"}}]}),
    "CMakeUserPresets.json": json.dumps({"version": 4, "configurePresets": [{"name": "mine", "inherits": "base"}]}),
}
ARCHIVE = "--url", "file:///a b/assay.tar.gz", "--sha256", "1" * 64


def test_benchmarks_are_found_unbuilt_and_the_proposed_lines_register_them(tmp_path, assay, prefix):
    project = Project(tmp_path / "project", FILES)
    project.git("branch", "-m", "trunk")
    project.configure("-DP_BENCHMARKS=ON")
    before = project.snapshot()
    output = assay("init", cwd=project.folder).stdout
    assert project.snapshot() == before
    assert output.splitlines()[:6] == [
        "Found 3 benchmark programs and 1 test.", "  catch: Catch2, in catch.cpp", "  nano: nanobench, in nano.cpp",
        "  speed: Google Benchmark, in bench/speed.cpp", "  tests: unit_one",
        "These options are off, and may hold more: P_GPU_TESTS"]
    assert "assay_add_benchmarks(speed)" in output and "merge_group" in output and "theirs" not in output

    output = assay("init", "--write", *ARCHIVE, cwd=project.folder).stdout
    assert "Wrote AssayWorkloads.cmake. The project has git ignore it" in output and output.count("--force") == 1
    assert project.snapshot().items() > before.items()
    workflow = yaml.safe_load((project.folder / ".github/workflows/assay.yml").read_text())
    assert workflow[True]["push"]["branches"] == ["trunk"]
    assert workflow["jobs"]["performance"]["steps"][-1]["with"] == {
        "url": ARCHIVE[1], "sha256": ARCHIVE[3], "cmake-options": "-DP_BENCHMARKS=ON"}
    assert (project.folder / ".github/actions/assay/action.yml").read_text() == (SOURCE / "action.yml").read_text()
    assert ARCHIVE[1] in (project.folder / ".github/workflows/assay-comment.yml").read_text()

    # The benchmark's folder is added before Assay is found.
    project.write({"CMakeLists.txt": FILES["CMakeLists.txt"] + "include(AssayWorkloads.cmake)\n"})
    project.make(f"-DAssay_DIR={prefix}/lib/cmake/Assay")
    assert "speed/BM_nothing" in run("ctest", "-N", "-L", "perf", cwd=project.build).stdout
    output = assay("init", cwd=project.folder).stdout
    assert output.count("; registered") == 3 and "assay_add_" not in output


@pytest.fixture
def scripted(tmp_path):
    project = Project(tmp_path / "project", {f"sub/{name}": text for name, text in SCRIPTED.items()})
    project.source = project.folder / "sub"
    run("cmake", "--preset", "mine", cwd=project.source)
    return project


def test_tests_serve_where_there_is_no_benchmark_and_nothing_is_overwritten(scripted, assay):
    scripted.write({".gitlab-ci.yml": "", "sub/AssayWorkloads.cmake": "# mine\n"})
    assert 'assay_add_tests(REGEX ".")' in assay("init", "--preset", "mine", cwd=scripted.source).stdout
    output = assay("init", "--preset", "mine", "--write", cwd=scripted.source).stdout
    assert "Kept AssayWorkloads.cmake" in output
    assert (scripted.source / "AssayWorkloads.cmake").read_text() == "# mine\n"
    jobs = yaml.safe_load((scripted.folder / ".gitlab/assay.yml").read_text())
    assert jobs["assay-measure"]["script"][1:] == ["$ASSAY_PREFIX/bin/assay ci prepare --source sub",
                                                   "$ASSAY_PREFIX/bin/assay ci gate --preset mine --source sub"]
    assert not (scripted.folder / ".github").exists()


def test_a_preset_gives_its_folder_and_its_variables(scripted, assay):
    assay("run", "--preset", "mine", "--tests", "t", "--pairs", 2, "--profile", "none", "--out", assay.out,
          cwd=scripted.source / "presets")
    assert [record["verdict"] for record in records_under(assay.out)] == ["measured"]
    assert os.listdir(scripted.source / "build") == ["mine 3"]


@pytest.mark.parametrize("words, complaint", [
    (["--preset", "idle"], "run: cmake --preset idle"), (["--preset", "folderless"], "no binaryDir"),
    (["--preset", "nope"], '"mine"'), (["--preset", "base"], "hidden"), (["--preset", "mine", "-B", "x"], "exclude"),
    (["-B", "x"], "not a CMake build folder"), (["--url", "file:///x"], "go together"), (["--ci", "x"], "not one of")])
def test_mistakes_are_named_and_nothing_is_written(scripted, assay, words, complaint):
    before = scripted.snapshot()
    assert complaint in assay("init", "--write", *words, cwd=scripted.source, expect=2).stderr
    assert scripted.snapshot() == before


@pytest.mark.parametrize("command", ["run", "compare", "rank", "bisect", "replay", "init", "ci"])
def test_each_command_with_a_build_folder_takes_a_preset(assay, command):
    assert assay(command, "--help").stdout.count("--preset NAME") == 1
