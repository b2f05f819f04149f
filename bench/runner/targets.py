#!/usr/bin/python3
"""What the runner itself costs: per process beside hyperfine, with heavy output, and with millions of calls."""
import argparse
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Cost:
    seconds: float
    megabytes: float


def cost_of(*command: object) -> Cost:
    """GNU time reads the peak memory, since a child of this script would count the interpreter's as its own."""
    with tempfile.NamedTemporaryFile("r") as report:
        started = time.monotonic()
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", report.name, *map(str, command)],
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
        return Cost(time.monotonic() - started, int(report.read()) * 1024 / 1e6)


def launch_cost(assay: Path, out: Path) -> str:
    processes = 2000
    ours, theirs = [], []
    for _ in range(3):
        ours.append(cost_of(assay, "compare", "--out", out, "--profile", "none", "--max-slowdown", "1000%",
                            "--pairs", processes // 2, "/bin/true", "/bin/true").seconds)
        theirs.append(cost_of("hyperfine", "-N", "--runs", processes, "/bin/true").seconds)
    ratio = statistics.median(own / peer for own, peer in zip(ours, theirs))
    own, peer = (statistics.median(times) / processes * 1e6 for times in (ours, theirs))
    return f"{own:.0f} µs against {peer:.0f} µs: {ratio:.2f}x"


def output_cost(assay: Path, out: Path) -> str:
    cost = cost_of(assay, "run", "--out", out, "--profile", "none", "--pairs", 1, "--warmups", 0, "--",
                   "head", "-c", 10**9, "/dev/zero")
    return f"{cost.megabytes:.0f} MB"


def calls_cost(assay: Path, program: Path, out: Path) -> dict[str, str]:
    costs = []
    for calls in (10**6, 10**7):
        folder = out / str(calls)
        run = cost_of(assay, "run", "--out", folder, "--profile", "none", "--pairs", 10, "--warmups", 0,
                      "--calls", calls // 10, "--", program)
        (record,) = folder.rglob("record.json")
        per_call = json.loads(record.read_text())["paired_execution"]["unprofiled"]["per_call"]
        if (per_call["n"], per_call["batch_size"]) != (calls, 1):
            raise RuntimeError(f"the calls were not timed one by one: {per_call}")
        costs.append({"recording": run, "verifying": cost_of(assay, "verify", folder)})
    few, many = costs
    return {f"{step} 10 million calls against 1 million":
            f"{many[step].seconds:.1f} s, {many[step].seconds / few[step].seconds:.1f}x; "
            f"{many[step].megabytes:.0f} MB, {many[step].megabytes / few[step].megabytes:.1f}x" for step in few}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    build = parser.parse_args().build.resolve()
    assay = build / "bin/assay"
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder)
        rows = {"time per launched process, record included, against `hyperfine -N`": launch_cost(assay, out),
                "the runner's peak memory with 1 GB of output": output_cost(assay, out),
                **calls_cost(assay, build / "bench/runner/runner_calls", out)}
    print("| | measured |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value} |")


if __name__ == "__main__":
    main()
