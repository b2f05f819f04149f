"""Runs action.yml and the CI templates as written, as the services' runners would, against ci_services.

Packages are taken to be installed. Anything else that a runner here does not know is an error.
"""
import base64
import hashlib
import json
import os
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from ci_services import JOB_TOKEN, PROJECT_ID, REPOSITORY, USER_TOKEN, WRITE_TOKEN
from driver import SOURCE
from git_project import run

TEMPLATES = SOURCE / "ci/templates"


def filled_in(text, service):
    return yaml.safe_load(text.replace("URL-OF-THE-ARCHIVE", f"{service.url}/assay.tar.gz")
                          .replace("SHA256-OF-THE-ARCHIVE", hashlib.sha256(service.archive).hexdigest()))


def shallow_checkout(service, workspace, commit, login=None, repository=REPOSITORY):
    """With a `login`, the remote's URL keeps it."""
    url = f"{service.url}/{repository}.git"
    run("git", "init", "--quiet", workspace)
    run("git", "remote", "add", "origin", url.replace("//", f"//{login}@") if login else url, cwd=workspace)
    run("git", "fetch", "--quiet", "--depth=1", f"file://{service.git_root / repository}", commit, cwd=workspace)
    run("git", "checkout", "--quiet", commit, cwd=workspace)
    return workspace


def bash(script, folder, variables):
    packages = "apt-get() { :; }; sudo() { \"$@\"; }\n"
    return run("bash", "-eo", "pipefail", "-c", packages + script, cwd=folder, check=False, **variables)


def github_variables(service, folder, name, event, commit, ref="refs/heads/main"):
    (folder / "event.json").write_text(json.dumps({"repository": {"default_branch": "main"}, **event}))
    return {"GITHUB_ACTIONS": "true", "GITHUB_API_URL": service.url, "GITHUB_SERVER_URL": service.url,
            "GITHUB_REPOSITORY": REPOSITORY, "GITHUB_RUN_ID": "42", "GITHUB_EVENT_NAME": name, "GITHUB_SHA": commit,
            "GITHUB_EVENT_PATH": str(folder / "event.json"), "GITHUB_REF": ref,
            "GITHUB_STEP_SUMMARY": str(folder / "summary.md"), "GITHUB_OUTPUT": str(folder / "output")}


def gitlab_variables(service, commit, **more):
    return {"GITLAB_CI": "true", "CI_API_V4_URL": f"{service.url}/api/v4", "CI_SERVER_URL": service.url,
            "CI_PROJECT_ID": str(PROJECT_ID), "CI_PROJECT_PATH": REPOSITORY, "CI_DEFAULT_BRANCH": "main",
            "CI_JOB_TOKEN": JOB_TOKEN, "CI_REGISTRY_PASSWORD": JOB_TOKEN, "CI_COMMIT_SHA": commit,
            "CI_COMMIT_BEFORE_SHA": "0" * 40, "CI_PIPELINE_URL": f"{service.url}/pipelines/42", **more}


def pull_request_event(proposal, base):
    return {"pull_request": {**proposal, "base": {**proposal["base"], "sha": base}}}


def workflow_commands(log):
    """Those that GitHub's runner obeys, in either of its two syntaxes: name, properties and message."""
    def plain(text):
        return re.sub("%(0A|0D|3A|2C|25)", lambda code: chr(int(code[1], 16)), text)

    commands, awaited = [], None
    for line in re.split("[\r\n]", log):
        match = re.match(r"\s*::([^ :]+) ?(.*?)::(.*)", line) or re.search(r"##\[([^] ]+) ?(.*?)](.*)", line)
        if not match:
            continue
        if awaited:
            awaited = None if match[1] == awaited else awaited
        elif match[1] == "stop-commands":
            awaited = match[3]
        else:
            properties = dict(each.split("=", 1) for each in match[2].split(",") if each)
            commands.append((match[1], {name: plain(value) for name, value in properties.items()}, plain(match[3])))
    return commands


def evaluate(expression, context):
    def as_python(token):
        known = {"&&": " and ", "||": " or ", "!": " not ", "always()": "True", "cancelled()": "False"}
        if token[0] in known or token[0][0] == "'" or token[0] == "!=":
            return known.get(token[0], token[0])
        first, *names = token[0].split(".")
        value = context[first]
        for name in names:
            value = value.get(name, "") if value else ""
        return repr(value)

    return eval(" ".join(re.sub(r"'[^']*'|!=|&&|\|\||!|[a-z][\w.-]*(\(\))?", as_python, expression).split()), {})


def expand(value, context):
    text = json.dumps(value) if isinstance(value, bool) else str(value)
    return re.sub(r"\$\{\{(.*?)\}\}", lambda match: str(evaluate(match[1], context)), text, flags=re.DOTALL)


def is_due(part, context, all_is_well):
    condition = part.get("if", "${{ 1 }}")
    heeds_failures = re.search(r"(always|cancelled)\(\)", condition)
    return (all_is_well or heeds_failures) and evaluate(condition[3:-2], context)


@dataclass
class Job:
    folder: Path
    variables: dict
    succeeded: bool = False
    log: str = ""
    commands: list = field(default_factory=list)
    steps_with_token: list = field(default_factory=list)

    @property
    def summary(self):
        return Path(self.variables["GITHUB_STEP_SUMMARY"]).read_text()


class GitHub:
    def __init__(self, service, folder):
        self.service = service
        self.folder = folder
        self.runs = 0
        self.cache = {}  # folders by key, the newest last
        self.restored = []

    def artifacts(self, run_id=None):
        return self.folder / f"artifacts/{run_id or self.runs}"

    def workflow(self, template):
        return filled_in((TEMPLATES / template).read_text(), self.service)

    def run(self, workflow, name, event, commit, token=WRITE_TOKEN):
        """Gives the last job."""
        assert name in workflow[True]  # YAML reads `on` so
        self.runs += 1
        github = {"event_name": name, "event": event, "sha": commit, "token": token, "repository": REPOSITORY,
                  "run_id": self.runs, "run_attempt": 1}
        needs, last = {}, None
        for job_name, job in workflow["jobs"].items():
            context = {"github": github, "env": workflow.get("env", {}), "needs": needs}
            if not is_due(job, context, all(each["result"] == "success" for each in needs.values())):
                continue
            shards = job.get("strategy", {}).get("matrix", {}).get("shard", [1])
            results = []
            for shard in shards:
                last = self.job(job, {**context, "matrix": {"shard": shard}, "strategy": {"job-total": len(shards)}})
                results.append(last.succeeded)
            needs[job_name] = {"result": "success" if all(results) else "failure"}
        return last

    def job(self, job, context):
        """Each starts on a bare machine, with the same paths."""
        machine = self.folder / "machine"
        shutil.rmtree(machine, ignore_errors=True)
        for name in "temp", "workspace":
            (machine / name).mkdir(parents=True)
        github = context["github"]
        variables = github_variables(self.service, machine, github["event_name"], github["event"], github["sha"])
        state = Job(machine, {**variables, **context["env"], "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64",
                              "RUNNER_TEMP": str(machine / "temp"), "GITHUB_PATH": str(machine / "path"),
                              "HOME": str(machine), "XDG_CACHE_HOME": str(machine / "cache")})
        state.succeeded = self.steps(job["steps"], context, state, {})
        return state

    def steps(self, steps, context, job, variables):
        context = {**context, "steps": {}}
        all_is_well = True
        for step in steps:
            if not is_due(step, context, all_is_well):
                continue
            output = Path(job.variables["GITHUB_OUTPUT"])
            output.write_text("")
            own = {**variables, **{name: expand(value, context) for name, value in step.get("env", {}).items()}}
            succeeded = self.step(step, context, job, own)
            context["steps"][step.get("id")] = {
                "outcome": "success" if succeeded else "failure",
                "outputs": dict(line.split("=", 1) for line in output.read_text().splitlines())}
            all_is_well &= succeeded or step.get("continue-on-error", False)
        return all_is_well

    def step(self, step, context, job, variables):
        if "run" in step:
            assert "${{" not in step["run"], "an expression in a script would let its value be run"
            if context["github"]["token"] in variables.values():
                job.steps_with_token.append(step["name"])
            result = bash(step["run"], job.folder / "workspace", {**job.variables, **variables})
            job.log += result.stdout
            job.commands += workflow_commands(result.stdout)
            return result.returncode == 0
        given = {name: expand(value, context) for name, value in step.get("with", {}).items()}
        if step["uses"] != "./.github/actions/assay":
            action = getattr(self, re.sub("[/-]", "_", re.fullmatch(r"actions/(.*)@v\d+", step["uses"])[1]))
            return action(given, context["github"], job) is not False
        action = yaml.safe_load((SOURCE / "action.yml").read_text())
        assert set(given) <= set(action["inputs"])
        defaults = {name: expand(each.get("default", ""), context) for name, each in action["inputs"].items()}
        return self.steps(action["runs"]["steps"], {**context, "inputs": {**defaults, **given}}, job, variables)

    def checkout(self, given, github, job):
        workspace = shallow_checkout(self.service, job.folder / "workspace", given.get("ref") or github["sha"])
        if given.get("persist-credentials") != "false":
            keep_credentials(self.service, workspace, job.folder / "temp", github["token"])

    def cache_restore(self, given, github, job):
        for key in [key for key in self.cache if key.startswith(given["restore-keys"])][-1:]:
            shutil.copytree(self.cache[key], given["path"], symlinks=True)
            self.restored.append(key)

    def cache_save(self, given, github, job):
        assert given["key"] not in self.cache and "," not in given["key"]
        if os.path.exists(given["path"]):
            self.cache[given["key"]] = shutil.copytree(given["path"], self.folder / f"cache/{len(self.cache)}",
                                                       symlinks=True)

    def upload_artifact(self, given, github, job):
        assert not set(given["name"]) & set('":<>|*?\\/')
        shutil.copytree(given["path"], self.artifacts() / given["name"], ignore=shutil.ignore_patterns(".*"))

    def download_artifact(self, given, github, job):
        assert "name" in given or given["merge-multiple"] == "true"
        found = list(self.artifacts(given.get("run-id")).glob(given.get("name") or given["pattern"]))
        for artifact in found:
            shutil.copytree(artifact, given["path"], dirs_exist_ok=True)
        return bool(found) or "pattern" in given


def keep_credentials(service, workspace, temporary, token):
    """As actions/checkout does from version 6."""
    login = base64.b64encode(f"x-access-token:{token}".encode()).decode()
    file = temporary / "git-credentials.config"
    run("git", "config", "--file", file, f"http.{service.url}/.extraheader", f"AUTHORIZATION: basic {login}")
    run("git", "config", f"includeIf.gitdir:{workspace}/.git.path", file, cwd=workspace)


def run_gitlab(template, service, folder, commit, **variables):
    """Gives whether each job succeeded, and the last one's folder."""
    jobs = filled_in(template.replace("/tmp/", f"{folder}/".replace(" ", "_")), service)
    artifacts = folder / "artifacts"
    shutil.rmtree(artifacts, ignore_errors=True)
    artifacts.mkdir()
    results = {}
    for name, own in jobs.items():
        if name.startswith("."):
            continue
        job = {**jobs[own["extends"]], **own, "variables": {**jobs[".assay"]["variables"], **own.get("variables", {})}}
        assert not {"rules", "only", "except"} & set(job), "they could start merge request pipelines"
        assert all(results.values()) or job["when"] == "always"
        for index in range(1, job.get("parallel", 1) + 1):
            workspace = folder / "builds/codec"
            shutil.rmtree(workspace, ignore_errors=True)
            shallow_checkout(service, workspace, commit, login=f"gitlab-ci-token:{JOB_TOKEN}")
            known = gitlab_variables(service, commit, CI_PROJECT_DIR=str(workspace), CI_CONCURRENT_ID="0", **variables,
                                     HOME=str(folder), GIT_CONFIG_GLOBAL=str(folder / "gitconfig"))
            if "parallel" in job:
                known.update(CI_NODE_INDEX=str(index), CI_NODE_TOTAL=str(job["parallel"]))
            if job.get("environment", {}).get("name") == "assay-comment":
                known["ASSAY_CI_TOKEN"] = USER_TOKEN
            known.update({key: re.sub(r"\$(\w+)", lambda use: known[use[1]], value)
                          for key, value in job["variables"].items()})
            if "needs" in job:
                shutil.copytree(artifacts, workspace, dirs_exist_ok=True)
            result = bash("\n".join(job["before_script"] + job["script"]), workspace, known)
            print(result.stdout, bash("\n".join(job.get("after_script", [])), workspace, known).stdout)
            results[name, index] = result.returncode == 0
            for path in job["artifacts"]["paths"]:
                shutil.copytree(workspace / path, artifacts / path, dirs_exist_ok=True)
            for path in [*job["artifacts"]["reports"].values(), *(job["cache"]["paths"] if job["cache"] else [])]:
                assert (workspace / path).exists()
    return results, artifacts
