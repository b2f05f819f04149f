"""Gates of made-up commits, whose true ratios are known."""
import hashlib

from made_up_evidence import comparison, store


def commit(number):
    return hashlib.sha1(str(number).encode()).hexdigest()


def gate(number, ratio, *, name="decode", baseline=None, day=None, cpu="Example CPU", call_ns=10_000, stacks=None,
         **identity):
    """Commit `number` against the one before it, measured on day `number` of the year."""
    day = day or number
    files = comparison(name, ratio, pairs=24, turns=4, call_ns=call_ns, stacks=stacks, run=day, seed=day + len(name))
    facts = files["observations.json"]
    facts["identity"].update({
        "source_commit": commit(number),
        "baseline_commit": commit(number - 1 if baseline is None else baseline),
        "started_at": f"2025-{1 + (day - 1) // 28:02}-{1 + (day - 1) % 28:02}T12:00:00.000Z",
        **identity})
    facts["host"]["cpu"] = cpu
    return files


def store_gates(out, gates):
    """Each gate is a run of its own, unless it is in a list with others."""
    for each in gates:
        store(out, each if isinstance(each, list) else [each])
    return out
