"""Random scripts for tests/heap/script.cpp, and what each view must then hold, worked out the slow and plain way."""
import random
import struct
from collections import defaultdict, namedtuple

ALLOCATE, RELEASE, RESIZE, ENTER, LEAVE = range(5)
REGIONS = ["red", "green", '../a <b>;"c"\n']

Step = namedtuple("Step", "action outer inner slot size")
Block = namedtuple("Block", "stack requested actual")


def random_script(seed, length):
    rng = random.Random(seed)
    steps, used, depth = [], set(), 0
    while len(steps) < length:
        slot = rng.randrange(24)
        if rng.random() < 0.12:
            action = LEAVE if rng.randrange(4) < depth else ENTER
            depth += 1 if action == ENTER else -1
        elif slot in used:
            action = rng.choice([RELEASE, RELEASE, RESIZE])
        else:
            action = ALLOCATE
        if action in (ALLOCATE, RELEASE):
            used ^= {slot}
        steps.append(Step(action, rng.randrange(3), rng.randrange(3), slot, rng.randint(1, 5000)))
    return steps + [Step(LEAVE, 0, 0, 0, 0)] * depth


def packed(steps):
    return b"".join(struct.pack("5I", *step) for step in steps)


class Scope:
    """The process, or all entries into the regions of one name. A view is a list of (stack, block)."""

    def __init__(self):
        self.views = defaultdict(list)

    def totals(self, view):
        sums = defaultdict(lambda: [0, 0, 0])
        for stack, block in self.views[view]:
            for index, amount in enumerate([1, block.requested, block.actual]):
                sums[stack][index] += amount
        return dict(sums)


class Entry:
    """One stay in a scope."""

    def __init__(self, scope):
        self.views = scope.views
        self.live = {}

    def allocate(self, slot, block):
        self.live[slot] = block
        self.views["alloc"].append((block.stack, block))
        if sum(each.actual for each in self.live.values()) > sum(each.actual for _, each in self.views["peak"]):
            self.views["peak"] = [(each.stack, each) for each in self.live.values()]

    def release(self, slot, block, stack):
        self.views["dealloc"].append((stack, block))
        if self.live.pop(slot, None):
            self.views["churn-alloc"].append((block.stack, block))
            self.views["churn"].append((common_start(block.stack, stack), block))

    def end(self):
        self.views["added"] += [(block.stack, block) for block in self.live.values()]


def common_start(first, second):
    length = 0
    while length < min(len(first), len(second)) and first[length] == second[length]:
        length += 1
    return first[:length]


def play(steps, actual_sizes):
    """The scopes by region name, and the process under None. Stacks run from the outermost `play` inwards."""
    scopes = defaultdict(Scope)
    process = Entry(scopes[None])
    regions, blocks = [], {}
    for step, actual in zip(steps, actual_sizes):
        stack = ("play",) * (len(regions) + 1) + (f"outer<{step.outer}>", f"inner<{step.inner}>")
        if step.action == ENTER:
            regions.append(Entry(scopes[REGIONS[step.outer]]))
        if step.action == LEAVE:
            regions.pop().end()
        if step.action in (RELEASE, RESIZE):
            for entry in [process] + regions[-1:]:
                entry.release(step.slot, blocks[step.slot], stack)
            for outer in regions[:-1]:
                outer.live.pop(step.slot, None)
        if step.action in (ALLOCATE, RESIZE):
            blocks[step.slot] = Block(stack, step.size, actual)
            for entry in [process] + regions[-1:]:
                entry.allocate(step.slot, blocks[step.slot])
    process.end()
    return scopes
