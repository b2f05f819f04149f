"""`assay compare --against`: how the baseline is found, checked out, built and cached."""
import os
import shutil

import pytest

from driver import ASSAY, SOURCE, codes, read_valid, records_under
from git_project import BENCH, LISTS, WORK, Project, codec, digest, run


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


def newest(assay):
    return max(assay.records(), key=lambda record: record["identity"]["started_at"])


def ratio(record):
    return record["comparison"]["ratio"]["estimate"]


def cache_entries(tmp_path):
    return sorted((tmp_path / "cache" / "assay" / "baselines").iterdir())


@pytest.mark.parametrize("layouts", ["matched", "as-built"])
def test_gates_against_a_revision_and_leaves_the_repository_alone(assay, project, layouts):
    project.git("tag", "v1")
    project.commit({"codec.c": codec(110), "notes": "a"})
    project.write({"notes": "stashed"})
    project.git("stash")
    project.write({"notes": "staged"})
    project.git("add", "notes")
    project.make()
    project.write({"codec.c": codec(120)})  # the binary is now stale
    before = project.snapshot()
    stale = digest((project.build / "bench").read_bytes())

    assay(*project.against("v1"), *WORK, "--layouts", layouts, expect=1)

    record = assay.record()
    assert ratio(record) == pytest.approx(1.2)
    assert project.snapshot() == before
    identity = record["identity"]
    assert (identity["against"], identity["baseline_commit"], identity["dirty"]) == ("v1", project.first, True)
    assert identity["source_commit"] == project.git("rev-parse", "HEAD")
    shipped = record["build"]["executable_sha256"] if layouts == "as-built" else stale
    assert digest((project.build / "bench").read_bytes()) == shipped
    assert record["baseline_build"]["executable"] == "${BASELINE_BUILD}/bench"
    assert record["build_differences"] == []
    assay("verify", assay.out)


@pytest.mark.parametrize("generator", ["Unix Makefiles", "Ninja Multi-Config"])
def test_the_baseline_gets_the_candidates_options_and_only_the_needed_targets(assay, tmp_path, generator):
    broken = "add_executable(broken broken.c)\n"
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS + broken, "broken.c": "#error not needed",
                                       "bench.c": BENCH, "codec.c": codec(100)})
    project.commit({"README": "no code changes"})
    project.configure("-DFAST=ON", generator=generator)

    assay(*project.against("HEAD~1"), *WORK)

    record = assay.record()
    assert record["comparison"]["baseline"]["metric_median"] == 50
    assert record["baseline_build"]["generator"] == generator
    assert record["baseline_build"]["configuration"] == "Release"
    assert record["build_differences"] == []
    assert "identical_arms" in codes(record)


def test_a_merge_base_leaves_out_what_main_did_since(assay, project):
    project.commit({"codec.c": codec(50)})
    project.git("checkout", "--quiet", "-b", "topic", project.first)
    project.commit({"README": "a topic"})
    project.configure()

    assay(*project.against("main..."), *WORK)
    assert assay.record()["identity"]["baseline_commit"] == project.first


def test_the_cache_is_reused_follows_options_and_is_bounded(assay, project, tmp_path, monkeypatch):
    commits = [project.first] + [project.commit({"codec.c": codec(work)}) for work in (80, 60)]
    project.configure()
    assert "building" in assay(*project.against(commits[0]), *WORK).stderr
    (entry,) = (entry for entry in cache_entries(tmp_path)
                if (entry / "source").exists() and (entry / "source" / "codec.c").read_text() == codec(100))
    built = (entry / "build" / "bench").stat().st_mtime_ns

    assert "building" not in assay(*project.against(commits[0]), *WORK).stderr
    assert (entry / "build" / "bench").stat().st_mtime_ns == built

    project.configure("-DFAST=ON")
    assay(*project.against(commits[0]), *WORK)
    assert ratio(newest(assay)) == pytest.approx(0.6)

    monkeypatch.setenv("ASSAY_BASELINE_CACHE_SIZE", "1")
    for commit in commits[1:]:
        assay(*project.against(commit), *WORK)
    assert len(cache_entries(tmp_path)) == 3 and not entry.exists()


def test_submodules_are_checked_out_at_the_baselines_commit(assay, tmp_path):
    library = Project(tmp_path / "library", {"codec.c": codec(100)})
    describing = 'execute_process(COMMAND git describe --tags WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"\n' \
                 '                COMMAND_ERROR_IS_FATAL ANY)\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS.replace("codec.c", "lib/codec.c") + describing,
                                       "bench.c": BENCH})
    project.git("tag", "v0")
    project.git("submodule", "add", library.folder, "lib")
    baseline = project.commit({})
    Project(project.folder / "lib").commit({"codec.c": codec(130)})
    project.commit({})
    library.folder.rename(tmp_path / "unreachable")
    project.configure()
    before = project.snapshot()

    assay(*project.against(baseline), *WORK, expect=1)
    assert ratio(assay.record()) == pytest.approx(1.3)
    assert project.snapshot() == before


def test_a_commit_that_adds_its_own_benchmark_is_measured_with_a_harness(assay, tmp_path):
    old_lists = LISTS[:LISTS.index("add_executable")]
    project = Project(tmp_path / "p", {"CMakeLists.txt": old_lists, "codec.c": codec(100)})
    project.commit({"CMakeLists.txt": LISTS.replace("bench.c", "perf/bench.c"), "perf/bench.c": BENCH,
                    "codec.c": codec(90)})
    project.configure()

    assert "--harness" in assay(*project.against("HEAD~1"), *WORK, expect=2).stderr

    harness = ("--harness", project.folder / "CMakeLists.txt", "--harness", project.folder / "perf")
    assay(*project.against("HEAD~1"), *harness, *WORK)
    record = assay.record()
    assert ratio(record) == pytest.approx(0.9)
    assert "harness_overlaid" in codes(record)
    assert record["identity"]["harness"]["commit"] == project.git("rev-parse", "HEAD")
    lists, bench = record["identity"]["harness"]["files"]
    assert lists["baseline_sha256_before"] == digest(old_lists)
    assert bench == {"path": "perf/bench.c", "sha256": digest(BENCH), "baseline_sha256_after": digest(BENCH)}

    # The cached checkout loses the harness again.
    assert "--harness" in assay(*project.against("HEAD~1"), *WORK, expect=2).stderr


def test_mistakes_name_their_remedy(assay, project, tmp_path):
    broken = project.commit({"codec.c": "int work(void) { return undeclared; }\n"})
    project.commit({"codec.c": codec(100)})
    project.configure()

    assert "Did you mean main?" in assay(*project.against("mian"), expect=2).stderr
    assert "Did you mean bench?" in assay(*project.against("main", "bnech"), expect=2).stderr
    assert "programs are: bench" in assay(*project.against("main", "codec"), expect=2).stderr
    assert "own build folder" in assay(*project.against(project.build), expect=2).stderr
    assert "cmake -B" in assay("compare", "--against", "main", "-B", tmp_path, "--target", "t", expect=2).stderr
    message = assay(*project.against(broken), expect=2).stderr
    assert "undeclared" in message and "--harness" in message

    run("git", "clone", "--quiet", "--depth=1", project.folder.as_uri(), tmp_path / "shallow")
    shallow = Project(tmp_path / "shallow")
    shallow.configure()
    assert "git fetch --unshallow" in assay(*shallow.against("HEAD~1"), expect=2).stderr
    assert assay.records() == []
    assay(*shallow.against("HEAD"), *WORK)


def test_a_project_that_builds_into_a_fixed_folder_is_not_overwritten(assay, tmp_path):
    fixed = f'set_target_properties(bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "{tmp_path}/bin")\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS + fixed, "bench.c": BENCH, "codec.c": codec(100)})
    project.commit({"codec.c": codec(200)})
    project.make()

    assert "would overwrite" in assay(*project.against("HEAD~1"), expect=2).stderr
    assert run(tmp_path / "bin" / "bench").stdout == "work 200\n"


def test_each_arm_reads_its_own_tracked_input_and_the_candidates_untracked_one(assay, tmp_path):
    reader = """#include <stdio.h>
        int main(int count, char** paths) {
          int total = 0, value;
          while (--count) if (fscanf(fopen(paths[count], "r"), "%d", &value)) total += value;
          printf("work %d\\n", total);
        }"""
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": reader, "codec.c": codec(1), "in": "100"})
    project.commit({"in": "150"})
    project.write({"untracked": "100"})
    project.configure()
    arguments = (*WORK, "--out", assay.out, "--", "in", "untracked")

    assay(*project.against("HEAD~1"), *arguments, cwd=project.folder, expect=1)
    assert ratio(assay.record()) == pytest.approx(250 / 200)
    assert "inputs_differ" in codes(assay.record())

    assay(*project.against("HEAD~1"), "--harness", "in", *arguments, cwd=project.folder)
    assert "identical_arms" in codes(newest(assay))


def test_inside_a_git_hook_the_users_index_is_still_left_alone(assay, project):
    project.commit({"codec.c": codec(90)})
    project.configure()
    before = project.snapshot()
    hook = {"GIT_DIR": str(project.folder / ".git"), "GIT_INDEX_FILE": str(project.folder / ".git" / "index")}

    assay(*project.against("HEAD~1"), *WORK, env={**os.environ, **hook})
    assert project.snapshot() == before


def test_ctest_gates_a_baseline_from_before_the_assay_lines_and_sees_a_removed_workload(project, tmp_path):
    def lists(*names):
        calls = "".join(f'assay_add_workload(NAME {name} COMMAND bench METRIC "{WORK[1]}")\n' for name in names)
        return (f'{LISTS}enable_testing()\nadd_executable(Assay::assay IMPORTED)\n'
                f'set_target_properties(Assay::assay PROPERTIES IMPORTED_LOCATION "{ASSAY}")\n'
                f'include("{SOURCE}/cmake/Assay.cmake")\n{calls}')

    def ctest(baseline):
        shutil.rmtree(project.build / "assay-evidence", ignore_errors=True)
        result = run("ctest", "--test-dir", project.build, "-L", "perf", check=False, ASSAY_BASELINE=baseline)
        (suite,) = (project.build / "assay-evidence").rglob("suite.json")
        return result.returncode, read_valid(suite), records_under(suite.parent)

    with_both = project.commit({"CMakeLists.txt": lists("kept", "dropped")})
    project.commit({"CMakeLists.txt": lists("kept")})
    project.make("-DASSAY_STABLE_LAYOUT=ON")

    code, suite, _ = ctest(with_both)
    assert code != 0 and suite["removed"] == ["dropped"]

    project.write({"codec.c": codec(150)})
    code, suite, (record,) = ctest(project.first)
    assert code != 0 and ratio(record) == 1.5 and suite["removed"] == []
    assert record["build"]["executable"] == "${BUILD}/bench" and record["build_differences"] == []
    assert "-falign-functions=64" in record["baseline_build"]["flags"]
