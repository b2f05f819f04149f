"""The made-up observations of one case, and the ways to bend them."""
import copy
import hashlib
import json
import random

from made_up_evidence import first_arm

SEED = 7
MS = 10**6
MIB = 1 << 20
ARMS = REFERENCE, SUBJECT = "reference", "subject"
HOST = {"cpu": "Example CPU", "logical_cores": 4, "usable_cores": 4, "cache_bytes": {}, "environment": {}}
LONG_NAME = "codec::" + "nested::" * 16 + "step"  # longer than any sentence lets a name be


def solo(count):
    return ["alternate"] * count


def fine(pairing, count=12):
    return ["alternate"] + [pairing] * count + ["alternate"]


def hashed(path, digit):
    return {"path": path, "sha256": digit * 64, "bytes": 9}


def build(digit, **facts):
    return {"executable": "${BUILD}/app", "executable_sha256": digit * 64, "executable_bytes": 4096,
            "instrumentation": [], "lines": [], "configure_options": {}, "libraries": [], "dependencies": [], **facts}


def merge(into, changes):
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(into.get(key), dict):
            merge(into[key], value)
        else:
            into[key] = copy.deepcopy(value)
    return into


def without_none(value):
    if isinstance(value, dict):
        return {key: without_none(each) for key, each in value.items() if each is not None}
    return [without_none(each) for each in value] if isinstance(value, list) else value


def leb128(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb128(number >> 7)


def scale(timed, factor):
    """Makes a process, or a turn, take longer."""
    for key in timed.keys() & {"wall_ns", "user_ns", "cpu_ns"}:
        timed[key] = round(timed[key] * factor)
    for turn in timed.get("turns", ()):
        scale(turn, factor)


class Case:
    """Each change returns the case. None stands for an absent field."""

    def __init__(self, name):
        self.name = name
        self.random = random.Random(name)
        self.traces = {}
        self.log = None
        self.facts = {
            "schema": "assay.observations/1",
            "identity": {"started_at": "2025-01-01T12:00:00.000Z", "suite_size": 1, "assay_version": "0.2.0",
                         "case_id": hashlib.sha256(name.encode()).hexdigest()[:16]},
            "workload": {"name": name, "kind": "command", "command": ["app"], "working_directory": "${BUILD}",
                         "inputs": [], "environment": {}, "secret_environment": []},
            "plan": {"metric": "wall_time", "max_slowdown": 0.02, "budgets": [], "require_same_output": False,
                     "concurrent": False, "exclusive": False, "warmups": 1, "timeout_s": 300, "seed": SEED,
                     "sampler": {}, "heap": {"free_stacks": True, "own_cost": False}}}

    def add(self, **facts):
        merge(self.facts, facts)
        return self

    def plan(self, **facts):
        return self.add(plan=facts)

    def logs(self, **facts):
        self.log.update(facts)
        return self

    def trace(self, kind, subject, baseline=None):
        self.traces.update({f"{kind}.json": subject, f"baseline-{kind}.json": baseline})
        return self

    def processes(self, arm=None, pairing=None, warmups=True):
        pairs = (self.log["warmups"] if warmups else []) + self.log["pairs"]
        return [pair[each] for pair in pairs for each in ARMS
                if each in pair and arm in (None, each) and pairing in (None, pair["pairing"])]

    def each(self, change, *which, **more):
        """Calls change(process, index) on the processes selected."""
        for index, process in enumerate(self.processes(*which, **more)):
            change(process, index)
        return self

    def set(self, arm=None, **fields):
        """A list is taken in turns."""
        return self.each(lambda process, index: merge(process, {
            key: value[index % len(value)] if isinstance(value, list) else value for key, value in fields.items()}),
            arm)

    def values(self, name, reference, subject):
        for arm, values in zip(ARMS, (reference, subject)):
            self.set(arm, values=[{name: value} for value in values])
        return self

    def batches(self, size, times_ns):
        return self.each(lambda process, _: process.update(batch_size=size, batches=times_ns))

    def experiment(self, section, arms, ratio, pairings, *, timing="process", call_ns=None, calls=100, turns=2,
                   noise=0.002):
        call_ns = call_ns or (50 * MS if timing == "process" else 10_000)

        def around(value, spread):
            return value * (1 + spread * (int(self.random.random() * 5) - 2) / 2)

        def process(arm):
            time_ns = around(call_ns * (ratio if arm == SUBJECT else 1), noise)
            common = {"values": {}, "other_threads_cpu_ns": 0}
            if timing == "process":
                return {"wall_ns": round(time_ns), "user_ns": round(time_ns), "turns": [], **common}
            times = [round(around(time_ns * calls, 0.001 * bool(noise))) for _ in range(turns)]
            waits = 0 if timing == "turns" else None
            return {"wall_ns": sum(times), **common,
                    "turns": [{"calls": calls, "wall_ns": time, "cpu_ns": time, "waits": waits} for time in times]}

        def pair(pairing, stream, index):
            return {"pairing": pairing, "first": first_arm(SEED, stream, index), **{arm: process(arm) for arm in arms}}

        self.log = self.facts[section] = {
            "timing": timing, "warmups": [pair("alternate", 2, 0)], "duration_ns": 2000 * MS, "ending": "pairs_done",
            "pairs": [pair(pairing, int(pairing != "alternate"), pairings[:index].count(pairing))
                      for index, pairing in enumerate(pairings)]}
        return self.add(workload={"kind": "command" if timing == "process" else "google_benchmark"})

    def raw_files(self):
        batches = [process.pop("batches") for process in (self.processes() if self.log else []) if "batches" in process]
        files = {name: json.dumps(without_none(document)).encode()
                 for name, document in {"observations.json": self.facts, **self.traces}.items() if document}
        if batches:
            files["calls.bin"] = b"assay.calls/1\n" + b"".join(
                leb128(number) for times in batches for number in [len(times), *times])
        return files


def compare(name, ratio=1, pairings=solo(12), **how):
    case = Case(name).experiment("comparison", ARMS, ratio, pairings, **how)
    return case.add(workload={"baseline_command": ["old/app"]})


def profiled(name, kind="cpu", overhead=1.03, pairs=1, **how):
    return Case(name).experiment("paired_execution", ARMS, overhead, solo(pairs), **how).plan(profile=kind)


def run(name, pairs=1, **how):
    return Case(name).experiment("paired_execution", [REFERENCE], 1, solo(pairs), **how).plan(profile="none")
