"""The source of a workload of many functions, in which each does one of several kinds of work."""
import subprocess
from dataclasses import dataclass
from pathlib import Path

# One step of each. They stress different parts of a processor, so a busy machine slows them unequally.
STEPS = {
    "multiply": "state = (state ^ (state >> 29)) * 0xBF58476D1CE4E5B9 + 1;",
    "look_up": "state = state * 5 + table[state >> 52];",
    "divide": "state = 0xF123456789ABCDEF / (state % 1021 + 3) + state;",
    "branch": "state = state * 0x5851F42D4C957F2D + 1; if (state >> 63) table[step & 7] = table[step & 7] + 1;",
    "print": 'char text[24]; state = state * 3 + std::snprintf(text, sizeof text, "%lu", state | 1ul << 63);',
    "allocate": "void* volatile block = std::malloc(64); std::free(block); ++state;",
    "sort": "unsigned keys[8]; for (auto& key : keys) key = (state = state * 0x5851F42D4C957F2D + 1) >> 40; "
            "std::sort(keys, keys + 8); state += keys[3];",
    "root": "state += static_cast<std::uint64_t>(std::sqrt(static_cast<double>(state >> 12)));",
}

HEAD = """#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
volatile std::uint64_t table[4096];
"""
FUNCTION = """{attribute} std::uint64_t {name}(std::uint64_t state) {{
  for (int step = 0; step < {steps}; ++step) {{
    {step}
  }}
  return state + {number};
}}
"""
TIMER = """#include <chrono>
int main() {{
  std::uint64_t state = 1;
  for (auto* stage : {{{names}}}) {{
    std::chrono::duration<double, std::nano> times[101];
    for (auto& time : times) {{
      const auto start = std::chrono::steady_clock::now();
      state = stage(state);
      time = std::chrono::steady_clock::now() - start;
    }}
    std::sort(times, times + 101);
    std::printf("%f\\n", times[50].count());
  }}
  table[0] = state;
}}
"""


@dataclass(frozen=True)
class Stage:
    name: str
    kind: str
    steps: int
    is_inlined: bool = False


def functions_of(stages: list[Stage]) -> str:
    return HEAD + "".join(
        FUNCTION.format(attribute="[[gnu::always_inline]] inline" if stage.is_inlined else "[[gnu::noinline]] static",
                        name=stage.name, steps=stage.steps, step=STEPS[stage.kind], number=number)
        for number, stage in enumerate(stages))


def pipeline_of(stages: list[Stage]) -> str:
    """Defines `std::uint64_t pipeline(std::uint64_t)`, which calls each stage once."""
    calls = "".join(f"  state = {stage.name}(state);\n" for stage in stages)
    return functions_of(stages) + f"std::uint64_t pipeline(std::uint64_t state) {{\n{calls}  return state;\n}}\n"


def nanoseconds_per_step(folder: Path) -> dict[str, float]:
    """For each kind of work, timed by a program of its own."""
    steps = 2000
    stages = [Stage(f"time_{kind}", kind, steps) for kind in STEPS]
    source = folder / "timer.cpp"
    source.write_text(functions_of(stages) + TIMER.format(names=", ".join(stage.name for stage in stages)))
    subprocess.run(["c++", "-O3", source, "-o", folder / "timer"], check=True)
    times = subprocess.run([folder / "timer"], check=True, capture_output=True, text=True).stdout.split()
    return {kind: float(time) / steps for kind, time in zip(STEPS, times)}
