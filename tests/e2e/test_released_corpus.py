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
from dataclasses import dataclass

import pytest

from driver import SOURCE


@dataclass(frozen=True)
class Release:
    version: str
    sha256: str
    records: int

    @property
    def folder(self):
        return SOURCE / "tests/released" / self.version

    @property
    def corpus(self):
        return self.folder / "corpus.zip"

    def names(self, prefix):
        lines = (self.folder / "names.txt").read_text().splitlines()
        names = {name.removeprefix(prefix) for name in lines if name.startswith(prefix)}
        assert names
        return names


RELEASES = [Release("0.1", "66510bc92612bc3df5df33c7c93886439e2c9d10fb90b795628fc185b72dffdb", 155),
            Release("0.2", "1effdf837b1a3460b9cb5e04614d5a864f10f62990a188e55e69d4bebf99a787", 226)]
VERDICTS = RELEASES[0].names("evidence-1.verdict = ")
METRICS = {"wall_time", "cpu_time", "peak_rss", "manual_time", "instructions", "zone", "phase", "mark", "counter",
           "output", "allocations", "allocated_bytes", "requested_bytes", "peak_bytes", "added_bytes"}
TRACES = {"cpu-profile.json", "heap-profile.json", "causal-profile.json", "timeline.json", "baseline-cpu-profile.json",
          "baseline-heap-profile.json", "baseline-timeline.json"}
SECTIONS = {"sampled_cpu_attribution", "change_attribution", "heap", "causal", "timeline", "baseline_timeline"}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda release: release.version)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, release):
    folder = tmp_path_factory.mktemp("corpus")
    with zipfile.ZipFile(release.corpus) as archive:
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def records(corpus):
    return {path.parent: json.loads(path.read_bytes()) for path in sorted(corpus.rglob("record.json"))}


def found(records, field):
    """The values of a field that is spelled as in names.txt."""
    values = list(records.values())
    for key in field.split("."):
        values = [value[key.removesuffix("[]")] for value in values if key.removesuffix("[]") in value]
        if key.endswith("[]"):
            values = [each for value in values for each in value]
    return set(values)


def test_it_is_what_the_release_wrote(release, records):
    assert hashlib.sha256(release.corpus.read_bytes()).hexdigest() == release.sha256
    assert len(records) == release.records


def test_it_verifies(assay, release, corpus):
    for path in release.corpus, corpus:
        assert f"{release.records} records" in assay("verify", path).stdout


def test_every_limitation_has_a_sample(release, corpus, records):
    """Those of a survey are in a suite that was really measured."""
    holders = [*records.values(), *(json.loads(path.read_bytes()) for path in corpus.rglob("ranking.json"))]
    for bundle in release.folder.glob("*.zip"):
        with zipfile.ZipFile(bundle) as archive:
            suites = [json.loads(archive.read(name)) for name in archive.namelist() if name.endswith("suite.json")]
        holders += [suite["reach"] for suite in suites if "reach" in suite]
    assert found(dict(enumerate(holders)), "limitations[].code") == release.names("limitation ")


@pytest.mark.parametrize("field", [
    "verdict", "failure.kind", "workload.kind", "comparison.pairing", "comparison.change", "comparison.unit",
    "comparison.ratio.scale", "budgets[].unit", "build_differences[].kind", "imported.tool", "replay.outcome",
    "replay.figure", "profiler.engine", "profiler.attachment", "causal.targets[].kind", "timeline.series[].kind"])
def test_every_value_has_a_sample(release, records, field):
    only_in_0_1 = {"overhead"} if field == "replay.figure" and release.version != "0.1" else set()
    assert found(records, field) == release.names(f"evidence-1.{field} = ") - only_in_0_1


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
        verdict=rng.choice(sorted(VERDICTS - {record["verdict"]}))),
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


def test_the_table_shows_every_record_with_its_verdict(assay, release, records):
    rows = csv.DictReader(assay("report", release.corpus, "--format", "csv").stdout.splitlines())
    assert {(row["name"], row["verdict"]) for row in rows} >= {
        (record["workload"]["name"], record["verdict"]) for folder, record in records.items()
        if not (folder.parent / "ranking.json").exists()}


# A profile's format takes only profiles that count the same thing, and Coz's only one.
@pytest.mark.parametrize("form, part", [
    *((form, ".") for form in ("text", "markdown", "html", "bmf", "trace")),
    *((form, part) for form in ("folded", "pprof", "speedscope")
      for part in ("cpu/timer", "cpu/cycles", "cpu/waits-longer", "heap/over-budget", "heap/more-allocations")),
    ("coz", "causal/function")])
def test_every_format_renders_it(assay, tmp_path, corpus, form, part):
    result = assay("report", corpus / part, "--format", form, "--output", "report")
    assert (tmp_path / "report").stat().st_size > 0 and "not verify" not in result.stderr
