"""Evidence of several editions of the rules, side by side."""
import csv
import json
import shutil
import zipfile

import pytest

from driver import SOURCE, read_valid, records_under
from made_up_evidence import store

RELEASE = SOURCE / "tests/released/0.1"


def unpacked(name, folder):
    with zipfile.ZipFile(RELEASE / name) as archive:
        archive.extractall(folder)
    return folder


def derived_anew(cases, out):
    """The observations in these folders, stored as a run of today's Assay."""
    return store(out, [{file.name: file.read_bytes() for file in case.iterdir() if file.name != "record.json"}
                       for case in cases])


def cases_under(folder):
    return sorted(path.parent for path in folder.rglob("record.json"))


def edit(path, change):
    document = json.loads(path.read_text())
    change(document)
    path.write_text(json.dumps(document))


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """The corpus of release 0.1 in old/, and what its observations give today in new/."""
    folder = tmp_path_factory.mktemp("editions")
    for suite in unpacked("corpus.zip", folder / "old").glob("*/suite.json"):
        # A fallback was decided by the old checks, which today's need not repeat.
        cases = [case for case in cases_under(suite.parent)
                 if "fell_back_after" not in (case / "observations.json").read_text()]
        derived_anew(cases, folder / "new" / suite.parent.name)
    return folder


def test_new_records_use_the_newest_edition_and_verify_beside_old_ones(assay, both):
    assert {record["methods"]["text"] for record in records_under(both / "old")} == {"plain/1"}
    assert {record["methods"]["text"] for record in records_under(both / "new")} == {"plain/2"}
    assert f"Verified {len(cases_under(both))} records" in assay("verify", both).stdout


def test_the_editions_word_one_fact_differently(both):
    def texts(folder):
        return {row["text"] for record in records_under(folder) for row in record["limitations"]
                if row["code"] == "code_layout"}

    (old,), (new,) = texts(both / "old"), texts(both / "new")
    assert old != new


def test_a_record_cannot_claim_another_edition(assay, both, tmp_path):
    old, new = (shutil.copytree(cases_under(both / age)[0], tmp_path / age) for age in ("old", "new"))
    methods = [read_valid(case / "record.json")["methods"] for case in (old, new)]
    for case, claimed in (old, methods[1]), (new, methods[0]), (new, {**methods[1], "text": "plain/1"}):
        edit(case / "record.json", lambda record: record.update(methods=claimed))
        assert "does not verify" in assay("verify", case, expect=1).stdout


def test_a_suite_cannot_claim_another_edition_than_its_records(assay, both, tmp_path):
    old, new = (shutil.copytree(both / age / "wrong_passes", tmp_path / age) for age in ("old", "new"))
    (suite,) = new.glob("*/suite.json")
    methods = read_valid(suite)["methods"]
    edit(old / "suite.json", lambda document: document.update(methods=methods))
    edit(suite, lambda document: document.pop("methods"))
    for folder in old, new:
        assert "another edition" in assay("verify", folder, expect=1).stdout


def test_an_edited_figure_of_a_limitation_is_caught(assay, both, tmp_path):
    def with_figure(record):
        return [row for row in record["limitations"] if row["code"] == "busy_host"]

    busy = next(case for case in cases_under(both / "new") if with_figure(read_valid(case / "record.json")))
    case = shutil.copytree(busy, tmp_path / "case")
    edit(case / "record.json", lambda record: with_figure(record)[0]["figures"].update(mean_percent=0.5))
    assert "figures.mean_percent" in assay("verify", case, expect=1).stdout


@pytest.fixture
def mixed_gates(tmp_path):
    """Release 0.1's run of three gates, of which the first is derived anew."""
    folder = unpacked("gate.zip", tmp_path / "gates")
    first = cases_under(folder)[0]
    derived_anew([first], folder / "new")
    shutil.rmtree(first)
    (first.parent / "suite.json").unlink()
    for signature in folder.glob("signature-*"):
        signature.unlink()
    assert len({record["methods"]["statistics"] for record in records_under(folder)}) == 2
    return folder


def test_reports_and_history_take_mixed_editions(assay, mixed_gates):
    names = sorted(record["workload"]["name"] for record in records_under(mixed_gates))
    rows = csv.DictReader(assay("report", mixed_gates, "--format", "csv").stdout.splitlines())
    assert sorted(row["name"] for row in rows) == names
    for form in "text", "markdown", "html":
        assert "digest_page" in assay("report", mixed_gates, "--format", form).stdout
    history = json.loads(assay("history", mixed_gates, "--all-commits", "--format", "json").stdout)
    assert sorted(each["name"] for each in history["workloads"]) == names


@pytest.fixture
def mixed_shards(tmp_path):
    """Release 0.1's merged run, taken apart again. The second shard is derived anew."""
    (path,) = unpacked("merged.zip", tmp_path / "merged").glob("*/suite.json")
    merged = read_valid(path)
    folders = []
    for shard in merged["sharding"]["shards"]:
        (row,) = [row for row in merged["cases"]
                  if read_valid(path.parent / row["folder"] / "record.json")["identity"]["run_id"] == shard["run_id"]]
        folder = tmp_path / f"shard{shard['index']}"
        suite = {**merged, "run_id": shard["run_id"], "cases": [row]}
        if shard["index"] == 1:
            shutil.copytree(path.parent / row["folder"], folder / row["folder"])
        else:
            (stored,) = derived_anew([path.parent / row["folder"]], folder).glob("*/suite.json")
            folder, suite = stored.parent, read_valid(stored)
        (folder / "suite.json").write_text(json.dumps({**suite, "sharding": {**merged["sharding"], "shards": [shard]}}))
        folders.append(folder)
    return folders


def test_shards_of_mixed_editions_merge(assay, mixed_shards):
    assay("merge", *mixed_shards)
    assert sorted(record["methods"]["text"] for record in assay.records()) == ["plain/1", "plain/2"]
    assert "Verified 2 records and 1 suite" in assay("verify", assay.out).stdout


@pytest.mark.parametrize("name", ["record.json", "suite.json"])
@pytest.mark.parametrize("command", [["verify"], ["report"], ["pack", "--output", "out.zip"], ["merge"]], ids=str)
def test_evidence_of_a_newer_assay_asks_for_an_upgrade(assay, mixed_shards, name, command):
    def from_the_future(document):
        document["methods"]["statistics"] = "paired/99"
        document.update(verdict="unheard_of", new_field=1)

    edit(next(mixed_shards[1].rglob(name)), from_the_future)
    result = assay(*command, *(mixed_shards if command == ["merge"] else mixed_shards[1:]), expect=2)
    assert "upgrade Assay" in result.stdout + result.stderr
    assert "does not verify" not in result.stdout + result.stderr


@pytest.mark.parametrize("command", [["history", "--all-commits"], ["replay", "--yes"]], ids=str)
def test_history_and_replay_ask_for_an_upgrade_too(assay, mixed_gates, command):
    for path in (mixed_gates / "new").rglob("record.json"):
        edit(path, lambda record: record["methods"].update(limitations="rules/99"))
    result = assay(*command, mixed_gates, expect=2)
    assert "upgrade Assay" in result.stdout + result.stderr


@pytest.mark.parametrize("case, words", [
    ("lockstep-benchmark", "Only the first calls"), ("slow-mode-seen", "much slower than the others"),
    ("mean-hides-a-process", "true mean, peak or percentile"), ("batches-hide-a-call", "true mean, peak or percentile"),
    ("peak-rss-hides-a-process", "true mean, peak or percentile")])
def test_a_wrong_pass_of_an_old_edition_verifies_with_a_note_and_is_no_pass_today(assay, both, case, words):
    old = both / "old/wrong_passes" / case
    assert read_valid(old / "record.json")["verdict"] == "pass"
    assert words in assay("verify", old).stdout
    (new,) = (both / "new/wrong_passes").glob(f"*/{case}")
    assert read_valid(new / "record.json")["verdict"] != "pass"
    assert "Note:" not in assay("verify", new).stdout


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_reports_warn_of_a_corrected_fault(assay, both, form):
    def warns(case):
        return "since been corrected" in " ".join(assay("report", both / case, "--format", form).stdout.split())

    assert warns("old/wrong_passes/lockstep-benchmark")
    assert not warns("old/provenance/other-flags")


def test_an_old_record_that_no_corrected_fault_could_touch_gets_no_note(assay, both):
    assert "Note:" not in assay("verify", both / "old/provenance/other-flags").stdout
