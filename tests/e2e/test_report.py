"""The Markdown, CSV and Bencher reports, read back by cmark-gfm and Python's own readers."""
import csv
import io
import json
import random
import re
import subprocess
from html.parser import HTMLParser

import pytest

from made_up_evidence import HOSTILE_NAMES, comparison, failed_run, profiled_run, store
from test_verify import digest_of, edit


class Rendered(HTMLParser):
    """What GitHub's own parser makes of some Markdown."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.open, self.code, self.prose, self.rows = set(), [], [], "", []
        command = ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"]
        self.feed(subprocess.run(command, input=markdown, capture_output=True, text=True, check=True).stdout)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        self.open.pop()

    def handle_comment(self, text):
        self.tags.add("!--")

    def handle_data(self, text):
        if "code" in self.open:
            self.code.append(text)
        else:
            self.prose += text
        if "td" in self.open or "th" in self.open:
            self.rows[-1][-1] += text


OWN_TAGS = {
    "h2",
    "h3",
    "p",
    "table",
    "thead",
    "tbody",
    "tr",
    "th",
    "td",
    "code",
    "pre",
    "ul",
    "li",
    "strong",
    "details",
    "summary",
}


def report(assay, form, *options, path=None):
    return assay("report", path or assay.out, "--format", form, *options).stdout


def test_markdown_tells_the_story_in_order(assay):
    store(assay.out, [comparison(issue="https://example.org/issues/7")])
    text = report(assay, "markdown")
    assert "Regression" in text.splitlines()[0]
    digest = digest_of(assay("verify", assay.out))
    places = [
        text.index(part)
        for part in ("| Case |", "Where the time moved", "Limitations", "<https://example.org/issues/7>", digest)
    ]
    assert places == sorted(places)
    rows = Rendered(text).rows
    assert float(rows[1][4].rstrip("%")) == pytest.approx(10, abs=0.5)
    assert rows[3][0] == "checksum"
    assert str(assay.folder) not in text


def test_the_command_in_the_markdown_checks_the_bundle(assay):
    store(assay.out, [comparison("a"), comparison("b")], removed=["c"])
    store(assay.out, [comparison("a", run=2)])
    (command,) = re.findall(r"^    assay (verify .*)$", report(assay, "markdown"), re.MULTILINE)
    assay("pack", assay.out)
    assay(*command.split())


def test_names_stay_text_in_markdown(assay):
    rng = random.Random(1)
    pieces = [*"`|\\*_~[]()<>!#&@$:-+=.; a1", "www.", "``", "`assay ", "http://"]
    names = HOSTILE_NAMES + sorted(
        {"".join(rng.choices(pieces, k=rng.randint(1, 9))).strip() or "x" for _ in range(120)}
    )
    store(
        assay.out, [failed_run(name, message=f"It said {name} and {name}", stderr=f"```\n{name}\n") for name in names]
    )
    page = Rendered(report(assay, "markdown"))
    assert sorted(row[0] for row in page.rows if row[0] != "Case") == sorted(names)
    assert page.tags <= OWN_TAGS

    for name in names[:40]:
        page = Rendered(report(assay, "markdown", f"--case={name}"))
        assert page.tags <= OWN_TAGS, name
        assert not re.search(r"[@$]|#(?!42)|:\w+:", page.prose), name


def test_function_names_stay_text_in_markdown(assay):
    stacks = {("main", name): 0.2 for name in HOSTILE_NAMES[:5]}
    store(assay.out, [profiled_run(stacks=stacks)])
    page = Rendered(report(assay, "markdown"))
    assert set(HOSTILE_NAMES[:5]) <= {row[0] for row in page.rows}
    assert page.tags <= OWN_TAGS and "@" not in page.prose


def test_a_large_suite_fits_a_comment_with_its_worst_case_first(assay):
    cases = [comparison(f"{'long/' * 25}{number}", 1.0, pairs=20, turns=1, stacks=None) for number in range(400)]
    store(assay.out, [*cases, comparison("the slow one")], removed=["gone"])
    text = report(assay, "markdown")
    assert len(text.encode()) <= 65536
    rows = [row for row in Rendered(text).rows if len(row) == 6 and row[0] != "Case"]
    assert rows[0][0] == "the slow one"
    assert f"{401 - len(rows)} cases more" in text and "`gone`" in text and "assay verify" in text


def test_csv_holds_the_records_figures(assay):
    store(assay.out, [comparison("slow"), profiled_run("alone"), failed_run()], removed=["gone"])
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(report(assay, "csv")))}
    alone, _, slow = assay.records()
    assert [(name, row["verdict"]) for name, row in rows.items()] == [
        ("crash", "failed"),
        ("slow", "regression"),
        ("alone", "pass"),
        ("gone", "removed"),
    ]
    ratio = slow["comparison"]["ratio"]
    assert [float(rows["slow"][key]) for key in ("ratio", "ratio_low", "ratio_high")] == [
        ratio["estimate"],
        ratio["low"],
        ratio["high"],
    ]
    assert float(rows["slow"]["baseline_median_ns"]) == slow["comparison"]["baseline"]["per_call"]["median_ns"]
    assert float(rows["alone"]["median_ns"]) == alone["paired_execution"]["unprofiled"]["per_call"]["median_ns"]
    assert float(rows["alone"]["overhead"]) == pytest.approx(1.03, abs=0.005)
    assert rows["alone"]["ratio"] == rows["crash"]["median_ns"] == ""


def test_no_csv_cell_is_a_formula(assay):
    formulas = ["=1+1", "+1", "-1", "@SUM(A1)", " =1"]
    store(assay.out, [failed_run(name) for name in [*formulas, 'a,"b"', "two\nlines", "operator<"]])
    names = {row["name"] for row in csv.DictReader(io.StringIO(report(assay, "csv")))}
    assert names == {"'" + name for name in formulas} | {'a,"b"', "two\\x0alines", "operator<"}


def test_bmf_maps_names_to_measures(assay):
    store(assay.out, [comparison('a|"b"'), failed_run()])
    document = json.loads(report(assay, "bmf"))
    assert list(document) == ['a|"b"']
    measures = document['a|"b"']
    assert measures["latency"]["value"] == pytest.approx(11_000, rel=0.01)
    assert measures["throughput"]["value"] == pytest.approx(1e9 / 11_000)
    assert measures["ratio-to-baseline"]["lower_value"] < 1.1 < measures["ratio-to-baseline"]["upper_value"]
    assert all(set(metric) <= {"value", "lower_value", "upper_value"} for metric in measures.values())


@pytest.mark.parametrize("form", ["markdown", "html", "csv", "bmf"])
def test_a_bundle_gives_the_same_report_as_its_folder(assay, form):
    store(assay.out, [comparison("a"), profiled_run("b")])
    assay("pack", assay.out)
    (bundle,) = assay.folder.glob("*.zip")
    assert report(assay, form, path=bundle) == report(assay, form)


def test_the_newest_record_of_each_workload_is_reported(assay):
    store(assay.out, [comparison("a"), comparison("b")])
    store(assay.out, [comparison("a", 1.0, run=2)])
    rows = csv.DictReader(io.StringIO(report(assay, "csv")))
    assert [(row["name"], row["run_id"]) for row in rows] == [("b", "run-1"), ("a", "run-2")]


def store_interrupted_run(assay, cases):
    store(assay.out, cases)
    (suite,) = assay.out.rglob("suite.json")
    edit(suite, lambda fields: fields.update(unmeasured=["never_begun"], verdict="inconclusive"))
    assay("verify", assay.out)


@pytest.mark.parametrize("names", ["a", "ab"])
def test_an_interrupted_run_is_not_reported_as_a_pass(assay, names):
    store_interrupted_run(assay, [comparison(name, 1.0) for name in names])
    assert {record["verdict"] for record in assay.records()} == {"pass"}
    assert re.search(r"^inconclusive +suite of .*left out +never_begun", report(assay, "text"), re.M | re.S)
    markdown = report(assay, "markdown")
    assert re.search("Inconclusive: .* 1 left out$", markdown.splitlines()[0])
    assert "**Left out:** `never_begun`" in markdown
    assert '<header class="inconclusive">' in report(assay, "html")
    *_, last = csv.DictReader(io.StringIO(report(assay, "csv")))
    assert (last["name"], last["verdict"]) == ("never_begun", "unmeasured")


def test_a_later_run_makes_up_for_a_case_that_was_left_out(assay):
    store_interrupted_run(assay, [comparison("a", 1.0)])
    store(assay.out, [comparison("never_begun", 1.0, run=2)])
    assert report(assay, "markdown").splitlines()[0].endswith("Pass: 2 cases passed")


def test_the_terminal_says_once_where_the_time_moved(assay):
    store(assay.out, [comparison()])
    assert re.search(r"^  where +of \+.* a call:\n.* checksum ", report(assay, "text"), re.M)


@pytest.mark.parametrize("form", ["markdown", "html"])
def test_a_report_of_tampered_evidence_says_so(assay, form):
    store(assay.out, [comparison()])
    edit(assay.record_folder() / "record.json", lambda record: record.update(verdict="pass"))
    result = assay("report", assay.out, "--format", form)
    assert "This evidence does not verify" in result.stdout and 'verdict is "pass"' in result.stderr


def test_output_and_usage(assay):
    store(assay.out, [comparison()])
    assert assay("report", assay.out, "--output", "r.md").stdout == ""
    assert (assay.folder / "r.md").read_text() == report(assay, "markdown")
    assert "Did you mean html?" in assay("report", assay.out, "--format", "htlm", expect=2).stderr
    assert "no case named 'x'" in assay("report", assay.out, "--format", "csv", "--case", "x", expect=2).stderr
    assert "cannot write" in assay("report", assay.out, "--output", "no/r.csv", expect=2).stderr
