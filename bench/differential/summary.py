"""Prints how often each Assay agreed with the oracle, and every case where it did not."""
import shlex
import statistics
import sys
from dataclasses import dataclass

from answers import AGREEMENT, NO_ANSWER, Answer
from cases import Case, generate
from oracle import Truth
from results import Results

PROMPT_SECONDS = 30


@dataclass
class Outcome:
    case: Case
    truth: Truth
    answer: Answer

    @property
    def is_wrong(self) -> bool:
        wrong = {"slower": "pass", "unchanged": "regression", "faster": "regression"}
        return self.answer.verdict == wrong.get(self.truth.group)

    @property
    def is_right(self) -> bool:
        if self.truth.group == "slower":
            return self.answer.verdict == "regression" and self.answer.seconds <= PROMPT_SECONDS
        return self.answer.verdict == "pass"

    @property
    def time_ratio(self) -> float | None:
        return self.answer.candidate_ns / self.truth.candidate_ns if self.answer.candidate_ns else None

    def __str__(self) -> str:
        reads = f", {self.answer.ratio - 1:+.1%} by {self.answer.pairing}" if self.answer.ratio else ""
        per_call = f", {self.time_ratio:.2f}x the time per call" if self.time_ratio else ""
        return (f"{self.case}: {self.truth.group}, {self.truth.ratio - 1:+.1%}; "
                f"{self.answer.verdict} in {self.answer.seconds:.1f} s{reads}{per_call}")


@dataclass
class Figure:
    value: float | None  # None if there is no case to tell from
    text: str


def share(flags: list[bool]) -> Figure:
    if not flags:
        return Figure(None, "no case")
    return Figure(statistics.mean(flags), f"{sum(flags)} of {len(flags)} ({statistics.mean(flags):.0%})")


def median_seconds(outcomes: list[Outcome]) -> Figure:
    if not outcomes:
        return Figure(None, "no case")
    median = statistics.median(each.answer.seconds for each in outcomes)
    return Figure(median, f"{median:.1f} s (n={len(outcomes)})")


def figures(outcomes: list[Outcome]) -> dict[str, Figure]:
    slower = [each for each in outcomes if each.truth.group == "slower"]
    others = [each for each in outcomes if each.truth.group in ("unchanged", "faster")]
    plain = [each for each in others if each.truth.group == "unchanged" and not each.case.habits]
    return {
        "slower cases that pass": share([each.is_wrong for each in slower]),
        f"slower cases that are `regression` within {PROMPT_SECONDS} s": share([each.is_right for each in slower]),
        "slower cases that are inconclusive": share([each.answer.verdict == "inconclusive" for each in slower]),
        "unchanged or faster cases that are `regression`": share([each.is_wrong for each in others]),
        "unchanged or faster cases that are inconclusive":
            share([each.answer.verdict == "inconclusive" for each in others]),
        "no answer within the time limit": share([each.answer.verdict == NO_ANSWER for each in slower + others]),
        "errors": share([each.answer.verdict not in ("pass", "regression", "inconclusive", NO_ANSWER)
                         for each in slower + others]),
        "unchanged stateless cases that pass": share([each.is_right for each in plain]),
        "median time for one to pass": median_seconds([each for each in plain if each.is_right]),
        f"time per call within {AGREEMENT:.0%} of the oracle's":
            share([abs(each.time_ratio - 1) <= AGREEMENT for each in outcomes if each.time_ratio]),
        "not counted: neither 5% slower nor faster": share([each.truth.group == "unclear" for each in outcomes]),
    }


def beside(figure: Figure, peer: Figure) -> str:
    if figure is peer or figure.value is None or not peer.value:
        return figure.text
    return f"{figure.text}, {figure.value / peer.value:.2f}x the first"


def print_summary(results: Results, names: list[str], only: list[str] | None) -> bool:
    """Returns whether the last of the named Assays gave no wrong verdict."""
    outcomes = {name: [Outcome(generate(results.seed, case_id), results.truths[case_id], answer)
                       for case_id, answer in results.answers.get(name, {}).items() if not only or case_id in only]
                for name in names}
    columns = [figures(outcomes[name]) for name in names]
    print(f"\n| seed {results.seed} | {' | '.join(names)} |\n|---|{'---|' * len(names)}")
    for title, peer in columns[0].items():
        print(f"| {title} | {' | '.join(beside(column[title], peer) for column in columns)} |")
    for name in names:
        print(f"\n{name}")
        for each in sorted(outcomes[name], key=lambda each: (each.truth.group == "unclear", not each.is_wrong)):
            if each.truth.group == "unclear":
                print(f"  not counted: {each}")
            elif not each.is_right:
                rerun = [sys.argv[0], *results.options[name], "--seed", str(results.seed), "--results",
                         str(results.path), "--only", each.case.id]
                print(f"  {'WRONG' if each.is_wrong else 'missed'}: {each}\n    {shlex.join(rerun)}")
    return not any(each.is_wrong for each in outcomes[names[-1]])
