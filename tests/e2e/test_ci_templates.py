"""Runs the Slurm template, and release 0.1's GitHub and GitLab templates, which users have copied into their projects.

The steps that install Assay are left out. test_ci_gates.py has today's templates.
"""
import os
import re
import shutil

import pytest
import yaml

from driver import SOURCE, read_valid
from git_project import Project, run

TEMPLATES = SOURCE / "ci/templates"
COPIED = SOURCE / "tests/e2e/ci_0_1"
HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(P NONE)\nenable_testing()\nfind_package(Assay REQUIRED)\n"
LISTS = HEAD + "".join(
    f'assay_add_workload(NAME {name} COMMAND cat {name}.txt INPUTS {name}.txt METRIC "output:([0-9]+)" PROFILE none)\n'
    for name in "abc")

# Runs the tasks of an array one after the other, from a copy of the script, as Slurm does.
SBATCH = """#!/bin/bash
while [[ $1 == --* ]]; do
  [[ $1 == --array ]] && count=${2#1-}
  [[ $1 == --wait || $1 == --exclusive ]] || shift
  shift
done
cp "$1" "$0.spooled"
for task in $(seq "$count"); do
  [[ $task == "$LOST_TASK" ]] || SLURM_ARRAY_TASK_ID=$task bash "$0.spooled" "${@:2}" || status=$?
done
exit ${status:-0}
"""


@pytest.fixture
def repository(tmp_path, prefix, monkeypatch):
    """`slower` slows b by 10% and `harmless` changes nothing. Since they branched, main has made a faster."""
    monkeypatch.setenv("PATH", f"{prefix / 'bin'}:{os.environ['PATH']}")
    project = Project(tmp_path / "origin", {"CMakeLists.txt": LISTS, **{f"{name}.txt": "100" for name in "abc"}})
    for branch, files in ("slower", {"b.txt": "110"}), ("harmless", {"README": "text"}), ("main", {"a.txt": "50"}):
        project.git("checkout", "--quiet", "-B", branch, project.first)
        project.commit(files)
    return project


def checkout(repository, folder, revision):
    run("git", "clone", "--quiet", "--no-checkout", repository.folder, folder)
    run("git", "checkout", "--quiet", repository.git("rev-parse", revision), cwd=folder)
    return folder


def ratios_in(folder):
    (suite,) = folder.glob("*/suite.json")
    return {row["name"]: round(row["ratio"]["estimate"], 6) for row in read_valid(suite)["cases"]}


def bash(script, folder, variables):
    return run("bash", "-eo", "pipefail", "-c", script, cwd=folder, check=False, **variables)


class GitHub:
    """The little of GitHub Actions that the template uses. An expression that it does not know is an error."""

    def __init__(self, repository, folder):
        self.jobs = yaml.safe_load((COPIED / "github.yml").read_text())["jobs"]
        self.repository = repository
        self.folder = folder
        self.summary = folder / "summary.md"
        self.artifacts = folder / "artifacts"

    def pull_request(self, branch, only_shards=None):
        shards = self.jobs["measure"]["strategy"]["matrix"]["shard"]
        for shard in only_shards or shards:
            self.job("measure", self.folder / f"measure {shard}", {
                "github.event.pull_request.head.sha": self.repository.git("rev-parse", branch),
                "github.event.pull_request.base.sha": self.repository.git("rev-parse", "main"),
                "(github.event_name": "", "matrix.shard": shard, "strategy.job-total": len(shards)})
        return self.job("verdict", self.folder / "verdict", {})

    def job(self, name, workspace, context):
        def expand(values):
            """Each expression is known by its first word."""
            return {key: re.sub(r"\$\{\{ (\S+).*?\}\}", lambda match: str(context[match[1]]), str(value))
                    for key, value in values.items()}

        workspace.mkdir()
        succeeded = True
        for step in self.jobs[name]["steps"]:
            if step.get("name") == "Install" or not (succeeded or step.get("if") == "${{ !cancelled() }}"):
                continue
            if "uses" in step:
                self.action(step["uses"].split("@")[0], expand(step["with"]), workspace)
            else:
                variables = {"GITHUB_STEP_SUMMARY": str(self.summary), **expand(step.get("env", {}))}
                succeeded &= bash(step["run"], workspace, variables).returncode == 0
        return succeeded

    def action(self, name, inputs, workspace):
        if name == "actions/checkout":
            checkout(self.repository, workspace, inputs["ref"])
        elif name == "actions/download-artifact":
            for artifact in self.artifacts.glob(inputs["pattern"]):
                shutil.copytree(artifact, workspace / inputs["path"] / artifact.name)
        else:
            assert name == "actions/upload-artifact"
            artifact = self.artifacts / inputs["name"]
            artifact.mkdir(parents=True)
            for path in (workspace / line for line in inputs["path"].split()):
                if path.is_dir():
                    shutil.copytree(path, artifact, dirs_exist_ok=True)
                elif path.exists():
                    shutil.copy(path, artifact)


def test_github_fails_a_regression_and_still_publishes_the_evidence(repository, tmp_path, assay):
    github = GitHub(repository, tmp_path)
    assert not github.pull_request("slower")
    assert ratios_in(tmp_path / "verdict/evidence") == {"a": 1, "b": 1.1, "c": 1}
    summary = github.summary.read_text()
    assert "Regression: 1 case regressed, 2 passed" in summary
    check = re.search(r"assay (verify .*)", summary)[1].split()
    assay(*check, cwd=github.artifacts / "assay-evidence")
    assert (github.artifacts / "assay-evidence/assay-report.html").exists()


def test_github_passes_a_harmless_change_only_with_every_shard(repository, tmp_path):
    github = GitHub(repository, tmp_path)
    assert not github.pull_request("harmless", only_shards=[1, 2, 4])
    assert "1 shard is missing: 3/4" in github.summary.read_text()

    # The lost job is run again, and then the verdict.
    github.summary.unlink()
    for folder in tmp_path / "verdict", github.artifacts / "assay-evidence":
        shutil.rmtree(folder)
    assert github.pull_request("harmless", only_shards=[3])
    assert "Pass: 3 cases passed" in github.summary.read_text()


@pytest.mark.parametrize("revision, variable, count, ratios", [
    ("slower", "CI_MERGE_REQUEST_DIFF_BASE_SHA", 2, {"a": 1, "b": 1.1, "c": 1}),
    ("main", "CI_COMMIT_BEFORE_SHA", 1, {"a": 0.5, "b": 1, "c": 1}),
])
def test_gitlab(repository, tmp_path, assay, revision, variable, count, ratios):
    jobs = yaml.safe_load((COPIED / "gitlab.yml").read_text())
    measure, verdict = jobs["assay-measure"], jobs["assay-verdict"]
    last = checkout(repository, tmp_path / "verdict", revision)
    for index in range(1, count + 1):
        workspace = checkout(repository, tmp_path / f"measure {index}", revision)
        parallel = {"CI_NODE_INDEX": str(index), "CI_NODE_TOTAL": str(count)} if count > 1 else {}
        bash("\n".join(measure["script"]), workspace, {variable: repository.first, **parallel})
        assert (workspace / measure["artifacts"]["reports"]["junit"]).exists()
        for path in measure["artifacts"]["paths"]:
            shutil.copytree(workspace / path, last / path, dirs_exist_ok=True)

    result = bash("\n".join(verdict["script"]), last, {})
    assert result.returncode == (1 if max(ratios.values()) > 1 else 0), result.stdout
    assert bash("\n".join(verdict["after_script"]), last, {}).returncode == 0
    assert ratios_in(last / "evidence") == ratios
    assert all((last / path).stat().st_size > 0 for path in verdict["artifacts"]["paths"])
    assay("verify", last / "assay-evidence.zip")


def test_slurm(repository, tmp_path, assay):
    sbatch = tmp_path / "slurm/sbatch"
    sbatch.parent.mkdir()
    sbatch.write_text(SBATCH)
    sbatch.chmod(0o755)
    workspace = checkout(repository, tmp_path / "my project", "slower")

    def submit(out, **variables):
        return run(TEMPLATES / "slurm.sh", "origin/main...", 2, tmp_path / out, cwd=workspace, check=False,
                   PATH=f"{sbatch.parent}:{os.environ['PATH']}", **variables)

    result = submit("my evidence")
    assert result.returncode == 1, result.stdout
    assert ratios_in(tmp_path / "my evidence") == {"a": 1, "b": 1.1, "c": 1}
    assert "Verified 3 records and 1 suite" in assay("verify", "my evidence").stdout
    result = submit("lost", LOST_TASK="2")
    assert result.returncode == 2 and "missing: 2/2" in result.stdout
