"""The baseline's processes use the baseline's programs and data. If they reach the candidate's, nothing passes."""
import shutil

import pytest

from driver import codes, records_under
from git_project import BENCH, LISTS, WORK, Project, codec

READS = '''#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int work(void) {
  char path[4096] = __FILE__;
  strcpy(strrchr(path, '/'), "/rules.txt");
  int work = 0;
  return fscanf(fopen(%s, "r"), "%%d", &work) == 1 ? work : -1;
}
'''
DRIVES = {"CMakeLists.txt": LISTS + "add_executable(driver driver.c)\nadd_dependencies(driver bench)\n",
          "driver.c": '#include <stdlib.h>\nint main(void) { return system(getenv("LINE")) != 0; }\n',
          "bench.c": BENCH, "codec.c": codec(100)}


def gate(assay, project, *options, target="bench", expect=1):
    shutil.rmtree(assay.out, ignore_errors=True)
    assay(*project.against("HEAD", target), *WORK, *options, expect=expect)
    assay("verify", assay.out)
    return assay.record()


def work_of_arms(record):
    return tuple(record["comparison"][arm]["metric_median"] for arm in ("baseline", "candidate"))


def reading_project(tmp_path, path):
    project = Project(tmp_path / "my project", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": READS % path,
                                                "rules.txt": "100"})
    project.write({"rules.txt": "200"})
    project.make()
    return project


@pytest.mark.parametrize("variables", [["LINE='{build}/bench' && true"],
                                       ["LINE=bench", "PATH={build}:/usr/bin:/bin"]])
@pytest.mark.parametrize("layouts", ["matched", "as-built"])
def test_a_program_that_a_variable_leads_to_is_each_arms_own(assay, tmp_path, variables, layouts):
    project = Project(tmp_path / "my project", DRIVES)
    project.write({"codec.c": codec(200)})
    project.make()
    options = [word for variable in variables for word in ("--environment", variable.format(build=project.build))]
    assert work_of_arms(gate(assay, project, "--layouts", layouts, *options, target="driver")) == (100, 200)


def test_data_that_a_variable_names_is_each_arms_own_and_is_so_in_a_replay(assay, tmp_path):
    project = reading_project(tmp_path, 'getenv("RULES")')
    record = gate(assay, project, "--environment", f"RULES={project.folder}/rules.txt", "--store-patch")
    assert work_of_arms(record) == (100, 200)
    assert record["workload"]["baseline_environment"] == {"RULES": "${BASELINE_SOURCE}/rules.txt"}
    again = tmp_path / "again"
    assay("replay", assay.record_folder(), "--source", project.folder, "--yes", "--out", again, expect=(0, 4))
    assert [work_of_arms(each) for each in records_under(again)] == [(100, 200)]


def test_a_set_up_reads_its_own_arms_files(assay, tmp_path):
    project = reading_project(tmp_path, 'getenv("RULES")')
    record = gate(assay, project, "--environment", "RULES={scratch}/copy",
                  "--setup", f"cp '{project.folder}/rules.txt' {{scratch}}/copy")
    assert work_of_arms(record) == (100, 200)


def test_a_baseline_that_finds_the_candidates_data_by_itself_cannot_pass(assay, tmp_path):
    project = reading_project(tmp_path, "path")
    record = gate(assay, project, expect=4)
    assert "baseline_may_hide_change" in codes(record)
    assert record["identity"]["shared_files"]["differing"] == ["${SOURCE}/rules.txt"]

    assert gate(assay, project, "--harness", project.folder / "rules.txt", expect=0)["verdict"] == "pass"


def test_a_baseline_that_runs_the_candidates_program_cannot_pass(assay, tmp_path):
    project = Project(tmp_path / "p", DRIVES)
    project.write({"codec.c": codec(200)})
    project.make()
    record = gate(assay, project, "--environment", f"LINE=cd {project.build} && ./bench", target="driver", expect=4)
    assert record["identity"]["shared_files"]["differing"] == ["${BUILD}/bench"]


def test_changed_data_that_no_process_opens_is_not_held_against_a_case(assay, tmp_path):
    project = Project(tmp_path / "p")
    project.commit({"rules.txt": "100"})
    project.write({"rules.txt": "200"})
    project.make()
    assert "shared_files" not in gate(assay, project, expect=0)["identity"]


def test_a_plugin_that_would_be_missing_from_both_arms_is_an_error(assay, tmp_path):
    loads = '#include <dlfcn.h>\nint work(void) {\n  void* plugin = dlopen(PLUGIN, RTLD_NOW);\n' \
            '  return plugin ? ((int (*)(void))dlsym(plugin, "work"))() : 500;\n}\n'
    lists = LISTS + 'add_library(plugin MODULE plugin.c)\n' \
                    'target_compile_definitions(codec PRIVATE PLUGIN="$<TARGET_FILE:plugin>")\n'
    project = Project(tmp_path / "p", {"CMakeLists.txt": lists, "bench.c": BENCH, "codec.c": loads,
                                       "plugin.c": codec(100)})
    project.write({"plugin.c": codec(200)})
    project.make()
    assert "add_dependencies(<the program> plugin)" in assay(*project.against("HEAD"), *WORK, expect=2).stderr

    project.commit({"CMakeLists.txt": lists + "add_dependencies(bench plugin)\n", "plugin.c": codec(100)})
    project.write({"plugin.c": codec(200)})
    assert work_of_arms(gate(assay, project)) == (100, 200)
