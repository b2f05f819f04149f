"""What a record says about the source, the build and the host, and what it keeps to itself."""
import gzip
import os
import platform
import re
from pathlib import Path

import pytest

from driver import codes
from git_project import BENCH, LISTS, Project, codec, digest, run


def measure(assay, *command, options=(), expect=0, **keywords):
    assay("run", "--out", assay.out, "--pairs", "1", "--profile", "none", *options, "--", *command, expect=expect,
          **keywords)
    return max(assay.records(), key=lambda record: record["identity"]["started_at"])


def compiled(folder, *flags):
    (folder / "main.c").write_text("int main(void) { return 0; }\n")
    run("gcc", "main.c", "-o", "program", *flags, cwd=folder)
    return folder / "program"


def test_a_system_program_and_the_host_agree_with_other_tools(assay):
    record = measure(assay, "xz", "--version")

    build, host = record["build"], record["host"]
    program = Path(build["executable"])
    assert build["executable_sha256"] == digest(program.read_bytes())
    assert build["executable_bytes"] == program.stat().st_size
    assert f"Build ID: {build['build_id']}\n" in run("readelf", "-n", program).stdout
    listed = {Path(path).resolve() for path in re.findall(r"(/\S+) \(0x", run("ldd", program).stdout)}
    assert {row["sha256"] for row in build["libraries"]} == {digest(path.read_bytes()) for path in listed}
    assert "unoptimised_build" not in codes(record)
    assert host["kernel"] == f"Linux {platform.release()}"
    assert (host["logical_cores"], host["usable_cores"]) == (os.cpu_count(), len(os.sched_getaffinity(0)))


@pytest.mark.parametrize("flags, facts, expected", [
    (["-g"], {"symbols": "debug_info", "flags_from": "debug_info"}, {"unoptimised_build"}),
    (["-g", "-O2", "-fsanitize=address"], {"instrumentation": ["AddressSanitizer"]}, {"sanitised_build"}),
    (["-O2", "-static", "-s"], {"format": "static_elf", "symbols": "none", "libraries": []}, set())])
def test_a_program_from_outside_cmake_speaks_for_itself(assay, tmp_path, flags, facts, expected):
    record = measure(assay, compiled(tmp_path, *flags), env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})

    assert {name: record["build"][name] for name in facts} == facts
    assert codes(record) & {"unoptimised_build", "sanitised_build"} == expected


def test_a_separate_debug_file_is_hashed_and_read(assay, tmp_path):
    program = compiled(tmp_path, "-g", "-O1")
    run("objcopy", "--only-keep-debug", program, tmp_path / "program.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=program.debug", program, cwd=tmp_path)

    build = measure(assay, program)["build"]
    assert build["debug_file"]["sha256"] == digest((tmp_path / "program.debug").read_bytes())
    assert build["symbols"] == "debug_file" and "-O1" in build["flags"].split()


def test_a_script_names_its_interpreter(assay, tmp_path):
    script = tmp_path / "script"
    script.write_text("#!/usr/bin/env sh\n")
    script.chmod(0o755)

    build = measure(assay, script)["build"]
    assert build["format"] == "script"
    assert build["interpreter"]["sha256"] == digest(Path("/bin/sh").read_bytes())


def test_a_cmake_target_has_its_real_flags_dependencies_and_source(assay, tmp_path):
    zlib = "find_package(ZLIB)\ntarget_link_libraries(bench PRIVATE ZLIB::ZLIB)\n"
    flags = 'target_compile_definitions(bench PRIVATE "NOTE=a b" API_TOKEN=${API_TOKEN})\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": LISTS + zlib + flags, "bench.c": BENCH, "codec.c": codec(1)})
    query = project.build / ".cmake/api/v1/query/codemodel-v2"
    query.parent.mkdir(parents=True)
    query.touch()
    project.make("-DFAST=ON", "-DAPI_TOKEN=swordfish")
    project.write({"untracked": ""})
    (project.folder / "codec.c").touch()

    record = measure(assay, project.build / "bench")
    build = record["build"]
    assert (build["target"], build["generator"], build["configuration"]) == ("bench", "Ninja", "Release")
    assert build["compiler"] == "GNU " + run("gcc", "-dumpfullversion").stdout.strip()
    assert build["flags"] == "-DAPI_TOKEN=${SECRET} '-DNOTE=a b' -O3 -DNDEBUG"
    assert {"targets": ["codec"], "step": "C", "flags": "-DFAST -O3 -DNDEBUG"} in build["lines"]
    assert build["configure_options"]["FAST"] == "ON" and "swordfish" not in str(record)
    dependencies = {row["name"]: row for row in build["dependencies"]}
    assert f'#define ZLIB_VERSION "{dependencies["ZLIB"]["version"]}"' in Path("/usr/include/zlib.h").read_text()
    assert dependencies["libcodec.a"]["archive"]["sha256"] == digest((project.build / "libcodec.a").read_bytes())
    assert (record["identity"]["source_commit"], record["identity"]["dirty"]) == (project.first, False)

    project.write({"codec.c": codec(2)})
    record = measure(assay, project.build / "bench")
    assert record["identity"]["diff_sha256"] == digest(project.git("diff", "--full-index", "HEAD") + "\n")
    assert "dirty_tree" in codes(record)


def test_no_stored_file_holds_a_home_a_user_a_secret_or_an_undeclared_variable(assay, tmp_path):
    home = tmp_path / "home" / "wilhelmina"
    home.mkdir(parents=True)
    private = {"HOME": str(home), "USER": "wilhelmina", "TOKEN": "swordfish", "UNDECLARED": "marmalade"}
    leak = 'echo "$USER in $PWD: $TOKEN at https://bot:hunter2@example.org/" >&2; exit 1'

    record = measure(assay, "sh", "-c", leak, expect=3, cwd=home,
                     options=("--secret-environment", "TOKEN"), env={**os.environ, **private})

    assert record["failure"]["stderr_tail"].strip() == "${USER} in ${HOME}: ${SECRET} at https://example.org/"
    for path in (path for path in assay.out.rglob("*") if path.is_file()):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not re.search(b"wilhelmina|swordfish|marmalade|hunter2", content), path
