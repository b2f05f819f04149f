#!/usr/bin/python3
"""Gates 200 callables with long template names, two of which got slower, and measures the three summaries of that:
those of `assay compare`, `assay report` and ctest.

Target: each is at most 40 lines of 100 columns.
"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser

MOST_LINES = 40
MOST_COLUMNS = 100
# So that every case is decided in few and brief pairs. No line of a summary depends on these.
OPTIONS = ["--max-slowdown", "100%", "--calls", "20"]

LISTS = """cmake_minimum_required(VERSION 3.22)
project(subject CXX)
enable_testing()
find_package(Assay REQUIRED PATHS "{prefix}")
add_executable(bench bench.cpp)
target_compile_options(bench PRIVATE -g)
assay_add_callables(bench)
"""
SOURCE = """#include <assay/workload.hpp>
#include <map>
#include <string>
namespace dense::maps::v4_8_1::detail {
template <class Key> struct table {
  [[gnu::noinline]] static void find() { for (volatile int i = 0; i < 10000;) i = i + 1; }
  [[gnu::noinline]] static void rehash() { for (volatile int i = 0; i < REHASH;) i = i + 1; }
};
}
using Table = dense::maps::v4_8_1::detail::table<std::map<std::string, std::string>>;
int main(int argc, char** argv) {
  for (int i = 0; i < CASES; ++i) {
    const std::string name = "fill<std::map<std::string, std::array<unsigned long, " + std::to_string(i) + ">>>/4096";
    assay::add_workload(name, [i](assay::Workload& each) {
      each.measure([i] { Table::find(); if (i < 2) Table::rehash(); });
    });
  }
  return assay::run_workloads(argc, argv);
}
"""


def source(cases: int, rehash: int) -> dict[str, str]:
    return {"bench.cpp": SOURCE.replace("CASES", str(cases)).replace("REHASH", str(rehash))}


def fits(title: str, summary: str, cases: int) -> bool:
    lines = summary.splitlines()
    widest = max(map(len, lines))
    print(f"{title}: {len(lines)} lines, the widest of {widest} columns\n{summary}", flush=True)
    if f"suite of {cases} cases: 2 regression" not in lines[0]:
        raise RuntimeError("that is not the summary of two regressions")
    return len(lines) <= MOST_LINES and widest <= MOST_COLUMNS


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--cases", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["cmake", "--install", options.assay.resolve().parents[1], "--prefix", folder / "assay"],
                       check=True, stdout=subprocess.DEVNULL)
        project = GeneratedProject(folder, options.assay, source(options.cases, 1),
                                   LISTS.format(prefix=folder / "assay"))
        project.write(source(options.cases, 100_000))
        project.make()

        def output_of(*command: str | Path, **variables: str) -> str:
            return subprocess.run(command, cwd=project.source, text=True, capture_output=True, check=False,
                                  env={**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), **variables}).stdout

        compared = output_of(project.assay, "compare", "--against", "HEAD", "-B", "../build", "--target", "bench",
                             *OPTIONS)
        is_met = fits("assay compare", compared, options.cases)
        is_met &= fits("assay report", output_of(project.assay, "report", "assay-evidence"), options.cases)
        tested = output_of("ctest", "--test-dir", "../build", "-L", "perf", ASSAY_BASELINE="HEAD",
                           ASSAY_OPTIONS=" ".join(OPTIONS))
        is_met &= fits("ctest", tested[tested.index("\nregression  suite of") + 1:], options.cases)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
