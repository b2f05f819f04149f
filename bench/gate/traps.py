#!/usr/bin/python3
"""Runs the default gate on slowdowns that fine pairing could hide. Fails if one passes."""
import argparse
import sys
from collections import Counter
from pathlib import Path

import measure

# Each trap, with the calls that make it a command of about 50 ms, if a duet could be fooled by it.
TRAPS = {"added_sleep": 40, "lost_parallelism": 20, "cache_hungry": 500, "rare_stalls": None,
         "periodic_stalls": None, "one_sided_setup": None}
MUST_BE_REGRESSIONS = {"added_sleep", "lost_parallelism"}
TELLING_LIMITATIONS = {"cache_interference", "parallel_work", "setup_differs", "stalls", "waiting"}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    program = str(arguments.build.resolve() / "bench/gate/gate_traps")

    print("| trap | as | verdicts | pairings | reads | limitations |\n|---|---|---|---|---|---|")
    all_caught = True
    for trap, calls in TRAPS.items():
        forms: dict[str, tuple[list[str], list[str]]] = {"benchmark": ([], ["--gbench", "--filter", trap])}
        if calls:
            forms["command"] = ([trap, str(calls)], ["--concurrent"])
        for form, (words, options) in forms.items():
            readings = [measure.assay(arguments.build, [program, "base", *words], [program, "slow", *words], *options)
                        for _ in range(arguments.runs)]
            for each in readings:
                is_explained = each.verdict == "inconclusive" and bool(TELLING_LIMITATIONS & set(each.limitations))
                all_caught &= each.alarm or (is_explained and trap not in MUST_BE_REGRESSIONS)
            counts = Counter(each.verdict for each in readings)
            verdicts = ", ".join(f"{count} {name}" for name, count in counts.items())
            pairings = ", ".join(sorted({each.pairing for each in readings}))
            reads = ", ".join(f"{each.ratio - 1:+.1%}" for each in readings)
            codes = ", ".join(sorted(TELLING_LIMITATIONS & {code for each in readings for code in each.limitations}))
            print(f"| {trap} | {form} | {verdicts} | {pairings} | {reads} | {codes} |", flush=True)
    return 0 if all_caught else 1


if __name__ == "__main__":
    sys.exit(main())
