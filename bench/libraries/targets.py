#!/usr/bin/python3
"""How well Catch2 and nanobench benchmarks are gated, and whether their times are those of the library's own run.

Every run is one of four kernels, in turn, and its whole wall time counts. The build needs the targets assay,
gate_kernels and gate_noise.
"""
import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import xml.etree.ElementTree as ElementTree
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from gate import measure  # noqa: E402

ROOT = Path(__file__).resolve().parents[2]
KERNELS = ["sort", "sha256", "json", "inflate"]
ANY_SLOWDOWN = ("--max-slowdown", "0%")
WITHIN_S = 5


class Program:
    def __init__(self, build: Path, name: str, flag: str, *compiler_words: str) -> None:
        self.build = build
        self.name = name
        self.flag = flag
        self.path = build / "bench/libraries" / name.replace(" ", "_")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["g++", "-std=c++20", "-O2", f"-I{ROOT}", ROOT / "bench/libraries/kernel_benchmarks.cpp",
                        build / "bench/gate/libgate_kernels.a", "-lcrypto", "-lz", *compiler_words, "-o", self.path],
                       check=True)

    def compare(self, run: int, units: int, *options: str) -> measure.Reading:
        baseline, candidate = (["env", f"UNITS={each}", str(self.path)] for each in (100, units))
        return measure.assay(self.build, baseline, candidate, self.flag, "--filter", f"{KERNELS[run % len(KERNELS)]}$",
                             *options)

    def own_times_ns(self) -> dict[str, float]:
        if self.flag == "--nanobench":
            rows = map(str.split, subprocess.check_output([self.path], text=True).splitlines())
            return {name: float(seconds) * 1e9 for name, seconds in rows}
        report = subprocess.check_output([str(self.path), "kernels", "--reporter", "xml", "--benchmark-no-analysis"])
        return {result.attrib["name"]: float(mean.attrib["value"])
                for result in ElementTree.fromstring(report).iter("BenchmarkResults") for mean in result.iter("mean")}

    def assay_times_ns(self) -> dict[str, float]:
        with tempfile.TemporaryDirectory() as out:
            measure.timed([str(self.build / "bin/assay"), "run", self.flag, "--out", out, "--profile", "none",
                           "--pairs", "3", "--", str(self.path)])
            records = [json.loads(path.read_text()) for path in Path(out).rglob("record.json")]
        return {record["workload"]["name"].split("/")[-1]:
                record["paired_execution"]["unprofiled"]["per_call"]["median_ns"] for record in records}


def detection(program: Program, runs: int) -> str:
    readings = [program.compare(run, 103, *ANY_SLOWDOWN) for run in range(runs)]
    found = sum(reading.alarm and reading.seconds <= WITHIN_S for reading in readings)
    return f"{found} of {runs}, median {statistics.median(reading.seconds for reading in readings):.1f} s"


def doubling(program: Program, runs: int) -> str:
    changes = [100 * (program.compare(run, 200).ratio - 1) for run in range(min(runs, len(KERNELS)))]
    return f"{min(changes):+.1f}% to {max(changes):+.1f}%"


def alarms(program: Program, runs: int) -> str:
    readings = [program.compare(run, 100, *ANY_SLOWDOWN, "--time", f"{WITHIN_S}s") for run in range(runs)]
    return f"{sum(reading.alarm for reading in readings)} of {runs}"


def agreement(program: Program, runs: int) -> str:
    """The two take turns, and each kernel's median ratio counts."""
    rounds = [(program.assay_times_ns(), program.own_times_ns()) for _ in range(min(runs, 7))]
    changes = [100 * (statistics.median(ours[kernel] / own[kernel] for ours, own in rounds) - 1) for kernel in KERNELS]
    return f"{min(changes):+.1f}% to {max(changes):+.1f}%"


ROWS = {"detection": (f"a true +3% found within {WITHIN_S} s", detection),
        "doubling": ("twice the work reads", doubling),
        "alarms": ("false alarms on identical code", alarms),
        "agreement": ("time per call against the library's own run", agreement)}


def build_programs(build: Path, catch2_3: Path | None, nanobench: Path | None) -> list[Program]:
    programs = [Program(build, "Catch2 2", "--catch2", "-DCATCH_CONFIG_MAIN")]
    if catch2_3:
        prefix = catch2_3.resolve()
        programs.append(Program(build, "Catch2 3", "--catch2", f"-I{prefix}/include", f"-L{prefix}/lib",
                                f"-Wl,-rpath,{prefix}/lib", "-lCatch2Main", "-lCatch2"))
    if nanobench:
        folder = nanobench if nanobench.is_dir() else nanobench.parent
        programs.append(Program(build, "nanobench", "--nanobench", "-DWITH_NANOBENCH", f"-I{folder}"))
    return programs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--catch2-3", type=Path, metavar="PREFIX", help="where Catch2 3 is installed")
    parser.add_argument("--nanobench", type=Path, default=os.environ.get("ASSAY_NANOBENCH"), metavar="HEADER")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--loaded", action="store_true", help="with bursts of load on every core")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    programs = build_programs(build, arguments.catch2_3, arguments.nanobench)
    print("| |", " | ".join(program.name for program in programs), "|")
    print("|---" * (len(programs) + 1) + "|")
    with measure.machine(build, arguments.loaded):
        for title, row in map(ROWS.__getitem__, arguments.rows):
            print(f"| {title} |", " | ".join(row(program, arguments.runs) for program in programs), "|", flush=True)


if __name__ == "__main__":
    main()
