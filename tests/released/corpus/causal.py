"""Causal profiles: each kind of target, and all that can spoil a curve."""
from .case import LONG_NAME, MS, profiled

VISITS = 40
POINT = {"name": "jobs", "kind": "point", "visits": 10**5}
SPAN = {"name": "request", "kind": "span", "visits": 10**5}


def place(symbol, line=True):
    return {"symbol": symbol, "source": f"${{SOURCE}}/app.cpp:{len(symbol)}" if line else None}


def target(symbol, gain, kind="function", wait=None, line=True):
    """`gain` is the part of the time that the whole target's removal saves."""
    return gain, {**place(symbol, line), "kind": kind, "wait": wait, "samples": 0 if wait else 200,
                  "waited_ns": 250 * MS if wait else 0, "time_error": 0.01}


def wait(kind, waited_ms, held_up_by=None):
    return {"kind": kind, "place": place("pop"), "held_up_by": held_up_by, "count": 80, "waited_ns": waited_ms * MS}


def causal(name, targets, processes=5, speedups=(50,), noise=0.01, progress=(POINT,), settled=True, counts=None,
           **facts):
    case = profiled(name, "causal").logs(causal_experiments_ns=3000 * MS)

    def window(speedup, gain):
        virtual_ns = round(VISITS * MS * (1 - gain * speedup / 100 + noise * (int(case.random.random() * 3) - 1)))
        delay_ns = VISITS * MS * speedup // 200
        return {"real_ns": virtual_ns + delay_ns, "delay_ns": delay_ns, "paused_ns": delay_ns, "settled": settled,
                "visits": [VISITS] * len(progress),
                "in_flight_ns": [(virtual_ns + VISITS * MS) // 4 * (each is SPAN) for each in progress]}

    def process(speedups):
        experiments = [{"target": index, "speedup_percent": speedup, "baseline_first": True,
                        "baseline": window(0, gain), "sped_up": window(speedup, gain)}
                       for index, (gain, _) in enumerate(targets) for speedup in speedups]
        return {"experiments": experiments, "progress_ns": 1000 * MS, "samples": 200, "running_ns": 1000 * MS,
                "unseen_ns": 0, "threads": 2, "missed_threads": 0, "busy_images": 1, "lost_records": False,
                **(counts or {})}

    return case.trace("causal-profile", {
        "schema": "assay.causal-profile/1", "engine": "perf", "usable_cores": 4, "progress": list(progress),
        "targets": [each for _, each in targets], "unmatched_targets": [], "waits": [], "waits_over_ns": 1000 * MS,
        "processes": [process(())] + [process(speedups) for _ in range(processes)], **facts})


def rare_span():
    """Only one process sees the span, so its latency has no interval."""
    case = causal("rare-span", [target("parse", 0.5)], processes=3, progress=(POINT, SPAN))
    for process in case.traces["causal-profile.json"]["processes"][2:]:
        for window in "baseline", "sped_up":
            process["experiments"][0][window].update(visits=[VISITS, 0], in_flight_ns=[0, 0])
    return case


def cases():
    decoys = [target(name, 0) for name in ("spin", "poll", "log")] + [target("hash", 0, "line")]
    yield causal("function", [target(LONG_NAME, 0.5)], speedups=(25, 50, 100),
                 progress=(POINT, SPAN, {**POINT, "name": "calls", "kind": "calls"}),
                 waits=[wait("join", 900, place("work")), wait("io", 500), wait("lock", 400, place("push"))])
    yield causal("decoys", decoys, noise=0)
    yield causal("line", [target("parse", 0.4, "line"), decoys[3]], noise=0.001)
    yield causal("sleep", [target("retry", 0.3, "wait", "sleep")], settled=False, usable_cores=1,
                 counts={"running_ns": 3000 * MS, "unseen_ns": 900 * MS, "missed_threads": 1, "busy_images": 2,
                         "lost_records": True})
    yield causal("io", [target("fetch", 0.3, "wait", "io", line=False)], engine="timer",
                 counts={"running_ns": 9000 * MS, "unseen_ns": 3000 * MS}, unmatched_targets=["nope", "app.cpp:1"])
    yield causal("marked-wait", [target("disk", 0.3, "wait", "marked")], processes=4)
    yield causal("noisy", [target("parse", 0.1)], speedups=(25, 50), noise=0.3)
    yield rare_span()
    yield causal("one-experiment", [target("parse", 0.5)], processes=1, settled=False,
                 progress=({**POINT, "visits": 1},))
    yield causal("no-delays", [], processes=0).plan(causal={"targets": [], "speedups_percent": [], "delays": False})
