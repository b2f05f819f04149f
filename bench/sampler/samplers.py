"""Assay and its peers behind one interface: profile a command, and hand back its stacks and its output."""
import collections
import ctypes.util
import json
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Command = list[str]


@dataclass
class Samples:
    stacks: collections.Counter[tuple[str, ...]]
    output: str

    def count(self) -> int:
        return sum(self.stacks.values())

    def with_function(self, name: str) -> int:
        return sum(hits for stack, hits in self.stacks.items() if name in stack)


def output_of(command: Command) -> str:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        raise SystemExit(f"{shlex.join(command)} exited with {done.returncode}:\n{done.stderr[-2000:]}")
    return done.stdout


def read_folded(text: str) -> collections.Counter[tuple[str, ...]]:
    stacks: collections.Counter[tuple[str, ...]] = collections.Counter()
    for line in text.splitlines():
        stack, _, hits = line.rpartition(" ")
        stacks[tuple(name.partition("<")[0] for name in stack.split(";"))] += int(hits)
    return stacks


def require_profile(record: Any) -> None:
    for limitation in record["limitations"]:
        if limitation["code"] == "profiling_failed":
            raise SystemExit(f"{record['workload']['command']}: {limitation['text']}")


class Samplers:
    def __init__(self, build: Path, scratch: Path) -> None:
        self.build = build
        self.scratch = scratch
        self.assay = str(build / "bin" / "assay")
        self.runs = 0

    def fresh(self, name: str) -> Path:
        self.runs += 1
        return self.scratch / f"{name}-{self.runs}"

    def assay_run(self, command: Command, *options: str) -> tuple[Path, Any]:
        out = self.fresh("evidence")
        output_of([self.assay, "run", "--out", str(out), "--warmups", "0", *options, "--", *command])
        (path,) = out.rglob("record.json")
        return out, json.loads(path.read_text())

    def assay_profiled_only(self, command: Command, *options: str) -> tuple[Path, Any, str]:
        """One profiled process; the unprofiled arm returns at once."""
        output = self.fresh("output")
        script = f'[ -z "$ASSAY_PROBE_TOOL" ] || exec {shlex.join(command)} > {shlex.quote(str(output))}'
        out, record = self.assay_run(["sh", "-c", script], "--pairs", "1", "--timeout", "1h", *options)
        require_profile(record)
        return out, record, output.read_text()

    def with_assay(self, command: Command, *options: str) -> Samples:
        out, _, output = self.assay_profiled_only(command, *options)
        return Samples(read_folded(output_of([self.assay, "report", str(out), "--format", "folded"])), output)

    def probe_prefix(self, rate_hz: int) -> Command:
        """The probe without the runner, so that it can be timed exactly as its peers are."""
        folder = self.fresh("traces")
        folder.mkdir()
        return ["env", "ASSAY_PROBE_VERSION=1", "ASSAY_PROBE_TOOL=cpu", f"ASSAY_PROBE_FOLDER={folder}",
                f"ASSAY_PROBE_RATE_HZ={rate_hz}", f"LD_PRELOAD={self.build / 'lib' / 'assay' / 'libassay_probe.so'}"]

    @staticmethod
    def gperftools_prefix(data: Path, rate_hz: int) -> Command:
        library = ctypes.util.find_library("profiler")
        if library is None:
            raise SystemExit("gperftools is missing: install the packages in bench/packages/sampler.txt")
        return ["env", f"CPUPROFILE={data}", f"CPUPROFILE_FREQUENCY={rate_hz}", f"LD_PRELOAD={library}"]

    def with_gperftools(self, command: Command) -> Samples:
        data = self.fresh("gperftools")
        output = output_of(self.gperftools_prefix(data, 4000) + command)
        return Samples(read_folded(output_of(["google-pprof", "--collapsed", command[0], str(data)])), output)

    @staticmethod
    def perf_prefix(data: Path, rate_hz: int) -> Command:
        return ["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "task-clock:u", "-F", str(rate_hz),
                "--call-graph", "dwarf", "-o", str(data), "--"]

    def with_perf(self, command: Command) -> Samples:
        data = self.fresh("perf")
        output = output_of(self.perf_prefix(data, 4000) + command)
        script = output_of(["perf", "script", "-i", str(data), "-F", "ip,sym", "--no-inline"])
        data.unlink()
        stacks = (tuple(line.split(None, 1)[-1] for line in sample.strip().splitlines())
                  for sample in script.split("\n\n") if sample.strip())
        return Samples(collections.Counter(stacks), output)
