#!/usr/bin/python3
"""What the causal probe costs without delays, by how often a program passes a mark or a lock.

usage: overhead.py BUILD [SECONDS_PER_ROW]
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

STEPS_PER_THREAD = 40_000_000
ROWS = [("none", 7000), ("progress", 7000), ("progress", 700), ("span", 7000), ("lock", 7000), ("lock", 700),
        ("lock", 70)]


def measure(build: Path, mark: str, steps: int, seconds: str) -> str:
    with tempfile.TemporaryDirectory() as out:
        subprocess.run([build / "bin/assay", "run", "--profile", "causal", "--no-delays", "--time", f"{seconds}s",
                        "--out", out, "--", build / "bench/causal/causal_load", mark, str(steps)],
                       check=True, capture_output=True)
        (record,) = Path(out).rglob("record.json")
        experiment = json.loads(record.read_text())["paired_execution"]
    period_us = experiment["unprofiled"]["per_call"]["min_ns"] * steps / STEPS_PER_THREAD / 1000
    ratio = {name: f"{(experiment['ratio'][name] - 1) * 100:+.1f}%" if name in experiment["ratio"] else "?"
             for name in ("estimate", "low", "high")}
    return f"{mark:9} every {period_us:5.1f} µs  {ratio['estimate']} ({ratio['low']} to {ratio['high']})"


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    for mark, steps in ROWS:
        print(measure(Path(sys.argv[1]), mark, steps, sys.argv[2] if len(sys.argv) == 3 else "10"), flush=True)


if __name__ == "__main__":
    main()
