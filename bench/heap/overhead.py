#!/usr/bin/python3
"""What the heap profiler costs, beside heaptrack. Usage: overhead.py BUILD [ROUNDS]

Times are those of the load's own loop, so neither tool's start-up or later analysis counts. Each round runs every
variant once, in random order, and figures are medians over rounds.
"""
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

ALLOCATIONS = 1_000_000
TRACE_HEADER_BYTES = 4096


@dataclass
class Reading:
    seconds: float
    cpu_seconds: float
    peak_kib: int


class Bench:
    def __init__(self, build: Path, rounds: int) -> None:
        self.load = str(build / "bench" / "heap" / "heap_load")
        self.probe = str(build / "lib" / "assay" / "libassay_heap_probe.so")
        self.rounds = rounds

    @staticmethod
    def read(command: list[str], environment: dict[str, str]) -> Reading:
        output = subprocess.run(command, env={**os.environ, **environment}, capture_output=True, text=True,
                                check=True).stdout
        (seconds, cpu_seconds, kib), = re.findall(r"^heap_load (\S+) (\S+) (\d+)$", output, re.MULTILINE)
        return Reading(float(seconds), float(cpu_seconds), int(kib))

    def plain(self, *arguments: object) -> Reading:
        return self.read([self.load, *map(str, arguments)], {})

    def heaptrack(self, *arguments: object) -> Reading:
        with tempfile.TemporaryDirectory() as folder:
            return self.read(["heaptrack", "-o", f"{folder}/trace", self.load, *map(str, arguments)], {})

    def assay(self, *arguments: object, free_stacks: bool = True, sample_bytes: int = 0) -> Reading:
        """Sets the probe up as `assay run` does, which would keep the load's output to itself."""
        with tempfile.TemporaryDirectory() as folder:
            reading = self.read([self.load, *map(str, arguments)], {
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

    def added_time(self) -> None:
        load = ("churn", ALLOCATIONS)
        seconds = self.interleaved({
            "unprofiled": lambda: self.plain(*load),
            "heaptrack": lambda: self.heaptrack(*load),
            "assay": lambda: self.assay(*load),
            "assay --no-free-stacks": lambda: self.assay(*load, free_stacks=False),
            "assay, on two threads": lambda: self.assay(*load, 2)})
        plain = statistics.median(seconds.pop("unprofiled"))
        print(f"unprofiled: {ALLOCATIONS / plain / 1e6:.1f} million allocations a second")
        added = {name: statistics.median(times) - plain for name, times in seconds.items()}
        for name, time in added.items():
            print(f"{name}: +{time / ALLOCATIONS * 1e9:.0f} ns per allocation and free,"
                  f" {time / added['heaptrack']:.2f} of what heaptrack adds on one thread")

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


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    bench = Bench(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else 5)
    bench.added_time()
    bench.sampled()
    bench.new_peaks()
    bench.memory()


if __name__ == "__main__":
    main()
