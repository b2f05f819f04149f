#!/usr/bin/python3
"""Do edits that only move code raise alarms, and is a real change beside them found?"""
import argparse
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generated_project import GeneratedProject, Outcome, argument_parser, kernel_sources, unrelated_source

KINDS = 8
ROUNDS = 20  # one more is 5% more work


@contextmanager
def kernels(options: argparse.Namespace, rounds: int = 1) -> Iterator[GeneratedProject]:
    with tempfile.TemporaryDirectory() as folder:
        yield GeneratedProject(Path(folder), options.assay, kernel_sources(KINDS, rounds=rounds))


def harmless_edit(number: int, rounds: int = 1) -> dict[str, str]:
    """Odd ones are in the kernels' own source, and even ones in another."""
    statements = 1 + 7 * number % 23
    sources = kernel_sources(KINDS, statements if number % 2 else 0, rounds)
    return sources if number % 2 else {**sources, "unrelated.cpp": unrelated_source(statements)}


def gate(project: GeneratedProject, layouts: str, first: int, cases: int) -> Outcome:
    """So many of the kernels, in turn."""
    chosen = "|".join(str((first * cases + step) % KINDS) for step in range(cases))
    return project.gate("--layouts", layouts, "--profile", "none", "--filter", f"/({chosen})$")


def changes(outcomes: list[Outcome]) -> list[float]:
    return [record["comparison"]["ratio"]["estimate"] - 1 for outcome in outcomes for record in outcome.records]


def verdicts(outcomes: list[Outcome]) -> str:
    counts = ", ".join(f"{sum(outcome.count(verdict) for outcome in outcomes)} {verdict}"
                       for verdict in ("regression", "inconclusive", "pass"))
    return f"of {len(changes(outcomes))} cases, {counts}"


def harmless(options: argparse.Namespace, layouts: str) -> str:
    outcomes = []
    with kernels(options) as project:
        for edit in range(options.edits):
            project.write(harmless_edit(edit))
            outcomes.append(gate(project, layouts, edit // 2, options.cases))
    alarms = sum(outcome.count("regression") > 0 for outcome in outcomes)
    return (f"{alarms} of {len(outcomes)} edits raised an alarm; {verdicts(outcomes)}; the largest reading was "
            f"{100 * max(abs(change) for change in changes(outcomes)):.1f}%")


def slower(options: argparse.Namespace, layouts: str) -> str:
    outcomes = []
    with kernels(options, ROUNDS) as project:
        for edit in range(options.runs):
            project.write(harmless_edit(edit, ROUNDS + 1))
            outcomes.append(gate(project, layouts, edit // 2, 1))
    readings = changes(outcomes)
    return f"{verdicts(outcomes)}; readings from {100 * min(readings):+.1f}% to {100 * max(readings):+.1f}%"


def repeats(options: argparse.Namespace, layouts: str) -> str:
    """The edit gives the edit distance a third kind of step. Each repeat has another harmless edit beside it."""
    ratios = []
    with kernels(options) as project:
        for edit in range(10):
            sources = harmless_edit(edit)
            sources["kernels.cpp"] = sources["kernels.cpp"].replace("? 0 : 1;", "? 0 : 1 + (words[i] ^ words[j]) % 2;")
            project.write(sources)
            ratios.append(gate(project, layouts, KINDS - 1, 1).records[0]["comparison"]["ratio"])
    mean = statistics.geometric_mean(ratio["estimate"] for ratio in ratios)
    holding = sum(ratio.get("low", 0) <= mean <= ratio.get("high", mean) for ratio in ratios)
    readings = [100 * (ratio["estimate"] - 1) for ratio in ratios]
    return (f"{holding} of {len(ratios)} intervals hold their mean, {100 * (mean - 1):+.1f}%; "
            f"readings from {min(readings):+.1f}% to {max(readings):+.1f}%")


ROWS = {"harmless": harmless, "slower": slower, "repeats": repeats}


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--layouts", nargs="+", choices=["matched", "as-built"], default=["matched", "as-built"])
    parser.add_argument("--edits", type=int, default=50, help="harmless ones")
    parser.add_argument("--cases", type=int, default=KINDS, help="that each harmless edit is gated on")
    parser.add_argument("--runs", type=int, default=20, help="of a true +5%%")
    options = parser.parse_args()
    for row in options.rows:
        for layouts in options.layouts:
            print(f"{row}, {layouts}: {ROWS[row](options, layouts)}", flush=True)


if __name__ == "__main__":
    main()
