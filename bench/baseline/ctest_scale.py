#!/usr/bin/python3
"""Times `ctest -L perf` against a cached baseline, for a project of 200 cases and one of 2,000.

Unless --options says otherwise, each case gets the least measuring that there is. That leaves what a case costs around
its experiment, which is where a cost that grows with the suite would show. The change reaches five cases.

Target: ten times the cases take at most twelve times as long.
"""
import json
import os
import subprocess
import sys
import tempfile
import time
from argparse import Namespace
from pathlib import Path

from generated_project import GeneratedProject, argument_parser

MOST_GROWTH = 1.2
LEAST_MEASURING = "--pairs 1 --warmups 0 --profile none --pairing alternate"

HEAD = """cmake_minimum_required(VERSION 3.22)
project(subject CXX)
enable_testing()
find_package(Assay REQUIRED PATHS "{prefix}")
add_executable(bench bench.cpp edited.cpp)
"""
WORK = """#include <cstdlib>
#include <string>
void edited();
[[gnu::noinline]] void steady() { for (volatile int i = 0; i < 1000;) i = i + 1; }
void work(int index) { index < 5 ? edited() : steady(); }
"""
EDITED = "void edited() {{ for (volatile int i = {0}; i < 1000 + {0};) i = i + 1; }}\n"
# For each kind of workload: its registration, and the rest of its source.
KINDS = {
    "callables": ("assay_add_callables(bench CALLS 10 ON_INCONCLUSIVE SKIP)", """#include <assay/workload.hpp>
int main(int argc, char** argv) {
  for (int i = 0; i < CASES; ++i)
    assay::add_workload("case/" + std::to_string(i), [i](assay::Workload& each) { each.measure([i] { work(i); }); });
  return assay::run_workloads(argc, argv);
}"""),
    "gbench": ("""find_package(benchmark REQUIRED)
target_link_libraries(bench PRIVATE benchmark::benchmark)
assay_add_benchmarks(bench ON_INCONCLUSIVE SKIP)""", """#include <benchmark/benchmark.h>
int main(int argc, char** argv) {
  for (int i = 0; i < CASES; ++i) {
    const auto loop = [i](benchmark::State& state) { while (state.KeepRunning()) work(i); };
    benchmark::RegisterBenchmark(("case/" + std::to_string(i)).c_str(), loop)->Iterations(10);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}"""),
    "tests": ("""foreach(number RANGE 1 CASES)
  add_test(NAME case/${number} COMMAND bench ${number})
endforeach()
assay_add_tests(REGEX case/ ON_INCONCLUSIVE SKIP)""", "int main(int, char** argv) { work(std::atoi(argv[1]) - 1); }"),
}


def seconds_for(cases: int, folder: Path, prefix: Path, options: Namespace) -> float:
    folder.mkdir()
    registration, source = (text.replace("CASES", str(cases)) for text in KINDS[options.kind])
    project = GeneratedProject(folder, options.assay, {"bench.cpp": WORK + source, "edited.cpp": EDITED.format(0)},
                               HEAD.format(prefix=prefix) + registration + "\n")
    project.write({"edited.cpp": EDITED.format(1)})
    project.make()
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "ASSAY_BASELINE": "HEAD",
                   "ASSAY_OPTIONS": options.options, "ASSAY_JOBS": str(options.jobs)}

    def run_ctest(*selection: str) -> float:
        started = time.monotonic()
        result = subprocess.run(["ctest", f"-j{options.jobs}", *selection], cwd=project.build, env=environment,
                                text=True, capture_output=True, check=False)
        if "assay:open" not in result.stdout or "Not Run" in result.stdout:
            raise RuntimeError(result.stdout + result.stderr)
        return time.monotonic() - started

    run_ctest("-R", "assay:")  # builds both arms, which takes as long for any number of cases
    if options.only_affected:
        environment["ASSAY_ONLY_AFFECTED"] = "1"
    before = os.times()
    seconds = run_ctest("-L", "perf")
    after = os.times()
    cpu_seconds = after.children_user + after.children_system - before.children_user - before.children_system
    suite = json.loads(max(project.build.glob("assay-evidence/*/suite.json")).read_text())
    measured, unaffected = len(suite["cases"]), len(suite.get("unaffected", []))
    if measured + unaffected != cases or any(row["verdict"] == "failed" for row in suite["cases"]):
        raise RuntimeError(f"of {cases} cases, some failed or are missing")
    print(f"{cases} cases, {measured} measured: {seconds:.1f} s; for each case {1000 * seconds / cases:.1f} ms, "
          f"and {1000 * cpu_seconds / cases:.1f} ms of CPU time", flush=True)
    return seconds


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, nargs=2, default=[200, 2000])
    parser.add_argument("--kind", choices=KINDS, default="callables")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only-affected", action="store_true")
    parser.add_argument("--options", default=LEAST_MEASURING, help="ASSAY_OPTIONS; empty for the default settings")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        prefix = Path(folder) / "assay"
        subprocess.run(["cmake", "--install", options.assay.resolve().parents[1], "--prefix", prefix], check=True,
                       stdout=subprocess.DEVNULL)
        few, many = (seconds_for(cases, Path(folder) / str(cases), prefix, options) for cases in options.cases)
    growth = options.cases[1] / options.cases[0]
    print(f"{growth:g} times the cases take {many / few:.1f} times as long")
    return 0 if many / few <= MOST_GROWTH * growth else 1


if __name__ == "__main__":
    sys.exit(main())
