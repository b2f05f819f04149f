"""What the sampler's end-to-end tests share."""
import collections
import json
import subprocess

import pytest

from driver import ASSAY, BUILD, SOURCE

PROGRAMS = BUILD / "tests" / "probe"
STACKS = PROGRAMS / "stacks"
HAZARDS = PROGRAMS / "hazards"
SMALL_SOURCE = SOURCE / "tests" / "probe" / "programs" / "small.cpp"


def can_sample(*options):
    """Asks perf, which has no code in common with Assay's own trial."""
    return subprocess.run(["perf", "record", "-o", "/dev/null", "-B", "-N", "--no-bpf-event", *options, "true"],
                          capture_output=True).returncode == 0


HAS_PERF = can_sample("-e", "task-clock:u")
needs_perf = pytest.mark.skipif(not HAS_PERF, reason="perf events are denied here")
ENGINES = [pytest.param("perf", marks=needs_perf), "timer"]


class Profile:
    """One `assay run`, with its stacks as lists of frames, outermost first."""

    def __init__(self, assay, *command, engine="auto", options=("--rate", 2000), pairs=1, **run_options):
        self.result = assay("run", "--pairs", pairs, "--warmups", 0, "--engine", engine, *options, "--", *command,
                            **run_options)
        self.record = assay.record()
        self.profiler = self.record["profiler"]
        self.trace = self.profiler["trace"]
        self.rows = {row["symbol"]: row for row in self.record.get("sampled_cpu_attribution", [])}
        self.stored = json.loads((assay.record_folder() / "cpu-profile.json").read_text())
        self.hits = collections.Counter()
        self.weights = collections.Counter()
        for process in self.stored["processes"]:
            self.hits.update(dict(zip(process["stacks"], process["hits"])))
            self.weights.update(dict(zip(process["stacks"], process["weights"])))

    def frames(self, stack):
        return [self.stored["frames"][index] for index in reversed(self.stored["stacks"][stack]["frames"])]

    def functions(self, stack):
        return [frame["function"] for frame in self.frames(stack)]

    def stacks_with(self, function):
        return [stack for stack in self.hits if function in self.functions(stack)]

    def weight_of(self, function):
        return sum(self.weights[stack] for stack in self.stacks_with(function))

    def assert_chain(self, *chain):
        """The last function was sampled, and only ever in whole stacks under the others, in this order."""
        stacks = self.stacks_with(chain[-1])
        assert stacks, f"{chain[-1]} is not among {list(self.rows)}"
        for stack in stacks:
            functions = self.functions(stack)
            remaining = iter(functions)
            assert all(function in remaining for function in chain), functions
            assert self.stored["stacks"][stack]["complete"], functions


def build(*command):
    subprocess.run([str(word) for word in command], check=True)


def assay_without_perf(*arguments):
    return subprocess.run([PROGRAMS / "deny_perf", ASSAY, *map(str, arguments)], capture_output=True, text=True)
