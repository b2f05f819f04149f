"""What configuring Assay does to a project that embeds it, and says when a library is missing."""
import json
import re

import pytest

from cmake_project import Project, execute
from driver import SOURCE

EMBED = f'add_subdirectory("{SOURCE}" assay)'

# Its own copies of libraries that Assay also uses, as a project has that fetches them.
OWN_LIBRARIES = """
add_library(fmt INTERFACE)
add_library(fmt::fmt ALIAS fmt)
add_library(nlohmann_json::nlohmann_json ALIAS fmt)
"""

PROGRAM = """
add_executable(app app.cpp)
install(TARGETS app OPTIONAL)
get_cmake_property(names VARIABLES)
foreach(name IN LISTS names)
  string(SHA256 digest "${${name}}")
  file(APPEND "${CMAKE_BINARY_DIR}/variables.txt" "${name} ${digest}\\n")
endforeach()
"""

# What project() and FindThreads leave behind in any project, and our two documented options.
EXPECTED_NAMES = {"Assay_BINARY_DIR", "Assay_SOURCE_DIR", "Assay_IS_TOP_LEVEL", "CMAKE_HAVE_LIBC_PTHREAD",
                  "CMAKE_HAVE_INCLUDE_PTHREAD_H", "CMAKE_NUMBER_OF_MAKEFILES", "ASSAY_DEBUG_INFO",
                  "ASSAY_STABLE_LAYOUT"}


def state_of(project):
    cache = (project.build / "CMakeCache.txt").read_text()
    commands = json.loads((project.build / "compile_commands.json").read_text())
    return {"cache": set(re.findall(r"^([^#/\n][^:\n]*):(.*)$", cache, re.MULTILINE)),
            "variables": {tuple(line.split()) for line in (project.build / "variables.txt").read_text().splitlines()},
            "commands": commands, "files": {path.name for path in project.build.iterdir()}}


@pytest.fixture(scope="module")
def embedding(tmp_path_factory):
    """The project, and its state without Assay and with it."""
    project = Project(tmp_path_factory.mktemp("embedding"), "")
    (project.source / "app.cpp").touch()
    states = []
    for lines in ["", EMBED]:
        execute("rm", "-rf", project.build)
        project.write(PROGRAM, languages="CXX", find=OWN_LIBRARIES + lines)
        project.configure("-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
        states.append(state_of(project))
    return project, *states


@pytest.mark.parametrize("kind", ["cache", "variables"])
def test_no_setting_leaks(embedding, kind):
    _, without, embedded = embedding
    changed = {name for name, _ in without[kind] ^ embedded[kind]}
    assert "Assay_SOURCE_DIR" in changed
    assert changed <= EXPECTED_NAMES


def test_no_flag_or_file_leaks(embedding):
    _, without, embedded = embedding
    assert embedded["commands"] == without["commands"]
    assert embedded["files"] - without["files"] == {"assay"}


def test_no_test_or_install_rule_leaks(embedding, tmp_path):
    project = embedding[0]
    assert "Total Tests: 0" in execute("ctest", "-N", cwd=project.build).stdout
    execute("cmake", "--install", project.build, "--prefix", tmp_path / "prefix")
    assert not [path for path in (tmp_path / "prefix").rglob("*") if path.is_file()]


def test_only_the_program_joins_the_default_build(embedding):
    commands = execute("ninja", "-C", embedding[0].build, "-t", "commands", "all").stdout
    assert "BuildProgram.cmake" in commands and "harness/" not in commands


def test_configuring_again_leaves_the_program_alone(embedding):
    assert "Assay" not in embedding[0].configure().stdout


def test_the_precompiled_headers_fit_their_users(embedding):
    """One folder for each of the three. g++ warns if it has to pass one over."""
    units = [f"{folder}/CMakeFiles/assay_{folder.split('/')[-1]}.dir/Unity/unity_0_cxx.cxx.o"
             for folder in ["evidence/base", "evidence/sections/reach", "evidence/import"]]
    output = execute("ninja", "-C", embedding[0].build / "assay/program", "-j2", "-v", *units).stdout
    assert len(set(re.findall(r"assay_\w+_headers\.dir", output))) == 3
    assert "warning" not in output, output


def test_missing_libraries_are_named_together_with_their_packages(tmp_path):
    options = "-DCMAKE_DISABLE_FIND_PACKAGE_fmt=ON;-DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON;-DASSAY_zip_LIBRARY=OFF"
    project = Project(tmp_path, "").write("", languages="CXX", find=EMBED)
    result = project.configure(f"-DASSAY_CONFIGURE_OPTIONS={options}", check=False)
    assert result.returncode != 0
    assert "apt-get install libcli11-dev libfmt-dev libzip-dev\n" in result.stdout


def test_a_library_that_only_the_tests_need_says_how_to_do_without(tmp_path):
    result = execute("cmake", "-S", SOURCE, "-B", tmp_path, "-DCMAKE_DISABLE_FIND_PACKAGE_rapidcheck=ON", check=False)
    assert result.returncode != 0
    assert "apt-get install librapidcheck-dev\n" in result.stdout and "-DASSAY_BUILD_TESTS=OFF" in result.stdout
