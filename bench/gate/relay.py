#!/usr/bin/python3
"""The relay's precision beside that of alternating processes, and its error rates, quiet and under bursts of load.

Every workload keeps two threads busy, and a command takes about 100 ms. A run's whole wall time counts.
"""
import argparse
import math
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import measure
from measure import Reading

ANY_SLOWDOWN = ("--max-slowdown", "0%")
COMMAND_KINDS = ["split", "jobs", "barriers", "lock", "pipeline"]


@dataclass
class Workload:
    name: str
    command: Callable[[int], list[str]]  # from the percentage by which it is slower
    options: list[str]

    def compare(self, build: Path, percent: int, *options: str) -> Reading:
        return measure.assay(build, self.command(0), self.command(percent), *self.options, *options)


def threaded_command(build: Path, kind: str) -> Callable[[int], list[str]]:
    return lambda percent: [str(build / "bench/gate/gate_threaded"), kind, str(100 + percent)]


def write_text(path: Path) -> None:
    """24 MB of seeded words."""
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(2, 9))) for _ in range(5000)]
    path.write_text(" ".join(rng.choices(words, k=3_700_000)))


def workloads(build: Path, text: Path) -> dict[str, Workload]:
    return {each.name: each for each in [
        *(Workload(kind, threaded_command(build, kind), ["--concurrent"]) for kind in COMMAND_KINDS),
        Workload("its own figure", threaded_command(build, "jobs"), ["--concurrent", "--metric", "output:(.*) s"]),
        Workload("Threads(2)", lambda percent: [str(build / "bench/gate/gate_benchmarks"), str(100 + percent)],
                 ["--gbench", "--filter", "threaded"]),
        Workload("zstd -T2", lambda _: ["zstd", "-T2", "-qfo", "/dev/null", str(text)], ["--concurrent"])]}


def error_in_one_second(readings: list[Reading]) -> float:
    """An error falls with the root of the time, which makes runs of unequal length comparable."""
    return math.sqrt(statistics.mean(math.log(each.ratio) ** 2 * each.seconds for each in readings))


def print_errors(build: Path, cases: dict[str, Workload], runs: int) -> None:
    gains = []
    for each in cases.values():
        # The check of a benchmark's restarted loops takes seconds, and adds nothing to its estimate.
        limit = "6s" if "--gbench" in each.options else "2s"
        rounds = [[each.compare(build, 0, *ANY_SLOWDOWN, "--time", limit, "--pairing", pairing)
                   for pairing in ("relay", "alternate")] for _ in range(runs)]
        relay, alternate = (error_in_one_second(list(readings)) for readings in zip(*rounds))
        gains.append(alternate / relay)
        print(f"| error in one second, {each.name} | {relay:.2%} against {alternate:.2%}, {gains[-1]:.1f}x lower |",
              flush=True)
    print(f"| their geometric mean | {statistics.geometric_mean(gains):.1f}x lower; the least {min(gains):.1f}x |")


def print_found(build: Path, cases: dict[str, Workload], runs: int) -> None:
    for title, names in ("a Threads(2) benchmark", ["Threads(2)"]), ("two-thread commands", COMMAND_KINDS):
        readings = [cases[names[run % len(names)]].compare(build, 3, *ANY_SLOWDOWN, "--time", "10s")
                    for run in range(runs)]
        found = sum(each.alarm and each.seconds <= 10 for each in readings)
        median = statistics.median(each.seconds for each in readings)
        print(f"| a true +3% found within 10 s, {title} | {found} of {runs}; median {median:.1f} s |", flush=True)


def in_turn(cases: dict[str, Workload], runs: int) -> list[Workload]:
    return [list(cases.values())[run % len(cases)] for run in range(runs)]


def print_passes(build: Path, cases: dict[str, Workload], runs: int) -> None:
    readings = [each.compare(build, 0, "--time", "30s") for each in in_turn(cases, runs)]
    median = statistics.median(each.seconds for each in readings)
    print(f"| unchanged code passes the 2% gate within 30 s | {sum(each.verdict == 'pass' for each in readings)} "
          f"of {runs}; median {median:.1f} s |", flush=True)


def print_alarms(build: Path, cases: dict[str, Workload], runs: int) -> None:
    readings = [each.compare(build, 0, *ANY_SLOWDOWN, "--time", "4s") for each in in_turn(cases, runs)]
    print(f"| false alarms on identical code, in 4 s at 0% | {sum(each.alarm for each in readings)} of {runs}, of "
          f"which {sum(each.low > 0 for each in readings)} had pairs enough for one |", flush=True)


ROWS = {"errors": print_errors, "found": print_found, "passes": print_passes, "alarms": print_alarms}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=20, help="for each row")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--columns", nargs="+", choices=["quiet", "loaded"], default=["quiet", "loaded"])
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    with tempfile.TemporaryDirectory() as folder:
        write_text(text := Path(folder, "words.txt"))
        for column in arguments.columns:
            print(f"\n| | {column} |\n|---|---|")
            with measure.machine(build, column == "loaded"):
                for row in arguments.rows:
                    ROWS[row](build, workloads(build, text), arguments.runs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
