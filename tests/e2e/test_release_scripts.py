"""What ci/release does to an installation, tried on tiny programs and made-up conda environments."""
import json
import shutil
import sys

import pytest

from cmake_project import execute
from driver import SOURCE

SCRIPTS = SOURCE / "ci/release.d"


def compile_c(output, text, *options):
    output.parent.mkdir(parents=True, exist_ok=True)
    execute("gcc", "-xc", "-", "-fPIC", "-o", output, *options, input=text)


def add_package(environment, name, licence, files, has_notice=True):
    unpacked = environment / "unpacked" / name
    (unpacked / "info/licenses").mkdir(parents=True)
    if has_notice:
        (unpacked / "info/licenses/COPYING").write_text(f"The terms of {name}.\n")
    (environment / "conda-meta").mkdir(exist_ok=True)
    (environment / f"conda-meta/{name}.json").write_text(json.dumps({
        "name": name, "version": "1.2", "license": licence, "files": files, "extracted_package_dir": str(unpacked)}))


@pytest.fixture
def folders(tmp_path):
    """The program loads libouter, which loads libinner, and exits with 6 * 7."""
    prefix, libraries, compiler = (tmp_path / name for name in ("prefix", "libraries", "compiler"))
    lib = libraries / "lib"
    compile_c(lib / "libinner.so", "int inner(void) { return 6; }", "-shared")
    compile_c(lib / "libouter.so", "int inner(void); int outer(void) { return 7 * inner(); }", "-shared", f"-L{lib}",
              "-linner")
    compile_c(prefix / "bin/assay", "int outer(void); int main(void) { return outer(); }", f"-L{lib}", "-louter",
              f"-Wl,-rpath,{lib}")
    (prefix / "lib/assay").mkdir(parents=True)
    add_package(libraries, "outer", "MIT", ["lib/libouter.so"])
    add_package(libraries, "unused", "GPL-3.0-only", ["lib/libunused.so"])
    return prefix, libraries, compiler


def script(name, *arguments):
    return execute(sys.executable, "-B", SCRIPTS / name, *arguments, check=False)


def test_a_program_runs_after_a_move_and_without_the_libraries_that_it_was_built_with(folders, tmp_path):
    prefix, libraries, _ = folders
    add_package(libraries, "inner", "Zlib", ["lib/libinner.so"])
    assert script("carry_libraries.py", *folders).returncode == 0
    shutil.rmtree(libraries)
    moved = prefix.rename(tmp_path / "another place")
    assert execute(moved / "bin/assay", check=False).returncode == 42
    licences = moved / "share/doc/assay/licences"
    assert (licences / "inner/COPYING").read_text() == "The terms of inner.\n"
    notice = (licences / "NOTICE").read_text()
    assert "inner 1.2: Zlib" in notice and "outer 1.2: MIT" in notice and "unused" not in notice


@pytest.mark.parametrize("licence, has_notice, cause", [("MIT", False, "no licence text"),
                                                        ("LGPL-2.1-only", True, "add its source")])
def test_a_library_is_not_carried_without_what_its_licence_asks(folders, licence, has_notice, cause):
    add_package(folders[1], "inner", licence, ["lib/libinner.so"], has_notice)
    result = script("carry_libraries.py", *folders)
    assert result.returncode == 1 and cause in result.stdout


def test_all_that_an_old_machine_would_lack_is_named(folders):
    prefix, libraries, _ = folders
    compile_c(prefix / "lib/assay/libprobe.so",
              "int gettid(void), getpid(void); int f() { return gettid() + getpid(); }", "-shared")
    # Of GCC 11, and of GCC 3.4.
    compile_c(prefix / "hooks.o", "void _ZSt28__throw_bad_array_new_lengthv(), _ZSt17__throw_bad_allocv();"
              "void f() { _ZSt28__throw_bad_array_new_lengthv(); _ZSt17__throw_bad_allocv(); }", "-c")
    execute("ar", "rc", prefix / "lib/assay/libhooks.a", prefix / "hooks.o")
    (prefix / "lib/assay/libraries").mkdir()
    shutil.copy(execute("g++", "-print-file-name=libstdc++.so.6").stdout.strip(), prefix / "lib/assay/libraries")
    result = script("check_needs.py", prefix)
    assert result.returncode == 1
    assert {"bin/assay needs libouter.so", f"bin/assay needs the folder {libraries}/lib",
            "lib/assay/libprobe.so needs gettid of GLIBC 2.30",
            "lib/assay/libhooks.a needs _ZSt28__throw_bad_array_new_lengthv of GLIBCXX 3.4.29"} \
        <= set(result.stdout.splitlines())
    assert "getpid" not in result.stdout and "bad_alloc" not in result.stdout
