#!/usr/bin/python3
"""The profiler's overhead on the examples of ci/demo, as their registrations measure it with no further option.

With --solo, each is also measured for that long by processes that run alone, which is what pairing stands in for.
Exits with 1 if an overhead is not stated to within the target.
"""
import argparse
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

TARGET_POINTS = 1.5
EXAMPLES = 3


def measure(build: Path, options: str) -> dict[str, dict[str, Any]]:
    """The new records, by workload. An undecided budget fails ctest, and says nothing about the overhead."""
    evidence = build / "assay-evidence"
    earlier = set(evidence.glob("*/*/record.json"))
    environment = {name: value for name, value in os.environ.items() if name != "ASSAY_BASELINE"}
    subprocess.run(["ctest", "--test-dir", str(build), "-L", "perf", "--no-tests=error"], check=False,
                   stdout=subprocess.DEVNULL, env={**environment, "ASSAY_OPTIONS": options})
    records = [json.loads(path.read_text()) for path in sorted(set(evidence.glob("*/*/record.json")) - earlier)]
    return {record["workload"]["name"]: record for record in records}


def margin(run: dict[str, Any]) -> float:
    """From the estimate to the further bound, in points."""
    ratio = run["ratio"]
    if "low" not in ratio or "high" not in ratio:
        return float("inf")
    return float(100 * max(ratio["high"] - ratio["estimate"], ratio["estimate"] - ratio["low"]))


def row(name: str, record: dict[str, Any]) -> str:
    run = record["paired_execution"]
    estimate, low, high = (100 * (run["ratio"].get(key, float("nan")) - 1) for key in ("estimate", "low", "high"))
    return (f"| {name} | {run['pairing']} | {run['pairs']} | {record['profiler']['requested_rate_hz']:.0f} Hz "
            f"| {estimate:+.1f}% ({low:+.1f} to {high:+.1f}) | {margin(run):.2f} | {run['duration_s']:.0f} s |")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--repeat", type=int, default=1)
    parser.add_argument("--solo", metavar="TIME", help="as in 60s")
    arguments = parser.parse_args()
    print("| example | pairing | pairs | rate | overhead | margin, in points | time |\n|---|---|---|---|---|---|---|")
    met = 0
    for _ in range(arguments.repeat):
        for name, record in measure(arguments.build, "").items():
            run = record["paired_execution"]
            met += run["assessment"] == "measured" and margin(run) <= TARGET_POINTS
            print(row(name, record), flush=True)
    if arguments.solo:
        for name, record in measure(arguments.build, f"--pairing alternate --time {arguments.solo}").items():
            print(row(name, record))
    print(f"\nStated to within {TARGET_POINTS} points: {met} of {EXAMPLES * arguments.repeat}")
    return 0 if met == EXAMPLES * arguments.repeat else 1


if __name__ == "__main__":
    sys.exit(main())
