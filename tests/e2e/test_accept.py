"""Accepting a change, from the failing gate to its history. Each workload prints its cost, so no clock is involved."""
import csv
import io
import json
import os
import re
import shlex

import pytest

from cmake_project import COST, costed_project, execute, workloads
from driver import read_valid
from scripted_benchmarks import SKIP, write_benchmarks

BRIEF = "--pairs 4 --profile none --warmups 0"
TWO_COSTS = [*BRIEF.split(), "--metric", "output:cost ([0-9]+)", "echo cost 100", "echo cost 112"]
SCRIPTED = """add_executable(bench IMPORTED)
set_target_properties(bench PROPERTIES IMPORTED_LOCATION "${CMAKE_CURRENT_SOURCE_DIR}/bench")
assay_add_benchmarks(bench METRIC counter:work)
"""


@pytest.fixture
def project(tmp_path, prefix):
    return costed_project(tmp_path, prefix)


def commit(project, message, cost=None):
    if cost:
        (project.source / "cost.txt").write_text(f"cost {cost}\n")
    git = ["git", "-C", project.source, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    execute(*git, "add", "-A")
    execute(*git, "commit", "--allow-empty", "-qm", message)
    return execute(*git, "rev-parse", "HEAD").stdout.strip()


def gate(project, baseline, *arguments, **variables):
    return project.ctest(*arguments, options=BRIEF, ASSAY_BASELINE=baseline, **variables)


def trailers_in(output):
    return sorted(set(re.findall(r"^Assay-Accept: .*(?:\n  .*intended$)?", output, re.MULTILINE)))


def test_the_printed_trailers_pass_this_change_and_no_later_one(project, assay):
    old = "old" + "_format" * 9  # too long for a trailer of one line
    kept = {'"sort<int*, 8> [a]"': COST}
    project.write(workloads(**kept, **{old: COST})).commit()
    project.write(workloads(**kept)).configure()
    commit(project, "Check every index", cost=112)
    failed = gate(project, "HEAD~1")
    pasted = trailers_in(failed.output)
    assert failed.code != 0 and pasted == [r'Assay-Accept: "sort<int\*, 8> [a]" 12% the slowdown is intended',
                                           f"Assay-Accept: {old} removed the removal\n  is intended"]

    accepting = commit(project, "Accept it\n\n" + "\n".join(pasted))
    run = gate(project, "HEAD~2")
    assert (run.code, run.suite["verdict"], run.suite["removed"]) == (0, "pass", [old]), run.output
    assert [(each["name"], each.get("limit"), each["commit"]) for each in run.suite["review"]["accepted"]] == [
        (old, None, accepting), ("sort<int*, 8> [a]", 0.12, accepting)]
    assert "the slowdown is intended" in run.output and not trailers_in(run.output)
    folder = project.evidence / run.suite["run_id"]
    for report_format in ("text", "markdown", "html", "csv"):
        report = " ".join(assay("report", folder, "--format", report_format).stdout.split())
        assert accepting[:10] in report and "slowdown is intended" in report and "removal is intended" in report
    assay("verify", folder)

    commit(project, "Slower again", cost=125)
    later = gate(project, "HEAD~1")
    assert later.code != 0 and "review" not in later.suite, later.output
    history = assay("history", project.evidence, "--fail-on-drift", cwd=project.source).stdout
    assert re.search(r"^  regression .* sort<", history, re.MULTILINE) and "Accepted: At " + accepting[:10] in history


def test_a_weakened_gate_is_shown_though_its_case_is_not_measured(project, assay):
    project.write(workloads(a=COST + ' BUDGET "output<200"', b=COST)).commit()
    project.write(workloads(a=COST + " MAX_SLOWDOWN 50%", b=COST)).configure()
    run = project.ctest("-R", "^b$", options=BRIEF + " --max-slowdown 3%", ASSAY_BASELINE="HEAD")
    assert run.code == 0 and [(each["keyword"], each["before"], each.get("after")) for each in run.suite["review"][
        "weakened_gates"]] == [("MAX_SLOWDOWN", "2%", "50%"), ("BUDGET", "output<200", None)]
    for text in (run.output, *(assay("report", project.evidence, "--format", name).stdout
                               for name in ("text", "markdown", "html"))):
        assert "MAX_SLOWDOWN goes from 2% to 50%" in text and "is dropped" in text


def test_a_change_cannot_turn_trailers_on_for_itself(project):
    (project.source / ".assayconfig").write_text("[accept]\ntrailers = false\n")
    project.write(workloads(a=COST)).commit()
    project.configure()
    (project.source / ".assayconfig").unlink()
    commit(project, "Slower\n\nAssay-Accept: a 20% why", cost=112)
    run = gate(project, "HEAD~1")
    assert run.code != 0 and "turns trailers back on" in run.output and "--accept 'a 12% " in run.output, run.output
    assert [each["cause"] for each in run.suite["review"]["ignored_trailers"]] == ["turned_off"]
    assert gate(project, "HEAD~1", "--rerun-failed", ASSAY_ACCEPT="b 5% none\r\na 12% agreed\r\n").code == 0


def test_a_malformed_trailer_stops_the_gate_before_anything_is_built(project, tmp_path):
    project.write(workloads(a=COST)).commit()
    project.configure()
    malformed = commit(project, "Slower\n\nAssay-Accept: a 20 why")
    run = gate(project, "HEAD~1")
    assert run.outcomes["assay:open"] == "failed" and f"commit {malformed[:10]} Slower has a malformed" in run.output
    assert not (tmp_path / "cache/assay/baselines").exists()


def test_shards_merge_with_a_case_that_the_candidate_skips(project, assay):
    write_benchmarks(project.source / "bench", a="", b="", c="")
    project.write(SCRIPTED).commit()
    write_benchmarks(project.source / "bench", a="", b=SKIP, c="")
    project.configure()
    commit(project, "Skip b\n\nAssay-Accept: bench/b removed unused\nAssay-Accept: bench/x 5% mistyped")
    assert [gate(project, "HEAD~1", ASSAY_SHARD=shard).code for shard in ("1/2", "2/2")] == [0, 0]
    assert "matches no case" in assay("merge", project.evidence).stdout
    suite = read_valid(*assay.out.glob("*/suite.json"))
    assert (suite["verdict"], suite["removed"], len(suite["review"]["acceptances"])) == ("pass", ["bench/b"], 2)
    assay("verify", assay.out)


def test_without_commits_the_printed_option_passes_and_is_replayed(assay):
    output = assay("compare", "--out", "failed", *TWO_COSTS, expect=1).stdout
    (option,) = re.findall(r"^--accept .*", output, re.MULTILINE)
    assay("compare", *shlex.split(option), *TWO_COSTS)
    assay("replay", assay.out, "--yes", "--out", "again")
    (replayed,) = (assay.folder / "again").rglob("record.json")
    assert read_valid(replayed)["accepted"] == assay.record()["accepted"] and "commit" not in assay.record()["accepted"]
    assay("verify", "again")
    assay("compare", "--accept", "* 900% any", *TWO_COSTS[:-1], "false", expect=3)


def test_the_reason_is_a_users_text_and_verify_covers_it(assay):
    reason = "=<img src=x> @someone knows hunter2abcd"
    assay("compare", "--accept", "* 15% " + reason, *TWO_COSTS, env={**os.environ, "SERVICE_TOKEN": "hunter2abcd"})
    assert not any(b"hunter2abcd" in path.read_bytes() for path in assay.out.rglob("*") if path.is_file())
    assert "<img" not in assay("report", assay.out, "--format", "html").stdout
    assert "`@someone`" in assay("report", assay.out, "--format", "markdown").stdout
    (row,) = csv.DictReader(io.StringIO(assay("report", assay.out, "--format", "csv").stdout))
    assert (row["accepted"], row["accepted_reason"]) == ("15%", "'=<img src=x> @someone knows ${SECRET}")

    for name, forge in (("record.json", lambda record: record["accepted"].update(reason="another")),
                        ("suite.json", lambda suite: suite["review"]["accepted"].clear()),
                        ("suite.json", lambda suite: suite["review"]["acceptances"].clear()),
                        ("suite.json", lambda suite: suite.pop("review"))):
        (path,) = assay.out.rglob(name)
        original = path.read_text()
        document = json.loads(original)
        forge(document)
        path.write_text(json.dumps(document))
        assay("verify", assay.out, expect=1)
        path.write_text(original)
