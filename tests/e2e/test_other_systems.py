"""A project with Assay's lines, cross-compiled for Windows with MinGW."""
import pytest

from cmake_project import Project, execute
from driver import SOURCE

WINDOWS = "-DCMAKE_SYSTEM_NAME=Windows", "-DCMAKE_CXX_COMPILER=x86_64-w64-mingw32-g++-posix"
LISTS = """add_subdirectory(again)
add_executable(calls calls.cpp)
target_compile_options(calls PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(calls Assay::timeline Assay::heap Assay::causal Assay::probe Assay::gbench_hooks)
assay_add_callables(calls BUDGET "median<5ms")
assay_add_benchmarks(calls NAME again)
assay_add_workload(NAME whole COMMAND calls)
add_test(NAME own COMMAND calls)
assay_add_tests(REGEX .)
add_custom_target(report COMMAND Assay::assay report "$<TARGET_FILE_DIR:Assay::assay>")
add_library(exported INTERFACE)
target_link_libraries(exported INTERFACE Assay::timeline)
install(TARGETS exported EXPORT P)
install(EXPORT P DESTINATION lib)
"""
CALLS = """#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#endif

#include <assay/causal.hpp>
#include <assay/heap.hpp>
#include <assay/timeline.hpp>
#include <assay/workload.hpp>

ASSAY_WORKLOAD("marks", workload) {
  namespace timeline = assay::timeline;
  timeline::enable();
  timeline::EventRecorder events("events.csv");
  events.begin_run();
  workload.measure([&] {
    ASSAY_ZONE("zone");
    ASSAY_PROGRESS("progress");
    const assay::HeapRegion region("region");
    const timeline::Sample start = timeline::mark(timeline::IndexPattern("mark %d").format(1));
    return (timeline::take_sample() - start).steady_time_ns();
  }, [](auto time) { return time >= 0 && timeline::records().empty() && timeline::write_csv("marks.csv").empty(); });
}
"""
FIND = "find_package(Assay 0.1 REQUIRED)"
FETCH = f'include(FetchContent)\nFetchContent_Declare(Assay SOURCE_DIR "{SOURCE}")\nFetchContent_MakeAvailable(Assay)'


def configure(folder, prefix, find, *options):
    project = Project(folder, prefix).write(LISTS, languages="CXX", find=find)
    (project.source / "calls.cpp").write_text(CALLS)
    (project.source / "again").mkdir()
    (project.source / "again/CMakeLists.txt").write_text(FIND)
    output = project.configure(*options).stdout
    assert output.count("Assay") == output.count("Assay measures on Linux only") == 1 and "Warning" not in output
    assert "Total Tests: 1\n" in execute("ctest", "-N", cwd=project.build).stdout
    return project


def test_a_project_that_fetches_assay_builds_for_windows(tmp_path, prefix):
    project = configure(tmp_path, prefix, FETCH, *WINDOWS)
    project.make()
    assert (project.build / "calls.exe").read_bytes().startswith(b"MZ")


def test_an_installation_s_stand_ins_run_and_write_nothing(tmp_path, prefix):
    """CMake is told of another system, and the compiler is this one's, so that the program runs here."""
    project = configure(tmp_path, prefix, FIND, "-DCMAKE_SYSTEM_NAME=FreeBSD")
    project.make()
    assert execute(project.build / "calls").stdout.split() == ["marks", "called", "once,", "untimed"]
    assert execute(project.build / "calls", "other", check=False).returncode == 1
    assert not list(tmp_path.glob("*.csv*"))


@pytest.mark.parametrize("system", ["Windows", "Darwin"])
def test_a_project_without_a_compiler_configures(tmp_path, prefix, system):
    project = Project(tmp_path, prefix).write("assay_add_workload(NAME whole COMMAND true)", find=FIND)
    assert "registers no workloads" in project.configure(f"-DCMAKE_SYSTEM_NAME={system}").stdout
