"""Evidence from seeded, made-up observations, so that its answers are known and no test waits for a measurement."""
import json
import random
import subprocess
import tempfile
from pathlib import Path

from driver import BUILD

HOSTILE_NAMES = [
    "operator<",
    "</script><script>document.title='hit'</script>",
    "a|b",
    "@someone",
    "=1+1",
    "`x` *y* _z_",
    '<img src=x onerror="document.title=`hit`">',
    'a\\|b, "c"',
    "<!--",
    "#1 :tada: $x$ [l](http://e)",
    "µ→日本",
]

# Time per call, as a share of the baseline's, of each stack from the outermost frame.
STACKS = {
    ("main", "decode", "read_header"): 0.05,
    ("main", "decode", "parse_block"): 0.40,
    ("main", "decode", "parse_block", "checksum"): 0.25,
    ("main", "decode", "grow"): 0.10,
    ("main", "emit"): 0.20,
}


def splitmix64(seed, index):
    bits = (seed + (index + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def first_arm(seed, stream, index):
    """The documented schedule, written again here: stream 0 is for solo pairs, 1 for lockstep."""
    return ("reference", "subject")[splitmix64(splitmix64(seed, stream), index // 2) >> 63 ^ index % 2]


def process(rng, call_ns, turns):
    speed = rng.gauss(1, 0.003)
    times = [round(100 * call_ns * speed * rng.gauss(1, 0.01)) for _ in range(turns)]
    return {
        "wall_ns": sum(times) + 10**6,
        "user_ns": sum(times),
        "system_ns": 10**5,
        "peak_rss_bytes": 5 << 20,
        "exit_code": 0,
        "other_threads_cpu_ns": 0,
        "values": {"counter:items_per_second": 1e9 / call_ns},
        "turns": [{"calls": 100, "wall_ns": time, "cpu_ns": time, "waits": 0} for time in times],
    }


def experiment(rng, seed, call_ns, ratio, pairings, turns):
    pairs = []
    for pairing in pairings:
        index = sum(pair["pairing"] == pairing for pair in pairs)
        pairs.append(
            {
                "pairing": pairing,
                "first": first_arm(seed, int(pairing == "lockstep"), index),
                "reference": process(rng, call_ns, turns),
                "subject": process(rng, call_ns * ratio, turns),
            }
        )
    return {"timing": "turns", "warmups": [], "pairs": pairs, "duration_ns": 2 * 10**9, "ending": "pairs_done",
            "loops": "unbroken"}


def profile(stacks, call_ns):
    """Four processes, each with about 1,000 samples in exactly the given proportions."""
    functions = sorted({function for stack in stacks for function in stack})
    index_of = {function: index for index, function in enumerate(functions)}
    hits = [max(1, round(share * 1000)) for share in stacks.values()]
    total_ns = sum(hits) * call_ns
    samples = {
        "stacks": list(range(len(stacks))),
        "hits": hits,
        "weights": [count * call_ns for count in hits],
        "calls": 1000,
        "wall_ns": total_ns,
        "cpu_ns": total_ns,
        "images": 1,
        "threads": 1,
        "missed_threads": 0,
        "timer_threads": 0,
        "lost_to_full_trace": 0,
        "lost_in_kernel": 0,
        "outside_timed_part": 0,
    }
    return {
        "schema": "assay.cpu-profile/1",
        "sampler": {"engine": "perf", "event": "cpu-time", "attachment": "preloaded", "timed_part_only": True},
        "modules": [{"path": "${BUILD}/codec_bench", "symbols": "debug_info"}],
        "frames": [
            {
                "function": function,
                "module": 0,
                "file": "${SOURCE}/codec.cpp",
                "line": 10 + 7 * index,
                "inlined": False,
                "named": True,
            }
            for index, function in enumerate(functions)
        ],
        "stacks": [
            {"frames": [index_of[function] for function in reversed(stack)], "complete": True} for stack in stacks
        ],
        "processes": [samples] * 4,
    }


def build(digit):
    return {
        "executable": "${BUILD}/codec_bench",
        "executable_sha256": digit * 64,
        "executable_bytes": 4096,
        "instrumentation": [],
        "compiler": "GNU 12.2.0",
        "flags": "-O2 -g",
        "lines": [],
        "configure_options": {},
        "libraries": [{"path": "/usr/lib/libc.so.6", "sha256": "c" * 64, "bytes": 1}],
        "dependencies": [],
    }


def observations(name, run, seed, issue):
    return {
        "schema": "assay.observations/1",
        "identity": {
            "issue": issue,
            "source_commit": "1a2b" * 10,
            "dirty": False,
            "run_id": f"run-{run}",
            "started_at": f"2025-01-{run:02}T12:00:00.000Z",
            "case_id": "0" * 16,
            "suite_size": 1,
            "assay_version": "0.1.0",
        },
        "workload": {
            "name": name,
            "kind": "google_benchmark",
            "command": ["${BUILD}/codec_bench"],
            "working_directory": "${BUILD}",
            "environment": {"LEVEL": "3"},
            "secret_environment": ["TOKEN"],
            "inputs": [{"path": "${SOURCE}/corpus.txt", "sha256": "d" * 64, "bytes": 9}],
        },
        "plan": {
            "metric": "wall_time",
            "max_slowdown": 0.02,
            "budgets": [],
            "require_same_output": False,
            "concurrent": False,
            "exclusive": False,
            "warmups": 0,
            "timeout_s": 300,
            "seed": seed,
            "sampler": {},
            "heap": {"free_stacks": True, "own_cost": False},
        },
        "host": {"cpu": "Example CPU", "logical_cores": 4, "usable_cores": 4, "cache_bytes": {}, "environment": {}},
        "build": build("a"),
    }


def comparison(
    name="decode", ratio=1.10, *, pairs=24, turns=6, call_ns=10_000, stacks=STACKS, run=1, seed=7, issue="42"
):
    """The raw files of a comparison. With `stacks`, all of the change is in the third of them."""
    facts = observations(name, run, seed, issue)
    facts["workload"]["baseline_command"] = ["${BASELINE_BUILD}/codec_bench"]
    facts["plan"]["pairing"] = "lockstep"
    facts["baseline_build"] = build("b")
    pairings = (["alternate"] + ["lockstep"] * 4) * (pairs // 4)
    facts["comparison"] = experiment(random.Random(seed), seed, call_ns, ratio, pairings, turns)
    files = {"observations.json": facts}
    if stacks:
        changed = list(stacks)[2]
        files["baseline-cpu-profile.json"] = profile(stacks, call_ns)
        files["cpu-profile.json"] = profile({**stacks, changed: stacks[changed] + ratio - 1}, call_ns)
    return files


def profiled_run(name="decode", *, pairs=20, call_ns=10_000, stacks=STACKS, run=1, seed=7, issue="42"):
    """The raw files of a run with a budget, whose profiler costs 3%."""
    facts = observations(name, run, seed, issue)
    facts["plan"].update(pairing="alternate", budgets=["median<1s"])
    facts["paired_execution"] = experiment(random.Random(seed), seed, call_ns, 1.03, ["alternate"] * pairs, 6)
    return {"observations.json": facts, "cpu-profile.json": profile(stacks, call_ns)}


def failed_run(name="crash", message="It exited with code 3.", stderr="boom\n"):
    facts = observations(name, 1, 7, "42")
    facts["failure"] = {"kind": "exit_code", "message": message, "stderr_tail": stderr}
    return {"observations.json": facts}


def store(out, cases, removed=()):
    """Stores the cases, which are of one run, with their suite."""
    with tempfile.TemporaryDirectory() as raw:
        for number, files in enumerate(cases):
            folder = Path(raw) / f"{number:05}"
            folder.mkdir()
            for name, content in files.items():
                (folder / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        subprocess.run([BUILD / "tests/audit/store_observations", out, raw, *removed], check=True)
    return Path(out)
