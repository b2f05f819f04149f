"""Runs the examples of README.md and docs/, briefly, in the project of tests/consumers/manual."""
import os
import re
import shutil

import pytest

from cmake_project import Project, execute, install_assay
from doc_examples import PAGES, as_program, broken_links, examples_in, overlooked_code, runnable
from driver import SOURCE, records_under

MANUAL = SOURCE / "tests/consumers/manual"
BRIEF = "--pairs 2 --warmups 0"
PROGRAMS = ["zipper", "simulation", "solver_perf", "codec_bench"]
MADE_UP_DIGEST = "1a2b3c4d5e6f"
TUTORIAL = "tutorial.md"  # it has a project of its own

# What a page's examples take for granted, beyond the programs and assay-evidence.
GIVEN = {
    "annotate.md": "c++ -g zipper.cpp -o with_lines; assay run -- ./with_lines corpus.txt",
    "ci.md": "shard() { ASSAY_SHARD=$1 ASSAY_BASELINE=v2.1 ctest --test-dir build -L perf; mkdir $2; "
             "mv build/assay-evidence $2; }; shard 1/2 first; shard 2/2 second",
    "history.md": "ASSAY_BASELINE=v2.1 ctest --test-dir build -L perf; mkdir bundles; "
                  "assay pack build/assay-evidence --output bundles/one.zip",
    "importing.md": "./codec_bench --benchmark_repetitions=10 --benchmark_out=old.json",
    "profiling.md": "ln -s /usr/share/perl5/Devel/NYTProf/flamegraph.pl ~/bin/",
    "sharing.md": "assay pack assay-evidence --output evidence.zip",
    "timeline.md": "./simulation; cp out/marks.csv before.csv; cp out/marks.csv after.csv; "
                   "mkdir -p build/bench/timeline; cp simulation build/bench/timeline/timeline_offload",
}


class Manual(Project):
    """A repository with the revisions that the pages name, built into build/, and evidence of one earlier run."""

    def __init__(self, folder):
        super().__init__(folder, install_assay(folder))
        self.home = folder
        self.build = self.source / "build"
        self.evidence = self.build / "assay-evidence"
        shutil.copytree(MANUAL, self.source, dirs_exist_ok=True)
        (self.source / ".gitignore").write_text("/build\n")
        self.commit()
        self.git("branch", "-M", "main")
        self.git("tag", "v2.1")
        self.git("update-ref", "refs/remotes/origin/main", "HEAD")
        (self.source / "NEWS").touch()
        self.commit()
        self.configure_with()
        self.make()

        (folder / "bin").mkdir()
        (folder / "bin/assay").symlink_to(MANUAL / "brief_assay")
        (folder / "src").mkdir()
        (folder / "src/project").symlink_to(self.source)
        self.shell("assay run --out ~/earlier --profile cpu,heap -- build/zipper corpus.txt")

    def git(self, *arguments):
        execute("git", "-C", self.source, *arguments)

    def configure_with(self, lists="", source=""):
        # Without -g for the registered targets alone, no example has a target compiled again.
        self.configure("-DASSAY_DEBUG_INFO=OFF", "-DASSAY_STABLE_LAYOUT=OFF", f"-DEXAMPLE_LISTS={lists}",
                       f"-DEXAMPLE_SOURCE={source}")

    def shell(self, script, cwd=None):
        variables = {"HOME": self.home, "PATH": f"{self.home}/bin:{os.environ['PATH']}", "ASSAY_OPTIONS": BRIEF,
                     "REAL_ASSAY": self.prefix / "bin/assay", "XDG_CACHE_HOME": self.home / "cache",
                     "ASSAY_LOCK_FILE": self.home / "lock", "CTEST_OUTPUT_ON_FAILURE": 1,
                     "CTEST_NO_TESTS_ACTION": "error"}
        return execute("bash", "-euxo", "pipefail", "-c", script, cwd=cwd or self.source,
                       env={**os.environ, **{name: str(value) for name, value in variables.items()}}).stdout

    def start_page(self, page):
        shutil.rmtree(self.evidence, ignore_errors=True)
        self.git("clean", "-ffdxq", "--exclude=/build")
        self.configure_with()
        self.make()
        shutil.copytree(self.home / "earlier", self.source / "assay-evidence")
        shutil.copy(self.source / "corpus.txt", self.source / "FILE")
        for folder in ["old", "new", "."]:
            (self.source / folder).mkdir(exist_ok=True)
            for program in PROGRAMS:
                (self.source / folder / program).symlink_to(self.build / program)
        self.shell(GIVEN.get(page, ""))

    def run_example(self, example):
        """A line at a time, since a later one may name the bundle that an earlier one made."""
        for line in re.split(r"(?<!\\)\n", example.text):
            for bundle in self.source.glob("evidence-*.zip"):
                start = bundle.stem.removeprefix("evidence-")
                digest = re.search(start + "[0-9a-f]{52}", self.shell(f"assay verify {bundle.name}"))[0]
                line = line.replace(MADE_UP_DIGEST + "...", digest).replace(MADE_UP_DIGEST, start)
            in_build_folder = re.match(r"(\w+=\S+ )*ctest ", line) and "--test-dir" not in line
            output = self.shell(line, cwd=self.build if in_build_folder else self.source)
            assert "No tests were found" not in output, f"{example.place}: {line}"


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    return Manual(tmp_path_factory.mktemp("manual"))


def each(language):
    return [pytest.param(example, id=example.place) for page in runnable(language).values() for example in page]


@pytest.mark.parametrize("page", [page for page in runnable("sh") if page != TUTORIAL])
def test_the_commands_of_a_page_run(manual, page):
    manual.start_page(page)
    for example in runnable("sh")[page]:
        manual.run_example(example)


def test_the_tutorial_catches_its_regression_and_accepts_it(manual):
    first, *steps = [example.text for example in runnable("sh")[TUTORIAL]]
    project = manual.home / "codec"
    manual.shell("git config --global user.name Reader; git config --global user.email reader@example.invalid")
    manual.shell(first, cwd=SOURCE)
    gate = next(step for step in steps if step.startswith("assay compare"))
    outputs = {}
    for step in steps:
        length = "--time 60s --explain-time 1s" if step == gate else f"{BRIEF} --calls 100"
        only_decode = "" if "--filter" in step else "--filter BM_decode"
        outputs[step] = manual.shell(f"export MEASURE='{length} {only_decode}'\n{step}", cwd=project)

    comparisons = [record for record in records_under(project / "assay-evidence") if "comparison" in record]
    caught, accepted = [record for record in comparisons if record["workload"]["name"] == "BM_decode"]
    assert caught["verdict"] == "regression"
    assert "Assay-Accept: BM_decode" in outputs[gate]
    assert accepted["accepted"]["reason"] == "callers need valid text"


@pytest.mark.parametrize("example", each("cmake"))
def test_a_cmake_example_builds_and_measures(manual, example, tmp_path):
    (tmp_path / "example.cmake").write_text(example.text)
    manual.configure_with(lists=tmp_path / "example.cmake")
    manual.make()
    if "assay_add_" in example.text:
        run = manual.ctest(options=BRIEF)
        assert run.cases and set(run.cases) == set(run.records), run.output
        assert all(record["verdict"] != "failed" for record in run.records.values()), run.output


@pytest.mark.parametrize("example", each("cpp"))
def test_a_cpp_example_compiles_and_runs(manual, example, tmp_path):
    (tmp_path / "example.cpp").write_text(as_program(example.text))
    manual.configure_with(source=tmp_path / "example.cpp")
    manual.make("--target", "example")
    if "ASSAY_WORKLOAD" in example.text:
        manual.shell(f"assay run --out '{tmp_path}/evidence' -- build/example")
        assert {record["verdict"] for record in records_under(tmp_path / "evidence")} == {"measured"}
    elif "int main" in as_program(example.text):
        execute(manual.build / "example", cwd=tmp_path)


def test_examples_that_are_not_run_name_real_commands_and_options(assay):
    skipped = [example for page in PAGES for example in examples_in(page.name, page.read_text())
               if example.reason_not_run]
    for example in skipped:
        for command, rest in re.findall(r"^assay (\S+)([^#\n]*)", example.text, re.MULTILINE):
            known = re.findall(r"--[a-z-]+", assay(command, "--help").stdout)
            assert set(re.findall(r"--[a-z-]+", rest.split(" -- ")[0])) <= set(known), example.place


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_example_escapes_its_fence(page):
    assert overlooked_code(page.read_text()) == []


def test_every_link_leads_to_a_file_and_heading():
    assert [(page.name, link) for page in PAGES for link in broken_links(page)] == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# Which `one`, then?\n\n```sh\n# a comment\n```\n")
    (tmp_path / "page.md").write_text("# Top\n[a](#top) [b](other.md#which-one-then) [c](https://example.org) "
                                      "[d](gone.md) [e](other.md#a-comment) `[f](code)`\n")
    assert broken_links(tmp_path / "page.md") == ["gone.md", "other.md#a-comment"]


def test_the_readme_lists_every_page():
    readme = (SOURCE / "README.md").read_text()
    assert [page.name for page in (SOURCE / "docs").glob("*.md") if f"(docs/{page.name})" not in readme] == []


def test_examples_are_found_with_their_reasons():
    page = ("```sh\none\n```\n\n<!-- not run: it needs root -->\n```cmake\ntwo\n```\n\n```text\nassay run x\n```\n\n"
            "    X=1 ctest -L perf\n\n```\nassay run y\n```\n")
    found = [(example.place, example.text, example.reason_not_run) for example in examples_in("page", page)]
    assert found == [("page:1", "one\n", None), ("page:6", "two\n", "it needs root")]
    assert overlooked_code(page) == ["X=1 ctest -L perf", "assay run y"]


def test_a_wrong_example_fails(manual):
    with pytest.raises(AssertionError, match="no option --no-such-option"):
        manual.shell("assay run --no-such-option -- true")
