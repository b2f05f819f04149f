"""--min-speedup and --precision through the command line, CTest and the reports. The gates are on counts."""
import csv
import io

import pytest

from cmake_project import COST, costed_project, workloads
from driver import BUILD, codes, read_valid
from git_project import WORK, Project, codec
from made_up_evidence import comparison, store
from workloads import line

RIVALS = BUILD / "tests/variants/rivals"
GATE = "--pairs 4 --profile none --warmups 0"


@pytest.mark.parametrize("options, message", [
    ("--min-speedup 10", "not a percentage"),
    ("--min-speedup 0%", "not between 0% and 100%"),
    ("--min-speedup 200%", "twice as fast is 50%"),
    ("--precision 0%", "not between 0% and 100%"),
    ("--min-speedup 10% --max-slowdown 2%", "exclude each other"),
    ("--precision 1% --pairs 10", "exclude each other"),
])
def test_bad_options_are_refused_before_anything_runs(assay, options, message):
    assert message in assay("compare", *options.split(), "true", "true", expect=2).stderr
    assert not assay.out.exists()


def test_a_run_cannot_claim_a_gain(assay):
    assert "needs a baseline" in assay("run", "--min-speedup", "10%", "--", "true", expect=2).stderr


@pytest.mark.parametrize("work, code, heading", [(80, 0, "better"), (95, 1, "regression")])
def test_a_claim_gives_the_exit_code_and_verifies_and_replays(assay, work, code, heading):
    result = assay("compare", "--min-speedup", "10%", "--precision", "1%", *WORK, "echo work 100", f"echo work {work}",
                   expect=code)
    assert result.stdout.startswith(heading) and "at least 10% lower" in result.stdout
    record = assay.record()
    assert record["comparison"]["min_speedup"] == 0.1 and record["comparison"]["reached_precision"] == 0
    assay("verify", assay.out)
    assay("replay", assay.out, "--yes", "--pairs", "5", "--out", "again", expect=(0, 4))
    assert assay("report", "again").stdout.startswith(heading)


def test_a_gain_is_headed_faster_in_every_report_and_stored_as_a_pass(assay):
    store(assay.out, [comparison("decode", 0.8)])
    assert assay.record()["verdict"] == "pass"
    text = assay("report", assay.out).stdout
    assert text.startswith("faster") and "1.25 times as fast" in text and "checksum" in text
    markdown = assay("report", assay.out, "--format", "markdown").stdout
    assert "Faster: the candidate is faster (-20" in markdown.splitlines()[0]
    assert '<span class="badge">faster</span>' in assay("report", assay.out, "--format", "html").stdout
    (row,) = csv.DictReader(io.StringIO(assay("report", assay.out, "--format", "csv").stdout))
    assert (row["verdict"], row["change"]) == ("pass", "faster")


def test_under_ctest_only_a_shown_gain_passes(tmp_path, prefix):
    project = costed_project(tmp_path, prefix)
    (project.source / "same.txt").write_text("cost 5\n")
    same = COST.replace("cost.txt", "same.txt")
    project.write(workloads(gains=f"{COST} MIN_SPEEDUP 10%", short=f"{COST} MIN_SPEEDUP 30% ON_INCONCLUSIVE SKIP",
                            same=f"{same} MIN_SPEEDUP 10%", plain=f"{same} MAX_SLOWDOWN 5% PRECISION 1%")).commit()
    project.configure()
    (project.source / "cost.txt").write_text("cost 80\n")

    run = project.ctest(options=GATE, ASSAY_BASELINE="HEAD", ASSAY_ONLY_AFFECTED="1")
    assert run.cases == {"gains": "passed", "short": "failed", "same": "failed", "plain": "passed"}, run.output
    assert "better      gains" in run.outputs["gains"]
    assert {"name": "same", "doubt": {"kind": "claim", "subject": ""}} in run.suite["reach"]["affected"]

    undecided = project.ctest("-R", "short", options="--pairs 1 --warmups 0 --max-slowdown 5%", ASSAY_BASELINE="HEAD")
    assert (undecided.cases, undecided.records["short"]["verdict"]) == ({"short": "failed"}, "inconclusive")
    claimed = project.ctest("-R", "plain", options=GATE + " --min-speedup 1%", ASSAY_BASELINE="HEAD")
    assert claimed.records["plain"]["verdict"] == "regression"

    alone = project.ctest("-R", "gains|plain", options=GATE)
    assert alone.cases == {"gains": "skipped", "plain": "passed"} and "not checked" in alone.outputs["gains"]
    forgotten = project.ctest(options=GATE + " --min-speedup 1%")
    assert forgotten.code != 0 and "set ASSAY_BASELINE" in forgotten.output

    refused = project.write(workloads(a=f"{COST} MIN_SPEEDUP 10% MAX_SLOWDOWN 2%")).configure(check=False)
    assert refused.returncode != 0 and "exclude each other" in " ".join(refused.stdout.split())


def test_claims_hold_across_shards_and_within_a_suites_time(assay, tmp_path, prefix):
    project = costed_project(tmp_path, prefix)
    project.write(workloads(a=f"{COST} MIN_SPEEDUP 10%", b=f"{COST} MIN_SPEEDUP 30%")).commit()
    project.configure()
    (project.source / "cost.txt").write_text("cost 80\n")
    for shard in ("1/2", "2/2"):
        project.ctest(options=GATE, ASSAY_BASELINE="HEAD", ASSAY_SHARD=shard)
    assay("merge", project.evidence, expect=1)
    rows = read_valid(next(assay.out.rglob("suite.json")))["cases"]
    assert [(row["name"], row["verdict"], row["min_speedup"]) for row in rows] == [
        ("b", "regression", 0.3), ("a", "pass", 0.1)]

    for claim, code in ("10%", 0), ("60%", 1):
        assay("compare", "--gbench", "--metric", "counter:steps", "--filter", "/500$", "--suite-time", "5m",
              "--min-speedup", claim, "--profile", "none", "--out", claim, line(RIVALS, 2), RIVALS, expect=code)


def test_a_new_case_cannot_show_a_gain(assay, tmp_path):
    project = Project(tmp_path / "project", {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.22)\n"
                                             "project(p NONE)\nenable_testing()\nadd_test(old echo work 100)\n"})
    lists = project.folder / "CMakeLists.txt"
    lists.write_text(lists.read_text() + "add_test(new echo work 1)\n")
    assay("compare", "--against", "HEAD", "-B", project.configure(), "--tests", "new", "--min-speedup", "10%", *WORK,
          "--pairs", "4", expect=4)
    assert "gain_without_baseline" in codes(assay.record())


def test_bisect_finds_the_commit_that_brought_a_gain(assay, tmp_path):
    project = Project(tmp_path / "project")
    project.configure()
    commits = [project.commit({"codec.c": codec(work)}) for work in (70, 69)]
    result = assay("bisect", project.first, "main", "-B", project.build, "--target", "bench", *WORK,
                   "--min-speedup", "10%")
    assert f"first fast commit: {commits[0]}" in result.stdout
