"""What Assay leaves behind, and what it leaves alone."""
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cmake_project import COST, costed_project, workloads
from driver import ASSAY
from git_project import BENCH, LISTS, WORK, Project, codec, run
from workloads import ONE_PAIR, wait_until

DESCRIBES = """execute_process(COMMAND git describe --tags WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
                COMMAND_ERROR_IS_FATAL ANY)
"""


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


@pytest.mark.parametrize("generator, number", [("Ninja", signal.SIGTERM), ("Unix Makefiles", signal.SIGHUP)])
def test_a_signal_during_the_baselines_build_ends_the_compilers(assay, tmp_path, generator, number):
    noted = tmp_path / "compiler.pid"
    launcher = tmp_path / "launcher"
    launcher.write_text(f'#!/bin/sh\ncase "$*" in *baselines*codec.c) test -e {noted} || {{\n'
                        f'  trap "" TERM; echo $$ > {noted}.new; mv {noted}.new {noted}; exec sleep 300; }};; esac\n'
                        'exec "$@"\n')
    launcher.chmod(0o755)
    project = Project(tmp_path / "p")
    project.configure(f"-DCMAKE_C_COMPILER_LAUNCHER={launcher}", generator=generator)

    process = subprocess.Popen([ASSAY, *project.against("HEAD"), *WORK])
    wait_until(noted.exists)
    compiler = int(noted.read_text())
    process.send_signal(number)
    assert process.wait(timeout=120) == -number
    survived = is_running(compiler)
    if survived:
        os.kill(compiler, signal.SIGKILL)
    assert not survived
    assay(*project.against("HEAD"), *WORK)


def test_the_folders_of_killed_runs_are_removed_and_no_others(assay, tmp_path, monkeypatch):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    assay("run", *ONE_PAIR, "--", "true")
    killed = subprocess.Popen([ASSAY, "run", *map(str, ONE_PAIR), "--", "sh", "-c", "touch begun; exec sleep 300"])
    wait_until((tmp_path / "begun").exists)
    killed.kill()
    killed.wait()
    (left,) = scratch.iterdir()

    def folder(path, days_old=0):
        (path / "case").mkdir(parents=True)
        os.utime(path, (time.time() - days_old * 86400 - 1,) * 2)
        return path

    partial = folder(assay.out / left.name.replace("assay-", ".partial-", 1))
    folder(scratch / "assay-tmp.zzzzzzzz.before", days_old=8)
    kept = {folder(scratch / "assay-tmp.zzzzzzzz.remote"), folder(scratch / "assay-20260101-backup", days_old=8)}

    assay("run", *ONE_PAIR, "--", "true")
    assert set(scratch.iterdir()) == kept and not partial.exists()


def test_an_empty_tmpdir_is_none_and_a_missing_one_is_named(assay, tmp_path):
    assay("run", *ONE_PAIR, "--", "true", env={**os.environ, "TMPDIR": ""})
    missing = assay("run", *ONE_PAIR, "--", "true", env={**os.environ, "TMPDIR": str(tmp_path / "gone")}, expect=2)
    assert f"TMPDIR is {tmp_path}/gone" in missing.stderr


def test_what_a_partial_clone_lacks_is_fetched_into_the_cache(assay, tmp_path):
    origin = Project(tmp_path / "origin")
    origin.commit({"codec.c": codec(150)})
    origin.git("config", "uploadpack.allowFilter", "true")
    run("git", "clone", "--quiet", "--filter=blob:none", origin.folder.as_uri(), tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    assert "?" in clone.git("rev-list", "--objects", "--missing=print", "HEAD~1")
    clone.configure()
    before = clone.snapshot()

    assay(*clone.against("HEAD~1"), *WORK, expect=1)
    assert clone.snapshot() == before


def test_a_filter_that_stores_files_as_git_lfs_does_keeps_them_out_of_the_users_repository(assay, tmp_path):
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": codec("LARGE")})
    project.commit({".gitattributes": "codec.c filter=large\n"})
    project.commit({"codec.c": codec(150)})
    store = 'store=$(git config lfs.storage || git rev-parse --git-dir); touch "$store/stored"; '
    project.git("config", "filter.large.smudge", store + "sed s/LARGE/100/")
    project.git("config", "filter.large.clean", store + "cat")
    project.write({"codec.c": codec(160)})
    project.configure()
    before = project.snapshot()

    assay(*project.against("HEAD~1"), *WORK, expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] == pytest.approx(1.6)
    assert project.snapshot() == before


@pytest.mark.parametrize("own, default", [("sha1", "sha256"), ("sha256", "sha1")])
def test_git_describe_works_in_the_baseline_whatever_gits_defaults(assay, tmp_path, monkeypatch, own, default):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", "reftable")  # ignored before git 2.45
    monkeypatch.setenv("GIT_DEFAULT_HASH", own)
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS + DESCRIBES, "bench.c": BENCH, "codec.c": codec(100)})
    project.git("tag", "--annotate", "--message", "First", "v1")
    project.configure()
    monkeypatch.setenv("GIT_DEFAULT_HASH", default)

    assay(*project.against("HEAD"), *WORK)


def test_source_date_epoch_reaches_the_workload_and_does_not_date_the_run(tmp_path, prefix):
    sees = 'COMMAND sh -c "test $SOURCE_DATE_EPOCH = 86400"'
    result = costed_project(tmp_path, prefix).run(workloads(cost=COST, sees=sees), SOURCE_DATE_EPOCH="86400")

    assert result.cases == {"cost": "passed", "sees": "passed"}
    assert not result.suite["run_id"].startswith("1970")
