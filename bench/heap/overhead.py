#!/usr/bin/python3
"""What the heap profiler costs, beside heaptrack.

Times are those of the load's own loop, so neither tool's start-up or later analysis counts. Each round runs every
variant once, in random order, and figures are medians over rounds.

By default heaptrack names the frames in a second process, and the load waits whenever that falls behind. With --raw it
only records, which is its cheapest way.
"""
import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

ALLOCATIONS = 1_000_000
MIXED_ROUNDS = 20
MIXED_PARTS = ["sorting", "maps", "strings"]
TRACE_HEADER_BYTES = 4096


@dataclass
class Reading:
    seconds: float
    cpu_seconds: float
    peak_kib: int


def report(title: str, added: dict[str, float]) -> None:
    print(f"{title}:")
    for name, time in added.items():
        share = f", and assay adds {added['assay'] / time:.2f} of that" if name.startswith("heaptrack") else ""
        print(f"  {name}: +{time * 1e3:.0f} ms{share}", flush=True)


class Bench:
    def __init__(self, build: Path, rounds: int) -> None:
        self.loads = build / "bench" / "heap"
        self.probe = str(build / "lib" / "assay" / "libassay_heap_probe.so")
        self.rounds = rounds

    @staticmethod
    def read(command: list[str], environment: dict[str, str]) -> Reading:
        output = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True,
                                check=True).stdout
        (seconds, cpu_seconds, kib), = re.findall(r"^heap_load (\S+) (\S+) (\d+)$", output, re.MULTILINE)
        return Reading(float(seconds), float(cpu_seconds), int(kib))

    def command(self, load: object, *arguments: object) -> list[str]:
        program = "heap_load" if load in ("churn", "peaks") else "mixed_load"
        return [str(self.loads / program), *map(str, (load, *arguments))]

    def plain(self, *arguments: object) -> Reading:
        return self.read(self.command(*arguments), {})

    def heaptrack(self, *arguments: object, raw: bool = False) -> Reading:
        with tempfile.TemporaryDirectory() as folder:
            options = ["--raw"] if raw else []
            return self.read(["heaptrack", *options, "-o", f"{folder}/trace", *self.command(*arguments)], {})

    def assay(self, *arguments: object, free_stacks: bool = True, sample_bytes: int = 0) -> Reading:
        """Sets the probe up as `assay run` does, which would keep the load's output to itself."""
        with tempfile.TemporaryDirectory() as folder:
            reading = self.read(self.command(*arguments), {
                "LD_PRELOAD": self.probe, "ASSAY_PROBE_VERSION": "1", "ASSAY_PROBE_TOOL": "heap",
                "ASSAY_PROBE_FOLDER": folder, "ASSAY_PROBE_HEAP_FREE_STACKS": str(int(free_stacks)),
                "ASSAY_PROBE_HEAP_SAMPLE_BYTES": str(sample_bytes)})
            if not any(trace.stat().st_blocks * 512 > TRACE_HEADER_BYTES for trace in Path(folder).iterdir()):
                sys.exit("the probe recorded nothing")
            return reading

    def interleaved(self, variants: dict[str, Callable[[], Reading]]) -> dict[str, list[float]]:
        seconds: dict[str, list[float]] = {name: [] for name in variants}
        for _ in range(self.rounds):
            for name in random.sample(list(variants), len(variants)):
                seconds[name].append(variants[name]().seconds)
        return seconds

    def added_seconds(self, *load: object, **others: Callable[[], Reading]) -> dict[str, float]:
        variants: dict[str, Callable[[], Reading]] = {
            "unprofiled": partial(self.plain, *load), "assay": partial(self.assay, *load), **others,
            "heaptrack --raw": partial(self.heaptrack, *load, raw=True)}
        if "documents" not in load:  # heaptrack 1.4 ends there with std::bad_alloc, and then hangs
            variants["heaptrack"] = partial(self.heaptrack, *load)
        medians = {name: statistics.median(times) for name, times in self.interleaved(variants).items()}
        plain = medians.pop("unprofiled")
        added = {name: time - plain for name, time in medians.items()}
        report(f"{load[0]}, {plain * 1e3:.0f} ms unprofiled", added)
        return added

    def mixed(self) -> None:
        parts = [self.added_seconds(part, MIXED_ROUNDS) for part in MIXED_PARTS]
        report(f"{', '.join(MIXED_PARTS)} together", {name: sum(part[name] for part in parts) for name in parts[0]})
        self.added_seconds("documents", MIXED_ROUNDS)

    def churn(self) -> None:
        load = ("churn", ALLOCATIONS)
        self.added_seconds(*load, no_free_stacks=partial(self.assay, *load, free_stacks=False),
                           two_threads=partial(self.assay, *load, 2))

    def sampled(self) -> None:
        """A few percent drown in the noise between runs, so both run at once on one core, and CPU time counts."""
        load = ("churn", ALLOCATIONS)
        cores = os.sched_getaffinity(0)
        os.sched_setaffinity(0, {min(cores)})
        percents = []
        with ThreadPoolExecutor(2) as pool:
            for _ in range(self.rounds * 3):
                plain = pool.submit(self.plain, *load)
                sampled = pool.submit(self.assay, *load, sample_bytes=512 << 10)
                percents.append(100 * (sampled.result().cpu_seconds / plain.result().cpu_seconds - 1))
        os.sched_setaffinity(0, cores)
        low, middle, high = statistics.quantiles(percents, n=4)
        print(f"--heap-sample 512KiB: {middle:+.1f}% (quartiles of {len(percents)} pairs: {low:+.1f}%, {high:+.1f}%)")

    def new_peaks(self) -> None:
        seconds = self.interleaved({"10": lambda: self.assay("peaks", ALLOCATIONS, 10),
                                    "100000": lambda: self.assay("peaks", ALLOCATIONS, 100_000)})
        for stacks, times in seconds.items():
            print(f"an allocation that is a new peak, among {stacks} live stacks:"
                  f" {statistics.median(times) / ALLOCATIONS * 1e9:.0f} ns")

    def memory(self) -> None:
        for load in (("churn", 100_000, 1), ("churn", 10_000_000, 1), ("peaks", ALLOCATIONS, 1), ("peaks", 1, 100_000)):
            added = self.assay(*load).peak_kib - self.plain(*load).peak_kib
            print(f"memory added to heap_load {' '.join(map(str, load))}: {added / 1024:.1f} MiB")


ROWS = {"mixed": Bench.mixed, "churn": Bench.churn, "sampled": Bench.sampled, "peaks": Bench.new_peaks,
        "memory": Bench.memory}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("rounds", type=int, nargs="?", default=5)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    arguments = parser.parse_args()
    bench = Bench(arguments.build.resolve(), arguments.rounds)
    for row in arguments.rows:
        ROWS[row](bench)


if __name__ == "__main__":
    main()
