"""One comparison by each tool, reduced to the same few figures."""
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

COMPARE_PY = "/usr/share/benchmark/compare.py"


@dataclass
class Reading:
    ratio: float
    seconds: float  # the tool's whole wall time
    alarm: bool  # whether the tool called the candidate slower (Assay) or different (its peers)
    verdict: str = ""
    low: float = 0.0
    high: float = float("inf")
    pairing: str = ""
    limitations: list[str] = field(default_factory=list)


def timed(command: list[str]) -> float:
    started = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode not in (0, 1, 4):
        raise RuntimeError(f"{shlex.join(command)}\n{result.stdout}{result.stderr}")
    return time.monotonic() - started


def assay(build: Path, baseline: list[str], candidate: list[str], *options: str) -> Reading:
    with tempfile.TemporaryDirectory() as out:
        seconds = timed([str(build / "bin/assay"), "compare", "--out", out, "--profile", "none", *options,
                         shlex.join(baseline), shlex.join(candidate)])
        (path,) = Path(out).rglob("record.json")
        record = json.loads(path.read_text())
    ratio = record["comparison"]["ratio"]
    return Reading(ratio["estimate"], seconds, record["verdict"] == "regression", record["verdict"],
                   ratio.get("low", 0.0), ratio.get("high", float("inf")), record["comparison"]["pairing"],
                   [row["code"] for row in record["limitations"]])


def compare_py(baseline: list[str], candidate: list[str], case: str, seconds: float) -> Reading:
    """Ten repetitions of each, and compare.py's U test at its default level. Its own start-up is not counted."""
    repetitions = 10
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/baseline.json", f"{folder}/candidate.json"]
        spent = sum(timed([*command, f"--benchmark_filter={case}", f"--benchmark_repetitions={repetitions}",
                           f"--benchmark_min_time={seconds / 2 / repetitions / 1.4:.4f}", f"--benchmark_out={file}"])
                    for command, file in zip([baseline, candidate], files))
        timed(["/usr/bin/python3", COMPARE_PY, "--dump_to_json", f"{folder}/report.json", "benchmarks", *files])
        rows = {row["name"]: row for row in json.loads(Path(folder, "report.json").read_text())}
    change = rows[f"{case}_mean"]["measurements"][0]["time"]
    return Reading(1 + change, spent, rows[case]["utest"]["time_pvalue"] < 0.05)


def hyperfine(baseline: list[str], candidate: list[str], runs: int) -> Reading:
    """It gives no verdict; a reader who trusts its means would act on a difference above the default gate's 2%."""
    with tempfile.NamedTemporaryFile() as file:
        seconds = timed(["hyperfine", "-N", "--warmup=1", f"--runs={runs}", "--export-json", file.name,
                         shlex.join(baseline), shlex.join(candidate)])
        before, after = (result["mean"] for result in json.load(file)["results"])
    return Reading(after / before, seconds, abs(after / before - 1) > 0.02)


def cpu_seconds(command: list[str]) -> float:
    _, _, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    return float(usage.ru_utime + usage.ru_stime)


def typical_cpu_seconds(*commands: list[str]) -> list[float]:
    """The commands run in turn, so that they meet the same moods of the machine."""
    rounds = [list(map(cpu_seconds, commands)) for _ in range(15)]
    return [statistics.median(times) for times in zip(*rounds)]


@contextmanager
def machine(build: Path, loaded: bool) -> Iterator[None]:
    """Bursts of load on every core, for as long as the block lasts, if asked for."""
    noise = subprocess.Popen([build / "bench/gate/gate_noise", "7200"]) if loaded else None
    try:
        yield
    finally:
        if noise:
            noise.kill()
            noise.wait()
