"""`assay validate` and its workloads. Whether the predictions hold depends on timing, and is not tested here."""
import json
import os
import shutil
import signal
import subprocess

import pytest

from driver import ASSAY, BUILD, read_valid, records_under

TRUTH = BUILD / "lib/assay/truth"
MANIFESTS = sorted(TRUTH.glob("*.json"))
EXIT_CODES = {"pass": 0, "fail": 1, "not_run": 3, "inconclusive": 4}


def truth(*arguments):
    return subprocess.run([TRUTH / "assay_truth", *map(str, arguments)], capture_output=True, text=True)


def result_under(folder):
    (path,) = folder.glob("assay-validation/*/validation.json")
    return read_valid(path), path.parent


def timed_checks(validation):
    return [check for check in validation["checks"] if check["check"] != "statistics"]


class Installation:
    """A copy of Assay whose ground truth a test may damage."""

    def __init__(self, folder):
        self.folder = folder
        self.truth = folder / "moved/lib/assay/truth"
        shutil.copytree(BUILD / "lib/assay", self.truth.parent, ignore=shutil.ignore_patterns("*.a"))
        (folder / "moved/bin").mkdir()
        self.program = shutil.copy(ASSAY, folder / "moved/bin")

    def replace_program(self, script):
        (self.truth / "assay_truth").rename(self.truth / "real")
        (self.truth / "assay_truth").write_text(f"#!/bin/sh\n{script}\n")
        (self.truth / "assay_truth").chmod(0o755)

    def validate(self, *arguments):
        command = [self.program, "validate", "--quick", "--benchmark", "library-time", *arguments]
        return subprocess.run(command, capture_output=True, text=True, cwd=self.folder)


@pytest.fixture
def installation(tmp_path):
    return Installation(tmp_path)


def test_the_manifests_provide_for_every_check():
    manifests = [read_valid(path) for path in MANIFESTS]
    variants = [variant for manifest in manifests for variant in manifest["variants"]]
    assert len({manifest["id"] for manifest in manifests}) == 8
    assert max(manifest["threads"] for manifest in manifests) == 2
    assert max(len(manifest["variants"]) for manifest in manifests) >= 4
    assert {variant["kind"] for variant in variants} == {"function", "line", "wait"}
    assert any(variant.get("decoy") for variant in variants)
    assert any(variant.get("calls_library") for variant in variants)


@pytest.mark.parametrize("path", MANIFESTS, ids=lambda path: path.stem)
def test_each_variant_computes_what_the_base_does(path):
    manifest = json.loads(path.read_text())
    base = truth(manifest["id"], "base", 5)
    assert base.returncode == 0 and base.stdout != truth(manifest["id"], "base", 6).stdout
    for variant in manifest["variants"]:
        assert truth(manifest["id"], variant["name"], 5).stdout == base.stdout
    assert "no such variant" in truth(manifest["id"], "other", 1).stderr


def test_only_the_library_lacks_debug_information():
    def has_lines(name):
        return ".debug_line" in subprocess.check_output(["readelf", "-SW", TRUTH / name], text=True)

    assert has_lines("assay_truth") and not has_lines("libassay_truth_digest.so")


def test_a_moved_installation_measures_and_its_records_back_the_result(assay, installation):
    run = installation.validate()
    validation, folder = result_under(assay.folder)
    assert run.returncode == EXIT_CODES[validation["outcome"]], run.stderr
    assert [(check["check"], check.get("subject")) for check in timed_checks(validation)] == [
        ("prediction", "body"),
        ("prediction", "header"),
        ("overhead", None),
        ("library_attribution", "body"),
        ("library_attribution", "header"),
    ]
    assert {check["outcome"] for check in validation["checks"] if check["check"] == "statistics"} == {"pass"}
    assert all(check["finding"] in run.stdout for check in validation["checks"])

    (workload,) = validation["workloads"]
    source = (TRUTH / "library_time.cpp").read_text().splitlines()
    for variant in workload["variants"]:
        assert f"for_{variant['name']});" in source[int(variant["source"].split(":")[1]) - 1]
        ratio = read_valid(folder / variant["record"] / "record.json")["comparison"]["ratio"]
        assert variant["measured"]["saved_percent"]["estimate"] == pytest.approx(100 * (1 - ratio["estimate"]))
    overhead = read_valid(folder / workload["overhead_record"] / "record.json")
    assert (overhead["causal"]["experiments"], overhead["paired_execution"]["metric"]) == (0, "zone:run")
    assert len(records_under(folder)) == 4
    assay("verify", folder)


def test_a_workload_that_crashes_passes_nothing(assay, installation):
    installation.replace_program("exit 7")
    run = installation.validate("--format", "json")
    validation, _ = result_under(assay.folder)
    assert run.returncode == 3 and json.loads(run.stdout) == validation
    for check in timed_checks(validation):
        assert check["outcome"] == "not_run" and "exited with code 7" in check["finding"]


def test_a_variant_that_computes_something_else_is_no_truth(assay, installation):
    installation.replace_program('[ "$ASSAY_TIMELINE" = off ] && exit 1; [ -n "$ASSAY_PROBE_TOOL" ] && exit 1\n'
                                 'echo "$2"; exec "$(dirname "$0")/real" "$1" "$2" 1')
    assert installation.validate().returncode == 3
    for variant in result_under(assay.folder)[0]["workloads"][0]["variants"]:
        assert "different standard output" in variant["problem"] and "measured" not in variant


def test_two_threads_are_not_checked_on_one_core(assay):
    core = min(os.sched_getaffinity(0))
    assay("validate", "--benchmark", "pipeline", expect=3, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert {check["finding"] for check in timed_checks(result_under(assay.folder)[0])} == {"it needs 2 cores"}


def test_an_interruption_keeps_the_result_and_passes_nothing(assay):
    with subprocess.Popen([ASSAY, "validate"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as run:
        assert run.stderr.readline().startswith("[1/8]")
        run.send_signal(signal.SIGTERM)
        table, _ = run.communicate()
    validation, _ = result_under(assay.folder)
    assert run.returncode == -signal.SIGTERM and "not run" in table and len(validation["workloads"]) == 8
    assert {check["outcome"] for check in timed_checks(validation)} == {"not_run"}


def test_bad_usage_measures_nothing(assay):
    assert "Did you mean pipeline?" in assay("validate", "--benchmark", "pipelin", expect=2).stderr
    assert "text or json" in assay("validate", "--format", "html", expect=2).stderr
    assert "perff" in assay("validate", "--engine", "perff", expect=2).stderr
    assert not (assay.folder / "assay-validation").exists()


@pytest.mark.parametrize(
    "old, new, complaint",
    [
        ('"name": "body"', '"name": "bodies"', 'has no ASSAY_ZONE("bodies")'),
        ('"items": 52', '"items": 0', "items is not from 1"),
        ('"items": 52', '"items": 52, "expected": 1', "expected: is not in the schema"),
        ("assay.truth/1", "assay.truth/2", "upgrade Assay"),
    ],
)
def test_a_damaged_manifest_is_named(installation, old, new, complaint):
    manifest = installation.truth / "library_time.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    run = installation.validate()
    assert run.returncode == 2 and "library_time.json" in run.stderr and complaint in run.stderr
