"""Configures, builds and runs ctest on projects that use an installed Assay."""
import os
import subprocess
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass

from driver import BUILD, read_valid

FIXTURES = {"assay:open", "assay:close"}
COST = 'COMMAND cat cost.txt INPUTS cost.txt METRIC "output:cost ([0-9]+)"'
# Too few pairs give a time no interval, so these are undecided whatever the machine does.
LIKELY_FINE = 'COMMAND true BUDGET "median<1000s"'
LIKELY_OVER = 'COMMAND true BUDGET "median<1ns"'


def execute(*command, check=True, **options):
    result = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            encoding="utf-8", errors="replace", timeout=600, **options)
    assert not check or result.returncode == 0, result.stdout
    return result


def install_assay(folder):
    """The prefix is moved after the installation, so every test also shows that it is relocatable."""
    execute("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "assay prefix")


@dataclass
class Run:
    code: int
    output: str
    outcomes: dict  # by test name: passed, failed, skipped or not run
    outputs: dict
    records: dict  # by workload name
    suite: dict

    @property
    def cases(self):
        return {name: outcome for name, outcome in self.outcomes.items() if name not in FIXTURES}


def outcome_of(test):
    skipped = test.find("skipped")
    if skipped is not None:
        return "skipped" if skipped.get("message").startswith("SKIP_RETURN_CODE") else "not run"
    return "passed" if test.get("status") == "run" else "failed"


class Project:
    def __init__(self, folder, prefix):
        self.source = folder / "my project"
        self.build = folder / "my build"
        self.evidence = self.build / "assay-evidence"
        self.prefix = prefix
        self.source.mkdir()

    def write(self, body, languages="NONE", find="find_package(Assay REQUIRED)"):
        head = f"cmake_minimum_required(VERSION 3.22)\nproject(P {languages})\nenable_testing()\n{find}\n"
        (self.source / "CMakeLists.txt").write_text(head + body + "\n", encoding="utf-8")
        return self

    def configure(self, *options, generator="Ninja", check=True):
        return execute("cmake", "-S", self.source, "-B", self.build, "-G", generator,
                       f"-DCMAKE_PREFIX_PATH={self.prefix}", *options, check=check)

    def make(self, *options):
        execute("cmake", "--build", self.build, *options)

    def commit(self):
        git = ["git", "-C", self.source, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        execute(*git, "init", "-q")
        execute(*git, "add", "-A")
        execute(*git, "commit", "-qm", "A commit")

    def ctest(self, *arguments, options="--pairs 2 --profile none --warmups 0", **variables):
        earlier = set(self.evidence.glob("*/"))
        junit = self.build / "junit.xml"
        result = execute("ctest", "-L", "perf", "--output-junit", junit, "--output-on-failure", *arguments,
                         "--test-output-size-passed", "100000", cwd=self.build, check=False,
                         env={**os.environ, "ASSAY_OPTIONS": options, **variables})
        tests = ElementTree.parse(junit).findall("testcase")
        folders = set(self.evidence.glob("*/")) - earlier
        records = [read_valid(path) for folder in folders for path in folder.glob("*/record.json")]
        suites = [read_valid(path) for folder in folders for path in folder.glob("suite.json")]
        assert len(suites) == len(folders) <= 1 and not any(suite.get("open") for suite in suites), result.stdout
        return Run(result.returncode, result.stdout,
                   {test.get("name"): outcome_of(test) for test in tests},
                   {test.get("name"): test.findtext("system-out") for test in tests},
                   {record["workload"]["name"]: record for record in records}, suites[0] if suites else None)

    def run(self, body, *arguments, **options):
        self.write(body).configure()
        return self.ctest(*arguments, **options)


def costed_project(folder, prefix):
    """One in which a workload with the keywords COST measures 100."""
    project = Project(folder, prefix)
    (project.source / "cost.txt").write_text("cost 100\n")
    return project


def workloads(**keywords_by_name):
    return "".join(f"assay_add_workload(NAME {name} {keywords})\n" for name, keywords in keywords_by_name.items())
