"""Like against like: what a comparison says about how its two arms were built, and where their time differs."""
import shutil

import pytest

from driver import codes
from git_project import BENCH, LISTS, WORK, Project, codec, digest, run


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "project")


def test_an_option_set_on_one_side_shows_although_the_global_flags_are_equal(assay, project):
    other = project.make(build=project.folder / "build-other")
    project.configure("-DFAST=ON")

    assay(*project.against(other), *WORK)

    record = assay.record()
    assert record["comparison"]["ratio"]["estimate"] == 0.5
    assert {"builds_differ", "baseline_source_unknown"} <= codes(record)
    assert {"kind": "option", "subject": "FAST", "baseline": "OFF", "candidate": "ON"} in record["build_differences"]


def test_a_flag_that_a_commit_gives_a_linked_library_is_reported(assay, project):
    project.commit({"CMakeLists.txt": LISTS + "target_compile_options(codec PRIVATE -O0)\n"
                                              "target_link_libraries(bench PRIVATE m)\n"})
    project.configure()

    assay(*project.against("HEAD~1"), *WORK)

    record = assay.record()
    assert record["build_differences"] == [
        {"kind": "link_flags", "subject": "bench", "baseline": "", "candidate": "-lm"},
        {"kind": "compile_flags", "subject": "codec", "baseline": "", "candidate": "-O0"}]
    assert "unoptimised_build" in codes(record)


def test_a_build_folder_with_its_own_source_is_brought_up_to_date(assay, project, tmp_path):
    other = Project(tmp_path / "other")
    other.make()
    commit = other.commit({"codec.c": codec(200)})
    project.configure()

    assay(*project.against(other.build), *WORK)
    assert assay.record()["comparison"]["ratio"]["estimate"] == 0.5
    assert assay.record()["identity"]["baseline_commit"] == commit


def test_an_earlier_build_of_the_same_source_folder_is_not_turned_into_the_candidate(assay, project):
    earlier = project.make(build=project.folder / "build-earlier")
    project.commit({"codec.c": codec(150)})
    project.configure()

    assay(*project.against(earlier), *WORK, expect=1)
    assert "baseline_commit" not in assay.record()["identity"]


def test_a_change_in_a_shared_library_is_seen_and_a_copied_baseline_is_refused(assay, project, tmp_path):
    project.make("-DBUILD_SHARED_LIBS=ON")
    shutil.copytree(project.build, tmp_path / "copy")
    shutil.copy(project.build / "bench", project.build / "bench.old")
    project.commit({"codec.c": codec(150)})

    assay(*project.against("HEAD~1"), *WORK, expect=1)
    record = assay.record()
    assert record["build"]["code_sha256"] == record["baseline_build"]["code_sha256"]
    assert "identical_arms" not in codes(record)
    assert "${BASELINE_BUILD}/libcodec.so" in [row["path"] for row in record["baseline_build"]["libraries"]]

    for copied in (tmp_path / "copy" / "bench", project.build / "bench.old"):
        message = assay("compare", *WORK, copied, project.build / "bench", expect=2).stderr
        assert "loads the candidate's library" in message and "libcodec.so" in message
    assert "copied or moved" in assay(*project.against(tmp_path / "copy"), expect=2).stderr


PLUGIN_HOST = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.22)
project(demo C)
add_library(codec MODULE codec.c)
add_executable(bench bench.c)
add_dependencies(bench codec)
set_target_properties(bench PROPERTIES BUILD_RPATH "$ORIGIN")
""",
    "bench.c": """#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  void* plugin = dlopen(getenv("PLUGIN") ? getenv("PLUGIN") : "libcodec.so", RTLD_NOW);
  printf("work %d\\n", ((int (*)(void))dlsym(plugin, "work"))());
}
""",
    "codec.c": codec(100)}


def test_a_library_opened_with_dlopen_is_hashed_and_must_not_be_the_candidates(assay, tmp_path):
    project = Project(tmp_path / "p", PLUGIN_HOST)
    project.commit({"codec.c": codec(150)})
    plugin = project.configure() / "libcodec.so"

    assay(*project.against("HEAD~1"), *WORK, expect=1)
    record = assay.record()
    assert record["build"]["code_sha256"] == record["baseline_build"]["code_sha256"]
    assert "identical_arms" not in codes(record)
    hashes = {row["path"]: row["sha256"] for row in record["build"]["libraries"]}
    copies = tmp_path.glob("cache/assay/baselines/*/build/libcodec.so")
    assert hashes["${BUILD}/libcodec.so"] in [digest(copy.read_bytes()) for copy in copies]
    assert "layouts_partly_matched" in codes(record)

    assay(*project.against("HEAD~1"), *WORK, "--environment", f"PLUGIN={plugin}", expect=1)
    from_outside = plugin.relative_to(assay.folder)
    refused = assay(*project.against("HEAD~1"), *WORK, "--environment", f"PLUGIN={from_outside}", expect=2)
    assert "loads the candidate's library" in refused.stderr


@pytest.mark.parametrize("layouts", ["matched", "as-built"])
def test_equal_source_gives_equal_code_although_it_names_its_own_file(assay, tmp_path, layouts):
    naming = BENCH.replace("{ printf", "{ puts(__FILE__); printf")
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": naming, "codec.c": codec(100)})
    project.configure()

    assay(*project.against("HEAD"), *WORK, "--layouts", layouts)
    record = assay.record()
    assert "-g" in record["baseline_build"]["flags"].split()
    assert ("-g" in record["build"]["flags"].split()) == (layouts == "matched")
    assert "identical_arms" in codes(record)


def test_stable_layout_aligns_both_arms_and_not_the_users_build(assay, project):
    project.make()
    own = (project.build / "bench").read_bytes()

    assay(*project.against("HEAD"), "--stable-layout", *WORK)

    record = assay.record()
    for arm in ("build", "baseline_build"):
        assert all("-falign-functions=64" in line["flags"] for line in record[arm]["lines"])
    assert record["build_differences"] == []
    run("cmake", "--build", project.build)
    assert (project.build / "bench").read_bytes() == own


def test_stable_layout_keeps_the_page_offset_of_code_in_other_sources(assay, tmp_path):
    offset = "#include <stdint.h>\nint work(void) { return 1 + (uintptr_t)&work % 4096; }\n"
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": offset})
    project.commit({"bench.c": BENCH + "void unused(volatile int* out) {" + "*out = 1;" * 50 + "}\n"})
    project.configure()

    def moves(*options):
        shutil.rmtree(assay.out, ignore_errors=True)
        assay(*project.against("HEAD~1"), "--max-slowdown", "1000000%", *options, *WORK)
        return assay.record()["comparison"]["ratio"]["estimate"] != 1

    assert moves("--layouts", "as-built") and not moves("--stable-layout")


SPINNING = """static volatile unsigned long sink;
static inline __attribute__((always_inline)) void edited(void) {{
  for (long i = 0; i < {edited}; ++i) sink = sink * 3 + 1;
}}
__attribute__((noinline)) void steady(long count) {{
  for (long i = 0; i < count; ++i) sink = sink * 5 + 1;
}}
volatile long steady_count = {steady};
int work(void) {{
  edited();
  steady(steady_count);
  return 1;
}}
"""
CPU_TIME = ("--metric", "cpu_time", "--concurrent", "--pairs", "16")


def spinning_project(tmp_path, **changed):
    counts = {"edited": 1_000_000, "steady": 3_000_000}
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": BENCH,
                                       "codec.c": SPINNING.format(**counts)})
    project.commit({"codec.c": "// Every line moves.\n" + SPINNING.format(**{**counts, **changed})})
    project.configure()
    return project


@pytest.mark.parametrize("layouts", ["matched", "as-built"])
def test_the_edited_function_is_ranked_first_although_it_is_inlined_in_a_release_build(assay, tmp_path, layouts):
    project = spinning_project(tmp_path, edited=12_000_000)

    result = assay(*project.against("HEAD~1"), *CPU_TIME, "--layouts", layouts, expect=1)

    record = assay.record()
    first, *others = record["change_attribution"]["functions"]
    assert (first["symbol"], first["source"]) == ("edited", "${SOURCE}/codec.c:4")
    assert first["inlined"] and first["source_touched"] and not first["same_instructions"]
    assert first["change_ns"]["low"] > 0
    (steady,) = (row for row in others if row["symbol"] == "steady")
    assert steady["same_instructions"] and not steady["source_touched"]
    assert "unchanged_instructions" not in codes(record)
    assert "codec.c:4  [edited, inlined]" in result.stdout
    assay("verify", assay.out)


def test_a_slower_function_with_unchanged_instructions_gets_the_layout_remedy(assay, tmp_path):
    project = spinning_project(tmp_path, steady=15_000_000)
    # Waiting, as on a busy machine, is no part of a gate on CPU time.
    project.write({"bench.c": "#include <unistd.h>\n" + BENCH.replace("{ printf", "{ usleep(100000); printf")})

    assay(*project.against("HEAD~1"), *CPU_TIME, expect=1)

    (limitation,) = (row for row in assay.record()["limitations"] if row["code"] == "unchanged_instructions")
    assert "(steady)" in limitation["text"] and "matched layouts" in limitation["remedy"]


def test_added_sleep_is_not_blamed_on_a_function_that_computes(assay, tmp_path):
    project = spinning_project(tmp_path)
    sleeping = (project.folder / "codec.c").read_text().replace("  return 1;", "  usleep(250000);\n  return 1;")
    project.commit({"codec.c": "#include <unistd.h>\n" + sleeping})

    assay(*project.against("HEAD~1"), "--pairs", 20, "--time", "1s", expect=1)

    assert "change_off_cpu" in codes(assay.record())
