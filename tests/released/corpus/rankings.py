"""Rankings. Each is a run of its own, whose alternatives are called by their index."""
from .case import SUBJECT, compare, scale, solo
from .claims import printed


def ranking(*experiments, **goals):
    """Each experiment is the index of its baseline, that of its candidate, and its case."""
    alternatives = 1 + max(max(baseline, candidate) for baseline, candidate, _ in experiments)
    for number, (baseline, candidate, case) in enumerate(experiments):
        yield case.plan(max_slowdown=0).add(
            workload={"alternatives": True},
            identity={"suite_size": 4 * alternatives**2,
                      "ranking": {"alternatives_sha256": "0" * 64, "baseline": baseline, "candidate": candidate,
                                  "number": number, "experiments": len(experiments), **goals}})


def bout(baseline, candidate, ratio, pairs=30, **how):
    return baseline, candidate, compare(f"{candidate}-against-{baseline}", ratio, solo(pairs), **how)


def of_printed_figures(baseline, candidate, *facts):
    return baseline, candidate, printed(bout(baseline, candidate, 1)[2], *facts)


def runs():
    stalling = bout(0, 1, 1.1)
    stalling[2].each(lambda process, index: scale(process, 9 if index == 9 else 1), SUBJECT)
    return {
        "ranking-ordered": ranking(bout(0, 1, 1.1), bout(1, 2, 1.1), bout(2, 3, 1)),
        "ranking-rough": ranking(bout(0, 1, 1.1), bout(0, 2, 3, pairs=2), top=1),
        "ranking-imprecise": ranking(bout(0, 1, 1.3, noise=0.05), precision=0.001),
        "ranking-in-a-circle": ranking(bout(0, 1, 1.2), bout(1, 2, 1.2), bout(2, 0, 1.2)),
        "ranking-with-stalls": ranking(stalling),
        "ranking-rounded": ranking(of_printed_figures(0, 1, 0.1, 0.2, (0.1, 0.1)),
                                   of_printed_figures(1, 2, 0.2, 0.21, (0.1, 0.01))),
    }
