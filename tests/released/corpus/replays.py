"""Replays: each outcome, of each kind of figure."""
import math

from .case import HOST, MS, build, compare, hashed, profiled, run


def replay(case, kind, estimate, spread=0.002, count=6, **then):
    figure = kind and {"kind": kind, "estimate": estimate,
                       "logs": [round(math.log(estimate) + spread * (index % 3 - 1), 4) for index in range(count)]}
    return case.add(replay={"original_digest": "0123456789abcdef" * 4, "original_run_id": "earlier", "tolerance": 0.05,
                            "figure": figure, "circumstances": {"inputs": [], **then}})


def cases():
    yield replay(compare("reproduced", 1.1), "change", 1.1)
    yield replay(run("not-reproduced", 6).add(host=HOST), "time", 30 * MS, host={**HOST, "cpu": "Older CPU"})
    yield replay(profiled("partly-outside", pairs=6).add(build=build("a")), "overhead", 1.07, 0.05,
                 build=build("b", libraries=[hashed("/usr/lib/libz.so.1", "c")]), inputs=[hashed("in.txt", "d")])
    yield replay(run("too-few", 2), "time", 50 * MS, count=2)
    yield replay(run("no-figure"), None, None)
