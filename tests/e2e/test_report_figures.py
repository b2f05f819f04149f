"""Every format shows the same two times and change, and they agree. The reports are read as a person would."""
import json
import random
import re
from dataclasses import dataclass

import pytest

from made_up_evidence import comparison, failed_run, first_arm, store
from test_editions import cases_under, derived_anew, unpacked
from test_report import Rendered, report

FACTORS = {"": 1, "ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9, "B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30,
           "M": 1e6, "G": 1e9, "T": 1e12, "%": 0.01}
NUMBER = r"[+-]?\d+(?:\.\d+)?(?:e[+-]\d+)?(?:%| (?:[nµm]?s|(?:[KMG]i)?B|[MGT])\b)?"
FIGURES = rf"({NUMBER}) → +({NUMBER}),? +({NUMBER}) \("


@dataclass
class Printed:
    """A number, and how far rounding can have moved it."""
    value: float
    slack: float

    @staticmethod
    def of(text):
        digits, decimals, exponent, unit = re.fullmatch(r"([+-]?\d+(?:\.(\d+))?)(e[+-]\d+)? ?(\S*)", text).groups("")
        factor = FACTORS[unit] * float("1" + exponent)
        return Printed(float(digits) * factor, 0.500001 * 10 ** -len(decimals) * factor)

    def could_be(self, value, slack=0):
        return abs(self.value - value) <= self.slack + slack


def page_data(page, name):
    return json.loads(re.search(rf'<script type="application/json" id="{name}">(.*?)</script>', page, re.S)[1])


def in_terminal(text):
    """(baseline, candidate, change) by name, from the lines of a table of cases and from each case's own lines."""
    rows = re.findall(rf"^  \w+ +{FIGURES}.*?\)(.*)$", text, re.M)
    own = re.findall(rf"^\w+  +(.*)\n  change +{FIGURES}", text, re.M)
    return ([(re.split("  +", row[3])[-1], row[:3]) for row in rows if not row[3].startswith(" in")]
            + [(row[0], row[1:]) for row in own])


def in_markdown(markdown):
    page = Rendered(markdown)
    whole = dict(re.findall(r"^- `(.*?)` is `(.*)`$", markdown, re.M))
    return [(whole.get(row[0], row[0]), tuple(row[2:5])) for row in page.rows
            if len(row) >= 6 and re.fullmatch(r"\S+ [A-Z][a-z]+( \(.*\))?", row[1]) and all(row[2:5])]


def in_html(page):
    found = []
    for case in page_data(page, "report-index")["cases"]:
        if not (case["baseline"] and case["value"] and case["change"]):
            continue
        sections = [page_data(page, f"section-{number}") for number in case["sections"]]
        (summary,) = [section for section in sections if section["view"] == "summary"]
        figures = {figure["label"]: figure["value"] for figure in summary["figures"]}
        found += [(case["name"], (case["baseline"], case["value"], case["change"])),
                  (case["name"], (figures["Baseline"], figures["Candidate"], figures["Change"]))]
    return found


def check_agreement(figures, experiment):
    baseline, candidate, change = map(Printed.of, figures)
    ratio = experiment["ratio"]
    if ratio["scale"] == "ratio":
        assert change.could_be(ratio["estimate"] - 1)
        assert candidate.could_be(baseline.value * (1 + change.value), abs(baseline.value) * change.slack)
        # Four digits are enough for a reader's own division to come out within a twentieth of a point.
        assert candidate.value / baseline.value == pytest.approx(ratio["estimate"], rel=5.001e-4)
    else:
        assert change.could_be(ratio["estimate"])
        assert candidate.could_be(baseline.value + change.value, change.slack)
    if "metric_median" in experiment.get("baseline", {}):
        assert baseline.could_be(experiment["baseline"]["metric_median"]), "absolute figures come from solo runs"


def check_moves(text, shown):
    """Returns how many lists of moves there were."""
    blocks = re.findall(rf"^\w+  +(.*)\n(?:  .*\n)*?  where +of ({NUMBER})(.*)\n((?:            .*\n)+)", text, re.M)
    for name, total, basis, lines in blocks:
        rows = [Printed.of(move) for move in re.findall(rf"^ {{12,15}}({NUMBER})  ", lines, re.M)]
        assert Printed.of(total).could_be(sum(row.value for row in rows), sum(row.slack for row in rows)), name
        if " time a call" not in basis:
            baseline, candidate, _ = map(Printed.of, shown[name])
            assert Printed.of(total).could_be(candidate.value - baseline.value, candidate.slack), name
    return len(blocks)


def has_figures(record):
    """Where no process ran alone, there is a change and no absolute figure."""
    experiment = record.get("comparison", {})
    if "ratio" not in experiment or record["verdict"] == "failed":
        return False
    return (any("metric_median" in experiment.get(arm, {}) for arm in ("baseline", "candidate"))
            or "imported" in record and experiment["metric"] == "wall_time")


def check_every_format(assay, folder):
    """Returns the records that have a change, and the number of lists of moves."""
    records = [json.loads((case / "record.json").read_text()) for case in cases_under(folder)]
    changed = {record["workload"]["name"]: record for record in records if has_figures(record)}
    full = report(assay, "text", "--full", "--whole-names", path=folder)
    summary = report(assay, "text", "--whole-names", path=folder)
    shown = dict(in_terminal(full))
    assert shown.keys() == changed.keys()
    for name, figures in shown.items():
        check_agreement(figures, changed[name]["comparison"])
    for others in in_markdown(report(assay, "markdown", path=folder)), in_html(report(assay, "html", path=folder)):
        assert set(others) == set(shown.items())
    assert set(in_terminal(full) + in_terminal(summary)) == set(shown.items())
    return list(changed.values()), check_moves(full, shown) + check_moves(summary, shown)


def random_comparison(rng, number, pairing, kind):
    """The machine's speed drifts between the solo processes, so that their medians do not give the change."""
    call_ns = round(rng.choice([10 ** rng.uniform(1, 9), 10 ** rng.choice([3, 6]) * rng.uniform(0.997, 1.003)]))
    ratio = rng.choice([1, rng.uniform(0.99, 1.01), rng.uniform(0.76, 0.9), rng.uniform(1.05, 4)])
    name = f"case<std::map<std::string, std::vector<unsigned long long>>, {number}>/{pairing}/{kind}"
    files = comparison(name, ratio, pairs=rng.choice([4, 24, 24]), turns=2, call_ns=call_ns, seed=number)
    facts = files["observations.json"]
    facts["workload"]["kind"] = kind
    facts["plan"].update(pairing=pairing, concurrent=True, metric=rng.choice(
        ["wall_time", "wall_time", "cpu_time", "counter:items_per_second", "counter:drift", "peak_rss"]))
    pairs = facts["comparison"]["pairs"]
    for index, pair in enumerate(pairs):
        is_solo = pair["pairing"] == "alternate"
        for arm in "reference", "subject":
            process, speed = pair[arm], rng.uniform(0.9, 1.1) if is_solo else 1
            process["values"]["counter:drift"] = rng.gauss(-3, 1) * call_ns
            process["peak_rss_bytes"] = rng.randint(1000, 1100) << 10
            for turn in process["turns"]:
                turn["wall_ns"] = turn["cpu_ns"] = round(turn["wall_ns"] * speed)
        pair["pairing"] = "alternate" if is_solo else pairing
        earlier = sum(other["pairing"] == pair["pairing"] for other in pairs[:index])
        pair["first"] = first_arm(number, int(pair["pairing"] != "alternate"), earlier)
    return files


def test_figures_agree_over_pairings_and_kinds_of_workload(assay):
    rng = random.Random(1)
    shapes = [(pairing, kind) for pairing in ("alternate", "lockstep", "duet", "relay")
              for kind in ("google_benchmark", "callable", "catch2", "nanobench")] * 3
    cases = [random_comparison(rng, number, *shape) for number, shape in enumerate(shapes)]
    store(assay.out, [*cases, failed_run()], removed=["gone"])
    records, moves = check_every_format(assay, assay.out)
    assert len(records) == len(cases) and moves > len(cases) / 2
    assert {record["verdict"] for record in records} == {"pass", "regression", "inconclusive"}
    assert {record["comparison"]["pairing"] for record in records} == {"alternate", "lockstep", "duet", "relay"}
    assert {record["comparison"]["ratio"]["scale"] for record in records} == {"ratio", "difference"}


@pytest.mark.parametrize("is_derived_anew", [False, True])
def test_figures_agree_in_the_corpus_of_release_0_1(assay, tmp_path, is_derived_anew):
    folder = unpacked("corpus.zip", tmp_path / "old")
    if is_derived_anew:
        for suite in folder.glob("*/suite.json"):
            derived_anew([case for case in cases_under(suite.parent)
                          if "fell_back_after" not in (case / "observations.json").read_text()],
                         tmp_path / "new" / suite.parent.name)
        folder = tmp_path / "new"
    records, moves = check_every_format(assay, folder)
    assert moves > 0 and {record["workload"]["kind"] for record in records} >= {"command", "google_benchmark"}
    assert {record["comparison"]["pairing"] for record in records} >= {"alternate", "lockstep", "duet", "unpaired"}


@pytest.mark.parametrize("bundle", ["duet.zip", "gate.zip", "heap-gate.zip"])
def test_figures_agree_in_the_samples_of_release_0_1(assay, tmp_path, bundle):
    records, _ = check_every_format(assay, unpacked(bundle, tmp_path / "sample"))
    assert records
