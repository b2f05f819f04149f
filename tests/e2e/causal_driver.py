"""The programs of tests/causal, and shorthands for profiling them."""
import statistics

from driver import BUILD, SOURCE, read_valid

PROGRAMS = BUILD / "tests" / "causal"
SCENARIOS = PROGRAMS / "causal_scenarios"
HANDOFFS = PROGRAMS / "causal_handoffs"
COZ_MARKS = PROGRAMS / "causal_coz_marks"


def profile(assay, *command, options=(), pairs=2, expect=0):
    """The record of a run whose length does not depend on the clock."""
    assay("run", "--profile", "causal", "--pairs", pairs, "--warmups", 0, *options, "--", *command, expect=expect)
    return assay.record()


def only(*targets, speedup):
    return [word for target in targets for word in ("--causal-target", target)] + ["--causal-speedup", f"{speedup}%"]


def target_named(record, name):
    (target,) = [each for each in record["causal"]["targets"] if each["symbol"].split("::")[-1].startswith(name)]
    return target


def saved(target):
    (point,) = target["curve"]
    return point["time_saved_percent"]


def windows(assay, symbol=None):
    """The sped-up windows of the stored experiments."""
    trace = read_valid(assay.record_folder() / "causal-profile.json")
    found = [each["sped_up"] for process in trace["processes"] for each in process["experiments"]
             if symbol in (None, trace["targets"][each["target"]]["symbol"])]
    assert found
    return found


def typical(found, figure):
    """The median over windows, which a few that a busy machine upset do not move."""
    return statistics.median(map(figure, found))


def line_with(comment):
    lines = (SOURCE / "tests" / "causal" / "scenarios.cpp").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if line.endswith("// " + comment)]
    return f"scenarios.cpp:{number}"
