"""What a workload does when it runs alone, without Assay."""
import json
import math
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, replace
from typing import Literal

from cases import SLOW_SHARE_STEPS, Case, Spec
from programs import Programs

Group = Literal["slower", "unchanged", "faster", "unclear"]
NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
SLOWER = 1.05
# Student's t, one-sided at 95%, by the number of rounds.
T_VALUES = {2: 6.31, 3: 2.92, 4: 2.35, 5: 2.13, 6: 2.02, 7: 1.94, 8: 1.89}
LEAST_SCATTER = 0.005  # a few rounds can agree by luck


@dataclass
class Times:
    """Per call."""
    wall_ns: float
    cpu_ns: float


@dataclass
class Truth:
    group: Group
    ratio: float
    candidate_ns: float
    rounds: int
    seconds: float


def library_run(command: list[str]) -> Times:
    """Google Benchmark's own figures for the command's one case: the mean of its repetitions."""
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run([*command, f"--benchmark_out={file.name}"], check=True, capture_output=True)
        rows = [row for row in json.load(file)["benchmarks"] if not row.get("error_occurred")]
    rows = ([row for row in rows if row["run_type"] == "iteration"]
            or [row for row in rows if row["aggregate_name"] == "mean"])
    return Times(*(statistics.mean(row[clock] * NANOSECONDS[row["time_unit"]] for row in rows)
                   for clock in ("real_time", "cpu_time")))


def process_run(command: list[str], calls: int) -> Times:
    started = time.monotonic_ns()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    if status:
        raise RuntimeError(f"{shlex.join(command)} failed")
    return Times((time.monotonic_ns() - started) / calls, (usage.ru_utime + usage.ru_stime) * 1e9 / calls)


def call_ns(case: Case, spec: Spec, programs: Programs) -> float:
    """One process. Work that never waits is read by its CPU time, which other programs disturb least."""
    if case.kind == "gbench":
        times = library_run([str(programs["gbench"]), *spec.arguments()])
    else:  # A callable's calls are made by the command's bare loop.
        times = process_run([str(programs["command"]), *spec.arguments()], spec.calls if case.kind == "callable" else 1)
    return times.wall_ns if case.waits else times.cpu_ns


def one_round(case: Case, arms: list[Spec], programs: Programs) -> list[float]:
    """The arms' mean times. Evenly spread draws give a command's slow mode exactly its share of the processes."""
    runs = SLOW_SHARE_STEPS if case.kind == "command" else 1
    rows = [[call_ns(case, replace(arm, draw=(run + 0.5) / runs), programs) for arm in arms] for run in range(runs)]
    return [statistics.mean(times) for times in zip(*rows)]


def classify(log_ratios: list[float]) -> Group | None:
    """None while another round should be run."""
    rounds = len(log_ratios)
    if rounds < min(T_VALUES):
        return None
    mean = statistics.mean(log_ratios)
    margin = T_VALUES[rounds] * max(statistics.stdev(log_ratios), LEAST_SCATTER) / math.sqrt(rounds)
    low, high = math.exp(mean - margin), math.exp(mean + margin)
    if low >= SLOWER:
        return "slower"
    if high <= 1:
        return "faster"
    if rounds == max(T_VALUES):  # Leaving out all that are close to 5% would leave out the hardest.
        return "slower" if math.exp(mean) >= SLOWER and low >= 1.03 else "unclear"
    return "unclear" if 1 < low and high < SLOWER else None


def find_truth(case: Case, programs: Programs) -> Truth:
    started = time.monotonic()
    if case.intent == "unchanged":
        (alone,) = one_round(case, [case.candidate], programs)
        return Truth("unchanged", 1, alone, 1, time.monotonic() - started)
    log_ratios: list[float] = []
    candidate_times = []
    while (group := classify(log_ratios)) is None:
        order = -1 if len(log_ratios) % 2 else 1
        baseline, candidate = one_round(case, [case.baseline, case.candidate][::order], programs)[::order]
        log_ratios.append(math.log(candidate / baseline))
        candidate_times.append(candidate)
    return Truth(group, math.exp(statistics.mean(log_ratios)), statistics.mean(candidate_times), len(log_ratios),
                 time.monotonic() - started)
