"""CPU profiles, and the attribution of a change to functions."""
from .case import LONG_NAME, MS, SUBJECT, compare, profiled, solo


def frame(function, **facts):
    return {"function": function, "module": 0, "file": "${SOURCE}/app.cpp", "line": len(function), "inlined": False,
            "named": True, **facts}


def call_stacks(leaves, odd=None, complete=True, callers=("main",)):
    """A stack for each leaf. `odd` has the facts of the frames that are unusual."""
    return {"modules": [{"path": "${BUILD}/app", "symbols": "debug_info"}],
            "frames": [frame(name, **(odd or {}).get(name, {})) for name in (*leaves, *callers)],
            "stacks": [{"frames": [index, *range(len(leaves), len(leaves) + len(callers))], "complete": complete}
                       for index in range(len(leaves))]}


def profile(hits, processes=2, odd=None, complete=True, sampler=None, **counts):
    time_ns = sum(hits.values()) * MS
    samples = {"stacks": list(range(len(hits))), "hits": list(hits.values()),
               "weights": [each * MS for each in hits.values()], "calls": 1, "wall_ns": time_ns,
               "cpu_ns": time_ns - hits.get("[waiting]", 0) * MS, "images": 1, "threads": 1, "missed_threads": 0,
               "timer_threads": 0, "lost_to_full_trace": 0, "lost_in_kernel": 0, "outside_timed_part": 0, **counts}
    return {"schema": "assay.cpu-profile/1", **call_stacks(hits, odd, complete), "processes": [samples] * processes,
            "sampler": {"engine": "perf", "event": "cpu-time", "attachment": "preloaded", "timed_part_only": False,
                        **(sampler or {})}}


def sampled(name, *facts, **more):
    return profiled(name).trace("cpu-profile", profile(*facts, **more))


def profiles():
    hits = {"parse": 300, "emit": 100}
    no_lines = {"file": None, "line": None}
    for attachment in "preloaded", "static_program", "setuid_program", "sanitised_program", "foreign_program":
        yield sampled(f"unattached-{attachment}", {}, images=0, sampler={"attachment": attachment})
    yield sampled("one-sample", {LONG_NAME: 1}, 1, complete=False, calls=0, timer_threads=1, missed_threads=1,
                  lost_in_kernel=1, odd={LONG_NAME: {"named": False, "module": None, **no_lines}},
                  sampler={"attachment": "linked"})
    yield sampled("timer", {"parse": 30, "app+0x10": 10}, cpu_ns=60 * MS, lost_to_full_trace=7, lost_in_kernel=2,
                  threads=5, missed_threads=2, odd={"parse": no_lines, "app+0x10": {"named": False, **no_lines}},
                  sampler={"engine": "timer", "requested_rate_hz": 4000, "perf_refusal": "perf_event_paranoid is 3"})
    yield sampled("kernel", hits, cpu_ns=600 * MS, kernel_ns=180 * MS, timer_threads=2,
                  sampler={"requested_rate_hz": 4000, "sample_cost_ns": 2500})
    yield sampled("cycles", hits, sampler={"event": "cycles", "requested_rate_hz": 1000, "precise_ip": 2})
    yield sampled("cache-misses", hits, sampler={"event": "cache-misses", "precise_ip": 0})
    yield sampled("context-switches", hits, sampler={"event": "context-switches"})


def changed(name, before, after, compared=None, pairs=14, **how):
    case = compare(name, sum(after.values()) / sum(before.values()), solo(pairs))
    rows = compared and [{"symbol": symbol, **facts} for symbol, facts in compared.items()]
    return case.add(compared_functions=rows).trace("cpu-profile", profile(after, 5, **how), profile(before, 5, **how))


def changes():
    before = {"parse": 3000, "emit": 1000}
    same = {"same_instructions": True, "source_touched": False}
    yield changed("edited", before, {**before, "emit": 2000},
                  {"emit": {"source_touched": True, "same_instructions": False}})
    yield changed("unchanged", before, before)
    yield changed("realigned", before, {**before, "parse": 4000},
                  {"parse": {**same, "alignment_differs": True}, "emit": {"same_instructions": False}})
    many = [LONG_NAME, "b", "c", "d"]
    yield changed("faster-without-source", {"rest": 1000, **dict.fromkeys(many, 2000)},
                  {"rest": 1000, **dict.fromkeys(many, 1000)}, dict.fromkeys(many, {"same_instructions": True}))
    wall = {"sampler": {"event": "wall-time"}, "odd": {"[waiting]": {"module": None, "file": None, "line": None}}}
    yield changed("waits-longer", {**before, "[waiting]": 100}, {**before, "[waiting]": 2000}, **wall)
    yield changed("few-pairs-wall", before, {**before, "emit": 2000}, pairs=2, **wall)
    yield changed("library-code", {"std::sort": 1000, "app+0x10": 500}, {"std::sort": 2000, "app+0x10": 500},
                  odd={"app+0x10": {"named": False, "file": None, "line": None}}, cpu_ns=3000 * MS, kernel_ns=400 * MS)
    yield changed("off-cpu", before, before).each(
        lambda process, _: process.update(wall_ns=process["wall_ns"] + 20 * MS), SUBJECT)


def cases():
    return [*profiles(), *changes()]
