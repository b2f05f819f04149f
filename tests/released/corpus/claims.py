"""Claims of a gain, precision, and printed figures."""
from .case import ARMS, REFERENCE, build, compare, run, scale, solo

PRINTED = "output:took ([0-9.]+)"


def printed(case, baseline, candidate, steps):
    case.plan(metric=PRINTED).values("output", [baseline], [candidate])
    for arm, step in zip(ARMS, steps):
        case.set(arm, output_step=step)
    return case


def cases():
    for name, ratio in ("shown", 0.75), ("refuted", 0.97), ("at-the-claim", 0.9):
        yield compare(f"gain-{name}", ratio, solo(20)).plan(min_speedup=0.1)
    yield compare("faster", 0.8, solo(20))
    yield run("gain-without-baseline", 12).plan(min_speedup=0.1)
    yield compare("gain-of-identical-arms", 0.8, solo(20)).plan(min_speedup=0.1).add(
        build=build("a"), baseline_build=build("a"), workload={"baseline_command": ["app"]})
    yield compare("gain-without-ratio").plan(min_speedup=0.1, metric=PRINTED).values("output", [0, -1], [-5, -6])
    yield compare("gain-only-in-totals", 1, solo(40)).plan(min_speedup=0.1).each(
        lambda process, index: scale(process, 12 if index % 20 == 9 else 1), REFERENCE)
    yield compare("precise", 1, solo(30)).plan(precision=0.01)
    yield compare("imprecise", 1, solo(14), noise=0.05).plan(precision=0.001).logs(ending="time_up")
    yield compare("imprecise-without-interval", 1, solo(2)).plan(precision=0.001).logs(ending="time_up")
    yield printed(compare("coarse-figure"), 0.2, 0.2, (0.1, 0.1))
