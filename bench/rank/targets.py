#!/usr/bin/python3
"""How often `assay rank` finds the true order, how often it invents one, and how its time grows; beside hyperfine.

The alternatives are one program that does more or fewer units of work, given in a random order. hyperfine gets the
time that Assay's whole run took. It names no ties, so two count as told apart if their means are over 2% apart.
"""
import argparse
import json
import random
import shlex
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from gate import measure  # noqa: E402

KERNELS = ["sort", "sha256", "json", "inflate"]


@dataclass
class Outcome:
    order: list[int]  # indices of the commands, best first
    seconds: float
    told_apart: bool  # any two
    has_winner: bool
    has_ties: bool
    has_intervals: bool = False


class Commands:
    def __init__(self, build: Path, seconds: float) -> None:
        self.program = str(build / "bench/gate/gate_command")
        self.seconds = seconds
        # A command's start-up does not grow with its work, so the work has to grow by more than the whole should.
        self.costs: dict[str, tuple[float, float]] = {}
        for kernel in KERNELS:
            start_up, whole = measure.typical_cpu_seconds([self.program, kernel, "0"], [self.program, kernel, "5000"])
            self.costs[kernel] = (start_up, (whole - start_up) / 5000)

    def of(self, run: int, factors: list[float]) -> list[str]:
        kernel = KERNELS[run % len(KERNELS)]
        start_up, unit = self.costs[kernel]
        if self.seconds < 1.5 * start_up:
            raise SystemExit(f"the program takes {start_up * 1000:.1f} ms to start; ask for more --milliseconds")
        return [shlex.join([self.program, kernel, f"{round((self.seconds * factor - start_up) / unit):07}"])
                for factor in factors]


def assay(build: Path, commands: list[str], *options: str) -> Outcome:
    with tempfile.TemporaryDirectory() as out:
        seconds = measure.timed([str(build / "bin/assay"), "rank", "--out", out, "--stdin", "/dev/null", *options,
                                 *commands])
        (path,) = Path(out).glob("*/ranking.json")
        rows = json.loads(path.read_text())["ranking"]
    return Outcome([row["alternative"] for row in rows], seconds, any(row["place"] > 1 for row in rows),
                   not rows[0]["tied_with"], any(row["tied_with"] for row in rows),
                   all(row["has_interval"] for row in rows))


def hyperfine(commands: list[str], seconds: float, seconds_each: float) -> Outcome:
    runs = max(round(seconds / len(commands) / seconds_each) - 1, 2)
    with tempfile.NamedTemporaryFile() as file:
        spent = measure.timed(["hyperfine", "-N", "--warmup=1", f"--runs={runs}", "--export-json", file.name,
                               *commands])
        means = [result["mean"] for result in json.load(file)["results"]]
    order = sorted(range(len(means)), key=means.__getitem__)
    return Outcome(order, spent, max(means) > 1.02 * min(means), True, False)


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


class Bench:
    def __init__(self, options: argparse.Namespace) -> None:
        self.build: Path = options.build
        self.commands = Commands(options.build, options.milliseconds / 1000)
        self.random = random.Random(options.seed)
        self.pairing = [] if options.alternate else ["--concurrent"]
        self.peer_runs: int = options.peer_runs
        self.top = not options.whole_order

    def both(self, runs: int, factors: list[float], *options: str) -> list[tuple[list[float], Outcome, Outcome | None]]:
        results = []
        for run in range(runs):
            given = self.random.sample(factors, len(factors))
            commands = self.commands.of(run, given)
            own = assay(self.build, commands, *self.pairing, *options)
            each = self.commands.seconds * statistics.mean(factors)
            results.append((given, own, hyperfine(commands, own.seconds, each) if run < self.peer_runs else None))
        return results

    def row(self, title: str, runs: int, factors: list[float], holds: Callable[[list[float], Outcome], bool],
            *options: str) -> list[Outcome]:
        results = self.both(runs, factors, *options)
        seconds = [own.seconds for _, own, _ in results]
        print(f"{title}: Assay {share([holds(given, own) for given, own, _ in results])}, "
              f"hyperfine {share([holds(given, peer) for given, _, peer in results if peer])}; "
              f"median {statistics.median(seconds):.1f} s, at most {max(seconds):.1f} s", flush=True)
        return [own for _, own, _ in results]

    def order(self, runs: int, time: str | None) -> None:
        def is_right(given: list[float], outcome: Outcome) -> bool:
            return [given[index] for index in outcome.order] == sorted(given)

        outcomes = self.row("eight, 2% apart, in the right order", runs, [1.02 ** step for step in range(8)], is_right,
                            *(["--time", time] if time else []))
        print(f"  with no tie left: {share([not each.has_ties for each in outcomes])}")

    def identical(self, runs: int, time: str | None) -> None:
        """A command of a millisecond or two, so that a short run has many pairs, and many chances of a false alarm."""
        command = [shutil.which("cksum") or "cksum", "--algorithm=md5", self.commands.program]
        each = min(measure.timed(command) for _ in range(5))
        commands = [shlex.join(command)] * 8
        outcomes = [assay(self.build, commands, *self.pairing, "--time", time or "2s") for _ in range(runs)]
        peers = [hyperfine(commands, own.seconds, each) for own in outcomes[:self.peer_runs]]
        print(f"eight identical, any told apart: Assay {share([own.told_apart for own in outcomes])}, "
              f"hyperfine {share([peer.told_apart for peer in peers])}\n"
              f"  with an interval in every row: {share([own.has_intervals for own in outcomes])}")

    def winner(self, runs: int, time: str | None) -> None:
        def is_found(given: list[float], outcome: Outcome) -> bool:
            return outcome.has_winner and given[outcome.order[0]] == 1

        options = ["--top", "1", "--time", time or "5m"] if self.top else ["--time", time] if time else []
        for rest, step in [("alike", 0.0), ("2% apart", 0.02)][:2 if self.top else 1]:
            few, many = (statistics.median(each.seconds for each in self.row(
                f"the winner of {count}, the rest {rest}", runs, [1.0] + [1.05 + step * i for i in range(count - 1)],
                is_found, *options)) for count in (4, 40))
            print(f"  40 take {many / few:.1f} times as long as 4")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("row", choices=["order", "identical", "winner"])
    parser.add_argument("--build", type=lambda text: Path(text).resolve(), default=Path("build").resolve())
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--peer-runs", type=int, default=1000, help="hyperfine follows only the first so many")
    parser.add_argument("--milliseconds", type=float, default=25, help="the time of the quickest command")
    parser.add_argument("--time", help="Assay's --time")
    parser.add_argument("--alternate", action="store_true", help="without --concurrent")
    parser.add_argument("--whole-order", action="store_true", help="seeks the winner without --top 1")
    parser.add_argument("--loaded", action="store_true", help="under bursts of load on every core")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with measure.machine(options.build, options.loaded):
        getattr(Bench(options), options.row)(options.runs, options.time)


if __name__ == "__main__":
    main()
