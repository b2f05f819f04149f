"""A causal profile of made-up experiments, whose curves are known."""
import random

from made_up_evidence import profiled_run

SPEEDUPS = (10, 25, 50, 75, 100)
SAMPLES = 8000
VISITS = 40
VISIT_NS = 10**6
SPAN_NS = 600_000

# Kind, symbol, share of the samples, and the part of the time that a speed-up saves. Latency gains half as much.
TARGETS = [
    ("function", "codec::parse_block", 0.30, lambda speedup: min(0.6 * speedup, 0.4)),
    ("wait", "net::fetch", 0.0, lambda speedup: 0.25 * speedup),
    ("line", "codec::checksum", 0.08, lambda speedup: 0.15 * speedup),
    ("function", "cache::prefetch", 0.38, lambda speedup: 0.0),
    ("function", "index::scan", 0.09, lambda speedup: -0.2 * speedup),
]


def window(rng, speedup, saving, noise):
    virtual_ns = round(VISITS * VISIT_NS * (1 - saving) * rng.gauss(1, noise))
    delay_ns = round(VISITS * VISIT_NS * speedup / 2)
    return {
        "real_ns": virtual_ns + delay_ns,
        "delay_ns": delay_ns,
        "paused_ns": delay_ns,
        "visits": [VISITS, VISITS],
        "in_flight_ns": [0, round(VISITS * SPAN_NS * (1 - saving / 2) * rng.gauss(1, noise))],
        "settled": True,
    }


def process(rng, targets, noise):
    experiments = [
        {
            "target": index,
            "speedup_percent": speedup,
            "baseline_first": True,
            "baseline": window(rng, 0, 0, noise),
            "sped_up": window(rng, speedup / 100, saving(speedup / 100), noise),
        }
        for index, (_, _, _, saving) in enumerate(targets)
        for speedup in SPEEDUPS
    ]
    counts = {"unseen_ns": 0, "threads": 2, "missed_threads": 0, "busy_images": 1, "lost_records": False}
    return {"experiments": experiments, "progress_ns": 10**9, "samples": SAMPLES // 8, "running_ns": 10**9, **counts}


def target(index, kind, symbol, share):
    facts = {"symbol": symbol, "source": f"${{SOURCE}}/app.cpp:{10 * index + 10}", "kind": kind}
    facts.update(samples=round(share * SAMPLES), waited_ns=0, time_error=0)
    return {**facts, "wait": "io", "waited_ns": 250 * 10**6} if kind == "wait" else facts


def causal_run(name="serve", *, targets=TARGETS, point="jobs", noise=0.02):
    """The raw files of a run whose threads wait for I/O for 25% of the time, and for a lock for 40%."""
    rng = random.Random(3)
    facts = profiled_run(name)["observations.json"]
    facts["plan"].update(profile="causal", budgets=[])
    places = [{"symbol": symbol, "source": f"${{SOURCE}}/app.cpp:{10 * index + 10}"}
              for index, (_, symbol, _, _) in enumerate(targets)]
    profile = {
        "schema": "assay.causal-profile/1",
        "engine": "perf",
        "usable_cores": 4,
        "progress": [{"name": point, "kind": "point", "visits": 10**5},
                     {"name": "request", "kind": "span", "visits": 10**5}],
        "targets": [target(index, *each[:3]) for index, each in enumerate(targets)],
        "unmatched_targets": [],
        "processes": [process(rng, targets, noise) for _ in range(8)],
        "waits": [
            {"kind": "lock", "place": places[2], "held_up_by": places[0], "count": 800, "waited_ns": 400 * 10**6},
            {"kind": "io", "place": places[1], "count": 100, "waited_ns": 250 * 10**6},
        ],
        "waits_over_ns": 10**9,
    }
    return {"observations.json": facts, "causal-profile.json": profile}
