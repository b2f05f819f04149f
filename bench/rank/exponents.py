#!/usr/bin/python3
"""Growth exponents of linear, n log n and quadratic work, against a fit to its exact numbers of operations.

hyperfine gets the same sizes and the same time. It fits nothing, so its means are fitted here: as they are, and less
the mean of a run with no work. Operations do not all cost the same, so a command also times its own work, without its
start; that exponent is the best that a clock can give.
"""
import argparse
import json
import math
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# From about the time that a process takes to start, or less, to tens of milliseconds.
SIZES = [("linear", [2**power for power in range(14, 23, 2)]),
         ("n_log_n", [2**power for power in range(10, 19, 2)]),
         ("quadratic", [2**power for power in range(9, 14)]),
         ("quadratic", [2**power for power in range(10, 15)])]
MOST_ERROR = 0.1


@dataclass
class Fit:
    exponent: float
    low: float
    high: float
    sizes: list[int]
    seconds: float


def slope(sizes: Sequence[float], costs: Sequence[float]) -> float:
    """Sizes whose cost is not positive are left out."""
    logs = [(math.log(size), math.log(cost)) for size, cost in zip(sizes, costs) if cost > 0]
    return statistics.linear_regression([x for x, _ in logs], [y for _, y in logs]).slope


def operations_and_time(program: Path, kind: str, size: int) -> list[int]:
    return [int(word) for word in subprocess.check_output([program, kind, str(size)]).split()]


def exact_exponent(program: Path, kind: str, sizes: list[int]) -> float:
    return slope(sizes, [operations_and_time(program, kind, size)[0] for size in sizes])


def self_timed_exponent(program: Path, kind: str, sizes: list[int]) -> float:
    rounds = [[operations_and_time(program, kind, size)[1] for size in sizes] for _ in range(15)]
    return slope(sizes, [statistics.median(times) for times in zip(*rounds)])


def assay_fit(build: Path, seconds: float, *words: str) -> Fit:
    with tempfile.TemporaryDirectory() as out:
        started = time.monotonic()
        result = subprocess.run([build / "bin/assay", "rank", "--out", out, "--time", f"{seconds}s", *words],
                                capture_output=True, text=True)
        spent = time.monotonic() - started
        if result.returncode not in (0, 4):
            raise RuntimeError(result.stdout + result.stderr)
        (path,) = Path(out).rglob("ranking.json")
        (curve,) = json.loads(path.read_text())["sweeps"][0]["curves"]
    exponent = curve["growth"]["exponent"]
    return Fit(exponent["estimate"], exponent.get("low", -math.inf), exponent.get("high", math.inf),
               [int(point["at"]) for point in curve["points"]], spent)


def hyperfine_means(command: str, sizes: list[int], runs: int) -> list[float]:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["hyperfine", "-N", f"--runs={runs}", "--export-json", file.name,
                        "--parameter-list", "n", ",".join(map(str, sizes)), command], capture_output=True, check=True)
        return [result["mean"] for result in json.load(file)["results"]]


def hyperfine_exponents(command: str, sizes: list[int], seconds: float) -> tuple[float, float]:
    runs = max(2, round(seconds / sum(hyperfine_means(command, [0, *sizes], 2))))
    empty, *means = hyperfine_means(command, [0, *sizes], runs)
    return slope(sizes, means), slope(sizes, [mean - empty for mean in means])


def spread(values: Sequence[float]) -> str:
    return f"{min(values):.2f} to {max(values):.2f}"


def print_row(title: str, exact: float, fits: list[Fit], peers: list[tuple[float, float, float]]) -> float:
    """Returns Assay's worst error."""
    covered = sum(fit.low <= exact <= fit.high for fit in fits)
    width = statistics.median(fit.high - fit.low for fit in fits)
    seconds = statistics.median(fit.seconds for fit in fits)
    cells = [title, f"{exact:.2f}", spread([fit.exponent for fit in fits]), f"{width:.2f}", f"{covered} of {len(fits)}",
             f"{seconds:.1f} s", *([spread(each) for each in zip(*peers)] or ["", "", ""])]
    print("| " + " | ".join(cells) + " |", flush=True)
    return max(abs(fit.exponent - exact) for fit in fits)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=4, help="for commands; a family gets twice as long")
    options = parser.parse_args()
    build = options.build.resolve()
    program = build / "bench/sweeps/growth_command"
    print("| work | exact | Assay | width of its interval | exact within it | time | hyperfine | less an empty run "
          "| by its own clock |")
    print("|---" * 9 + "|")
    errors = []
    for kind, sizes in SIZES:
        command = f"{shlex.quote(str(program))} {kind} {{n}}"
        fits, peers = [], []
        for _ in range(options.runs):
            fits.append(assay_fit(build, options.seconds, "--parameter", "n=" + ",".join(map(str, sizes)), command))
            peers.append((*hyperfine_exponents(command, sizes, fits[-1].seconds),
                          self_timed_exponent(program, kind, sizes)))
        title = f"{kind}, a command, n up to {sizes[-1]}"
        errors.append(print_row(title, exact_exponent(program, kind, sizes), fits, peers))
    for kind in dict(SIZES):
        fits = [assay_fit(build, 2 * options.seconds, "--gbench", "--filter", f"^{kind}/", "--",
                          str(build / "bench/sweeps/growth_benchmarks")) for _ in range(options.runs)]
        errors.append(print_row(f"{kind}, a benchmark family", exact_exponent(program, kind, fits[0].sizes), fits, []))
    print(f"\nAssay's worst error: {max(errors):.3f}; the target is {MOST_ERROR}.")
    return 0 if max(errors) <= MOST_ERROR else 1


if __name__ == "__main__":
    raise SystemExit(main())
