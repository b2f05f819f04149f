"""--only-affected, from the command line and under ctest, and what the other commands make of its evidence.

One project serves all tests. Its program prints how much work it does, so the verdicts do not depend on the machine.
"""
import csv
import hashlib
import io
import json
import os
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from cmake_project import Project, Run, execute
from driver import Assay, read_valid
from workloads import shard_of

TOOL = """#include <stdio.h>
__attribute__((noipa)) int decode(void) { return %d; }
__attribute__((noipa)) int encode(void) { return 50; }
__attribute__((noipa)) int spare(void) { return %d; }
int main(int argc, char** argv) {
  printf("work %%d\\n", argv[1][0] == 'd' ? decode() : argv[1][0] == 'e' ? encode() : spare());
}
"""
METRIC = "output:work ([0-9]+)"
LISTS = f"""add_executable(tool tool.c)
add_test(NAME decodes COMMAND tool d)
add_test(NAME encodes COMMAND tool e)
assay_add_workload(NAME decode COMMAND tool d METRIC "{METRIC}")
assay_add_workload(NAME encode COMMAND tool e METRIC "{METRIC}")
assay_add_workload(NAME again COMMAND tool e METRIC "{METRIC}" ONLY_AFFECTED)
assay_add_workload(NAME retuned COMMAND tool e METRIC "{METRIC}" MAX_SLOWDOWN %s)
"""
FLAGS = "--pairs 4 --profile none --warmups 0"


@dataclass
class Gated:
    """The last commit slows `decode`, edits `spare`, which no case runs, and changes one registration."""
    project: Project
    variables: dict[str, str]

    def ctest(self, *arguments: str, **variables: str) -> Run:
        shutil.rmtree(self.project.evidence, ignore_errors=True)
        settings = {"ASSAY_BASELINE": "HEAD~1", "ASSAY_ONLY_AFFECTED": "1", **self.variables, **variables}
        return self.project.ctest(*arguments, options=FLAGS, **settings)

    def keep(self, folder: Path) -> Path:
        return Path(shutil.copytree(self.project.evidence, folder, dirs_exist_ok=True))

    def compare(self, assay: Assay, *arguments: str, expect: int = 0) -> str:
        return assay("compare", "--against", "HEAD~1", "-B", self.project.build, "--only-affected", "--metric", METRIC,
                     *FLAGS.split(), *arguments, expect=expect, env={**os.environ, **self.variables}).stdout


@pytest.fixture(scope="module")
def gated(tmp_path_factory: pytest.TempPathFactory, prefix: Path) -> Gated:
    folder = tmp_path_factory.mktemp("affected")
    project = Project(folder, prefix)
    for work, tolerance in (100, "2%"), (150, "3%"):
        (project.source / "tool.c").write_text(TOOL % (work, work + 1))
        project.write(LISTS % tolerance, "C").commit()
    project.configure("-DCMAKE_BUILD_TYPE=Release")
    project.make()
    return Gated(project, {"XDG_CACHE_HOME": str(folder / "cache"), "ASSAY_LOCK_FILE": str(folder / "lock")})


@pytest.fixture(scope="module")
def whole(gated: Gated, tmp_path_factory: pytest.TempPathFactory) -> tuple[Run, Path]:
    return gated.ctest(), gated.keep(tmp_path_factory.mktemp("whole"))


def names(rows: list[dict]) -> list[str]:
    return sorted(row["name"] for row in rows)


def test_ctest_measures_what_the_commit_reaches_and_passes_the_rest(whole: tuple[Run, Path]) -> None:
    run, evidence = whole
    assert run.cases == {"decode": "failed", "encode": "passed", "again": "passed", "retuned": "passed"}, run.output
    assert sorted(run.records) == ["decode", "retuned"] and names(run.suite["unaffected"]) == ["again", "encode"]
    assert run.suite["skipped"] == [] and run.suite["verdict"] == "regression"
    assert {record["identity"]["suite_size"] for record in run.records.values()} == {2}
    reach = run.suite["reach"]
    assert {row["name"]: row.get("function") or row["doubt"]["subject"] for row in reach["affected"]} == {
        "decode": "decode", "retuned": "registration"}
    assert reach["unrun_edits"] == [{"name": "spare", "file": "tool.c", "line": 4}]
    assert [row["code"] for row in reach["limitations"]] == ["paths_that_ran"]
    assert run.suite["unaffected"][1]["grounds"] in run.outputs["encode"]
    assert "2 unaffected" in run.output and "spare  tool.c:4" in run.output
    facts = next(evidence.rglob("reach.json"))
    read_valid(facts)
    assert str(evidence.parents[0]) not in facts.read_text()


def test_a_selection_or_a_stop_is_judged_by_what_it_proves(gated: Gated, assay: Assay) -> None:
    one = gated.ctest("-R", "^encode$")
    assert one.code == 0 and sorted(one.suite["skipped"]) == ["decode", "retuned"], one.output
    fixtures_alone = gated.ctest("-R", "^assay:")
    assert fixtures_alone.outcomes["assay:close"] == "failed" and fixtures_alone.suite is None

    execute("ctest", "-R", "^encode$", "--fixture-exclude-cleanup", "assay_run", cwd=gated.project.build,
            env={**os.environ, **gated.variables, "ASSAY_BASELINE": "HEAD~1", "ASSAY_ONLY_AFFECTED": "1"})
    assert "incomplete" in assay("verify", gated.project.evidence, expect=4).stdout


def test_a_retry_keeps_the_regression_beside_the_unaffected_cases(gated: Gated) -> None:
    assert gated.ctest("-R", "code$").cases == {"decode": "failed", "encode": "passed"}
    retry = gated.ctest("--rerun-failed")
    assert retry.cases == {"decode": "failed"} and not retry.records
    assert retry.suite["unmeasured"] == ["decode"] and retry.suite["verdict"] == "inconclusive"


def test_the_keyword_selects_for_its_registration_and_the_variable_overrides_it(gated: Gated) -> None:
    by_keyword = gated.ctest("-R", "^(again|encode)$", ASSAY_ONLY_AFFECTED="")
    assert list(by_keyword.records) == ["encode"] and names(by_keyword.suite["unaffected"]) == ["again"]
    assert list(gated.ctest("-R", "^again$", ASSAY_ONLY_AFFECTED="0").records) == ["again"]
    no_baseline = gated.ctest("-R", "^again$", ASSAY_BASELINE="")
    assert list(no_baseline.records) == ["again"] and "every case is measured" in no_baseline.outputs["assay:open"]


def test_shards_survey_their_share_and_merge_to_the_whole(gated: Gated, whole: tuple[Run, Path], assay: Assay) -> None:
    for index in 1, 2:
        gated.ctest(ASSAY_SHARD=f"{index}/2")
        (survey,) = read_valid(next(gated.keep(assay.folder / f"shards/{index}").rglob("reach.json")))["surveys"]
        assert names(survey["cases"]) == sorted(name for name in whole[0].cases if shard_of(name, 2) == index)
    assay("merge", "--as-ctest", "shards", expect=1)
    assay("verify", assay.out)
    merged, single = read_valid(next(assay.out.rglob("suite.json"))), whole[0].suite
    assert names(merged["unaffected"]) == names(single["unaffected"]) and merged["skipped"] == []
    assert [merged["reach"][key] for key in ("unrun_edits", "untraced")] == [single["reach"]["unrun_edits"], 0]


def test_the_command_line_selects_among_tests(gated: Gated, assay: Assay) -> None:
    assert "1 regression, 1 unaffected" in gated.compare(assay, "--tests", "codes$", expect=1)
    assert assay.record()["workload"]["name"] == "decodes"
    declined = assay("replay", assay.out, expect=2, input="n", env={**os.environ, **gated.variables})
    assert "1 unaffected case" in declined.stderr
    assert "'encodes' was unaffected" in assay("report", assay.out, "--case", "encodes", expect=2).stderr


def test_a_budget_is_measured_and_an_unaffected_run_is_evidence_without_records(gated: Gated, assay: Assay) -> None:
    target = "--target", "tool", "--name", "<b>encode", "--", "e"
    assert "a budget" in gated.compare(assay, "--budget", "peak_rss<1KiB", *target, expect=1)
    assert gated.compare(assay, *target).startswith("pass") and len(assay.records()) == 1

    assert "spare" in assay("pack", assay.out, "--list").stdout
    assay("pack", assay.out, "--output", "bundle.zip")
    assert sorted(Path(name).name for name in zipfile.ZipFile("bundle.zip").namelist()) == ["reach.json", "suite.json"]
    execute("openssl", "genpkey", "-algorithm", "ed25519", "-out", "key.pem")
    assay("sign", "bundle.zip", "--key", "key.pem")
    verified = assay("verify", "bundle.zip", "--key", "key.pem").stdout
    assert "not measured: 1 case" in verified and "Not evidence" not in verified

    def report(name: str) -> str:
        return assay("report", "bundle.zip", "--format", name).stdout

    for name in "text", "markdown", "html":
        assert "1 case reaches no change" in report(name) and "tool.c:4" in report(name)
    assert "Pass: 1 case unaffected" in report("markdown") and "<b>encode" not in report("html")
    assert [(row["name"], row["verdict"]) for row in csv.DictReader(io.StringIO(report("csv")))] == [
        ("<b>encode", "unaffected")]
    assert json.loads(report("bmf")) == {}
    for command in ("report", "bundle.zip", "--format", "folded"), ("replay", "bundle.zip"):
        assert "were unaffected" in assay(*command, expect=2).stderr

    (workload,) = json.loads(assay("history", "bundle.zip", "--format", "json").stdout)["workloads"]
    assert workload["metric"] == METRIC and workload["points"][1]["total"] == {"estimate": 1, "low": 1, "high": 1}


def test_verify_refuses_facts_of_another_commit_than_the_records(whole: tuple[Run, Path], assay: Assay) -> None:
    (folder,) = Path(shutil.copytree(whole[1], assay.out)).glob("*/")
    assay("verify", folder)
    suite = read_valid(folder / "suite.json")
    commit = suite["reach"]["source"]["source_commit"]
    facts = (folder / "reach.json").read_text().replace(commit, "0" * 40)
    (folder / "reach.json").write_text(facts)
    suite["reach"]["sha256"] = hashlib.sha256(facts.encode()).hexdigest()
    (folder / "suite.json").write_text(json.dumps(suite).replace(commit, "0" * 40))
    assert "of other commits" in assay("verify", folder, expect=1).stdout


def test_it_needs_a_baseline_that_assay_builds(assay: Assay) -> None:
    compare = "compare", *FLAGS.split(), "--metric", METRIC, "echo work 1", "echo work 1"
    assert "goes with --against" in assay(*compare, "--only-affected", expect=2).stderr
    assert "every case is measured" in assay(*compare, env={**os.environ, "ASSAY_ONLY_AFFECTED": "1"}).stderr
    assert "set it to 1 or 0" in assay(*compare, expect=2, env={**os.environ, "ASSAY_ONLY_AFFECTED": "yes"}).stderr
