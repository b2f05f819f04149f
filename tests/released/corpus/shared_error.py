"""A suite whose cases share the chance of a false alarm, so that an interval can have one bound, and that lost one."""
from .case import compare, solo

REMOVED = ["gone"]


def cases():
    for case in (compare("upper-bound-only", 0.9, solo(11)),
                 compare("lower-bound-only", 1, solo(11)).plan(metric="output:(\\d+) MB/s", higher_is_better=True)
                 .values("output", [100, 101], [111, 110])):
        yield case.add(identity={"suite_size": 200})
