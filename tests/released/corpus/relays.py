"""Relays, and the solo pairs that bear witness to a fine pairing."""
from .case import MS, REFERENCE, SUBJECT, compare, fine, profiled, scale, solo


def relayed(name, ratio=1, rounds=12, **how):
    case = compare(name, ratio, ["relay", "relay", "alternate"] * rounds, **how).plan(pairing="relay")
    return case.each(lambda process, _: process.update(
        relay={"stops": 50, "turns_ns": process["wall_ns"], "displaced_ns": 0, "stopped_ns": 0}),
        None, "relay")


def times(factor):
    return lambda process, _: scale(process, factor)


def cases():
    yield relayed("relay")
    yield relayed("relay-slower", 1.1)
    yield relayed("relay-distorts").each(times(1.5), SUBJECT, "alternate")
    yield relayed("solo-pairs-scatter").each(
        lambda process, index: scale(process, (0.7, 1.4)[index % 2]), SUBJECT, "alternate")
    yield relayed("clock-runs-on", timing="library", turns=1).logs(loops="unbroken").each(
        lambda process, _: process["turns"][0].update(wall_ns=process["wall_ns"] * 5 // 2), None, "relay")
    yield compare("relay-failed").plan(concurrent=True).logs(relay_failure="It exited with code 1.")
    yield compare("solo-ratio-differs", 1, ["duet", "alternate"] * 12).plan(pairing="duet").each(
        times(1.5), SUBJECT, "alternate")
    yield compare("threads-unknown", 1, fine("duet")).plan(pairing="duet").set(REFERENCE, other_threads_cpu_ns=None)
    yield profiled("fails-beside-its-copy", pairs=12).plan(concurrent=True).logs(
        overhead={"paired_failure": "It exited with code 1."})
    yield compare("slow-mode", 1, solo(30), call_ns=20 * MS).each(
        lambda process, index: scale(process, 2 if index % 10 == 9 else 1), SUBJECT)
