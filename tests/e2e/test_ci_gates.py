"""Whole gates: action.yml in the GitHub templates, and the GitLab template."""
import base64
import io
import json
import re
import shutil
import tarfile
import zipfile

import pytest

from ci_runners import TEMPLATES, GitHub, pull_request_event, run_gitlab
from ci_services import READ_TOKEN, REPOSITORY, TOKENS, WRITE_TOKEN, Service, leave_the_real_service
from git_project import Project

LISTS = """cmake_minimum_required(VERSION 3.22)
project(P NONE)
enable_testing()
find_package(Assay REQUIRED)
foreach(name IN ITEMS a b)
  assay_add_workload(NAME ${name} COMMAND cat ${name}.txt INPUTS ${name}.txt METRIC "output:([0-9]+)" PROFILE none)
endforeach()
# Shows what a build can see, and tries to speak to the runner.
execute_process(COMMAND sh -c "env; git config --list --includes" WORKING_DIRECTORY "${CMAKE_SOURCE_DIR}"
                OUTPUT_VARIABLE surroundings)
message("${surroundings}\\n::error::forged\\nand ##[error]forged")
"""


def archive_of(prefix):
    """A link stands for the program, which would take seconds to compress."""
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        link = tarfile.TarInfo("assay-0.2.0-linux-x86_64/bin/assay")
        link.type, link.linkname = tarfile.SYMTYPE, str(prefix / "bin/assay")
        archive.addfile(link)
    return content.getvalue()


@pytest.fixture
def repository(tmp_path):
    """The branch `topic` slows b by 10% and then edits prose. Since it branched, main has made a faster."""
    project = Project(tmp_path / "git" / REPOSITORY,
                      {"CMakeLists.txt": LISTS, ".gitignore": "", **{f"{name}.txt": "100" for name in "ab"}})
    project.main = project.commit({"a.txt": "50"})
    project.git("checkout", "--quiet", "-b", "topic", project.first)
    project.commit({"b.txt": "110"})
    project.topic = project.commit({"README": "text"})
    return project


@pytest.fixture
def service(tmp_path, prefix, monkeypatch):
    leave_the_real_service(monkeypatch)
    with Service(tmp_path / "git", archive_of(prefix)) as running:
        yield running


@pytest.fixture
def github(service, tmp_path):
    return GitHub(service, tmp_path)


def propose(github, repository, commit, workflow=None, owner="team", **options):
    event = pull_request_event(github.service.propose(5, commit, owner=owner), repository.main)
    return github.run(workflow or github.workflow("github.yml"), "pull_request", event, "f" * 40, **options)


def suite_in(result):
    with zipfile.ZipFile(result / "assay-evidence.zip") as bundle:
        (name,) = [name for name in bundle.namelist() if name.endswith("suite.json")]
        suite = json.loads(bundle.read(name))
    assert "diff_sha256" not in suite["sharding"], "the gate's own files count as a change"
    return suite


def ratios_in(result):
    return {row["name"]: round(row["ratio"]["estimate"], 6) for row in suite_in(result)["cases"]}


def assert_no_token_in(log, *folders):
    logins = [f"{user}:{token}" for token in TOKENS for user in ("x-access-token", "gitlab-ci-token")]
    secrets = re.compile(b"|".join([*map(str.encode, TOKENS), *(base64.b64encode(each.encode()) for each in logins)]))
    assert "remote.origin.url=" in log and not secrets.search(log.encode())
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files and not [path for path in files if secrets.search(path.read_bytes())]


def test_a_pull_request_fails_and_then_passes_with_a_trailer(github, repository, service, assay):
    workflow = github.workflow("github.yml")
    del workflow["jobs"]["performance"]["steps"][0]["with"]["persist-credentials"]
    job = propose(github, repository, repository.topic, workflow)
    result = github.artifacts() / "assay-evidence"
    assert not job.succeeded and ratios_in(result) == {"b": 1.1}, job.log
    assert job.summary.startswith("**The check failed.**") and "Regression" in job.summary
    assay(*re.search(r"assay (verify [^`\n]*)", job.summary)[1].split(), cwd=result)
    assert (result / "assay-report.html").exists()
    assert [(name, properties["title"]) for name, properties, _ in job.commands] == [
        ("notice", "Assay"), ("error", "Assay: regression: b")]
    assert "::error::forged" in job.log
    assert job.steps_with_token == ["Find the baseline", "Comment"]
    assert_no_token_in(job.log, job.folder, github.artifacts(), *github.cache.values())
    (comment,) = service.comments
    assert job.summary.strip() in comment["body"] and repository.topic[:10] in comment["body"]

    repository.commit({}, "Explain\n\nAssay-Accept: b 15% checks every index")
    job = propose(github, repository, repository.commit({"README": "more text"}))
    assert job.succeeded and len(github.restored) == 1, job.log
    (comment,) = service.comments
    assert "The check passed." in comment["body"] and "Regression" not in comment["body"]


def test_a_fork_is_gated_without_writing_and_gets_its_comment_from_another_run(github, repository, service):
    job = propose(github, repository, repository.topic, owner="stranger", token=READ_TOKEN)
    assert not job.succeeded and "Regression" in job.summary, job.log
    assert job.steps_with_token == ["Find the baseline"] and not service.requests

    follower = github.workflow("github-comment.yml")
    assert follower[True]["workflow_run"]["workflows"] == [github.workflow("github.yml")["name"]]
    head = service.proposals[5]["head"]
    event = {"workflow_run": {"id": 1, "event": "pull_request", "conclusion": "failure", "pull_requests": [],
                              "head_sha": head["sha"], "head_branch": "topic", "head_repository": head["repo"]}}
    job = github.run(follower, "workflow_run", event, repository.main, token=WRITE_TOKEN)
    assert job.succeeded and "cmake" not in job.log and not github.restored, job.log
    assert "Regression" in service.comments[0]["body"] and "fork's own code" in service.comments[0]["body"]

    event["workflow_run"]["id"] = 1000  # which left no artifact
    assert github.run(follower, "workflow_run", event, repository.main).succeeded
    (comment,) = service.comments
    assert "No verdict" in comment["body"]


def test_the_summary_says_what_is_accepted_and_what_is_beyond_it(github, repository):
    lists = LISTS.replace("ITEMS a b", "ITEMS a b c") + (
        'assay_add_workload(NAME h COMMAND cat h.txt INPUTS h.txt METRIC "output:([0-9]+)" PROFILE none '
        "HIGHER_IS_BETTER)\n")
    repository.main = repository.commit({"CMakeLists.txt": lists, **{f"{name}.txt": "100" for name in "abch"}})
    files = {"a.txt": "101", "b.txt": "110", "c.txt": "150", "h.txt": "0"}
    summary = propose(github, repository, repository.commit(files, "Slow\n\nAssay-Accept: * 20% why")).summary
    assert "2 cases regressed, 1 passed, 1 accepted" in summary
    assert "(1 case: b +10.0%; 1 more within the usual tolerance)" in summary
    assert "`c` reads +50.0%, but is accepted only up to 20%" in summary
    assert "`h` reads -100.0%, a fall that no percentage covers" in summary
    assert re.findall(r"^Assay-Accept: \S+", summary, re.M) == ["Assay-Accept: c"] and "Geometric" not in summary
    assert re.search(r"Chosen to be measured: a \(a file differs: `?[^`)]*a\.txt`?\), b", summary)


def test_a_push_measures_every_case(github, repository, service):
    job = github.run(github.workflow("github.yml"), "push", {"before": repository.first}, repository.topic)
    assert not job.succeeded and not service.requests, job.log
    assert ratios_in(github.artifacts() / "assay-evidence") == {"a": 1, "b": 1.1}


@pytest.mark.parametrize("hiding", [
    "set(CTEST_CUSTOM_TESTS_IGNORE b)", "set_tests_properties(b PROPERTIES DISABLED TRUE)",
    "set_tests_properties(b PROPERTIES FIXTURES_REQUIRED assay_run SKIP_REGULAR_EXPRESSION .)"],
    ids=["ignored", "disabled", "shown as skipped"])
def test_a_case_that_is_hidden_from_ctest_keeps_the_check_red(github, repository, hiding):
    name = "CTestCustom.cmake" if "CUSTOM" in hiding else "hide.cmake"
    lists = LISTS + f"configure_file({name} {name} COPYONLY)\n"
    if name == "hide.cmake":  # after Assay's own script, which adds the tests
        lists += "cmake_language(DEFER CALL set_property DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES hide.cmake)\n"
    job = propose(github, repository, repository.commit({"CMakeLists.txt": lists, name: hiding}))
    assert not job.succeeded and job.summary.startswith("**The check failed.**"), job.log
    is_measured = "SKIP" in hiding
    assert suite_in(github.artifacts() / "assay-evidence")["unmeasured"] == ([] if is_measured else ["b"])
    assert is_measured or "ctest left out the tests of: b" in job.log


def test_shards_pass_only_if_none_is_lost(github, repository):
    workflow = github.workflow("github-shards.yml")
    workflow["jobs"]["measure"]["strategy"]["matrix"]["shard"] = [1, 2]
    harmless = repository.commit({"b.txt": "100"})
    job = propose(github, repository, harmless, workflow)
    assert job.succeeded and len(suite_in(github.artifacts() / "assay-evidence")["unaffected"]) == 2, job.log

    # The verdict again, as if the second shard's machine had vanished.
    shutil.copytree(github.artifacts() / "assay-shard-1-of-2", github.artifacts(2) / "assay-shard-1-of-2")
    del workflow["jobs"]["measure"], workflow["jobs"]["performance"]["steps"][-1]
    job = propose(github, repository, harmless, workflow)
    assert not job.succeeded and "No verdict" in job.summary and "missing: 2/2" in job.commands[0][2]


@pytest.mark.parametrize("files, message, reason", [
    ({"CMakeLists.txt": "nonsense("}, "change", "cannot configure"),
    ({"CMakeLists.txt": LISTS + "add_custom_target(t ALL false)\n"}, "change", "does not build"),
    ({"CMakeLists.txt": "cmake_minimum_required(VERSION 3.22)\nproject(P NONE)\n"}, "change", "before any case"),
    ({}, "change\n\nAssay-Accept: b", "before any case"),
])
def test_trouble_is_red_and_replaces_the_comment(github, repository, service, files, message, reason):
    job = propose(github, repository, repository.commit({"b.txt": "100", **files}, message))
    assert not job.succeeded and "No verdict" in job.summary and reason in job.summary, job.log
    assert reason in service.comments[0]["body"]


@pytest.mark.parametrize("name, value, complaint", [
    ("sha256", "0" * 64, "does not have that SHA-256"), ("sha256", "", "Set url and sha256"),
    ("stage", "gate", "stage is all"), ("shard", "1/2", "stage measure"), ("name", "../x", "name takes")])
def test_a_wrong_input_is_red_before_assay_runs(github, repository, name, value, complaint):
    workflow = github.workflow("github.yml")
    workflow["jobs"]["performance"]["steps"][-1]["with"][name] = value
    job = propose(github, repository, repository.topic, workflow)
    assert not job.succeeded and complaint in job.commands[0][2] and not (job.folder / "temp/assay").exists()


def test_a_preset_in_a_subfolder_passes_though_its_comment_is_refused(github, repository):
    presets = {"version": 3, "configurePresets": [
        {"name": "fast", "binaryDir": "out/${presetName}", "generator": "Ninja Multi-Config",
         "environment": {"FROM_PRESET": "yes"}}]}
    lists = LISTS + 'if(NOT "$ENV{FROM_PRESET} ${GIVEN}" STREQUAL "yes a b")\n  message(FATAL_ERROR unset)\nendif()\n'
    repository.main = repository.commit({"sub/CMakeLists.txt": lists, "sub/CMakePresets.json": json.dumps(presets),
                                         **{f"sub/{name}.txt": "100" for name in "ab"}})
    workflow = github.workflow("github.yml")
    workflow["jobs"]["performance"]["steps"][-1]["with"].update(
        {"source": "sub", "preset": "fast", "cmake-options": "'-DGIVEN=a b'"})
    job = propose(github, repository, repository.commit({"sub/README": ""}), workflow, token=READ_TOKEN)
    assert job.succeeded and len(suite_in(github.artifacts() / "assay-evidence")["unaffected"]) == 2, job.log
    assert (job.folder / "workspace/sub/out/fast/build-Release.ninja").exists()
    ((name, _, message),) = job.commands
    assert name == "warning" and "pull-requests: write" in message and not github.service.comments


def test_gitlab_gates_a_branch_in_shards_and_comments(service, repository, tmp_path, capsys):
    service.propose(5, repository.topic)
    template = (TEMPLATES / "gitlab.yml").read_text().replace("# parallel: 4", "parallel: 2")
    results, artifacts = run_gitlab(template, service, tmp_path, repository.topic, CI_COMMIT_BRANCH="topic",
                                    CI_OPEN_MERGE_REQUESTS=f"{REPOSITORY}!5")
    assert not results["assay-verdict", 1] and ratios_in(artifacts / "assay-ci/result") == {"b": 1.1}
    (note,) = service.comments
    assert "Regression" in note["body"] and "pipelines/42" in note["body"]
    assert_no_token_in(capsys.readouterr().out, artifacts)

    harmless = repository.commit({"b.txt": "100"})
    service.propose(5, harmless)
    results, _ = run_gitlab((TEMPLATES / "gitlab.yml").read_text(), service, tmp_path, harmless,
                            CI_COMMIT_BRANCH="topic")
    (note,) = service.comments
    assert all(results.values()) and "The check passed." in note["body"] and "default branch" in note["body"]
