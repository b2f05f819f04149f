"""The lint that holds includes against links finds each kind of fault, in a small project that CMake configures."""
import sys

import pytest

from cmake_project import execute
from driver import SOURCE

SOUND = {
    "CMakeLists.txt": f"""# A small Assay.
cmake_minimum_required(VERSION 3.22)
project(Assay LANGUAGES NONE)
add_library(ZLIB::ZLIB INTERFACE IMPORTED)
foreach(folder evidence/base evidence/stats harness/guest/include harness/guest/wire harness/runner)
  add_subdirectory(${{folder}})
endforeach()
include("{SOURCE}/cmake/internal/Links.cmake")
""",
    "evidence/base/json/value.hpp": "#include <string>\n",
    "evidence/stats/mean.hpp": '#include "evidence/base/json/value.hpp"\n',
    "harness/guest/include/assay/zone.hpp": "",
    "harness/guest/wire/protocol.hpp": "#include <assay/zone.hpp>\n",
    "harness/runner/pacer.hpp": '#include "evidence/stats/mean.hpp"\n#include <zlib.h>\n',
}
LINKS = {
    "evidence/base": "",
    "evidence/stats": "assay_base",
    "harness/guest/include": "",
    "harness/guest/wire": "$<BUILD_INTERFACE:assay_include>",
    "harness/runner": "Assay::stats ZLIB::ZLIB",
}


def lists_of(folder, links):
    name = folder.split("/")[-1]
    return (f"# Its job.\nadd_library(assay_{name} INTERFACE)\nadd_library(Assay::{name} ALIAS assay_{name})\n"
            f"target_link_libraries(assay_{name} INTERFACE {links})\n")


def faults_with(root, files, links):
    lists = {f"{folder}/CMakeLists.txt": lists_of(folder, each) for folder, each in {**LINKS, **links}.items()}
    for name, content in {**SOUND, **lists, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    execute("cmake", "-S", root, "-B", root / "build")
    result = execute(sys.executable, SOURCE / "ci/check_links.py", root, root / "build", check=False)
    assert result.returncode == (1 if result.stdout else 0)
    return result.stdout.splitlines()


def test_a_sound_project_passes(tmp_path):
    assert faults_with(tmp_path, {}, {}) == []


@pytest.mark.parametrize("files, links, fault", [
    ({"harness/runner/deep/a.cpp": '\n#include "evidence/base/json/value.hpp"'}, {},
     "harness/runner/deep/a.cpp:2: includes evidence/base/json/value.hpp, but harness/runner/CMakeLists.txt does not "
     "link assay_base"),
    ({"evidence/base/a.cpp": '#include "../stats/mean.hpp"'}, {}, "does not link assay_stats"),
    ({}, {"harness/guest/wire": ""}, "does not link assay_include"),
    ({}, {"harness/runner": "assay_stats"}, "does not link ZLIB::ZLIB"),
    ({}, {"harness/runner": "assay_stats assay_wire ZLIB::ZLIB"}, "links assay_wire, but no file here includes"),
    ({}, {"evidence/base": "ZLIB::ZLIB"}, "links ZLIB::ZLIB, but no file here includes"),
    ({"evidence/base/a.cpp": '#include "harness/guest/wire/protocol.hpp"'}, {"evidence/base": "assay_wire"},
     "evidence includes only from evidence"),
    ({"harness/guest/include/a.hpp": '#include "evidence/stats/mean.hpp"'}, {"harness/guest/include": "assay_stats"},
     "harness/guest includes only from harness/guest"),
    ({"harness/guest/include/a.hpp": "#include <zlib.h>"}, {"harness/guest/include": "ZLIB::ZLIB"},
     "a guest uses no library"),
    ({"evidence/base/CMakeLists.txt": "add_library(assay_base INTERFACE)"}, {}, "does not start with a comment"),
])
def test_each_fault_is_found(tmp_path, files, links, fault):
    (found,) = faults_with(tmp_path, files, links)
    assert fault in found
