"""Generates workloads that combine ordinary habits with a known change. It knows nothing of how they get measured."""
import math
import random
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

Kind = Literal["gbench", "callable", "command"]
Intent = Literal["slower", "unchanged", "faster"]
MS = 1e6  # in nanoseconds


@dataclass
class Spec:
    """One arm of a case. Times are nominal nanoseconds of arithmetic, and add up; 0 turns a habit off."""
    version: int = 1  # has no effect, but makes the two command lines differ
    calls: int = 1  # the length of a command's loop or a fixed one; otherwise about that of a plain run
    fixed_calls: bool = False  # Iterations(calls), or a callable's calls(calls)
    call_ns: float = 0  # in every call
    inputs: int = 0  # the loop cycles through this many,
    first_late: int = 0  # and from this one on
    late_ns: float = 0  # they cost this
    growth_ns: float = 0  # grows with the square root of the position, and is reached after `calls` calls
    cold_calls: int = 0  # so many calls at the start of a loop
    cold_ns: float = 0  # cost this
    period: int = 0  # one call in so many
    periodic_ns: float = 0  # costs this
    persistent: bool = False  # the position carries on from loop to loop
    once_ns: float = 0  # in the first call of a loop
    lazy_ns: float = 0  # in the first call of a process
    sleep_ns: float = 0  # asleep in every call
    stock: int = 0  # a process fails if it makes more calls
    slow_share: float = 0  # this share of a command's processes
    slow_mode_ns: float = 0  # costs this
    draw: float = -1  # decides the slow mode, from 0 to 1; at random if negative
    setup_ns: float = 0  # untimed, before a loop
    paused_ns: float = 0  # untimed, before every call
    batch: int = 0
    fixture: bool = False
    repetitions: int = 0
    min_time: float = 0
    real_time: bool = False
    counters: bool = False
    memory_manager: bool = False
    threads: int = 0
    helper_ns: float = 0  # on a second thread, beside every call; the rest need it
    helper_spins: bool = False  # while it waits for work, and while the caller waits for it
    helper_idles: bool = False  # the caller does the helper's work too
    handoffs: int = 0  # a call's work is cut into so many pieces, each handed over and awaited
    kernel_sleep_ns: float = 0  # the caller sleeps on a timer that no library function knows of, as the helper works
    device_ns: float = 0  # a call starts something that takes this much real time, and at its end waits for it
    device_spins: bool = False
    disk_bytes: int = 0  # written and flushed in every call
    mapped_bytes: int = 0  # mapped in every call, by one long system call
    table_bytes: int = 0  # a table,
    table_reads: int = 0  # and the dependent reads from it in every call
    cycle_counter: bool = False  # a benchmark times itself by it

    def arguments(self) -> list[str]:
        unset = asdict(Spec(version=0))
        return [f"{name}={round(value, 3):.12g}" for name, value in asdict(self).items() if value != unset[name]]


@dataclass
class Case:
    id: str
    kind: Kind
    habits: list[str]
    intent: Intent
    change: str  # in words
    baseline: Spec
    candidate: Spec
    concurrent: bool  # for a command: whether two copies may run at once

    @property
    def waits(self) -> bool:
        """Whether its CPU time says too little about its wall time."""
        return "sleep" in self.habits or "threads" in self.habits

    def __str__(self) -> str:
        kind = "concurrent command" if self.concurrent else self.kind
        return f"{self.id} {kind} [{', '.join(self.habits) or 'stateless'}] {self.change}"


# Each habit with its weight in the draw.
COMMON = {"cycle": 4, "growth": 3, "periodic": 4, "warming": 2, "lazy": 3, "sleep": 1}
HABITS: dict[Kind, dict[str, int]] = {
    "gbench": COMMON | {"persistent": 3, "once": 3, "setup": 1, "pause": 2, "batch": 2, "fixture": 2, "iterations": 3,
                        "one_iteration": 1, "drains": 1, "repetitions": 2, "min_time": 2, "real_time": 2,
                        "counters": 2, "memory_manager": 2, "threads": 2},
    "callable": COMMON | {"setup": 2, "iterations": 2},
    "command": COMMON | {"slow_mode": 8},
}
NEED_MANY_CALLS = {"cycle", "growth", "periodic", "warming", "persistent", "batch"}
RULES_OUT = {"one_iteration": NEED_MANY_CALLS | {"iterations", "min_time"}, "sleep": NEED_MANY_CALLS,
             "drains": {"memory_manager", "threads", "min_time"}, "iterations": {"min_time"}}
SLOW_SHARE_STEPS = 20  # a slow mode's share is a whole number of these parts


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_habits(rng: random.Random, kind: Kind) -> set[str]:
    if rng.random() < 0.35:
        return set()
    habits = set(rng.choices(list(HABITS[kind]), list(HABITS[kind].values()), k=rng.randint(1, 4)))
    if "persistent" in habits and not habits & {"cycle", "growth", "periodic"}:
        habits.add(rng.choice(["cycle", "growth", "periodic"]))
    if "drains" in habits:
        habits.add("iterations")
    for habit, others in RULES_OUT.items():
        if habit in habits:
            habits -= others
    return habits


def draw_loop_ns(rng: random.Random, kind: Kind, habits: set[str]) -> float:
    """The timed length of one loop of the baseline."""
    if kind == "command":
        return rng.uniform(20, 60) * MS
    if "one_iteration" in habits:
        return log_uniform(rng, 5, 100) * MS
    if "iterations" in habits:
        return log_uniform(rng, 20, 400) * MS
    if "min_time" in habits:
        return rng.choice([70, 140, 280, 1400]) * MS
    return (700 if kind == "gbench" else 500) * MS


def draw_shape(rng: random.Random, habits: set[str], loop_ns: float) -> Spec:
    """All but the timed costs."""
    spec = Spec(fixed_calls=bool(habits & {"iterations", "one_iteration"}), persistent="persistent" in habits,
                fixture="fixture" in habits, real_time="real_time" in habits, counters="counters" in habits,
                memory_manager="memory_manager" in habits, threads=2 if "threads" in habits else 0)
    most_calls = loop_ns / (2 * MS if "sleep" in habits else 5000 if "pause" in habits else 80)
    if "periodic" in habits:
        spec.period = round(log_uniform(rng, 50, min(20_000, most_calls / 5)))
    if "cycle" in habits:
        spec.inputs = round(log_uniform(rng, 8, min(20_000, most_calls / 5)))
        spec.first_late = round(spec.inputs * rng.uniform(0.25, 0.9))
    if "batch" in habits:
        spec.batch = rng.choice([10, 64, 500])
    fewest_calls = max(loop_ns / (4 * MS), 5 * spec.period, 5 * spec.inputs, 5 * spec.batch)
    if "one_iteration" not in habits:
        spec.calls = round(log_uniform(rng, fewest_calls, most_calls))
    if spec.batch:
        spec.calls -= spec.calls % spec.batch
    if "warming" in habits:
        spec.cold_calls = math.ceil(spec.calls * log_uniform(rng, 0.01, 0.3))
    if "repetitions" in habits:
        spec.repetitions = rng.randint(2, 5 if loop_ns < 300 * MS else 2)
    if "min_time" in habits:
        spec.min_time = loop_ns / 1.4e9  # the library aims 40% beyond it
    if "drains" in habits:
        spec.stock = spec.calls * max(spec.repetitions, 1)
    if "slow_mode" in habits:
        spec.slow_share = rng.choice([1, 2, 2, 4, 6]) / SLOW_SHARE_STEPS
    if habits & {"setup", "fixture"}:
        spec.setup_ns = log_uniform(rng, 0.01, 30) * MS
    if "pause" in habits:
        spec.paused_ns = loop_ns / spec.calls * log_uniform(rng, 0.1, 1)
    return spec


def times_paid(kind: Kind, habits: set[str], spec: Spec) -> dict[str, float]:
    """For each timed cost that the habits bring, how often an average loop pays it."""
    # The library reports none of the loops in which it calibrates, and the first call is among them.
    is_first_call_timed = kind != "gbench" or spec.fixed_calls
    costs = {
        "cycle": ("late_ns", spec.calls * (1 - spec.first_late / max(spec.inputs, 1))),
        "growth": ("growth_ns", spec.calls * 2 / 3),
        "warming": ("cold_ns", spec.cold_calls),
        "periodic": ("periodic_ns", spec.calls // max(spec.period, 1)),
        "once": ("once_ns", 1),
        "lazy": ("lazy_ns", is_first_call_timed / max(spec.repetitions, 1)),
        "sleep": ("sleep_ns", spec.calls),
        "slow_mode": ("slow_mode_ns", spec.slow_share),
    }
    return {"call_ns": spec.calls} | {cost: times for habit, (cost, times) in costs.items()
                                      if habit in habits and times > 0}


def add(spec: Spec, cost: str, nanoseconds: float) -> None:
    setattr(spec, cost, getattr(spec, cost) + nanoseconds)


# What a relay could hide or distort: the fields of the baseline, and those that a change of `ns` a call alters.
# A call's two threads each work for 2 ms.
RELAY_TRAPS: dict[str, Callable[[float], tuple[dict[str, Any], dict[str, Any]]]] = {
    "more_work": lambda ns: ({}, {"helper_ns": 2 * MS + ns}),
    "lost_parallelism": lambda ns: ({"helper_ns": ns}, {"helper_idles": True}),
    "spinning_pool": lambda ns: ({"helper_spins": True}, {"call_ns": 2 * MS + ns}),
    "handoffs": lambda ns: ({}, {"handoffs": round(ns / 10_000)}),
    "library_sleep": lambda ns: ({}, {"sleep_ns": ns}),
    "kernel_sleep": lambda ns: ({"call_ns": MS, "kernel_sleep_ns": MS}, {"kernel_sleep_ns": MS + ns}),
    "device": lambda ns: ({"device_ns": 2 * MS}, {"device_ns": 2 * MS + ns}),
    "spun_for_device": lambda ns: ({"device_ns": 2 * MS, "device_spins": True}, {"device_ns": 2 * MS + ns}),
    "disk": lambda ns: ({}, {"disk_bytes": round(ns / 4)}),
    "long_system_call": lambda ns: ({}, {"mapped_bytes": round(ns * 4)}),
    "cold_caches": lambda ns: ({"table_bytes": 1 << 17, "table_reads": round(ns / 4)}, {"table_bytes": 3 << 18}),
    "cycle_counter": lambda ns: ({"cycle_counter": True}, {"call_ns": 2 * MS + ns}),
}


def relay_case(rng: random.Random, case_id: str) -> Case:
    """The traps take turns, so that a few cases meet them all. A faster case is a slower one the other way round."""
    trap = list(RELAY_TRAPS)[int(case_id[2:]) % len(RELAY_TRAPS)]
    kinds: list[Kind] = ["gbench", "callable", "command"]
    kind: Kind = "gbench" if trap == "cycle_counter" else rng.choice(kinds)
    effect = log_uniform(rng, 0.07, 0.4)
    shared, changed = RELAY_TRAPS[trap](effect * 2 * MS)
    quick = replace(Spec(calls=40 if kind == "command" else 250, call_ns=2 * MS, helper_ns=2 * MS), **shared)
    slow = replace(quick, **changed)
    intent: Intent = "slower" if case_id[1] == "s" else rng.choice(["unchanged", "faster"])
    baseline, candidate = {"slower": (quick, slow), "faster": (slow, quick), "unchanged": (slow, slow)}[intent]
    change = "unchanged" if intent == "unchanged" else f"{intent} by about {effect:.0%}"
    return Case(case_id, kind, ["threads", trap], intent, change, baseline, replace(candidate, version=2),
                concurrent=kind == "command")


def generate(seed: int, case_id: str) -> Case:
    """An id is `s` for a slower case or `o` for another, and a number; `r` in front makes it one for the relay.
    No case depends on any other."""
    rng = random.Random(f"{seed}/{case_id}")
    if case_id[0] == "r":
        return relay_case(rng, case_id)
    kinds: list[Kind] = ["gbench", "callable", "command"]
    kind = rng.choices(kinds, [60, 25, 15])[0]
    intent: Intent = "slower" if case_id[0] == "s" else "unchanged" if rng.random() < 0.55 else "faster"
    habits = draw_habits(rng, kind)
    loop_ns = draw_loop_ns(rng, kind, habits)
    baseline = draw_shape(rng, habits, loop_ns)

    paid = times_paid(kind, habits, baseline)
    place = rng.choices(list(paid), [1 if cost == "call_ns" else 3 for cost in paid])[0]
    weights = {cost: 1 if cost == "call_ns" else log_uniform(rng, 0.05, 0.6) for cost in paid}
    if intent == "slower" and place != "call_ns" and rng.random() < 0.5:
        weights[place] = 0  # only the candidate has the habit
    shares = {cost: weight / sum(weights.values()) for cost, weight in weights.items()}
    for cost, share in shares.items():
        add(baseline, cost, share * loop_ns / paid[cost])
    if "lazy" in habits and "lazy_ns" not in paid:
        baseline.lazy_ns = log_uniform(rng, 1, 200) * MS

    candidate = replace(baseline, version=2)
    change = "unchanged"
    if intent == "slower":
        # A cost once per loop that fills the library's whole time would leave it a single iteration.
        most = 0.5 if place == "once_ns" else 1.5
        effect = 0.06 * (most / 0.06) ** (rng.random() ** 1.5)
        add(candidate, place, effect * loop_ns / paid[place])
        change = f"{effect:+.0%} in {place}"
    elif intent == "faster":
        saving = shares[place] * (log_uniform(rng, 0.05, 0.5) if place == "call_ns" else rng.uniform(0.5, 1))
        add(candidate, place, -saving * loop_ns / paid[place])
        change = f"{-saving:+.0%} in {place}"
        if rng.random() < 0.4:
            price = rng.choice(["once_ns", "lazy_ns"]) if kind == "gbench" else "lazy_ns"
            price_ns = saving * loop_ns * log_uniform(rng, 0.002, 0.4)
            add(candidate, price, price_ns)
            change += f", for {price_ns / MS:.2g} ms more in {price}"
    elif (baseline.setup_ns or baseline.paused_ns) and rng.random() < 0.5:
        candidate.setup_ns *= 2
        candidate.paused_ns *= 2
        change = "unchanged, but for twice the untimed work"
    return Case(case_id, kind, sorted(habits), intent, change, baseline, candidate,
                concurrent=kind == "command" and rng.random() < 0.5)
