"""lay_out_templates.py FOLDER: puts the action and the CI templates where linters look for them.

actionlint checks a workflow against the inputs of a local action, but not that action's steps. So those are also
written as a workflow. The scripts of each GitLab job become a file in gitlab/.
"""
import shutil
import sys
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]

ROOT = Path(__file__).resolve().parents[1]


def as_workflow(action: dict[str, Any]) -> dict[str, Any]:
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    outputs = {name: output["value"] for name, output in action["outputs"].items()}
    job = {"runs-on": "ubuntu-latest", "outputs": outputs, "steps": action["runs"]["steps"]}
    return {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}


def main() -> None:
    folder = Path(sys.argv[1])
    workflows, action, gitlab = folder / ".github/workflows", folder / ".github/actions/assay", folder / "gitlab"
    for each in workflows, action, gitlab:
        each.mkdir(parents=True)
    shutil.copy(ROOT / "action.yml", action)
    steps = as_workflow(yaml.safe_load((ROOT / "action.yml").read_text()))
    (workflows / "action.yml").write_text(yaml.safe_dump(steps))
    for template in ROOT.glob("ci/templates/github*.yml"):
        shutil.copy(template, workflows)
    for name, job in yaml.safe_load((ROOT / "ci/templates/gitlab.yml").read_text()).items():
        lines = [line for part in ("before_script", "script", "after_script") for line in job.get(part, [])]
        (gitlab / f"job-{name}").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
