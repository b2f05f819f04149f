"""Each pairing, each reason for it, and each check failing: when asked for, at the warm-up, and later."""
from made_up_evidence import first_arm

from .case import HOST, MIB, MS, REFERENCE, SEED, SUBJECT, compare, fine, scale, solo


def two_cores(process, _):
    process["user_ns"] *= 2


def second_thread(process, _):
    process["other_threads_cpu_ns"] = process["wall_ns"] // 4


def sleeps(process, _):
    process.update(waits=9, user_ns=process["user_ns"] * 4 // 5, queued_ns=MS)


def crowded(process, _):
    scale(process, 1.3)


def cold_after_partner(case):
    """The candidate is a fifth faster in the rounds in which it follows its own turn."""
    for index, pair in enumerate(case.log["pairs"]):
        for round_, turn in enumerate(pair[SUBJECT]["turns"] if pair["pairing"] == "lockstep" else []):
            firsts = [first_arm(SEED, 3 + index, max(each, 0)) for each in (round_ - 1, round_)]
            scale(turn, 0.8 if firsts == [REFERENCE, SUBJECT] else 1)
    return case


def asked():
    yield compare("asked-alternate").plan(pairing="alternate")
    yield compare("asked-duet", 1.1, fine("duet")).plan(pairing="duet")
    yield compare("asked-lockstep", 1.1, fine("lockstep"), timing="turns").plan(pairing="lockstep", metric="cpu_time")
    yield compare("asked-duet-parallel", 1, fine("duet")).plan(pairing="duet").each(two_cores, REFERENCE, "alternate")
    yield compare("asked-duet-waiting", 1.5, fine("duet")).plan(pairing="duet").each(sleeps, SUBJECT)
    yield cold_after_partner(
        compare("asked-lockstep-cold", 1, ["lockstep"] * 4, timing="turns", turns=32, noise=0)).plan(pairing="lockstep")


def chosen():
    few = solo(2)
    yield compare("auto-lockstep", 0.9, fine("lockstep"), timing="turns", turns=4)
    yield compare("auto-duet", 0.95, fine("duet")).plan(concurrent=True)
    yield compare("auto-duet-long-call", 1, fine("duet", 2), timing="turns", call_ns=30 * MS, calls=1, turns=1)
    yield compare("auto-duet-costly-setup", 1, fine("duet", 2), timing="turns").logs(turn_setup_ns=5 * MS)
    yield compare("auto-not-concurrent", 1, few)
    yield compare("auto-exclusive", 1, few, timing="turns").plan(exclusive=True)
    yield compare("auto-setup", 1, few).add(workload={"setup": ["prepare"], "cleanup": ["tidy"]})
    yield compare("auto-library", 1, few, timing="library", turns=1)
    yield compare("auto-too-short", 1, few, call_ns=2 * MS).plan(concurrent=True)
    yield compare("auto-memory", 1, few).plan(concurrent=True).set(peak_rss_bytes=600 * MIB).add(
        host={**HOST, "available_memory_bytes": 1024 * MIB})
    yield compare("auto-two-cores", 1, few).plan(concurrent=True).each(two_cores, SUBJECT)
    yield compare("auto-second-thread", 1, few, timing="turns").each(second_thread, REFERENCE)
    yield compare("auto-waiting", 1, few).plan(concurrent=True).each(sleeps)


def fallen_back():
    def fell(name, before, after, **how):
        return compare(name, 1, before + solo(after), **how).plan(concurrent=True).logs(fell_back_after=len(before))

    yield fell("fell-back-duet-parallel", fine("duet", 2), 14).each(two_cores, SUBJECT, "alternate", warmups=False)
    yield fell("fell-back-duet-waiting", fine("duet", 2), 1).each(sleeps, SUBJECT, "alternate", warmups=False)
    yield fell("fell-back-duet-crowded", ["duet", "alternate"] * 8, 1).each(crowded, REFERENCE, "duet")
    yield fell("fell-back-lockstep-parallel", fine("lockstep", 2), 1, timing="turns").each(
        second_thread, SUBJECT, warmups=False)
    yield fell("fell-back-lockstep-crowded", ["lockstep", "alternate"] * 8, 1, timing="turns", turns=1).each(
        crowded, SUBJECT, "lockstep")
    yield cold_after_partner(fell("fell-back-lockstep-cold", ["lockstep"] * 4, 2, timing="turns", turns=32, noise=0))


def cases():
    return [*asked(), *chosen(), *fallen_back()]
