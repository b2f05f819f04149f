#!/usr/bin/python3
"""Measures Assay's sampler beside gperftools and perf. Needs a Release build and an otherwise idle machine."""
import argparse
import os
import resource
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from samplers import Command, Samplers, Samples, output_of, require_profile

TRUTH_FUNCTIONS = ["truth_multiply", "truth_divide", "truth_chase"]
KERNELS = ["hash", "compress", "streams", "regex", "pointers"]
SAMPLES = 10_000


def workload(tools: Samplers, name: str, amount: float) -> Command:
    return [str(tools.build / "bench" / "sampler" / "sampler_workloads"), name, str(amount)]


def with_error(values: list[float], scale: float) -> str:
    return f"{statistics.mean(values) * scale:.2f} ± {2 * statistics.stdev(values) / len(values) ** 0.5 * scale:.2f}"


def default_rate(tools: Samplers, engine: str) -> int:
    _, record = tools.assay_run(["true"], "--pairs", "1", "--engine", engine)
    return int(record["profiler"]["requested_rate_hz"])


def print_share_error(name: str, samples: Samples) -> None:
    seconds = [float(word) for word in samples.output.split()]
    errors = [abs(samples.with_function(function) / samples.count() - spent / sum(seconds))
              for function, spent in zip(TRUTH_FUNCTIONS, seconds)]
    print(f"  {name:22}{100 * max(errors):.2f} points, {samples.count()} samples")


def accuracy(tools: Samplers) -> None:
    """The largest error of three shares, against each function's own CPU clock."""
    quick = workload(tools, "truth", SAMPLES / 4000)
    slow = workload(tools, "truth", SAMPLES / default_rate(tools, "timer"))
    print_share_error("Assay, perf engine", tools.with_assay(quick, "--engine", "perf", "--rate", "4000"))
    print_share_error("Assay, timer engine", tools.with_assay(slow, "--engine", "timer"))
    print_share_error("gperftools", tools.with_gperftools(slow))
    print_share_error("perf", tools.with_perf(quick))


def stacks(tools: Samplers) -> None:
    """Stacks that reach main, in -O2 code that calls libstdc++, zlib and OpenSSL."""
    command = workload(tools, "mixed", 500)
    for name, samples in [("Assay", tools.with_assay(command, "--rate", "4000")),
                          ("gperftools", tools.with_gperftools(command)), ("perf", tools.with_perf(command))]:
        print(f"  {name:22}{100 * samples.with_function('main') / samples.count():.2f}% of {samples.count()}")


def cost(tools: Samplers) -> None:
    """What one sample at depth 32 takes from the thread, in microseconds."""
    turns = output_of(tools.probe_prefix(4000) + workload(tools, "gaps_by_handler", 8)).splitlines()
    added = [float(probe) - float(empty) for probe, empty in map(str.split, turns)]
    print(f"  Assay above an empty handler: {with_error(added, 1e6 / 4000)}")

    gaps = workload(tools, "gaps", 0.2)
    data = tools.fresh("data")
    prefixes: dict[str, Command] = {"none": [], "Assay": tools.probe_prefix(4000),
                                    "gperftools": tools.gperftools_prefix(data, 4000),
                                    "perf": tools.perf_prefix(data, 4000)}
    rounds = [{name: float(output_of(prefix + gaps)) for name, prefix in prefixes.items()} for _ in range(15)]
    for name, rate in [("Assay", 4000), ("gperftools", default_rate(tools, "timer")), ("perf", 4000)]:
        print(f"  {name}, interrupt included: {with_error([lost[name] - lost['none'] for lost in rounds], 1e6 / rate)}")
    brackets = float(output_of(tools.probe_prefix(100) + workload(tools, "brackets", 1e8)))
    print(f"  a pair of timed-part brackets takes {brackets:.1f} ns")


def cpu_seconds_side_by_side(commands: list[Command]) -> list[float]:
    """Runs all at once on one core, so that they meet the same noise."""
    core = max(os.sched_getaffinity(0))
    processes = [subprocess.Popen(["taskset", "-c", str(core), *command], stderr=subprocess.DEVNULL)
                 for command in commands]
    seconds = []
    for process in processes:
        _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            raise SystemExit(f"{process.args!r} failed")
        seconds.append(usage.ru_utime + usage.ru_stime)
    return seconds


def added_cpu_seconds(prefix: Command, command: Command, rounds: int) -> tuple[list[float], float]:
    """What the profiler added in each round, and the median time without it."""
    pairs = [cpu_seconds_side_by_side([["env", *command], prefix + command][::order])[::order]
             for order in ([1, -1] * rounds)[:rounds]]
    return [profiled - plain for plain, profiled in pairs], statistics.median(plain for plain, _ in pairs)


def overhead(tools: Samplers) -> None:
    """Added CPU time in percent, each at its default rate, start-up included."""
    command = workload(tools, "mixed", 150)
    rate = default_rate(tools, "perf")
    data = tools.fresh("data")
    for name, prefix, rounds in [(f"Assay, {rate} Hz", tools.probe_prefix(rate), 20),
                                 ("gperftools, 100 Hz", tools.gperftools_prefix(data, 100), 6),
                                 ("perf, 4000 Hz", tools.perf_prefix(data, 4000), 2)]:
        added, seconds = added_cpu_seconds(prefix, command, rounds)
        print(f"  {name:22}{with_error(added, 100 / seconds)} of {seconds:.2f} s")


def kinds(tools: Samplers) -> None:
    """Added time in percent at the default rate, for several kinds of code, as `assay run` itself reports it."""
    kernels = [str(tools.build / "bench" / "sampler" / "sampler_kernels")]
    for name in KERNELS:
        _, record = tools.assay_run(kernels, "--pairing", "lockstep", "--pairs", "40", "--filter", f"^{name}$")
        ratio = record["paired_execution"]["ratio"]
        estimate, low, high = (100 * (ratio[key] - 1) for key in ("estimate", "low", "high"))
        print(f"  {name:22}{estimate:.2f} ({low:.2f} to {high:.2f}) "
              f"at {record['profiler']['requested_rate_hz']:.0f} Hz", flush=True)


def startup(tools: Samplers) -> None:
    """Added CPU time of a process that does nothing, in milliseconds."""
    data = tools.fresh("data")
    for name, prefix, rounds in [("Assay", tools.probe_prefix(500), 200),
                                 ("gperftools", tools.gperftools_prefix(data, 100), 60),
                                 ("perf", tools.perf_prefix(data, 4000), 4)]:
        print(f"  {name:22}{with_error(added_cpu_seconds(prefix, ['true'], rounds)[0], 1000)}")


def childrens_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def report(tools: Samplers) -> None:
    """CPU time from raw samples to a report. perf gets a twentieth of the samples: a million would take 8 GB."""
    start = childrens_cpu_seconds()
    out, record, _ = tools.assay_profiled_only(workload(tools, "mixed_on_two_threads", 108), "--rate", "10000")
    output_of([tools.assay, "report", str(out), "--format", "folded"])
    trace = record["profiler"]["trace"]
    seconds = childrens_cpu_seconds() - start - trace["cpu_ms"] / 1e3
    print(f"  {'Assay':22}{seconds:.2f} s for {trace['samples']} samples")

    data = tools.fresh("perf")
    output_of(tools.perf_prefix(data, 10000) + workload(tools, "mixed_on_two_threads", 5))
    start = childrens_cpu_seconds()
    output_of(["perf", "report", "-i", str(data), "--stdio", "--no-inline"])
    seconds = childrens_cpu_seconds() - start
    count = len(output_of(["perf", "script", "-i", str(data), "-F", "tid", "-G"]).split())
    print(f"  {'perf':22}{seconds:.2f} s for {count} samples")


def memory(tools: Samplers) -> None:
    """Peak resident memory of a process in which every sample has a new stack of 500 frames."""
    def peak_mib(command: Command) -> float:
        done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, check=True)
        return int(done.stderr) / 1024

    plain = peak_mib(workload(tools, "ever_new_stacks", 0.1))
    for seconds in (1, 4, 12):
        profiled = peak_mib(tools.probe_prefix(4000) + workload(tools, "ever_new_stacks", seconds))
        print(f"  after {seconds:2} s at 4 kHz    {profiled - plain:.1f} MiB more than unprofiled")


def hazards(tools: Samplers) -> None:
    """The hazard programs of the test suite, over and over. A hang, a crash or changed output stops this."""
    program = str(tools.build / "tests" / "probe" / "hazards")
    modes = [("16", "--engine", "perf", "--rate", "8000"), ("8", "--engine", "timer"),
             ("8", "--event", "wall-time"), ("6", "--event", "page-faults")]
    runs = 0
    for scenario in output_of([program]).split():
        for pairs, *options in modes:
            _, record = tools.assay_run([program, scenario], "--pairs", pairs, *options)
            require_profile(record)
            arms = record["paired_execution"]
            if arms["profiled"]["stdout_sha256"] != arms["unprofiled"]["stdout_sha256"]:
                raise SystemExit(f"{scenario} printed something else under {options}")
            runs += record["profiler"]["trace"]["repetitions"]
        print(f"  with {scenario:22}{runs} profiled runs, none failed", flush=True)


PARTS: dict[str, Callable[[Samplers], None]] = {
    part.__name__: part for part in (accuracy, stacks, cost, overhead, kinds, startup, report, memory, hazards)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; all by default")
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    for name in arguments.parts or PARTS:
        print(f"{name}: {PARTS[name].__doc__}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[name](Samplers(arguments.build.resolve(), Path(scratch)))


if __name__ == "__main__":
    main()
