#!/usr/bin/python3
"""Measures importing and verifying a million runs of hyperfine's, and refusing 200 MB of zeros."""
import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "tests" / "e2e"))
from driver import ASSAY  # type: ignore[import]  # noqa: E402


def write_runs(path: Path, runs: int) -> Path:
    """As hyperfine 1.19 writes them: one value a line, with an exit code and a memory size for each run."""
    rng = random.Random(path.name)
    result = {"command": "sleep 0.01", "times": [rng.lognormvariate(-4.5, 0.1) for _ in range(runs)],
              "memory_usage_byte": [2_097_152] * runs, "exit_codes": [0] * runs}
    path.write_text(json.dumps({"results": [result]}, indent=2))
    return path


def measure(what: str, expected_exit: int, *arguments: object) -> None:
    """Through GNU time, since a child of this process would start with this process's peak memory."""
    result = subprocess.run(["time", "--format=%e %U %S %M", ASSAY, *map(str, arguments)], capture_output=True,
                            text=True)
    if result.returncode != expected_exit:
        sys.exit(f"{what}: exit {result.returncode}\n{result.stdout}{result.stderr}")
    wall, user, system, peak_kib = map(float, result.stderr.splitlines()[-1].split())
    print(f"{what}: {wall:.1f} s, {user + system:.1f} s of CPU, {peak_kib * 1024 / 1e6:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1_000_000)
    runs = parser.parse_args().runs
    print("The goal for a million runs is 10 s and 500 MB.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.chdir(folder)
        measure(f"one file of {runs:,} runs", 0, "import", "--out", "one", write_runs(folder / "all.json", runs))
        measure("  verifying it", 0, "verify", "one")
        halves = [write_runs(folder / name, runs // 2) for name in ("old.json", "new.json")]
        measure(f"two files of {runs // 2:,} runs", 4, "import", "--out", "two", *halves)
        measure("  verifying it", 0, "verify", "two")
        (folder / "zeros.json").write_bytes(b"[" + b"0," * 10**8 + b"0]")
        measure("refusing 200 MB of zeros", 2, "import", "zeros.json")


if __name__ == "__main__":
    main()
