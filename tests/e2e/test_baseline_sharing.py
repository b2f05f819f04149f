"""The baseline is built from its own files, and whatever it uses of the candidate's is stated."""
import shutil

import pytest

from driver import ASSAY, SOURCE, codes
from git_project import BENCH, WORK, Project, codec, run

GENERATORS = ["Ninja", "Unix Makefiles"]
SHARING = {"baseline_shares_files", "baseline_may_hide_change"}
HEAD = "cmake_minimum_required(VERSION 3.22)\nproject(demo C)\nadd_executable(bench bench.c)\n"
FINDS = "find_package(codec REQUIRED)\ntarget_link_libraries(bench PRIVATE codec::codec)\n"
INCLUDES = BENCH.replace("int work(void);", "#include <codec.h>")
CONFIG = """add_library(codec::codec INTERFACE IMPORTED)
set_target_properties(codec::codec PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")
"""


def package(folder, work):
    return {f"{folder}/codec-config.cmake": CONFIG, f"{folder}/codec.h": codec(work)}


def gate(assay, project, baseline="HEAD~1", *options, expect):
    shutil.rmtree(assay.out, ignore_errors=True)
    assay(*project.against(baseline), *WORK, *options, expect=expect)
    assay("verify", assay.out)
    return assay.record()


def assert_own_regression(record):
    assert record["comparison"]["ratio"]["estimate"] == 1.5
    assert "shared_files" not in record["identity"] and not codes(record) & SHARING


def assert_cannot_pass(record, named):
    assert record["verdict"] == record["comparison"]["assessment"] == "inconclusive"
    (limitation,) = (row for row in record["limitations"] if row["code"] == "baseline_may_hide_change")
    assert named in limitation["text"]


@pytest.mark.parametrize("option", ["CMAKE_PREFIX_PATH=/nowhere;{top}/deps", "codec_DIR={top}/deps/codec",
                                    "codec_DIR={link}/deps/codec", "CMAKE_TOOLCHAIN_FILE={top}/tools.cmake"])
def test_a_tracked_package_is_the_baselines_own(assay, tmp_path, option):
    project = Project(tmp_path / "p", {
        "CMakeLists.txt": HEAD + FINDS, "bench.c": INCLUDES, **package("deps/codec", 100),
        "tools.cmake": 'list(APPEND CMAKE_PREFIX_PATH "${CMAKE_CURRENT_LIST_DIR}/deps")\n'})
    project.commit(package("deps/codec", 150))
    (tmp_path / "link").symlink_to(project.folder)
    project.configure("-D" + option.format(top=project.folder, link=tmp_path / "link"))

    assert_own_regression(gate(assay, project, expect=1))


def test_a_package_that_configuring_installs_is_installed_for_the_baseline_too(assay, tmp_path):
    installs = """file(STRINGS version.txt version)
file(COPY ports/ DESTINATION "${CMAKE_BINARY_DIR}/installed/codec-${version}")
list(APPEND CMAKE_PREFIX_PATH "${CMAKE_BINARY_DIR}/installed")
"""
    project = Project(tmp_path / "p", {"CMakeLists.txt": HEAD + installs + FINDS, "bench.c": INCLUDES,
                                       "version.txt": "1", **package("ports", 100)})
    same_version = project.commit({"version.txt": "2"})
    project.commit(package("ports", 150))
    project.configure()

    assert_own_regression(gate(assay, project, same_version, expect=1))
    assert_own_regression(gate(assay, project, project.first, expect=1))


def test_code_beside_a_config_file_is_the_baselines_own(assay, tmp_path):
    lists = HEAD + ('set(KERNEL_DIR "${CMAKE_SOURCE_DIR}/kernel" CACHE PATH "")\n'
                    'target_sources(bench PRIVATE "${KERNEL_DIR}/codec.c")\n')
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "kernel/config.cmake": "",
                                       "kernel/codec.c": codec(100)})
    project.commit({"kernel/codec.c": codec(150)})
    project.configure()

    assert_own_regression(gate(assay, project, expect=1))


def hand_installed(tmp_path, lists="", generator="Ninja"):
    """Something outside CMake has put the package into the build folder, as deps.json says."""
    project = Project(tmp_path / "my project", {"CMakeLists.txt": HEAD + FINDS + lists, "bench.c": INCLUDES,
                                                "deps.json": "1"})
    project.write(package("build/prefix/codec", 100))
    project.configure(f"-DCMAKE_PREFIX_PATH={project.build}/prefix", generator=generator)
    return project


@pytest.mark.parametrize("generator", [*GENERATORS, "Ninja Multi-Config"])
def test_a_package_that_only_the_candidate_has_is_stated_and_forbids_a_pass_once_its_source_changes(
        assay, tmp_path, generator):
    project = hand_installed(tmp_path, generator=generator)
    project.commit({"bench.c": INCLUDES + "// A comment.\n", "README.md": "News"})

    record = gate(assay, project, project.first, expect=0)
    files = ["${BUILD}/prefix/codec/codec-config.cmake", "${BUILD}/prefix/codec/codec.h"]
    assert record["identity"]["shared_files"] == {"count": 2, "differing": [], "untracked": files,
                                                  "changed_sources": []}
    (stated,) = (row for row in record["limitations"] if row["code"] in SHARING)
    assert stated["code"] == "baseline_shares_files" and files[1] in stated["text"]

    # The baseline is cached by now.
    project.commit({"deps.json": "2", **package("build/prefix/codec", 150)})
    assert_cannot_pass(gate(assay, project, project.first, expect=4), "${SOURCE}/deps.json")

    project.commit({"bench.c": INCLUDES.replace("work())", "2 * work())")})
    assert "baseline_may_hide_change" in codes(gate(assay, project, project.first, expect=1))


def test_ctest_fails_such_a_case_and_does_not_skip_it(tmp_path):
    registers = (f'enable_testing()\nadd_executable(Assay::assay IMPORTED)\n'
                 f'set_target_properties(Assay::assay PROPERTIES IMPORTED_LOCATION "{ASSAY}")\n'
                 f'include("{SOURCE}/cmake/Assay.cmake")\n')
    for policy in ("AUTO", "SKIP"):
        registers += f'assay_add_workload(NAME {policy} COMMAND bench METRIC "{WORK[1]}" ON_INCONCLUSIVE {policy})\n'
    project = hand_installed(tmp_path, registers)
    project.commit({"deps.json": "2"})
    run("cmake", "--build", project.build)

    result = run("ctest", "--test-dir", project.build, "-L", "perf", check=False, ASSAY_BASELINE="HEAD~1")
    assert "AUTO (Failed)" in result.stdout and "SKIP (Failed)" in result.stdout


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("route", ["header", "link", "script", "generated"])
def test_a_fixed_path_into_the_candidate_is_fine_only_while_the_file_is_identical(assay, tmp_path, generator, route):
    top = tmp_path / "my project"
    lists, file, content = {
        "header": (f'target_include_directories(bench PRIVATE "{top}/lib")\n', "lib/codec.h", codec),
        "link": ("target_include_directories(bench PRIVATE linked)\n", "lib/codec.h", codec),
        "script": (f'include("{top}/lib/work.cmake")\ntarget_include_directories(bench PRIVATE .)\n',
                   "lib/work.cmake", 'file(WRITE "${{CMAKE_BINARY_DIR}}/codec.h" "#define work() {}")\n'
                                     'target_include_directories(bench PRIVATE "${{CMAKE_BINARY_DIR}}")\n'.format),
        "generated": (f'add_custom_command(OUTPUT codec.h COMMAND cp "{top}/lib/in" codec.h DEPENDS "{top}/lib/in")\n'
                      'target_sources(bench PRIVATE codec.h)\n'
                      'target_include_directories(bench PRIVATE "${CMAKE_BINARY_DIR}")\n', "lib/in", codec)}[route]
    project = Project(top, {"CMakeLists.txt": HEAD + lists, "bench.c": INCLUDES, file: content(100)})
    (top / "linked").symlink_to(top / "lib")
    baseline = project.commit({})
    project.configure(generator=generator)
    assert not codes(gate(assay, project, baseline, expect=0)) & SHARING

    project.write({file: content(150)})
    record = gate(assay, project, baseline, expect=4)
    assert_cannot_pass(record, file)
    assert record["identity"]["shared_files"]["differing"] == ["${SOURCE}/" + file]


@pytest.mark.parametrize("how", ["searched", "opened"])
def test_a_library_of_the_candidates_is_seen_on_the_link_line_or_in_the_process(assay, tmp_path, how):
    folder = tmp_path / "p/build/lib"
    opens = BENCH.replace("int work(void);", '#include <dlfcn.h>\n#define work ((int (*)(void))'
                                             f'dlsym(dlopen("{folder}/libcodec.so", RTLD_NOW), "work"))')
    links = f'target_link_directories(bench PRIVATE "{folder}")\ntarget_link_libraries(bench PRIVATE codec)\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": HEAD + (links if how == "searched" else ""),
                                       "bench.c": BENCH if how == "searched" else opens, "codec.c": codec(100)})
    project.commit({"codec.c": codec(150)})
    folder.mkdir(parents=True)
    run("gcc", "-c", "-fPIC", project.folder / "codec.c", cwd=folder)
    run(*(("ar", "rc", "libcodec.a") if how == "searched" else ("gcc", "-shared", "-olibcodec.so")), "codec.o",
        cwd=folder)
    project.configure()

    assert_cannot_pass(gate(assay, project, expect=4), "${BUILD}/lib/libcodec.")


def test_a_library_that_both_arms_build_and_then_copy_to_one_place_forbids_a_pass(assay, tmp_path):
    copy = tmp_path / "p/build/lib/libcodec.so"
    lists = HEAD + f"""add_library(codec SHARED codec.c)
add_custom_command(TARGET codec POST_BUILD COMMAND cp $<TARGET_FILE:codec> {copy})
add_dependencies(bench codec)
target_link_options(bench PRIVATE -L{copy.parent} -Wl,-rpath,{copy.parent})
target_link_libraries(bench PRIVATE -lcodec)
"""
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "codec.c": codec(100)})
    project.commit({"codec.c": codec(150)})
    copy.parent.mkdir(parents=True)
    project.configure()

    assert_cannot_pass(gate(assay, project, expect=4), "${SOURCE}/codec.c")


def test_a_baseline_build_folder_is_checked_too(assay, tmp_path):
    project = Project(tmp_path / "p", {"CMakeLists.txt": HEAD + FINDS, "bench.c": INCLUDES, **package("deps", 100)})
    project.git("worktree", "add", "--detach", project.folder / "build-old")
    project.commit(package("deps", 150))
    old = Project(project.folder / "build-old")
    project.configure(f"-Dcodec_DIR={project.folder}/deps")

    assert_own_regression(gate(assay, project, old.configure(f"-Dcodec_DIR={old.folder}/deps"), expect=1))
    assert_cannot_pass(gate(assay, project, old.configure(f"-Dcodec_DIR={project.folder}/deps"), expect=4), "codec.h")


def test_a_cache_inside_the_candidates_tree_is_not_taken_for_the_candidates(assay, tmp_path, monkeypatch):
    project = Project(tmp_path / "p")
    project.commit({"codec.c": codec(150)})
    monkeypatch.setenv("ASSAY_BASELINE_CACHE", str(project.configure() / "baselines"))

    assert_own_regression(gate(assay, project, expect=1))
