"""Awkward secrets are planted in every input, and looked for in every stored byte and file name."""
import gzip
import json
import os
import random
import re
import shlex
import zipfile

import pytest

from driver import read_valid
from git_project import BENCH, LISTS, WORK, Project, codec
from workloads import ONE_PAIR, line

AWKWARD = ["'", '"', "\\", "\n", " ", "é", "日本", "$", "\t", "'\\''", "\\n", "&", "%"]
SEEDS = range(10)


class Secrets:
    """Each is made of random runs of letters. No quoting, escaping or folder name alters a run, so the search for
    them finds a secret in any such form, and finds a part of one."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.runs = []

    def plain(self):
        self.runs.append("".join(self.random.choices("qzjxvkQZJXVK", k=10)))
        return self.runs[-1]

    def awkward(self, characters=AWKWARD, runs=3):
        return "".join(self.plain() + self.random.choice(characters) for _ in range(runs))

    def assert_not_stored(self, assay):
        assay("verify", assay.out)
        assay("pack", assay.out, "--output", "bundle.zip")
        stored = {str(path.relative_to(assay.out)): path.read_bytes() if path.is_file() else b""
                  for path in assay.out.rglob("*")}
        with zipfile.ZipFile("bundle.zip") as bundle:
            stored.update({"bundle/" + name: bundle.read(name) for name in bundle.namelist()})
        assert any(name.endswith("suite.json") for name in stored)
        halves = re.compile("|".join(half for run in self.runs for half in (run[:6], run[4:])).encode())
        for name, content in stored.items():
            text = name.encode() + (gzip.decompress(content) if name.endswith(".gz") else content)
            found = halves.search(text)
            assert not found, (name, text[max(found.start() - 80, 0):found.end() + 40])


@pytest.mark.parametrize("seed", SEEDS)
def test_a_declared_secret_in_every_option(assay, tmp_path, seed):
    secrets = Secrets(seed)
    inherited, given, word = secrets.awkward(), secrets.awkward(), secrets.plain()
    folder = tmp_path / inherited
    folder.mkdir()
    (folder / given).write_text("input")
    naming = ("--name", f"case {given}") if seed % 2 else ()

    assay("compare", *ONE_PAIR, *naming, "--secret-environment", "ONE", "--secret-environment", f"TWO={given}",
          "--secret-environment", f"THREE={word}", "--description", inherited, "--issue", given,
          "--environment", f"COPY=<{given}>", "--environment", f"{word}=1", "--working-directory", folder,
          "--inputs", given, "--setup", line("true", inherited), "--cleanup", line("sh", "-c", line("true", given)),
          "--metric", f"output:{word} ([0-9]+)", "--budget", "output<200",
          line("echo", word, 100, json.dumps(given, ensure_ascii=False)), line("echo", word, 100, inherited),
          env={**os.environ, "ONE": inherited, "LANG": inherited}, expect=(0, 4))

    assert assay.record()["comparison"]["candidate"]["metric_median"] == 100
    secrets.assert_not_stored(assay)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_secret_at_either_edge_of_the_error_output(assay, seed):
    secrets = Secrets(seed)
    secret = secrets.awkward(runs=secrets.random.choice([2, 40, 600])) + "\n"
    for padding in (0, 2048, 4096):
        filler = "." * max(padding - secrets.random.randrange(1, min(len(secret), 2000)), 0)
        assay("run", *ONE_PAIR, "--secret-environment", "ONE", "--", "sh", "-c",
              f'printf "see %s%s" "$ONE" "{filler}" >&2; exit 1', env={**os.environ, "ONE": secret}, expect=3)

    unpadded = "see ${SECRET}" if len(secret) < 2000 else "${SECRET}"
    assert unpadded in [record["failure"]["stderr_tail"] for record in assay.records()]
    secrets.assert_not_stored(assay)


@pytest.mark.parametrize("seed", SEEDS)
def test_an_undeclared_secret_that_its_name_gives_away(assay, seed):
    secrets = Secrets(seed)
    script = f'echo "$GITHUB_PAT $sentryAuthToken $*" >&2; true --api-key={shlex.quote(secrets.awkward())}; exit 1'

    assay("run", *ONE_PAIR, "--environment", f"sentryAuthToken={secrets.awkward()}",
          "--issue", f"https://example.invalid/1?access_token={secrets.plain()}&page=2", "--", "sh", "-c", script, "sh",
          f"--token={secrets.awkward()}", "--password", secrets.awkward(),
          env={**os.environ, "GITHUB_PAT": secrets.awkward()}, expect=3)

    assert assay.record()["identity"]["issue"] == "https://example.invalid/1?access_token=${SECRET}&page=2"
    secrets.assert_not_stored(assay)


def test_secrets_in_a_builds_options_and_flags(assay, tmp_path):
    secrets = Secrets(0)
    declared = secrets.awkward(["'", " ", "é"]) + "x"
    defines = 'target_compile_definitions(bench PRIVATE "HEADER=${GITHUB_PAT}" "NOTE=\\"${NOTE}\\"")\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS + defines, "bench.c": BENCH, "codec.c": codec(100)})
    project.configure(f"-DCMAKE_C_FLAGS=-DSERVICE_TOKEN={secrets.plain()} -DA=1 '-DdbPassword={secrets.plain()} b'",
                      f"-DGITHUB_PAT={secrets.plain()}", f"-DsentryAuthToken={secrets.plain()}", f"-DNOTE={declared}",
                      f"-DMIRROR=https://example.invalid/?access_token={secrets.plain()}")

    assay(*project.against("HEAD"), *WORK, "--secret-environment", f"ONE={declared}")

    flags = assay.record()["build"]["configure_options"]["CMAKE_C_FLAGS"]
    assert flags == "-DSERVICE_TOKEN=${SECRET} -DA=1 '-DdbPassword=${SECRET}'"
    secrets.assert_not_stored(assay)


def test_secrets_in_the_names_of_cases_and_counters(assay, tmp_path):
    secrets = Secrets(0)
    secret = secrets.awkward()

    def results(file, *names):
        rows = [{"name": f"{name}/{secret}", "run_type": "iteration", "iterations": 1, "real_time": 1, "cpu_time": 1,
                 "time_unit": "ns", "label": secret, secret: 7} for name in names]
        (tmp_path / file).write_text(json.dumps({"context": {}, "benchmarks": rows}))
        return file

    assay("import", results("old.json", "kept", "dropped"), results("new.json", "kept", "added"),
          "--metric", f"counter:{secret}", env={**os.environ, "API_TOKEN": secret}, expect=4)

    (suite,) = assay.out.rglob("suite.json")
    assert read_valid(suite)["removed"] == ["dropped/${SECRET}"]
    secrets.assert_not_stored(assay)


def test_a_secret_in_a_budget(assay):
    secrets = Secrets(0)
    secret = secrets.awkward(["'", '"', "\\", "é"])

    assay("run", *ONE_PAIR, "--secret-environment", f"ONE={secret}", "--budget", f"zone:{secret}:p99<1s", "--", "true",
          expect=(3, 4))

    plan = read_valid(assay.record_folder() / "observations.json")["plan"]
    assert plan["budgets"] == ["zone:${SECRET}:p99<1s"]
    secrets.assert_not_stored(assay)
