"""A regression ends with the line to look at, and with a command that a shell runs as it is printed."""
import os
import re
import shutil
import subprocess

from cmake_project import COST, costed_project, workloads
from driver import records_under
from git_project import BENCH, LISTS, Project
from scripted_benchmarks import write_benchmarks
from workloads import line, observations

SPINNING = """static volatile unsigned long sink;
static inline __attribute__((always_inline)) void {name}(unsigned long factor) {{
  const long steps = {steps};
  for (long i = 0; i < steps; ++i)
    sink = sink * factor + 1;
}}
int work(void) {{
  {name}(3);
  for (long i = 0; i < 1000000; ++i) sink = sink * 5 + 1;
  return 1;
}}
"""
CPU_TIME = ("--metric", "cpu_time", "--concurrent", "--pairs", "16")


def printed_commands(output):
    """As they stand, with their continued lines."""
    return re.findall(r"this case alone with\n((?:.*\\\n)*.*)", output)


def paste(command, folder, **variables):
    return subprocess.run(["sh", "-c", command], cwd=folder, env={**os.environ, **variables}, text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=600)


def test_a_renamed_function_keeps_its_row_and_the_edit_is_named_from_the_top_of_the_repository(assay, tmp_path):
    project = Project(tmp_path / "p", {"perf/CMakeLists.txt": LISTS.replace("codec.c", "../lib/codec.c"),
                                       "perf/bench.c": BENCH,
                                       "lib/codec.c": SPINNING.format(name="stir", steps=2_000_000)})
    project.write({"lib/codec.c": "// Every line moves.\n" + SPINNING.format(name="whisk", steps=16_000_000)})
    subprocess.run(["cmake", "-S", "perf", "-B", "build", "-DCMAKE_BUILD_TYPE=Release", "-G", "Ninja"],
                   cwd=project.folder, check=True, capture_output=True)

    result = assay(*project.against("HEAD"), *CPU_TIME, "--explain-time", "5m", "--out", assay.out, expect=1,
                   cwd=project.folder)

    where = assay.record()["change_attribution"]
    assert (where["functions"][0]["symbol"], where["functions"][0]["former_symbol"]) == ("whisk", "stir")
    assert "stir" not in [row["symbol"] for row in where["functions"]]
    assert where["look_at"] == {"file": "lib/codec.c", "line": 4, "in_repository": True, "edited": True,
                                "symbol": "whisk"}
    assert where["sampling"]["ending"] == "accounted_for" and where["baseline_samples"] >= 500
    assert "lib/codec.c:4" in result.stdout and '"$PWD"/build' in printed_commands(result.stdout)[0]
    assay("verify", assay.out)
    assert "does not define it" not in assay("report", assay.out, "--format", "annotate").stdout


def spin(steps):
    return line("sh", "-c", f"i=0; while [ $i -lt {steps} ]; do i=$((i + 1)); done")


def test_sampling_ends_with_its_time_and_says_so(assay):
    assay("compare", *CPU_TIME, "--explain-time", "1ms", spin(3000), spin(12_000), expect=1)

    sampling = observations(assay)["comparison"]["change_sampling"]
    assert (sampling["ending"], sampling["limit_s"]) == ("time_up", 0.001)
    assert assay.record()["profiler"]["trace"]["repetitions"] == 1
    assert "for sampling ran out" in " ".join(assay("report", assay.out).stdout.split())


def test_sampling_gets_only_a_share_of_the_time_of_a_suite(assay):
    assay("compare", "--metric", "cpu_time", "--concurrent", "--suite-time", "1m", "--explain-time", "1h", spin(3000),
          spin(12_000), expect=1)

    assert observations(assay)["comparison"]["change_sampling"]["limit_s"] < 30


def test_the_command_for_a_benchmark_selects_it_alone(assay, tmp_path):
    for name, work in (("old", 7), ("new one", 9)):
        script = write_benchmarks(tmp_path / name, a="", ab="")
        script.write_text(script.read_text().replace('"work": 7', f'"work": {work}'))
    result = assay("compare", "--gbench", "--metric", "counter:work", "--suite-time", "5m", "--out", "first", "./old",
                   "'./new one'", expect=1)

    command = next(each for each in printed_commands(result.stdout) if "'^a$'" in each)
    again = paste(command, tmp_path)

    assert again.returncode == 1, again.stdout
    assert assay.record()["workload"]["name"] == "a" and "--suite-time" not in command


def test_the_command_holds_no_secret_and_asks_for_it(assay, tmp_path):
    result = assay("compare", "--metric", "output:cost ([0-9]+)", "--secret-environment", "KEY=it's-hunter2",
                   line("sh", "-c", 'test -n "$KEY" -a "$1" && echo cost 1', "sh", "--token=abc"),
                   line("sh", "-c", 'test -n "$KEY" -a "$1" && echo cost 2', "sh", "--token=abc"), expect=1)

    stored = "".join(path.read_text(errors="replace") for path in assay.out.rglob("*") if path.is_file())
    assert "hunter2" not in stored + result.stdout and "=abc" not in stored + result.stdout
    command = printed_commands(result.stdout)[0]
    shutil.rmtree(assay.out)
    assert paste(command, tmp_path).returncode != 0 and not assay.out.exists()
    assert paste(command, tmp_path, KEY="another-key", SECRET_1="xyz", SECRET_2="xyz").returncode == 1
    assert assay.record()["verdict"] == "regression"


def test_the_command_under_ctest_runs_that_test_alone(tmp_path, prefix):
    project = costed_project(tmp_path, prefix)
    project.write(workloads(**{'"a+(b)"': COST, '"aa(b)"': COST.replace("cost.txt", "same.txt")})).commit()
    (project.source / "same.txt").write_text("cost 100\n")
    (project.source / "cost.txt").write_text("cost 110\n")
    project.configure()
    run = project.ctest(options="--pairs 4 --profile none", ASSAY_BASELINE="HEAD", PWD=str(project.source))
    shutil.rmtree(project.evidence)

    again = paste(printed_commands(run.output)[0], project.source)

    (record,) = records_under(project.evidence)
    assert (record["workload"]["name"], record["verdict"]) == ("a+(b)", "regression"), again.stdout
    assert record["comparison"]["pairs"] == 4
