#!/usr/bin/python3
"""Gates each case of a Google Benchmark program against itself, and holds Assay's time per call against the library's.

The program runs in the current folder. Fails if a case is a regression."""
import argparse
import re
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

from answers import AGREEMENT, ask, gate_command
from oracle import library_run


def list_cases(program: str, pattern: str) -> list[str]:
    listing = subprocess.run([program, "--benchmark_list_tests", f"--benchmark_filter={pattern}"], check=True,
                             stdout=subprocess.PIPE, text=True)
    return list(dict.fromkeys(listing.stdout.splitlines()))


def exactly(name: str) -> str:
    """As a POSIX extended regex, which allows fewer escapes than `re.escape` makes."""
    return "^" + re.sub(r"[.[\\()*+?{|^$]", r"\\\g<0>", name) + "$"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--filter", default=".", metavar="RE")
    parser.add_argument("--assay", type=Path, default=Path("build/bin/assay"))
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="for each gate")
    arguments = parser.parse_args()
    for path in (arguments.program, arguments.assay):
        if not path.is_file():
            parser.error(f"{path} is not a file")
    program = str(arguments.program.resolve())
    names = list_cases(program, arguments.filter)
    if not names:
        parser.error(f"no case matches {arguments.filter}")

    print("| case | library, ns | its CPU time | Assay, ns | ratio | verdict | pairing | seconds | if apart |")
    print("|---" * 9 + "|")
    answers = []
    agreeing = 0
    for name in names:
        try:
            own = library_run([program, f"--benchmark_filter={exactly(name)}"])
        except (subprocess.CalledProcessError, ValueError):
            print(f"| {name} | the library gives no time |", flush=True)
            continue
        answer = ask(gate_command(arguments.assay.resolve(), [program], [program], "--gbench", "--filter",
                                  exactly(name)), arguments.time_limit)
        answers.append(answer)
        times, remark = "|", " ".join(answer.output.split())[:200]
        if answer.candidate_ns and own.wall_ns:
            ratio = answer.candidate_ns / own.wall_ns
            agrees = abs(ratio - 1) <= AGREEMENT
            agreeing += agrees
            times = f"{answer.candidate_ns:,.1f} | {ratio:.2f}"
            remark = "" if agrees else ", ".join(answer.limitations) or "no limitation"
        print(f"| {name} | {own.wall_ns:,.1f} | {own.cpu_ns:,.1f} | {times} | {answer.verdict} | {answer.pairing} | "
              f"{answer.seconds:.1f} | {remark} |", flush=True)
    if not answers:
        return 1
    verdicts = Counter(answer.verdict for answer in answers)
    print(f"\n{agreeing} of {len(answers)} within {AGREEMENT:.0%}; "
          f"{', '.join(f'{count} {verdict}' for verdict, count in verdicts.items())}; "
          f"median {statistics.median(answer.seconds for answer in answers):.1f} s a gate")
    return 1 if verdicts["regression"] else 0


if __name__ == "__main__":
    sys.exit(main())
