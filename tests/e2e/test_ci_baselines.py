"""Which baseline `assay ci prepare` takes for each event, from a shallow checkout of a private repository."""
import base64
import json
import os

import pytest

from ci_runners import github_variables, gitlab_variables, pull_request_event, shallow_checkout
from ci_services import JOB_TOKEN, READ_TOKEN, REPOSITORY, Service, leave_the_real_service
from git_project import Project, run


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    """
    root - fork - main1 - main2 - merge
             |                    /
             release - topic1 - topic2       `lost` follows main1, and is on no branch.
    """
    root = tmp_path_factory.mktemp("git")
    project = Project(root / REPOSITORY, {"file": ""})
    commits = {"root": project.first, "zeros": "0" * 40, "unknown": "e" * 40}
    for branch, start, names in [("main", "root", "fork main1 main2"), ("release", "fork", "release"),
                                 ("topic", "release", "topic1 topic2")]:
        project.git("checkout", "--quiet", "-B", branch, commits[start])
        commits.update({name: project.commit({}, name) for name in names.split()})
    for name, parents in ("merge", "main2 topic2"), ("lost", "main1"):
        options = [word for parent in parents.split() for word in ("-p", commits[parent])]
        commits[name] = project.git("commit-tree", "-m", name, *options, "HEAD^{tree}")
    project.git("checkout", "--quiet", "main")
    run("git", "clone", "--quiet", project.folder, root / "stranger/codec")
    run("git", "reset", "--quiet", "--hard", commits["root"], cwd=root / "stranger/codec")
    return root, commits


class Preparer:
    def __init__(self, service, commits, assay):
        self.service, self.commits, self.assay = service, commits, assay
        self.workspace = assay.folder / "workspace"

    def github(self, name, event, head, commit=None, ref="refs/heads/main", expect=0, **more):
        shallow_checkout(self.service, self.workspace, self.commits[head])
        variables = github_variables(self.service, self.assay.folder, name, event, self.commits[commit or head], ref)
        return self.prepare({**variables, "ASSAY_CI_TOKEN": READ_TOKEN, **more}, expect)

    def gitlab(self, head, repository=REPOSITORY, **more):
        shallow_checkout(self.service, self.workspace, self.commits[head], f"gitlab-ci-token:{JOB_TOKEN}", repository)
        more = {name: self.commits.get(value, value) if name.endswith("SHA") else value for name, value in more.items()}
        return self.prepare(gitlab_variables(self.service, self.commits[head], CI_PROJECT_PATH=repository, **more), 0)

    def prepare(self, variables, expect):
        """Gives the baseline's name, how it was chosen, and whether only affected cases count; or the log."""
        log = self.assay("ci", "prepare", cwd=self.workspace, env={**os.environ, **variables}, expect=expect).stdout
        if expect != 0:
            assert not (self.workspace / "assay-ci/baseline.json").exists()
            return log
        assert run("git", "rev-parse", "--is-shallow-repository", cwd=self.workspace).stdout == "false\n"
        assert run("git", "status", "--porcelain", cwd=self.workspace).stdout == ""
        assert JOB_TOKEN not in (self.workspace / ".git/config").read_text()
        chosen = json.loads((self.workspace / "assay-ci/baseline.json").read_text())
        names = {commit: name for name, commit in self.commits.items()}
        return names.get(chosen.get("commit")), chosen["choice"], chosen["only_affected"]

    def pull_request(self, base):
        return pull_request_event(self.service.propose(5, self.commits["topic2"]), self.commits[base])


@pytest.fixture
def prepare(history, assay, monkeypatch):
    leave_the_real_service(monkeypatch)
    with Service(history[0]) as service:
        yield Preparer(service, history[1], assay)


@pytest.mark.parametrize("head, base, baseline", [("topic2", "main2", "fork"), ("topic2", "release", "release"),
                                                  ("merge", "main1", "main2")])
def test_a_pull_request_is_compared_without_its_target_s_changes(prepare, head, base, baseline):
    assert prepare.github("pull_request", prepare.pull_request(base), head, "merge") == (baseline, "of_change", True)


@pytest.mark.parametrize("target, baseline", [("release", "release"), ("topic", "root")], ids=["open", "merged"])
def test_an_old_commit_in_the_event_gives_way_to_the_target_branch(prepare, target, baseline):
    event = pull_request_event(prepare.service.propose(5, prepare.commits["topic2"], target=target),
                               prepare.commits["root"])
    assert prepare.github("pull_request", event, "topic2", "merge")[0] == baseline


@pytest.mark.parametrize("repository, original, baseline", [
    (REPOSITORY, REPOSITORY, "release"), ("stranger/codec", REPOSITORY, "release"), (REPOSITORY, "no/access", "root")])
def test_so_does_an_old_one_of_gitlab(prepare, repository, original, baseline):
    chosen = prepare.gitlab("topic2", repository, CI_MERGE_REQUEST_IID="5", CI_MERGE_REQUEST_DIFF_BASE_SHA="root",
                            CI_MERGE_REQUEST_TARGET_BRANCH_NAME="release", CI_MERGE_REQUEST_PROJECT_PATH=original)
    assert chosen[0] == baseline


def test_a_merge_queue_entry_is_compared_with_the_one_before(prepare):
    event = {"merge_group": {"base_sha": prepare.commits["main2"]}}
    assert prepare.github("merge_group", event, "merge") == ("main2", "of_change", True)


@pytest.mark.parametrize("head, branch, before, pushed, expected", [
    ("main2", "main", "fork", "main1", ("fork", "of_change", False)),
    ("main2", "main", "lost", "main2", ("main1", "of_change", False)),
    ("main2", "main", "unknown", "main1", ("fork", "of_change", False)),
    ("main1", "main", "main2", None, ("fork", "last_commit", False)),
    ("main2", "main", "zeros", "root", ("main1", "last_commit", False)),
    ("root", "main", "zeros", "root", (None, "none", False)),
    ("topic2", "topic", "zeros", "release", ("fork", "of_change", True)),
    ("topic2", "topic", "topic1", "topic2", ("fork", "of_change", True)),
], ids=["plain", "forced", "forced and pruned", "rewound", "first", "of the root", "new branch", "branch again"])
def test_a_push(prepare, head, branch, before, pushed, expected):
    event = {"before": prepare.commits[before], "commits": [{"id": prepare.commits[pushed]}] if pushed else []}
    assert prepare.github("push", event, head, ref=f"refs/heads/{branch}") == expected


def test_a_named_baseline_is_fetched(prepare):
    assert prepare.github("workflow_dispatch", {}, "topic2", ASSAY_BASELINE="origin/release")[0] == "release"


@pytest.mark.parametrize("name", ["pull_request_target", "workflow_run", "issue_comment"])
def test_nothing_is_built_on_an_event_that_gives_forks_a_writing_token(prepare, name):
    assert f"nothing is built on {name}" in prepare.github(name, prepare.pull_request("main2"), "topic2", expect=2)


def test_another_commit_than_the_event_s_is_refused(prepare):
    assert "is checked out" in prepare.github("pull_request", prepare.pull_request("main2"), "main2", "merge", expect=2)


def test_history_that_cannot_be_fetched_is_an_error(prepare):
    log = prepare.github("push", {"before": prepare.commits["fork"]}, "main2", expect=2, ASSAY_CI_TOKEN="expired")
    assert "--unshallow" in log


@pytest.mark.parametrize("head, variables, expected", [
    ("topic2", {"CI_COMMIT_BRANCH": "topic"}, ("fork", "assumed_target", True)),
    ("topic2", {"CI_COMMIT_BRANCH": "topic", "CI_OPEN_MERGE_REQUESTS": f"{REPOSITORY}!5"},
     ("release", "of_change", True)),
    ("topic2", {"CI_MERGE_REQUEST_IID": "5", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "release"},
     ("release", "of_change", True)),
    ("merge", {"CI_MERGE_REQUEST_IID": "5", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "fork",
               "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": "main2"}, ("main2", "of_change", True)),
    ("main2", {"CI_COMMIT_BRANCH": "main", "CI_COMMIT_BEFORE_SHA": "fork"}, ("fork", "of_change", False)),
    ("topic2", {"CI_COMMIT_BRANCH": "topic", "CI_COMMIT_REF_PROTECTED": "true", "CI_COMMIT_BEFORE_SHA": "release"},
     ("release", "of_change", False)),
    ("main2", {"CI_COMMIT_TAG": "v1"}, ("main1", "last_commit", False)),
])
def test_gitlab(prepare, head, variables, expected):
    prepare.service.propose(5, prepare.commits["topic2"], target="release")
    assert prepare.gitlab(head, **variables) == expected


def test_a_gitlab_fork_is_compared_with_the_original_and_not_its_own_stale_main(prepare):
    prepare.service.answers_job_tokens = False
    chosen = prepare.gitlab("topic2", "stranger/codec", CI_COMMIT_BRANCH="main",
                            CI_OPEN_MERGE_REQUESTS=f"{REPOSITORY}!5")
    assert chosen == ("fork", "assumed_target", True)


def test_the_baseline_s_submodule_is_fetched_before_the_token_goes(tmp_path, assay, monkeypatch):
    leave_the_real_service(monkeypatch)
    library, project = Project(tmp_path / "git/team/library", {"a": "1"}), Project(tmp_path / "git" / REPOSITORY)
    project.git("submodule", "--quiet", "add", "../library", "library")
    before = project.commit({})
    head_of_library = Project(project.folder / "library").commit({"a": "2"})
    library.git("fetch", "--quiet", project.folder / "library", f"{head_of_library}:refs/heads/new")
    head = project.commit({})
    with Service(tmp_path / "git") as service:
        workspace = shallow_checkout(service, tmp_path / "workspace", head)
        submodule = shallow_checkout(service, workspace / "library", head_of_library, repository="team/library")
        run("git", "submodule", "--quiet", "init", cwd=workspace)
        login = base64.b64encode(f"x-access-token:{READ_TOKEN}".encode()).decode()
        for folder in workspace, submodule:  # as actions/checkout does before version 6
            run("git", "config", f"http.{service.url}/.extraheader", f"AUTHORIZATION: basic {login}", cwd=folder)
        variables = github_variables(service, tmp_path, "push", {"before": before}, head)
        assay("ci", "prepare", cwd=workspace, env={**os.environ, **variables, "ASSAY_CI_TOKEN": READ_TOKEN})
    run("git", "cat-file", "-e", library.first, cwd=submodule)
    assert all(login not in (folder / ".git/config").read_text() for folder in (workspace, submodule))


def test_outside_a_job_the_plain_command_is_named(assay, monkeypatch):
    leave_the_real_service(monkeypatch)
    assert "ctest --test-dir" in assay("ci", "gate", expect=2).stderr
    assert not (assay.folder / "assay-ci").exists()
