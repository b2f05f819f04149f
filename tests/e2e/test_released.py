"""What a release wrote or accepted, every later one does too. tests/released holds a sample of each release."""
import csv
import json
import shutil
import zipfile

import pytest

from cmake_project import Project
from driver import SOURCE, read_valid
from public_names import public_names

RELEASES = sorted(path.parent for path in SOURCE.glob("tests/released/*/project"))
BUNDLES = [(release / name, digest) for release in RELEASES
           for name, digest in json.loads((release / "digests.json").read_text()).items()]
CASES = {"0.1": ["ledger", "digest_bench/digest_page", "digest_calls/page", "digest_calls/word"]}
CASES["0.2"] = [*CASES["0.1"], "words", "checks/starts"]
each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
each_bundle = pytest.mark.parametrize("bundle, digest", BUNDLES,
                                      ids=[f"{bundle.parent.name}/{bundle.stem}" for bundle, _ in BUNDLES])


def unpacked(bundle, folder):
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(folder)
    return folder


def heading(record):
    has_claimed_gain = record["verdict"] == "pass" and "min_speedup" in record.get("comparison", {})
    return "faster" if has_claimed_gain else record["verdict"]


@each_bundle
def test_stored_evidence_verifies_with_its_digest_and_signature(assay, tmp_path, bundle, digest):
    for path in bundle, unpacked(bundle, tmp_path / "unpacked"):
        result = assay("verify", path, "--digest", digest, "--key", bundle.parent / "key.pub",
                       expect=4 if bundle.stem == "withheld" else 0)
        assert digest in result.stdout


@each_bundle
def test_stored_evidence_opens_whole(assay, tmp_path, bundle, digest):
    folder = unpacked(bundle, tmp_path / "unpacked")
    if rankings := list(folder.rglob("ranking.json")):
        names = [row["name"] for path in rankings for row in read_valid(path)["ranking"]]
        for form in "csv", "text", "markdown", "html":
            report = assay("report", bundle, "--format", form).stdout
            assert names and all(name in report for name in names)
        return
    records = [read_valid(path) for path in folder.rglob("record.json")]
    rows = list(csv.DictReader(assay("report", bundle, "--format", "csv").stdout.splitlines()))
    reported = [(row["name"], row["verdict"]) for row in rows if row["verdict"] not in ("skipped", "unaffected")]
    assert records and sorted(reported) == sorted((each["workload"]["name"], each["verdict"]) for each in records)
    for form in "text", "markdown", "html":
        report = assay("report", bundle, "--format", form).stdout
        assert all(heading(record) in report.lower() for record in records)


@each_release
@pytest.mark.parametrize("options, expected", [
    (["--format", "folded"], "digest"), (["--format", "speedscope"], "digest"), (["--format", "coz"], "entries"),
    (["--format", "trace"], "opened"), (["--view", "alloc"], "post")], ids=str)
def test_stored_profiles_export(assay, release, options, expected):
    assert expected in assay("report", release / "profiles.zip", *options).stdout


@each_release
def test_stored_gates_make_the_same_history(assay, release):
    def steps(history):
        return {each["name"]: [point["step"] for point in each["points"] if "step" in point]
                for each in history["workloads"]}

    stored = steps(read_valid(release / "history.json"))
    assert all(stored.values()) and len(stored) == {"0.1": 3, "0.2": 4}[release.name]
    again = assay("history", release / "gate.zip", "--all-commits", "--format", "json")
    assert steps(json.loads(again.stdout)) == stored


@each_release
def test_a_stored_marks_file_imports(assay, release):
    assay("import", release / "marks.csv")
    assert {row["name"]: row["n"] for row in assay.record()["timeline"]["series"]}["post"] == 200


def test_every_format_has_a_sample_that_fits_its_schema(tmp_path):
    folders = [*RELEASES, *(unpacked(bundle, tmp_path / str(index)) for index, (bundle, _) in enumerate(BUNDLES))]
    files = [path for folder in folders for path in folder.rglob("*.json")]
    sampled = {read_valid(path)["schema"] for path in files if "schema" in json.loads(path.read_text())}
    formats = {json.loads(path.read_text())["title"] for path in SOURCE.glob("schemas/*.schema.json")}
    # Signatures follow others' formats and are verified above. The manifests of `validate` come with each release.
    assert sampled == {name for name in formats if name.startswith("assay.")} - {"assay.truth/1"}
    assert {"calls.bin", "source.patch"} <= {path.name for path in tmp_path.rglob("*")}


@each_release
def test_no_public_name_is_gone(release):
    released = set((release / "names.txt").read_text().splitlines())
    assert "assay compare --against" in released
    assert sorted(released - public_names()) == []


@each_release
def test_a_project_written_for_it_still_builds_measures_and_replays(assay, tmp_path, prefix, release):
    project = Project(tmp_path, prefix)
    shutil.copytree(release / "project", project.source, dirs_exist_ok=True)
    project.configure("-DCMAKE_BUILD_TYPE=Release")
    project.make()
    run = project.ctest(options="--pairs 10")
    assert run.code == 0, run.output
    assert run.cases == dict.fromkeys(CASES[release.name], "passed")

    (tmp_path / "clone").mkdir()
    (tmp_path / "clone/build").symlink_to(project.build)
    assay("replay", "--yes", "--other-programs", "--working-directory", tmp_path / "clone", release / "duet.zip",
          expect=(0, 1, 4))
    (original,) = map(read_valid, unpacked(release / "duet.zip", tmp_path / "duet").rglob("record.json"))
    assert assay.record()["replay"]["original"] == original["comparison"]["ratio"]["estimate"]
    assay("verify", assay.out)
