#!/usr/bin/python3
"""The gate's error rates and speed, beside compare.py and hyperfine, quiet and under bursts of load.

Every run is one case of one of four kernels, in turn, and its whole wall time counts.
"""
import argparse
import math
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

import measure
from measure import Reading

KERNELS = ["sort", "sha256", "json", "inflate"]
ANY_SLOWDOWN = ("--max-slowdown", "0%")
ONE_SECOND = (*ANY_SLOWDOWN, "--time", "1s")
FIVE_SECONDS = (*ANY_SLOWDOWN, "--time", "5s")


class Workloads:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.program = str(build / "bench/gate/gate_command")
        # A command's start-up does not grow with its work, so the work has to grow by more than the whole should.
        self.start_up: dict[str, float] = {}
        self.unit: dict[str, float] = {}
        for kernel in KERNELS:
            self.start_up[kernel], whole = measure.typical_cpu_seconds([self.program, kernel, "0"],
                                                                       [self.program, kernel, "10000"])
            self.unit[kernel] = (whole - self.start_up[kernel]) / 10000

    def benchmark(self, percent: int) -> list[str]:
        return [str(self.build / "bench/gate/gate_benchmarks"), str(100 + percent)]

    def command(self, kernel: str, percent: int) -> list[str]:
        units = (0.050 * (1 + percent / 100) - self.start_up[kernel]) / self.unit[kernel]
        return [self.program, kernel, f"{round(units):06}"]

    def lockstep(self, kernel: str, percent: int, *options: str) -> Reading:
        return measure.assay(self.build, self.benchmark(0), self.benchmark(percent), "--gbench", "--filter", kernel,
                             *options)

    def duet(self, kernel: str, percent: int, *options: str) -> Reading:
        return measure.assay(self.build, self.command(kernel, 0), self.command(kernel, percent), "--concurrent",
                             *options)


def repeat(count: int, run: Callable[[str], Reading]) -> list[Reading]:
    return [run(KERNELS[index % len(KERNELS)]) for index in range(count)]


def share(readings: list[Reading], holds: Callable[[Reading], bool]) -> str:
    return f"{sum(map(holds, readings))} of {len(readings)}"


def in_time(readings: list[Reading], verdict: str, limit: float) -> str:
    median = statistics.median(each.seconds for each in readings)
    return f"{share(readings, lambda each: each.verdict == verdict and each.seconds <= limit)}; median {median:.1f} s"


def error_in_a_second(readings: list[Reading]) -> float:
    """Runs last about a second; scaling by the root of their real time makes the times equal."""
    return math.sqrt(statistics.fmean(math.log(each.ratio) ** 2 * each.seconds for each in readings))


def errors(ours: list[Reading], theirs: list[Reading]) -> str:
    own, peer = error_in_a_second(ours), error_in_a_second(theirs)
    return f"{own:.2%} against {peer:.1%}: {peer / own:.0f}x"


def alarms(readings: list[Reading]) -> str:
    return share(readings, lambda each: each.alarm)


def false_alarm_rows(work: Workloads, runs: int) -> dict[str, str]:
    """With as much time as the rows that look for +1%, so that an alarm has every chance."""
    lockstep = repeat(runs - runs // 5, lambda kernel: work.lockstep(kernel, 0, *FIVE_SECONDS))
    duet = repeat(runs // 5, lambda kernel: work.duet(kernel, 0, *ANY_SLOWDOWN, "--time", "10s"))
    bounded = share(lockstep + duet, lambda each: each.low > 0)
    return {"false alarms, identical code, `--max-slowdown 0%`, lockstep for 5 s": alarms(lockstep),
            "the same, duet for 10 s": alarms(duet),
            "of these runs, those with pairs enough for an alarm": bounded}


def peer_rows(work: Workloads, runs: int) -> dict[str, str]:
    same: dict[str, list[Reading]] = {"lockstep": [], "duet": [], "compare.py": [], "hyperfine": []}
    for index in range(runs):  # interleaved, so that all four tools meet the same moods of the machine
        kernel = KERNELS[index % len(KERNELS)]
        same["compare.py"].append(measure.compare_py(work.benchmark(0), work.benchmark(0), kernel, 1.0))
        same["duet"].append(work.duet(kernel, 0, *ONE_SECOND))
        same["hyperfine"].append(measure.hyperfine(work.command(kernel, 0), work.command(kernel, 0), 9))
        same["lockstep"].append(work.lockstep(kernel, 0, *ONE_SECOND))
    return {
        "identical code called different by compare.py's U test": alarms(same["compare.py"]),
        "identical code off by more than 2% in hyperfine": alarms(same["hyperfine"]),
        "rms error in one second, lockstep against compare.py": errors(same["lockstep"], same["compare.py"]),
        "rms error in one second, duet against hyperfine": errors(same["duet"], same["hyperfine"]),
    }


def speed_rows(work: Workloads, runs: int) -> dict[str, str]:
    slower = {1: repeat(runs, lambda kernel: work.lockstep(kernel, 1, *FIVE_SECONDS))}
    duets = repeat(runs, lambda kernel: work.duet(kernel, 1, *ANY_SLOWDOWN, "--time", "10s"))
    for percent in (5, 30):
        slower[percent] = repeat(runs * 2 // 5, lambda kernel: work.lockstep(kernel, percent))
    covered = [each.low <= 1 + percent / 100 <= each.high
               for percent, readings in [*slower.items(), (1, duets)] for each in readings]
    unchanged = repeat(runs, lambda kernel: work.lockstep(kernel, 0))
    ours = [*duets, *unchanged, *slower[1], *slower[5], *slower[30]]
    return {
        "a true +1% found within 5 s, lockstep": in_time(slower[1], "regression", 5),
        "a true +1% found within 10 s, duet on 50 ms commands": in_time(duets, "regression", 10),
        "unchanged code passes the 2% gate within 3 s, lockstep": in_time(unchanged, "pass", 3),
        "intervals that cover a true +1, +5 or +30%": f"{sum(covered)} of {len(covered)}",
        "runs in which `auto` fell back to alternating": share(ours, lambda each: each.pairing == "alternate"),
    }


def main() -> None:
    parts = {"alarms": false_alarm_rows, "speed": speed_rows, "peers": peer_rows}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=20, help="for most rows, in each column")
    parser.add_argument("--identical-runs", type=int, default=150, help="for the false alarms, in each column")
    parser.add_argument("--rows", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--columns", nargs="+", choices=["quiet", "loaded"], default=["quiet", "loaded"])
    arguments = parser.parse_args()
    work = Workloads(arguments.build.resolve())
    table: dict[str, list[str]] = {}
    for column in arguments.columns:
        for part in arguments.rows:
            with measure.machine(work.build, column == "loaded"):
                rows = parts[part](work, arguments.identical_runs if part == "alarms" else arguments.runs)
            for row, figure in rows.items():
                print(f"{column}: {row}: {figure}", file=sys.stderr, flush=True)
                table.setdefault(row, []).append(figure)
    print("| | " + " | ".join(arguments.columns) + " |\n|---|" + "---|" * len(arguments.columns))
    for row, figures in table.items():
        print(f"| {row} | {' | '.join(figures)} |")


if __name__ == "__main__":
    main()
