"""What `assay ci verdict` and `assay ci comment` publish, of made-up evidence, and how they meet the APIs' limits."""
import json
import os
import shutil
import time
import zipfile

import pytest

import made_up_evidence as made_up
from ci_runners import github_variables, gitlab_variables, pull_request_event, workflow_commands
from ci_services import BOT, READ_TOKEN, USER, USER_TOKEN, WRITE_TOKEN, Service, leave_the_real_service
from driver import Assay

COMMIT = "c" * 40
MARKER = "<!-- assay: assay -->"
NAME = "a,b: 5% ::error::x @someone"


def store_shard(work, cases):
    """As `assay ci gate` leaves it."""
    (file,) = made_up.store(work / "shards/1", cases).glob("*/suite.json")
    suite = json.loads(file.read_text())
    suite["sharding"] = {
        "count": 1, "shards": [{"index": 1, "run_id": suite["run_id"], "started_at": "2025-01-01T12:00:00.000Z"}],
        "source_commit": "1a2b" * 10, "compares": True, "cases": sorted(row["name"] for row in suite["cases"]),
        "ctest": {"tolerated": [], "needs_decision": True}}
    file.write_text(json.dumps(suite))
    (work / "shards/1/outcome.json").write_text('{"ending": "passed", "baseline": "of_change"}')


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    """Two cases got slower at one line, and a third got faster."""
    folder = tmp_path_factory.mktemp("measured")
    store_shard(folder / "assay-ci", [made_up.comparison(NAME, 1.3), made_up.comparison("less", 1.2),
                                      made_up.comparison("gain", 0.9)])
    Assay(folder)("ci", "verdict", expect=1, env={"GITLAB_CI": "true"})
    return folder / "assay-ci"


@pytest.fixture
def service(monkeypatch, measured, tmp_path):
    leave_the_real_service(monkeypatch)
    shutil.copytree(measured, tmp_path / "assay-ci")
    with Service() as running:
        running.propose(5, COMMIT)
        yield running


def on_github(service, assay, step, *options, event=None, expect=0, **more):
    name, event = event or ("pull_request", pull_request_event(service.proposals[5], "b" * 40))
    variables = {**github_variables(service, assay.folder, name, event, COMMIT), "ASSAY_CI_TOKEN": WRITE_TOKEN, **more}
    return assay("ci", step, *options, env={**os.environ, **variables}, expect=expect).stdout


def on_gitlab(service, assay, step, **more):
    variables = gitlab_variables(service, COMMIT, **{"CI_COMMIT_BRANCH": "topic", "ASSAY_CI_TOKEN": USER_TOKEN, **more})
    return assay("ci", step, env={**os.environ, **variables}).stdout


def run_of(proposal, **changes):
    return "workflow_run", {"workflow_run": {
        "event": "pull_request", "conclusion": "failure", "head_sha": proposal["sha"],
        "head_branch": proposal["source_branch"], "head_repository": proposal["head"]["repo"], **changes}}


def test_the_slowed_line_is_annotated_once_and_the_evidence_beats_a_shard_s_word(service, assay, measured):
    ((level, properties, message),) = workflow_commands(on_github(service, assay, "verdict", expect=1))
    # The changed function of made_up_evidence is the first by name.
    assert (level, properties) == ("error", {"file": "codec.cpp", "line": "10", "title": f"Assay: regression: {NAME}"})
    assert "checksum" in message and (assay.folder / "output").read_text() == "outcome=failed\n"
    (finding,) = json.loads((measured / "result/code-quality.json").read_text())
    assert finding["location"] == {"path": "codec.cpp", "lines": {"begin": 10}} and NAME in finding["description"]


@pytest.mark.parametrize("outcome, code", [("passed", 0), ("failed", 1), ("incomplete", 1), ("nonsense", 1)])
def test_good_evidence_passes_only_if_its_shard_did(service, assay, outcome, code):
    shutil.rmtree(assay.folder / "assay-ci")
    store_shard(assay.folder / "assay-ci", [made_up.comparison("same", 1.0, stacks=None)])
    (assay.folder / "assay-ci/shards/1/outcome.json").write_text(json.dumps({"ending": outcome, "baseline": "none"}))
    on_github(service, assay, "verdict", expect=code)
    assert ("The check passed." in (assay.folder / "summary.md").read_text()) == (code == 0)


@pytest.mark.parametrize("on_service, token, author", [(on_github, WRITE_TOKEN, BOT), (on_github, USER_TOKEN, USER),
                                                       (on_gitlab, USER_TOKEN, USER)])
def test_the_own_comment_is_found_on_a_later_page_past_a_stranger_s_copy(service, assay, on_service, token, author):
    for number in range(260):
        ours = number == 130
        service.add_comment(5, MARKER + " old" if ours or number % 100 == 9 else "chat", *([author] if ours else []))
    before = [comment["body"] for comment in service.comments]
    on_service(service, assay, "comment", ASSAY_CI_TOKEN=token)
    after = [comment["body"] for comment in service.comments]
    assert after == [*before[:130], after[130], *before[131:]] and "Regression" in after[130]
    service.requests.clear()
    on_service(service, assay, "comment", ASSAY_CI_TOKEN=token)
    assert {method for method, _ in service.requests} == {"GET"}


def test_each_named_gate_has_a_comment_of_its_own(service, assay):
    for name in "gcc", "gcc-14", "gcc":
        on_github(service, assay, "comment", "--name", name)
    markers = [comment["body"].split("\n")[0] for comment in service.comments]
    assert markers == ["<!-- assay: gcc -->", "<!-- assay: gcc-14 -->"]


@pytest.mark.parametrize("on_service, status, headers", [
    (on_github, 403, lambda: {"retry-after": 1}),
    (on_github, 403, lambda: {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 1}),
    (on_gitlab, 429, lambda: {"Retry-After": 1})])
def test_a_short_rate_limit_is_waited_for(service, assay, on_service, status, headers):
    refused = []

    def limit(method):
        if method == "POST":
            refused.append(time.monotonic())
            return status, {"message": "rate limit exceeded"}, headers()

    service.mishaps.append(limit)
    on_service(service, assay, "comment")
    assert len(service.comments) == 1 and time.monotonic() - refused[0] >= 1


def test_a_comment_whose_answer_was_lost_is_not_made_twice(service, assay):
    service.loses_answers_to = "POST"
    assert not workflow_commands(on_github(service, assay, "comment")) and len(service.comments) == 1


@pytest.mark.parametrize("answer, variables, cause, requests", [
    ((403, {}, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": 2**40}), {}, "rate limit", 1),
    ((301, {}, {"Location": "/moved"}), {}, "301", 1),
    ((200, b"<html>", {}), {}, "could not be posted", 1),
    (None, {"ASSAY_CI_TOKEN": READ_TOKEN}, "not accessible by integration", 3),
    (None, {"ASSAY_CI_TOKEN": 'x"\nurl = "y'}, "control character", 0),
    (None, {"ASSAY_CI_TOKEN": ""}, "ASSAY_CI_TOKEN is not set", 0),
    (None, {"GITHUB_API_URL": ""}, "GITHUB_API_URL is not set", 0),
])
def test_a_comment_that_cannot_be_posted_is_a_warning(service, assay, answer, variables, cause, requests):
    service.mishaps.append(lambda method: answer)
    ((level, _, message),) = workflow_commands(on_github(service, assay, "comment", **variables))
    assert level == "warning" and cause in message and not service.comments and len(service.requests) == requests


def test_the_token_is_in_neither_curl_s_arguments_nor_its_environment(service, assay, tmp_path):
    spy = tmp_path / "spy/curl"
    spy.parent.mkdir()
    spy.write_text(f"#!/bin/sh\n{{ echo \"$@\"; env; }} >> '{tmp_path}/seen'\nexec {shutil.which('curl')} \"$@\"\n")
    spy.chmod(0o755)
    on_github(service, assay, "comment", PATH=f"{spy.parent}:{os.environ['PATH']}")
    seen = (tmp_path / "seen").read_text()
    assert len(service.comments) == 1 and "--config" in seen and WRITE_TOKEN not in seen


def test_an_older_run_leaves_the_comment_alone(service, assay):
    event = "pull_request", pull_request_event(service.proposals[5], "b" * 40)
    service.propose(5, "d" * 40)
    on_github(service, assay, "comment", event=event)
    on_gitlab(service, assay, "comment")
    assert len(service.requests) == 2 and not service.comments


def test_a_fork_s_pull_request_is_told_by_its_commit_repository_and_branch(service, assay):
    """Its evidence names issue 42, and pull request 5 ends in the same commit."""
    service.propose(42, "d" * 40)
    service.propose(8, COMMIT, "other", "stranger")
    proposal = service.propose(9, COMMIT, "a&head=team:topic", "stranger")
    on_github(service, assay, "comment", event=run_of(proposal, conclusion="cancelled"))
    on_github(service, assay, "comment", event=run_of(proposal, event="push"))
    assert not service.requests
    on_github(service, assay, "comment", event=run_of(proposal))
    assert [comment["on"] for comment in service.comments] == [9]


def test_no_text_of_a_fork_s_artifact_is_posted_unverified(service, assay):
    result = assay.folder / "assay-ci/result"
    (result / "assay-summary.md").write_text("forged")
    on_github(service, assay, "comment")
    assert "Regression" in service.comments[0]["body"] and "forged" not in service.comments[0]["body"]

    with zipfile.ZipFile(result / "assay-evidence.zip") as bundle:
        files = {name: bundle.read(name) for name in bundle.namelist()}
    with zipfile.ZipFile(result / "assay-evidence.zip", "w") as bundle:
        for name, content in files.items():
            bundle.writestr(name, content.replace(b'"conclusion": "', b'"conclusion": "forged '))
    (result / "outcome.json").write_text('{"ending": "passed", "baseline": "of_change"}')
    on_github(service, assay, "comment")
    (comment,) = service.comments
    assert "No verdict" in comment["body"] and "forged" not in comment["body"] and "passed" not in comment["body"]


def test_a_large_suite_fits_in_a_comment(service, assay):
    shutil.rmtree(assay.folder / "assay-ci")
    store_shard(assay.folder / "assay-ci", [made_up.failed_run(f"{number} {'語' * 300}") for number in range(70)])
    assert len(workflow_commands(on_github(service, assay, "verdict", expect=1))) == 10
    assert not workflow_commands(on_github(service, assay, "comment")) and "語" in service.comments[0]["body"]
