#!/usr/bin/python3
"""Gates generated cases, and holds each verdict against a long plain run. Fails if the last Assay gives a wrong one."""
import argparse
import os
import re
import shlex
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from answers import ask, gate_command
from cases import Case, generate
from oracle import find_truth
from programs import Subject, plain_programs, subject
from results import Results
from summary import Outcome, print_summary


@dataclass
class Run:
    subjects: list[Subject]
    results: Results
    jobs: int
    time_limit: float
    is_rerun: bool  # gates again what has an answer, and shows Assay's command and output

    def measure(self, case: Case) -> None:
        if case.id not in self.results.truths:
            self.results.add_truth(case, find_truth(case, self.subjects[0].programs))
        options = ["--gbench"] if case.kind == "gbench" else ["--concurrent"] if case.concurrent else []
        for each in self.subjects:
            if case.id in self.results.answers.get(each.name, {}) and not self.is_rerun:
                continue
            program = str(each.programs[case.kind])
            command = gate_command(each.assay, [program, *case.baseline.arguments()],
                                   [program, *case.candidate.arguments()], *options)
            answer = ask(command, self.time_limit)
            self.results.add_answer(case, each.name, ["--assay", str(each.assay), "--build", str(each.build)], answer)
            label = f"{each.name} " if len(self.subjects) > 1 else ""
            details = f"{shlex.join(command)}\n{answer.output}\n" if self.is_rerun else ""
            print(f"{label}{Outcome(case, self.results.truths[case.id], answer)}\n{details}", end="", flush=True)

    def measure_all(self, ids: list[str]) -> None:
        """Several jobs get a core each, which their processes inherit; threaded cases then run alone at the end."""
        cases = [generate(self.results.seed, case_id) for case_id in ids]
        if self.jobs > 1:
            cores = sorted(os.sched_getaffinity(0))
            with ThreadPoolExecutor(self.jobs, initializer=lambda: os.sched_setaffinity(0, {cores.pop()})) as pool:
                list(pool.map(self.measure, [case for case in cases if "threads" not in case.habits]))
            cases = [case for case in cases if "threads" in case.habits]
        for case in cases:
            self.measure(case)


def wanted_ids(results: Results, slower: int, others: int, relay: int) -> list[str]:
    """Both classes, evenly mixed. A case that the oracle has put outside its class brings in another."""
    placed = []
    harmless = {"unchanged", "faster"}
    for letter, count, groups in (("s", slower, {"slower"}), ("o", others, harmless),
                                  ("rs", relay, {"slower"}), ("ro", relay, harmless)):
        number = counted = 0
        while counted < count and number < 3 * count:
            number += 1
            truth = results.truths.get(f"{letter}{number}")
            counted += truth is None or truth.group in groups
            placed.append((number / count, f"{letter}{number}"))
    return [case_id for _, case_id in sorted(placed)]


def case_name(text: str) -> str:
    if not re.fullmatch(r"r?[so][1-9]\d*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not an id such as s12, o7 or rs3")
    return text


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assay", type=Path, action="append", help="repeat it to compare builds (build/bin/assay)")
    parser.add_argument("--build", type=Path, action="append", help="each Assay's build folder (the one above bin/)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--slower", type=int, default=150, metavar="N", help="cases that are 5%% slower or more")
    parser.add_argument("--others", type=int, default=150, metavar="N", help="cases that are unchanged or faster")
    parser.add_argument("--relay", type=int, default=24, metavar="N", help="more of each, with what a relay could hide")
    parser.add_argument("--only", type=case_name, nargs="+", metavar="ID", help="gate these again, and show the output")
    parser.add_argument("--jobs", type=int, default=1, choices=range(1, len(os.sched_getaffinity(0)) + 1), metavar="N")
    parser.add_argument("--results", type=Path, default=Path("build/differential.jsonl"), metavar="FILE",
                        help="appended to; what it holds for this seed and these builds is not measured again")
    parser.add_argument("--programs", type=Path, metavar="DIR", help="keep the compiled programs here")
    parser.add_argument("--time-limit", type=float, default=60, metavar="SECONDS", help="for each gate")
    parser.add_argument("--summary", action="store_true", help="only summarise the results, for every build in them")
    arguments = parser.parse_args()
    arguments.assay = [path.resolve() for path in arguments.assay or [Path("build/bin/assay")]]
    arguments.build = [path.resolve() for path in arguments.build or [path.parent.parent for path in arguments.assay]]
    if len(arguments.build) != len(arguments.assay):
        parser.error("give one --build for each --assay, or none")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    results = Results(arguments.results, arguments.seed)
    if arguments.summary:
        if not results.answers:
            raise SystemExit(f"{results.path} holds no verdict for seed {results.seed}")
        return 0 if print_summary(results, list(results.answers), arguments.only) else 1

    results.path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.programs or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        plain = plain_programs(folder)
        subjects = [subject(assay, build, plain, folder) for assay, build in zip(arguments.assay, arguments.build)]
        run = Run(subjects, results, arguments.jobs, arguments.time_limit, is_rerun=bool(arguments.only))
        done: list[str] = []
        counts = arguments.slower, arguments.others, arguments.relay
        while (ids := arguments.only or wanted_ids(results, *counts)) != done:
            run.measure_all(ids)
            done = ids
    return 0 if print_summary(results, [each.name for each in subjects], arguments.only) else 1


if __name__ == "__main__":
    sys.exit(main())
