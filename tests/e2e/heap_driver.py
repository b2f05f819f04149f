"""What the heap tests share."""
from collections import Counter

from driver import BUILD

FIXTURES = BUILD / "tests" / "heap"
SCENARIOS = FIXTURES / "heap_scenarios"


def profile_heap(assay, *command, options=(), pairs=1, expect=0):
    assay("run", "--profile", "heap", "--pairs", pairs, "--warmups", 0, *options, "--", *command, expect=expect)
    return assay.record()


def folded(assay, view, quantity, *options):
    """The view by stack, outermost function first."""
    text = assay("report", assay.out, "--format", "folded", "--view", view, "--quantity", quantity, *options).stdout
    lines = [line.rsplit(" ", 1) for line in text.splitlines()]
    stacks = {tuple(stack.split(";")): float(value) for stack, value in lines}
    assert len(stacks) == len(lines)
    return stacks


def under(stacks, *functions):
    """The sum over the stacks in which these functions call each other in turn."""
    return sum(value for stack, value in stacks.items()
               if any(stack[at:at + len(functions)] == functions for at in range(len(stack))))


def by_leaf(stacks):
    sums = Counter()
    for stack, value in stacks.items():
        sums[stack[-1]] += value
    return sums


def region(record, name):
    (views,) = [each["views"] for each in record["heap"]["regions"] if each["name"] == name]
    return views


def count_and_bytes(view):
    return view["count"], view["requested_bytes"]
