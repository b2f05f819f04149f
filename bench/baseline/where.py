#!/usr/bin/python3
"""Among 24 functions, is the one that slows a benchmark by 5%, or a 20 ms command by 10%, named first?

Target: in 9 of 10 runs, within 10 s of the verdict. Half of the functions are inlined, and in every second run the
slowed one is also renamed.
"""
import random
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from generated_project import GeneratedProject, argument_parser
from mixed_stages import STEPS, Stage, nanoseconds_per_step, pipeline_of

CALL_NS = 200e3
WEIGHTS = [1.13 ** number for number in range(24)]  # from 0.7% to 12% of a call
TIME_LIMIT_S = 10

LISTS = """cmake_minimum_required(VERSION 3.22)
project(subject CXX)
find_package(benchmark REQUIRED)
add_executable(benchmark benchmark.cpp stages.cpp stamp.cpp)
target_link_libraries(benchmark PRIVATE benchmark::benchmark_main)
add_executable(command command.cpp stages.cpp stamp.cpp)
"""
BENCHMARK = """#include <benchmark/benchmark.h>
std::uint64_t pipeline(std::uint64_t state);
static void stages(benchmark::State& run) {
  std::uint64_t state = 1;
  for (auto _ : run) benchmark::DoNotOptimize(state = pipeline(state));
}
BENCHMARK(stages);
"""
COMMAND = """#include <cstdint>
std::uint64_t pipeline(std::uint64_t state);
int main() {
  std::uint64_t state = 1;
  for (int call = 0; call < 97; ++call) state = pipeline(state);  // starting takes the time of the other three
  return state == 0;
}
"""
# The verdict comes after the last process that is not sampled has started.
STAMP = """#include <utime.h>
#include <cstdlib>
static const char* const file = std::getenv("STAMP");
static const bool stamped = file && !std::getenv("ASSAY_PROBE_TOOL") && utime(file, nullptr) == 0;
"""
SLOWDOWNS = {"benchmark": 0.05, "command": 0.10}


@dataclass
class Finding:
    is_first: bool = False
    has_line: bool = False
    is_accounted_for: bool = False
    seconds: float = 0


def slow_one_stage(project: GeneratedProject, target: str, stages: list[Stage], culprit: Stage,
                   options: list[str]) -> Finding:
    source = pipeline_of(stages)
    project.write({"stages.cpp": source})
    stamp = project.folder / "stamp"
    stamp.touch()
    outcome = project.compare("--against", "HEAD", "-B", str(project.build), "--target", target, "--environment",
                              f"STAMP={stamp}", *options, is_benchmark=target == "benchmark")
    seconds = time.time() - stamp.stat().st_mtime
    record = outcome.records[0]
    where = record.get("change_attribution")
    if where is None:
        print(f"  {culprit.name}: {record['verdict']}, with no change shown", flush=True)
        return Finding(seconds=seconds)

    first = where["functions"][0]
    edited_line = source[:source.index(f" {culprit.name}(")].count("\n") + 2
    line = where.get("look_at", {})
    has_line = (line.get("file"), line.get("line")) == ("stages.cpp", edited_line)
    finding = Finding(first["symbol"] == culprit.name, has_line, where.get("accounted_for", False), seconds)
    whole, own = (100 * row["change_ns"]["estimate"] / where["baseline_ns"] for row in (where, first))
    print(f"  {culprit.name:20} {record['verdict']} {whole:+5.1f}% of {where['baseline_ns'] / 1e6:.2f} ms; first "
          f"{first['symbol']:20} {own:+5.1f}%, {where['candidate_samples']:5} samples an arm, "
          f"{where.get('sampling', {}).get('ending')}, {seconds:.1f} s", flush=True)
    return finding


def meets_target(target: str, findings: list[Finding]) -> bool:
    found = sum(each.is_first and each.seconds <= TIME_LIMIT_S for each in findings)
    times = sorted(each.seconds for each in findings)
    print(f"{target}: named first within {TIME_LIMIT_S} s in {found} of {len(findings)} (target: 9 of 10); the edited "
          f"line in {sum(each.has_line for each in findings)}; accounted for in "
          f"{sum(each.is_accounted_for for each in findings)}; {times[0]:.1f} to {times[-1]:.1f} s, median "
          f"{times[len(times) // 2]:.1f} s", flush=True)
    return found >= 0.9 * len(findings)


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=10, choices=range(1, len(WEIGHTS) + 1), metavar="N")
    parser.add_argument("--workload", choices=SLOWDOWNS, help="only this one")
    parser.add_argument("--engine", choices=("perf", "timer"), help="the sampler's; by default the best that works")
    options = parser.parse_args()
    engine = ["--engine", options.engine] if options.engine else []
    met = True
    with tempfile.TemporaryDirectory() as folder:
        step_ns = nanoseconds_per_step(Path(folder))
        kinds = list(STEPS) * (len(WEIGHTS) // len(STEPS))
        stages = [Stage(f"{kind}_{number}", kind, round(CALL_NS * weight / sum(WEIGHTS) / step_ns[kind]),
                        is_inlined=(number + number // len(STEPS)) % 2 == 1)
                  for number, (kind, weight) in enumerate(zip(kinds, WEIGHTS))]
        sources = {"stages.cpp": pipeline_of(stages), "benchmark.cpp": BENCHMARK, "command.cpp": COMMAND,
                   "stamp.cpp": STAMP}
        project = GeneratedProject(Path(folder), options.assay, sources, LISTS)
        for target in [options.workload] if options.workload else SLOWDOWNS:
            findings = []
            for run, stage in enumerate(random.sample(stages, options.runs)):
                slowed = replace(stage, steps=stage.steps + round(SLOWDOWNS[target] * CALL_NS / step_ns[stage.kind]),
                                 name=f"renamed_{run}" if run % 2 else stage.name)
                edited = [slowed if each is stage else each for each in stages]
                findings.append(slow_one_stage(project, target, edited, slowed, engine))
            met &= meets_target(target, findings)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
