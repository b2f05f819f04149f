"""What a gate or a run concludes, and the limitations of an experiment."""
from .case import MIB, MS, REFERENCE, SUBJECT, compare, fine, profiled, run, scale, solo


def output(digit, size=5):
    return {"bytes": size, "sha256": digit * 64}


def cases():
    yield compare("slightly-slower", 1.04, solo(20)).plan(max_slowdown=0.075)
    yield compare("wide", 1.012, solo(16), noise=0.03)
    yield compare("at-the-tolerance", 1.02, noise=0)
    yield compare("no-pair", 1, []).logs(ending="interrupted")
    yield compare("stalls", 1, solo(30)).each(lambda process, index: scale(process, 4 if index == 9 else 1), SUBJECT)
    yield compare("slow-turns", 1, fine("lockstep", 18), timing="turns", turns=6).each(
        lambda process, _: scale(process["turns"][3], 2), SUBJECT).logs(ending="decided")
    yield compare("outputs-differ", 1, solo(1)).set(REFERENCE, stdout=output("a")).set(
        SUBJECT, stdout=output("b", 20 * MIB), stderr=output("c"))
    yield compare("outputs-vary", 1, solo(2)).set(stdout=[output(digit) for digit in "abc"]).logs(ending="time_up")
    yield compare("unequal-work", 1, solo(2), timing="library", turns=1).plan(metric="cpu_time").set(
        REFERENCE, setup_ns=MS).set(SUBJECT, setup_ns=40 * MS, label="level 3").each(
        lambda process, _: process["turns"][0].update(calls=90), SUBJECT)
    yield run("interrupted-run", 2, call_ns=1500 * MS).logs(ending="interrupted")
    yield profiled("overhead-shown", overhead=1.12, pairs=12).plan(profile=None)
    yield profiled("overhead-small", overhead=1, pairs=12)
    yield profiled("overhead-noisy", overhead=1, pairs=14, noise=0.2)
