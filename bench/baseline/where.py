#!/usr/bin/python3
"""In a project of 20 functions, is the one that slows the whole by 5% ranked first? Target: 9 of 10, in 15 s."""
import random
import sys
import tempfile
from pathlib import Path

from generated_project import GeneratedProject, argument_parser

# Every step costs the same, so a function's time is in proportion to its steps: from 1% to 17% of the whole.
STEPS = [round(200 * 1.17 ** number) for number in range(20)]
SLOWDOWN = 0.05
TIME_LIMIT_S = 15

FUNCTION = """{attribute} std::uint64_t stage_{number}(std::uint64_t state) {{
  for (int step = 0; step < {steps}; ++step) state = (state ^ (state >> 29)) * 0xBF58476D1CE4E5B9 + {number};
  return state;
}}
"""
PROGRAM = """#include <benchmark/benchmark.h>
#include <cstdint>
{functions}
static void pipeline(benchmark::State& run) {{
  std::uint64_t state = 1;
  for (auto _ : run) {{
{calls}    benchmark::DoNotOptimize(state);
  }}
}}
BENCHMARK(pipeline);
"""


def source(steps: list[int]) -> dict[str, str]:
    attributes = ["[[gnu::noinline]] static", "[[gnu::always_inline]] inline"]
    functions = "".join(FUNCTION.format(attribute=attributes[number % 2], number=number, steps=count)
                        for number, count in enumerate(steps))
    calls = "".join(f"    state = stage_{number}(state);\n" for number in range(len(steps)))
    return {"pipeline.cpp": PROGRAM.format(functions=functions, calls=calls)}


def finds_culprit(project: GeneratedProject, culprit: int) -> bool:
    steps = list(STEPS)
    steps[culprit] += round(SLOWDOWN * sum(STEPS))
    project.write(source(steps))
    outcome = project.gate()
    where = outcome.records[0].get("change_attribution")
    if where is None:
        print(f"stage_{culprit}: no change shown after {outcome.seconds:.1f} s")
        return False
    first = where["functions"][0]
    change = {name: 100 * value / where["baseline_ns"] for name, value in first["change_ns"].items()}
    print(f"stage_{culprit:<2} ({100 * STEPS[culprit] / sum(STEPS):4.1f}% of the call): first is {first['symbol']:8} "
          f"{change['estimate']:+.1f}% ({change.get('low', 0):+.1f} to {change.get('high', 0):+.1f}), "
          f"edited {first.get('source_touched')}, {outcome.seconds:.1f} s", flush=True)
    return bool(first["symbol"] == f"stage_{culprit}") and outcome.seconds <= TIME_LIMIT_S


def main() -> int:
    parser = argument_parser(__doc__)
    parser.add_argument("--runs", type=int, default=10, choices=range(1, len(STEPS) + 1), metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, source(STEPS))
        culprits = random.sample(range(len(STEPS)), options.runs)
        found = sum(finds_culprit(project, culprit) for culprit in culprits)
    print(f"ranked first within {TIME_LIMIT_S} s, builds included: {found} of {options.runs} (target: 9 of 10)")
    return 0 if found >= 0.9 * options.runs else 1


if __name__ == "__main__":
    sys.exit(main())
