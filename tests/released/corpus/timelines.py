"""Timelines, and metrics and budgets on zones, phases and marks."""
from .case import MS, compare, run, solo


def series(kind, name):
    return {"kind": kind, "name": name, "total_ns": 7000, "min_ns": 1000, "max_ns": 4000, "rounded": False,
            "values_ns": [1000, 4000], "counts": [3, 1]}


def timeline(omitted=0, **facts):
    lane = {"process": 1, "thread": 1, "zone_series": [0], "zone_start_ns": [0], "zone_duration_ns": [4000]}
    return {"schema": "assay.timeline/1", "processes": 1, "marks": 4, "zones": 4, "events": 4, "abandoned_events": 0,
            "dropped": 0, "unlisted": 0, "unfinished": 0, "event_counts": {}, "peak_rss_kb": [], "rss_change_kb": [],
            "series": [series("zone", "parse"), series("phase", "device"), series("mark", "loaded")],
            "detail": {"duration_ns": MS, "omitted": omitted, "lanes": [lane], "memory": [], "runs": [],
                       "marks": [{"lane": 0, "time_ns": 5000, "name": "loaded"}],
                       "events": [{"lane": 0, "id": "1", "boundaries_ns": [0, 10, 20, 1020, 1030], "counts": {}}]},
            **facts}


def troubled(count, **facts):
    return timeline(count, processes=count, dropped=count, unlisted=count, unfinished=count, abandoned_events=count,
                    zones=10**5, **facts)


def gate(name, metric, pairs=1):
    return compare(name, 1, solo(pairs)).plan(metric=metric).values(metric, [1750, 1752], [2100, 2103])


def cases():
    yield run("troubled-workload", timing="turns").plan(budgets=["zone:prase<1ms"]).trace("timeline", troubled(1))
    yield gate("troubled-candidate", "mark:zzzzzzzzzzzzzzzz:min").trace(
        "timeline", troubled(3, problem="a signal ended it"), timeline())
    yield gate("troubled-baseline", "zone:parse:max").trace("timeline", timeline(), troubled(2, series=[
        series("zone", "other")]))
    yield gate("zone", "zone:parse", 14).plan(budgets=["zone:parse<1ms"]).trace("timeline", timeline(), timeline())
    yield gate("phase", "phase:device:p99")
    yield gate("mark", "mark:loaded:total")
