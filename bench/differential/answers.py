"""Runs Assay's default gate, and reads its answer."""
import json
import os
import shlex
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

NO_ANSWER = "no answer"
AGREEMENT = 0.15  # how far a time per call may be from a plain run's


@dataclass
class Answer:
    verdict: str  # the record's, "error" if there is not exactly one record, or NO_ANSWER
    seconds: float  # the tool's whole wall time
    output: str
    ratio: float | None = None
    pairing: str = ""
    candidate_ns: float | None = None  # the mean of a call
    limitations: list[str] = field(default_factory=list)


def gate_command(assay: Path, baseline: list[str], candidate: list[str], *options: str) -> list[str]:
    return [str(assay), "compare", "--profile", "none", *options, shlex.join(baseline), shlex.join(candidate)]


def ask(command: list[str], time_limit: float) -> Answer:
    """Runs a `gate_command` of one case. It takes a lock of its own, so that it waits for no other."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        result = subprocess.run(
            ["timeout", "--foreground", "--kill-after=5", str(time_limit), *command, "--out", f"{folder}/evidence"],
            env=os.environ | {"ASSAY_LOCK_FILE": f"{folder}/lock"}, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, text=True, errors="replace")
        seconds = time.monotonic() - started
        records = [json.loads(path.read_text()) for path in Path(folder).rglob("record.json")]
    if seconds >= time_limit:
        return Answer(NO_ANSWER, seconds, result.stdout)
    if len(records) != 1:
        return Answer("error", seconds, result.stdout)
    (record,) = records
    comparison = record.get("comparison", {})
    return Answer(record["verdict"], seconds, result.stdout, comparison.get("ratio", {}).get("estimate"),
                  comparison.get("pairing", ""), comparison.get("candidate", {}).get("per_call", {}).get("mean_ns"),
                  [row["code"] for row in record["limitations"]])
