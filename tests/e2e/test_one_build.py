"""In matched layouts the project is compiled once, and what is reused is what a clean build would give."""
import shutil

import pytest

from driver import ASSAY, codes
from git_project import BENCH, LISTS, WORK, Project, codec, run

PARTS = {"CMakeLists.txt": LISTS.replace("codec.c", "codec.c part.c") + "include_directories(first second)\n",
         "bench.c": BENCH, "part.c": "const char* part(void) { return __FILE__; }\n",
         "codec.c": '#include <work.h>\nint work(void) { return WORK; }\n', "second/work.h": "#define WORK 100\n"}


@pytest.fixture
def compiler(tmp_path):
    """Notes the source of every real compile."""
    path = tmp_path / "cc"
    path.write_text(f'#!/bin/sh\nfor last; do :; done\ncase "$*" in *" -c "*) basename "$last" >> {path}.log;; esac\n'
                    'exec cc "$@"\n')
    path.chmod(0o755)
    return path


def compiled_since(compiler):
    log = compiler.with_suffix(".log")
    names = log.read_text().split() if log.exists() else []
    log.unlink(missing_ok=True)
    return sorted(name for name in names if name in ("bench.c", "codec.c", "part.c"))


def work_of_arms(assay, project, baseline="HEAD"):
    shutil.rmtree(assay.out, ignore_errors=True)
    assay(*project.against(baseline), *WORK, expect=(0, 1))
    record = assay.record()
    assert "matched_layouts" in {row["code"] for row in record["limitations"]}
    return tuple(record["comparison"][arm]["metric_median"] for arm in ("baseline", "candidate"))


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_only_what_a_change_touches_is_compiled_again(assay, tmp_path, compiler, generator):
    project = Project(tmp_path / "my project", PARTS)
    project.write({"second/work.h": "#define WORK 110\n"})
    project.configure(f"-DCMAKE_C_COMPILER={compiler}", generator=generator)
    assert work_of_arms(assay, project) == (100, 110)
    assert compiled_since(compiler) == ["bench.c", "codec.c", "codec.c", "part.c"]
    assert not (project.build / "bench").exists()

    project.write({"second/work.h": "#define WORK 120\n"})
    assert work_of_arms(assay, project) == (100, 120)
    assert compiled_since(compiler) == ["codec.c"]

    project.commit({"CMakeLists.txt": PARTS["CMakeLists.txt"] + "# a remark\n"})
    assert work_of_arms(assay, project) == (120, 120)
    assert compiled_since(compiler) == []


def test_a_header_that_is_added_or_deleted_changes_which_one_is_found(assay, tmp_path):
    project = Project(tmp_path / "p", PARTS)
    project.configure()
    assert work_of_arms(assay, project) == (100, 100)
    project.write({"first/work.h": "#define WORK 130\n"})
    assert work_of_arms(assay, project) == (100, 130)
    project.commit({})
    (project.folder / "first" / "work.h").unlink()
    assert work_of_arms(assay, project) == (130, 100)


def test_a_header_that_is_only_asked_about_counts(assay, tmp_path):
    asking = '#if __has_include("slow.h")\n#define WORK 150\n#else\n#define WORK 100\n#endif\n'
    project = Project(tmp_path / "p", {**PARTS, "second/work.h": asking})
    project.write({"second/slow.h": ""})
    project.configure()
    assert work_of_arms(assay, project) == (100, 150)


@pytest.mark.parametrize("step", [
    'add_custom_command(OUTPUT made.c COMMAND cp "${PROJECT_SOURCE_DIR}/recipe.c" made.c)',  # declares no input
    'file(READ recipe.c text)\nfile(WRITE "${PROJECT_BINARY_DIR}/made.c" "${text}")',
])
def test_generated_sources_are_generated_again(assay, tmp_path, step):
    lists = LISTS.replace("add_library(codec codec.c)", step + '\nadd_library(codec "${PROJECT_BINARY_DIR}/made.c")')
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "recipe.c": codec(100)})
    project.configure()
    for work in (110, 120):
        project.write({"recipe.c": codec(work)})
        assert work_of_arms(assay, project) == (100, work)


def test_what_configuring_writes_to_the_source_stays_out_of_the_users(assay, tmp_path):
    lists = LISTS + 'file(WRITE "${PROJECT_SOURCE_DIR}/build.txt" "${PROJECT_BINARY_DIR}")\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "codec.c": codec(100)})
    project.configure()
    work_of_arms(assay, project)
    assert (project.folder / "build.txt").read_text() == str(project.build)


def test_changed_options_and_flags_are_compiled_anew(assay, tmp_path):
    optimised = "int work(void) { volatile int one = 1; int two = 2; " \
                "return one * __builtin_constant_p(two) ? 70 : 90; }\n"
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": optimised})
    project.write({"CMakeLists.txt": LISTS + "target_compile_options(codec PRIVATE -O0)\n"})
    project.configure()
    assert work_of_arms(assay, project) == (70, 90)
    project.configure("-DCMAKE_C_FLAGS_RELEASE=-O0")
    assert work_of_arms(assay, project) == (90, 90)


def test_uncommitted_changes_in_a_submodule_are_the_candidates(assay, tmp_path):
    library = Project(tmp_path / "library", {"codec.c": codec(100)})
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS.replace("codec.c", "lib/codec.c"), "bench.c": BENCH})
    project.git("submodule", "add", library.folder, "lib")
    project.commit({})
    project.configure()
    for work in (110, 120):
        project.write({"lib/codec.c": codec(work)})
        assert work_of_arms(assay, project) == (100, work)


def test_a_file_that_the_assembler_reads_is_not_taken_for_unchanged(assay, tmp_path):
    source = '__asm__(".data\\nvalue: .incbin \\"../source/value\\"\\n.text");\nextern char value;\n' \
             "int work(void) { return value; }\n"
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": source, "value": "d"})
    project.write({"value": "n"})
    project.configure()
    assert work_of_arms(assay, project) == (ord("d"), ord("n"))


def test_lines_that_only_a_pragma_turns_on_count(assay, tmp_path):
    source = '#pragma GCC optimize("Os")\n#ifdef __OPTIMIZE_SIZE__\n#include "second/work.h"\n#else\n' \
             "#define WORK 100\n#endif\nint work(void) { return WORK; }\n"
    project = Project(tmp_path / "p", {**PARTS, "codec.c": source})
    project.write({"second/work.h": "#define WORK 140\n"})
    project.make()
    assert work_of_arms(assay, project) == (100, int(run(project.build / "bench").stdout.split()[1]))


def test_a_reused_object_is_the_one_that_compiling_gives(tmp_path, compiler):
    def compile_in(name, *launcher):
        entry = tmp_path / name
        (entry / "build").mkdir(parents=True, exist_ok=True)
        (entry / "a.c").write_text("const char* where(void) { return __FILE__; }\n")
        run(*launcher, compiler, "-O2", "-g", f"-fmacro-prefix-map={entry}=/project", "-MD", "-MF", "a.d", "-o", "a.o",
            "-c", entry / "a.c", cwd=entry / "build")
        assert str(entry / "a.c") in (entry / "build" / "a.d").read_text()
        (entry / "build" / "a.d").unlink()
        return run("objdump", "--disassemble", "--line-numbers", "--full-contents", "-j", ".text",
                   "-j", ".rodata.str1.1", "a.o", cwd=entry / "build").stdout

    for name in ("0123456789abcdef", "fedcba9876543210"):
        reused = compile_in(name, ASSAY, "build-step", "--build", tmp_path / name / "build", "--objects",
                            tmp_path / "objects", "--")
    assert compiler.with_suffix(".log").read_text() == "a.c\n"
    assert name in reused and reused == compile_in(name)


def test_an_ignored_script_that_configures_the_build_configures_both_arms(assay, tmp_path):
    lists = LISTS.replace("add_library", "include(local.cmake OPTIONAL)\nadd_library")
    project = Project(tmp_path / "p", {".gitignore": "/build\nlocal.cmake\n", "CMakeLists.txt": lists,
                                       "bench.c": BENCH, "codec.c": codec(100)})
    project.write({"local.cmake": "set(FAST ON)\n", "codec.c": codec(140)})
    project.configure()
    assert work_of_arms(assay, project) == (50, 70)


def test_what_a_build_leaves_in_its_source_folder_is_not_reused(assay, tmp_path):
    lists = LISTS.replace("add_library(codec codec.c)", """add_library(codec made.c)
add_custom_command(OUTPUT made.c COMMAND sh -c "test -f kept.txt || cp codec.c kept.txt" VERBATIM
                   COMMAND cp kept.txt ${CMAKE_BINARY_DIR}/made.c WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})""")
    project = Project(tmp_path / "p", {".gitignore": "/build\nkept.txt\n", "CMakeLists.txt": lists,
                                       "bench.c": BENCH, "codec.c": codec(100)})
    project.configure()
    assert work_of_arms(assay, project) == (100, 100)
    project.write({"codec.c": codec(140)})
    assert work_of_arms(assay, project) == (100, 140)


def test_data_that_the_build_writes_into_the_source_folder_is_not_stale(assay, tmp_path):
    lists = LISTS + """target_sources(bench PRIVATE rules.bin)
add_custom_command(OUTPUT ${CMAKE_SOURCE_DIR}/rules.bin COMMAND cp rules.in rules.bin DEPENDS rules.in
                   WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})"""
    reads = '#include <stdio.h>\nint work(void) { int n = 0; fscanf(fopen("rules.bin", "r"), "%d", &n); return n; }\n'
    project = Project(tmp_path / "p", {".gitignore": "/build\nrules.bin\n", "CMakeLists.txt": lists,
                                       "bench.c": BENCH, "codec.c": reads, "rules.in": "100"})
    project.make()
    project.write({"rules.in": "140"})
    assay(*project.against("HEAD"), *WORK, "--out", assay.out, cwd=project.folder, expect=1)
    assert assay.record()["comparison"]["ratio"]["estimate"] == pytest.approx(1.4)


def test_a_program_that_this_gate_does_not_build_is_not_left_from_an_earlier_one(assay, tmp_path):
    driver = '#include <stdlib.h>\nint main(void) { return system("./bench") != 0; }\n'
    project = Project(tmp_path / "p")
    project.commit({"CMakeLists.txt": LISTS + "add_executable(driver driver.c)\n", "driver.c": driver})
    project.configure()
    assert work_of_arms(assay, project) == (100, 100)
    project.write({"codec.c": codec(140)})
    assay(*project.against("HEAD", "driver"), *WORK, "--out", assay.out, cwd=project.build, expect=3)


@pytest.mark.parametrize("step, work, code", [
    ("objcopy --update-section .setting=${CMAKE_SOURCE_DIR}/setting.txt", (100, 140), "layouts_unmatched"),
    ("strip", (50, 50), "matched_layouts")])
def test_a_program_that_is_changed_after_its_link_is_compared_as_built(assay, tmp_path, step, work, code):
    reads = '#include <stdlib.h>\n__attribute__((section(".setting"))) char setting[4] = "050";\n' \
            "int work(void) { return atoi(setting); }\n"
    lists = LISTS + f"add_custom_command(TARGET bench POST_BUILD COMMAND {step} $<TARGET_FILE:bench>)\n"
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "codec.c": reads,
                                       "setting.txt": "100\0"})
    project.write({"setting.txt": "140\0"})
    project.configure()
    assay(*project.against("HEAD"), *WORK, expect=(0, 1))
    record = assay.record()
    assert code in codes(record)
    assert tuple(record["comparison"][arm]["metric_median"] for arm in ("baseline", "candidate")) == work


def test_a_fetched_dependency_is_patched_anew(assay, tmp_path):
    (tmp_path / "codec.c").write_text(codec(1))
    run("tar", "cf", "codec.tar", "codec.c", cwd=tmp_path)
    fetches = f"""include(FetchContent)
FetchContent_Declare(codec URL "{tmp_path}/codec.tar" PATCH_COMMAND sed -i -f ${{CMAKE_SOURCE_DIR}}/patch.sed codec.c)
FetchContent_MakeAvailable(codec)
add_library(codec ${{codec_SOURCE_DIR}}/codec.c)"""
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS.replace("add_library(codec codec.c)", fetches),
                                       "bench.c": BENCH, "patch.sed": "s/return 1;/return 100;/"})
    project.configure()
    assert work_of_arms(assay, project) == (100, 100)
    project.write({"patch.sed": "s/return 1;/return 140;/"})
    assert work_of_arms(assay, project) == (100, 140)
