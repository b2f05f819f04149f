"""The corpus of a release holds every rule and wording that it had, so its records must go on deriving as they did.

tests/released/write_corpus.py wrote it.
"""
import csv
import hashlib
import json
import os
import random
import re
import zipfile

import pytest

from driver import SOURCE

RELEASE = SOURCE / "tests/released/0.1"
CORPUS = RELEASE / "corpus.zip"
SHA256 = "66510bc92612bc3df5df33c7c93886439e2c9d10fb90b795628fc185b72dffdb"
RECORDS = 155
NAMES = (RELEASE / "names.txt").read_text().splitlines()

METRICS = {"wall_time", "cpu_time", "peak_rss", "manual_time", "instructions", "zone", "phase", "mark", "counter",
           "output", "allocations", "allocated_bytes", "requested_bytes", "peak_bytes", "added_bytes"}
TRACES = {"cpu-profile.json", "heap-profile.json", "causal-profile.json", "timeline.json", "baseline-cpu-profile.json",
          "baseline-heap-profile.json", "baseline-timeline.json"}
SECTIONS = {"sampled_cpu_attribution", "change_attribution", "heap", "causal", "timeline", "baseline_timeline"}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    with zipfile.ZipFile(CORPUS) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def records(corpus):
    return {path.parent: json.loads(path.read_bytes()) for path in sorted(corpus.rglob("record.json"))}


def released(prefix):
    names = {name.removeprefix(prefix) for name in NAMES if name.startswith(prefix)}
    assert names
    return names


def found(records, field):
    """The values of a field that is spelled as in names.txt."""
    values = list(records.values())
    for key in field.split("."):
        values = [value[key.removesuffix("[]")] for value in values if key.removesuffix("[]") in value]
        if key.endswith("[]"):
            values = [each for value in values for each in value]
    return set(values)


def test_it_is_what_the_release_wrote(records):
    assert hashlib.sha256(CORPUS.read_bytes()).hexdigest() == SHA256
    assert len(records) == RECORDS


def test_it_verifies(assay, corpus):
    for path in CORPUS, corpus:
        assert f"{RECORDS} records" in assay("verify", path).stdout


def test_every_limitation_has_a_sample(records):
    assert found(records, "limitations[].code") == released("limitation ")


@pytest.mark.parametrize("field", [
    "verdict", "failure.kind", "workload.kind", "comparison.pairing", "comparison.change", "comparison.unit",
    "comparison.ratio.scale", "budgets[].unit", "build_differences[].kind", "imported.tool", "replay.outcome",
    "replay.figure", "profiler.engine", "profiler.attachment", "causal.targets[].kind", "timeline.series[].kind"])
def test_every_value_has_a_sample(records, field):
    assert found(records, field) == released(f"evidence-1.{field} = ")


def test_every_metric_has_a_sample(records):
    assert {metric.split(":")[0] for metric in found(records, "comparison.metric")} == METRICS
    assert found(records, "comparison.higher_is_better") == {False, True}
    counted = found(records, "comparison.measured_as")
    assert {text.split()[-1] for text in counted if "counted by" in text} == {"hardware", "valgrind"}


def test_every_kind_of_profile_has_a_sample(records):
    assert found(records, "artifacts[].path") >= TRACES
    assert {section for record in records.values() for section in record} >= SECTIONS


def test_every_pairing_is_asked_for_and_chosen_and_every_check_falls_back(records):
    gates = [(record["comparison"], record["limitations"]) for record in records.values() if "comparison" in record]
    assert {(gate["pairing"], "asked for" in gate["pairing_reason"]) for gate, _ in gates} >= {
        (pairing, asked) for pairing in ("alternate", "duet", "lockstep") for asked in (False, True)}
    assert {(began[1], row["code"]) for gate, rows in gates for row in rows if "fell back" in row["remedy"]
            if (began := re.match(r"Assay began with (\w+)", gate["pairing_reason"]))} == {
        ("duet", "parallel_work"), ("duet", "waiting"), ("duet", "cache_interference"),
        ("lockstep", "parallel_work"), ("lockstep", "cache_interference")}


@pytest.mark.parametrize("statistic", ["median", "mean", "max", "p90"])
def test_every_budget_statistic_has_a_sample_of_each_outcome(records, statistic):
    outcomes = {(record["workload"]["kind"] == "command", row["assessment"] if "value" in row else "not measured")
                for record in records.values() for row in record["budgets"]
                if row["budget"].startswith(f"{statistic}<")}
    assert outcomes == {(is_command, outcome) for is_command in (False, True)
                        for outcome in ("pass", "regression", "inconclusive", "not measured")}


def reword(holder, key, rng):
    words = holder[key].split(" ")
    words[rng.randrange(len(words))] = "altered"
    holder[key] = " ".join(words)


def figures_in(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(each, (dict, list)):
            yield from figures_in(each)
        elif type(each) in (int, float):
            yield value, key


def change_a_figure(record, rng):
    holder, key = rng.choice(list(figures_in({name: part for name, part in record.items() if name != "artifacts"})))
    holder[key] += max(1, abs(int(holder[key])) // 100)


EDITS = {
    "conclusion": lambda record, rng: reword(record, "conclusion", rng),
    "purpose": lambda record, rng: reword(record, "purpose", rng),
    "figure": change_a_figure,
    "verdict": lambda record, rng: record.update(
        verdict=rng.choice(sorted(released("evidence-1.verdict = ") - {record["verdict"]}))),
    "added": lambda record, rng: record["limitations"].append({"code": "busy_host", "text": "Busy.", "remedy": "Wait."})
}
LIMITATION_EDITS = {
    "text": lambda record, rng: reword(rng.choice(record["limitations"]), "text", rng),
    "remedy": lambda record, rng: reword(rng.choice(record["limitations"]), "remedy", rng),
    "dropped": lambda record, rng: record["limitations"].remove(rng.choice(record["limitations"])),
}


def test_any_edit_is_caught(assay, tmp_path, records):
    """Beside the edited copies of each record lies one that is only written anew, which must not be blamed."""
    rng = random.Random(1)
    edited = set()
    for original, record in records.items():
        raw_files = [path for path in original.iterdir() if path.name != "record.json"]
        text = json.dumps(record)
        for kind, edit in {"intact": None, **EDITS, **(LIMITATION_EDITS if record["limitations"] else {})}.items():
            folder = tmp_path / "copies" / f"{original.parent.name}-{original.name}-{kind}"
            folder.mkdir(parents=True)
            for path in raw_files:
                os.link(path, folder / path.name)
            copy = json.loads(text)
            if edit:
                edit(copy, rng)
                edited.add(folder.name)
            (folder / "record.json").write_text(json.dumps(copy))
    result = assay("verify", "copies", expect=1)
    assert set(re.findall(r"([^/\s]+)/record\.json does not verify", result.stdout + result.stderr)) == edited


def test_the_table_shows_every_record_with_its_verdict(assay, records):
    rows = csv.DictReader(assay("report", CORPUS, "--format", "csv").stdout.splitlines())
    assert {(row["name"], row["verdict"]) for row in rows} >= {
        (record["workload"]["name"], record["verdict"]) for record in records.values()}


# A profile's format takes only profiles that count the same thing, and Coz's only one.
@pytest.mark.parametrize("form, part", [
    *((form, ".") for form in ("text", "markdown", "html", "bmf", "trace")),
    *((form, part) for form in ("folded", "pprof", "speedscope")
      for part in ("cpu/timer", "cpu/cycles", "cpu/waits-longer", "heap/over-budget", "heap/more-allocations")),
    ("coz", "causal/function")])
def test_every_format_renders_it(assay, tmp_path, corpus, form, part):
    result = assay("report", corpus / part, "--format", form, "--output", "report")
    assert (tmp_path / "report").stat().st_size > 0 and "not verify" not in result.stderr
