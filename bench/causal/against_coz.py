#!/usr/bin/python3
"""The error of Assay's and of Coz's predictions, in equal time. Usage: against_coz.py BUILD RESULTS [WORKLOAD...]

For each workload `assay validate` gives Assay's predictions and the measured gains. Coz then profiles the same source
for as long as Assay did, in one process, which suits it best. Neither is told the targets. Results stay in the folder
RESULTS and are not measured again, so the work can be done in parts; the table covers all that are there.
"""
import json
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional

# Coz wraps mutexes and condition variables, but not the semaphores and pipes on which these workloads wait.
BEYOND_COZ = {"pipeline", "io-wait"}

Points = dict[float, float]  # time saved by speed-up, as fractions


@dataclass
class Totals:
    duration_ns: float = 0
    visits: float = 0


class CozProfile:
    """Coz's experiments, added up by line and speed-up as its viewer does."""

    def __init__(self, text: str) -> None:
        self.lines: dict[str, dict[float, Totals]] = defaultdict(lambda: defaultdict(Totals))
        self.baseline = Totals()
        experiment: dict[str, str] = {}
        for row in text.splitlines():
            kind, *pairs = row.split("\t")
            fields = dict(pair.split("=", 1) for pair in pairs)
            if kind == "experiment":
                experiment = fields
            elif kind == "throughput-point":
                self.add(experiment, float(fields["delta"]))

    def add(self, experiment: dict[str, str], visits: float) -> None:
        speedup = float(experiment["speedup"])
        line = self.lines[Path(experiment["selected"]).name][speedup]
        for totals in (line, self.baseline) if speedup == 0 else (line,):
            totals.duration_ns += float(experiment["duration"])
            totals.visits += visits

    def points(self, line: str, baseline: Optional[Totals]) -> Points:
        if baseline is None or baseline.visits == 0:
            return {}
        period_ns = baseline.duration_ns / baseline.visits
        saved = {speedup: 1 - totals.duration_ns / totals.visits / period_ns
                 for speedup, totals in self.lines[line].items() if speedup > 0 and totals.visits > 0}
        return {speedup: saving for speedup, saving in saved.items() if -1 <= saving <= 1}

    def as_plotted(self, line: str, speedup: float) -> Optional[float]:
        """Straight between the points that the viewer draws, and level after the last."""
        points = self.points(line, self.lines[line].get(0))
        if not points:
            return None
        points[0] = 0
        before = max(each for each in points if each <= speedup)
        after = min((each for each in points if each > speedup), default=None)
        if after is None:
            return points[before]
        return points[before] + (points[after] - points[before]) * (speedup - before) / (after - before)

    def as_fitted(self, line: str, speedup: float) -> Optional[float]:
        """A line through the origin, against all lines' baselines together: far less noise, but no bend."""
        points = self.points(line, self.baseline)
        if not points:
            return None
        return speedup * sum(x * y for x, y in points.items()) / sum(x * x for x in points)


@dataclass
class Row:
    workload: str
    variant: str
    measured: float
    assay: Optional[float]
    coz_plotted: Optional[float]
    coz_fitted: Optional[float]


class Bench:
    def __init__(self, build: Path, results: Path) -> None:
        self.build = build
        self.results = results
        self.truth = build / "lib/assay/truth"
        self.for_coz = str(build / "bench/causal/truth_for_coz")
        manifests = [json.loads(path.read_text()) for path in sorted(self.truth.glob("*.json"))]
        self.items: dict[str, int] = {manifest["id"]: manifest["items"] for manifest in manifests}

    def findings(self, workload: str) -> Any:
        return json.loads((self.results / f"{workload}.json").read_text())["workloads"][0]

    def run_assay(self, workload: str) -> None:
        command = [str(self.build / "bin/assay"), "validate", "--benchmark", workload, "--format", "json"]
        done = subprocess.run([*command, "--out", str(self.results / "records")], stdout=subprocess.PIPE, text=True)
        if done.returncode not in (0, 1, 4):
            sys.exit(f"assay validate could not measure {workload}:\n{done.stdout}")
        (self.results / f"{workload}.json").write_text(done.stdout)

    def run_coz(self, workload: str) -> None:
        """Coz writes each experiment as it ends, so stopping it at the time loses only the one under way."""
        seconds = self.findings(workload)["profile_s"]
        partial = self.results / "partial.coz"
        partial.unlink(missing_ok=True)
        command = ["coz", "run", "--source-scope", "%/truth/%", "--output", str(partial), "---",
                   self.for_coz, workload, "base", str(self.items[workload] * 10_000)]
        began = time.monotonic()
        done = subprocess.run(["timeout", str(seconds), *command], capture_output=True, text=True)
        if time.monotonic() - began < seconds:
            sys.exit(f"coz ended early on {workload}:\n{done.stderr}")
        partial.rename(self.results / f"{workload}.coz")

    def lines_of(self, variant: Any) -> list[str]:
        """Coz knows only lines, so a function is all of its lines."""
        if variant["kind"] != "function":
            return [variant["source"]]
        file, number = variant["source"].split(":")
        last = (self.truth / file).read_text().splitlines().index("}", int(number)) + 1
        return [f"{file}:{each}" for each in range(int(number), last + 1)]

    def rows(self, workload: str) -> list[Row]:
        profile = CozProfile((self.results / f"{workload}.coz").read_text())

        def by_coz(variant: Any, predict: Callable[[str, float], Optional[float]]) -> Optional[float]:
            parts = [predict(line, variant["measured"]["speedup_percent"] / 100) for line in self.lines_of(variant)]
            known = [100 * part for part in parts if part is not None]
            return sum(known) if known else None

        return [Row(workload, variant["name"], variant["measured"]["saved_percent"]["estimate"],
                    variant.get("target", {}).get("predicted_percent", {}).get("estimate"),
                    by_coz(variant, profile.as_plotted), by_coz(variant, profile.as_fitted))
                for variant in self.findings(workload)["variants"]]


def print_errors(title: str, rows: list[Row]) -> None:
    """A target without a prediction counts as one that is predicted to gain nothing."""
    if not rows:
        return
    assay, plotted, fitted = (statistics.mean(abs((getattr(row, tool) or 0) - row.measured) for row in rows)
                              for tool in ("assay", "coz_plotted", "coz_fitted"))
    print(f"{title:<50}{len(rows):>9}{assay:>8.1f}{plotted:>13.1f}{fitted:>12.1f}{assay / min(plotted, fitted):>8.2f}")


def print_results(rows: list[Row]) -> None:
    print(f"{'time saved, %':<50}{'measured':>9}{'Assay':>8}{'Coz plotted':>13}{'Coz fitted':>12}")
    for row in rows:
        assay, plotted, fitted = ("none" if each is None else f"{each:.1f}"
                                  for each in (row.assay, row.coz_plotted, row.coz_fitted))
        print(f"{row.workload + '/' + row.variant:<50}{row.measured:>9.1f}{assay:>8}{plotted:>13}{fitted:>12}")
    print(f"\n{'mean absolute error, points':<50}{'variants':>9}{'Assay':>8}{'Coz plotted':>13}{'Coz fitted':>12}"
          f"{'ratio':>8}  (to the better of Coz's; the goal is at most 0.5)")
    print_errors("all", rows)
    print_errors("where Coz sees the waits, and has a prediction",
                 [row for row in rows if row.workload not in BEYOND_COZ and row.coz_fitted is not None])


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    bench = Bench(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve())
    bench.results.mkdir(parents=True, exist_ok=True)
    if not Path(bench.for_coz).exists():
        sys.exit(f"first run: cmake --build {bench.build} --target truth_for_coz")
    for workload in sys.argv[3:] or bench.items:
        if not (bench.results / f"{workload}.json").exists():
            bench.run_assay(workload)
        if not (bench.results / f"{workload}.coz").exists():
            bench.run_coz(workload)
    print_results([row for path in sorted(bench.results.glob("*.coz")) if path.stem in bench.items
                   for row in bench.rows(path.stem)])


if __name__ == "__main__":
    main()
