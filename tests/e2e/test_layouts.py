"""Matched layouts. The program's cost is a function of its addresses, so no verdict depends on the machine."""
import json
import re
import shutil
from collections import defaultdict

import pytest

import cmake_project
from driver import SOURCE, codes, read_valid, records_under
from git_project import Project, run

COST = ("--metric", "output:cost ([0-9]+)", "--profile", "none")

LISTS = """cmake_minimum_required(VERSION 3.22)
project(demo C)
add_library(kernel kernel.c)
add_executable(bench bench.c)
target_link_libraries(bench PRIVATE kernel)
"""

# Logs where everything lies, and costs more the further the kernel is from the function at the start of its file.
BENCH = """#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
void describe(FILE* log);
int cost(void);
int main(void) {
  int local = 0;
  FILE* log = fopen(getenv("LOG"), "a");
  describe(log);
  fprintf(log, " %lu %lu %lu\\n", (uintptr_t)main % 4096, (uintptr_t)malloc(8) % 4096, (uintptr_t)&local % 4096);
  printf("cost %d\\n", cost());
}
"""

KERNEL = """#include <stdint.h>
#include <stdio.h>
#define KEPT __attribute__((noipa, no_reorder))
#define PLACE(thing) ((uintptr_t)(thing) % 4096)
KEPT void first(void) {{}}
const char more_constants[{size}] = {{1}};
char more_data[{size}] = {{1}}, more_zeroes[{size}];
KEPT void other(volatile int* out) {{ {statements} }}
const int constants[40] = {{1, 2}};
int data[40] = {{3}}, zeroes[40];
KEPT void kernel(void) {{ __asm__("nop"); }}
KEPT int cost(void) {{ return {cost} + (int)((uintptr_t)kernel - (uintptr_t)first); }}
KEPT void describe(FILE* log) {{
  volatile int out = more_constants[data[1]] + more_data[data[1]] + more_zeroes[data[1]];
  other(&out);
  fprintf(log, "{arm} %lu %lu %lu %lu", PLACE(kernel), PLACE(constants), PLACE(data), PLACE(zeroes));
}}
"""


def kernel(arm, cost=1000):
    statements = "*out = 1;" * (1 if arm == "old" else 60)
    text = KERNEL.format(arm=arm, cost=cost, statements=statements, size=100 if arm == "old" else 900)
    return "#ifdef __clang__\n#define noipa noinline\n#endif\n" + text


def make_project(folder, lists=LISTS, cost=1000, **more):
    project = Project(folder, {"CMakeLists.txt": lists, "bench.c": BENCH, "kernel.c": kernel("old"), **more})
    project.write({"kernel.c": kernel("new", cost)})
    return project


def gate(assay, project, *options, expect=0):
    """Returns the record, the experiment's log, and each arm's addresses, process by process."""
    log = assay.folder / "addresses"
    log.unlink(missing_ok=True)
    shutil.rmtree(assay.out, ignore_errors=True)
    assay(*project.against("HEAD"), *COST, "--environment", f"LOG={log}", *options, expect=expect)
    addresses = defaultdict(list)
    for arm, *places in map(str.split, log.read_text().splitlines()):
        addresses[arm].append(tuple(map(int, places)))
    return assay.record(), read_valid(assay.record_folder() / "observations.json")["comparison"], addresses


def in_layouts(addresses, log, columns):
    """Leaves out the warm-up and the pairs as built."""
    return [[row[columns] for row in addresses[arm][1:len(log["pairs"]) + 1]] for arm in ("old", "new")]


def test_code_that_only_moves_passes_and_is_called_placement(assay, tmp_path):
    project = make_project(tmp_path / "my project")
    project.configure()
    assert gate(assay, project, "--layouts", "as-built", expect=1)[0]["comparison"]["ratio"]["estimate"] > 1.2

    record, log, addresses = gate(assay, project, "--pairs", 16)
    assert record["comparison"]["ratio"]["estimate"] == pytest.approx(1)
    assert {"placement", "matched_layouts"} <= set(codes(record))
    assert not {"code_layout", "layouts_partly_matched"} & set(codes(record))
    old, new = in_layouts(addresses, log, slice(6))
    assert old == new
    assert sorted(row[0] % 64 // 16 for row in old[:4]) == [0, 1, 2, 3]
    assert all(len({row[column] for row in old}) >= 5 for column in range(6))
    assert old[:8] != old[8:] and [row[:5] for row in old[:8]] == [row[:5] for row in old[8:]]  # only the heap moves
    assay("verify", assay.out)
    assert not list(tmp_path.glob("cache/assay/baselines/*/build/assay-layouts/*"))


def test_a_real_change_beside_such_an_edit_is_found_and_layouts_follow_from_the_seed(assay, tmp_path):
    project = make_project(tmp_path / "p", cost=1100)
    project.configure()
    seen = []
    for seed in (5, 5, 6):
        record, log, addresses = gate(assay, project, "--seed", seed, "--pairs", 16, expect=1)
        assert 1.05 < record["comparison"]["ratio"]["estimate"] < 1.1
        seen.append(in_layouts(addresses, log, slice(5)))
    assert seen[0] == seen[1] != seen[2]


def test_the_stack_moves_alike_in_both_arms_where_addresses_are_not_random(assay, tmp_path):
    again = """#include <sys/personality.h>
#include <unistd.h>
__attribute__((constructor)) static void start_again(int count, char** words) {
  if (!(personality(0xffffffff) & ADDR_NO_RANDOMIZE) && personality(ADDR_NO_RANDOMIZE) >= 0) execv(words[0], words);
}
"""
    if run("setarch", "-R", "true", check=False).returncode != 0:
        pytest.skip("this machine does not let a process turn address randomisation off")
    project = make_project(tmp_path / "p", **{"bench.c": BENCH + again})
    project.configure()
    _, log, addresses = gate(assay, project, "--pairs", 16)
    old, new = in_layouts(addresses, log, slice(7))
    assert old == new and len({row[6] for row in old}) >= 10


TOOLCHAINS = {
    "shared": ["-DBUILD_SHARED_LIBS=ON"],
    "static, stripped": ["-DCMAKE_EXE_LINKER_FLAGS=-static -s"],
    "gc-sections": ["-DCMAKE_EXE_LINKER_FLAGS=-Wl,--gc-sections"],
    "gold": ["-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=gold -Wl,--icf=safe"],
    "mold": ["-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=mold"],
    "lld, shared": ["-DBUILD_SHARED_LIBS=ON", "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -Wl,--gc-sections",
                    "-DCMAKE_SHARED_LINKER_FLAGS=-fuse-ld=lld"],
    "lto": ["-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"],
    "clang, lto": ["-DCMAKE_C_COMPILER=clang", "-DCMAKE_C_FLAGS=-flto=thin", "-DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld"],
    "response files": ["-DCMAKE_NINJA_FORCE_RESPONSE_FILE=ON"],
}


@pytest.mark.parametrize("toolchain", TOOLCHAINS)
def test_code_and_data_are_matched_however_the_project_links(assay, tmp_path, toolchain):
    project = make_project(tmp_path / "p", LISTS + "set_target_properties(kernel PROPERTIES VERSION 1.2 SOVERSION 1)\n")
    project.configure(*TOOLCHAINS[toolchain], generator="Unix Makefiles" if toolchain == "shared" else "Ninja")
    record, log, addresses = gate(assay, project, "--pairs", 12)
    old, new = in_layouts(addresses, log, slice(5))
    assert old == new and all(len({row[column] for row in old}) >= 4 for column in range(5))
    assert not {"layouts_partly_matched", "layouts_unmatched"} & set(codes(record))
    assert ("other_linker" in codes(record)) == (toolchain in ("gold", "mold"))


def test_a_project_with_its_own_script_has_its_code_matched_and_is_told_about_its_data(assay, tmp_path):
    script = run("ld", "-pie", "--verbose").stdout.split("=" * 50)[1]
    lists = LISTS + 'target_link_options(bench PRIVATE "-T${PROJECT_SOURCE_DIR}/own.ld")\n'
    project = make_project(tmp_path / "p", lists, **{"own.ld": script})
    project.configure()
    record, log, addresses = gate(assay, project, "--pairs", 12)
    old, new = in_layouts(addresses, log, slice(1))
    assert old == new and len(set(old)) >= 4
    (partly,) = (row for row in record["limitations"] if row["code"] == "layouts_partly_matched")
    assert partly["figures"]["without_data"] and "misplaced" not in partly["figures"]


def test_functions_that_share_a_section_are_named(assay, tmp_path):
    project = make_project(tmp_path / "p")
    for arm in ("old", "new"):
        project.write({"kernel.c": kernel(arm).replace("no_reorder", 'no_reorder, section(".text.all")')})
        if arm == "old":
            project.commit({})
    project.configure()
    record = gate(assay, project, "--pairs", 12, expect=1)[0]
    (partly,) = (row for row in record["limitations"] if row["code"] == "layouts_partly_matched")
    assert "kernel" in partly["figures"]["names"]


@pytest.mark.parametrize("obstacle", ["script", "ignored source"])
def test_where_matching_is_impossible_the_programs_are_compared_as_built(assay, tmp_path, obstacle):
    if obstacle == "script":
        script = re.sub(r"^  \.text +:", "  .code :", run("ld", "-pie", "--verbose").stdout.split("=" * 50)[1], 1, re.M)
        lists = LISTS + 'target_link_options(bench PRIVATE "-T${PROJECT_SOURCE_DIR}/own.ld")\n'
        project = make_project(tmp_path / "p", lists, **{"own.ld": script})
    else:
        project = make_project(tmp_path / "p")
        project.write({"build_notes.h": "", "kernel.c": '#include "build_notes.h"\n' + kernel("new")})
    project.configure()
    record, log, _ = gate(assay, project, expect=1)
    assert "layouts_unmatched" in codes(record) and "layouts" not in log
    assert str(tmp_path) not in json.dumps(log)


def test_finished_programs_cannot_be_matched(assay):
    assert "--against" in assay("compare", "--layouts", "matched", "true", "true", expect=2).stderr


@pytest.mark.parametrize("rebuild", [[], ["--rebuild"]])
def test_a_replay_runs_in_the_same_layouts(assay, tmp_path, rebuild):
    project = make_project(tmp_path / "p", cost=1100)
    project.configure()
    _, log, addresses = gate(assay, project, "--pairs", 16, "--store-patch", expect=1)
    (assay.folder / "addresses").unlink()
    assay("replay", assay.out, "--yes", "--out", tmp_path / "again", "--source", project.folder, *rebuild)
    (again,) = records_under(tmp_path / "again")
    assert again["verdict"] == "regression" and "matched_layouts" in codes(again)
    rows = [line.split() for line in (assay.folder / "addresses").read_text().splitlines()]
    assert [int(row[1]) for row in rows if row[0] == "new"] == [row[0] for row in addresses["new"]]


def test_ctest_shares_layouts_between_cases_and_gates_one_as_built(tmp_path, prefix):
    project = cmake_project.Project(tmp_path, prefix)
    keywords = f'COMMAND bench METRIC "output:cost ([0-9]+)" ENVIRONMENT "LOG={tmp_path}/addresses"'
    project.write(LISTS.split("\n", 2)[2] + cmake_project.workloads(
        first=keywords, second=keywords, shipped=keywords + " LAYOUTS as-built"), languages="C")
    (project.source / "bench.c").write_text(BENCH)
    (project.source / "kernel.c").write_text(kernel("old"))
    project.commit()
    (project.source / "kernel.c").write_text(kernel("new"))
    project.configure("-DCMAKE_BUILD_TYPE=Release")
    project.make()

    result = project.ctest(options="--pairs 12 --profile none", ASSAY_BASELINE="HEAD")
    assert result.cases == {"first": "passed", "second": "passed", "shipped": "failed"}
    logs = [read_valid(path)["comparison"] for path in project.evidence.rglob("observations.json")]
    first, second = (log["layouts"] for log in logs if "layouts" in log)
    assert first == second
    assert not any(str(tmp_path) in path.read_text(errors="replace").replace(f"{tmp_path}/addresses", "")
                   for path in project.evidence.rglob("*.json"))


def test_a_static_benchmark_library_gets_the_hooks_and_a_layout_is_profiled(assay, tmp_path):
    lists = """cmake_minimum_required(VERSION 3.22)
project(demo CXX)
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)
add_library(benchmark STATIC library.cpp state.cpp)
add_executable(bench bench.cpp)
target_link_libraries(bench PRIVATE benchmark)
"""
    source = """#include "library.hpp"
void count(benchmark::State& state) {
  state.StartKeepRunning();
  for (unsigned long i = 0; i < state.max_iterations * STEPS; ++i) __asm__ volatile("");
  state.FinishKeepRunning();
}
"""
    folder = SOURCE / "tests" / "layouts" / "static_library"
    files = {file.name: file.read_text() for file in folder.iterdir()}
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.cpp": "#define STEPS 500\n" + source, **files})
    project.write({"bench.cpp": "#define STEPS 5000\n" + source})
    project.configure()
    assay(*project.against("HEAD"), "--gbench", "--profile", "cpu", "--time", "1s", expect=(1, 4))
    log = read_valid(assay.record_folder() / "observations.json")["comparison"]
    assert log["timing"] == "turns"
    # A loaded machine may refute the restarts, but they were tried only if the hooks could set a loop's length.
    assert log["loops"] == "restarted" or "abandoned_restarts" in log
    row = assay.record()["change_attribution"]["functions"][0]
    assert "count" in row["symbol"] and row["source"].startswith("${SOURCE}/bench.cpp:")
