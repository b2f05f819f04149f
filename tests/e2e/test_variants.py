"""Rankings of a program's cases and of the variants that Assay builds. Most rank a count, which no load changes."""
import shutil

import pytest

import library_programs
from driver import BUILD, codes, read_valid
from git_project import BENCH, LISTS, Project, codec
from workloads import CALLABLES, COMPLETED, UNPROFILED, by_name, line, observations

RIVALS = BUILD / "tests/variants/rivals"
STEPS = ("--gbench", "--metric", "counter:steps")
WORK = ("--metric", "output:work ([0-9]+)")

# What the compiler was told last shows in the count.
TELLING_CODEC = """int work(void) {
#ifdef BROKEN
#error this variant is broken
#endif
#if defined(__OPTIMIZE_SIZE__)
  return 300;
#elif defined(__OPTIMIZE__)
  return 100;
#else
  return 900;
#endif
}
"""


def rankings(assay):
    paths = sorted(assay.out.rglob("ranking.json"), key=lambda path: path.stat().st_mtime_ns)
    return [read_valid(path) for path in paths]


def ratios(ranking):
    return {row["name"]: pytest.approx(row["ratio"]["estimate"]) for row in ranking["ranking"]}


def only_ranking(assay):
    (ranking,) = rankings(assay)
    return ranking


def rank_target(assay, project, *options, **keywords):
    return assay("rank", "-B", project.build, "--target", "bench", *WORK, "--layouts", "as-built", *options, **keywords)


def test_cases_are_ranked_with_their_arguments_as_parameters_and_a_broken_one_is_listed(assay):
    assay("rank", *STEPS, "--filter", "/500$|once/5000$|broken", "--", RIVALS, expect=3)
    ranking = only_ranking(assay)
    assert ratios(ranking) == {"once/500": 1, "twice/500": 2, "once/5000": 10}
    assert ranking["ranking"][2]["parameters"] == [{"name": "n", "value": "5000"}]
    assert [(row["name"], row["failure"]["kind"]) for row in ranking["failed"]] == [("broken", "benchmark_error")]
    assay("verify", assay.out)


def test_cases_a_thousandfold_apart_take_as_many_turns_with_their_own_calls(assay):
    assay("compare", "--gbench", "--baseline-case", "once/500", "--candidate-case", "once/500000", "--pairs", 2,
          "--pairing", "lockstep", *UNPROFILED, "--", RIVALS, expect=COMPLETED)
    seen = observations(assay)
    assert (seen["workload"]["baseline_case"], seen["workload"]["case"]) == ("once/500", "once/500000")
    pair = seen["comparison"]["warmups" if seen["comparison"]["warmups"] else "pairs"][0]
    quick, slow = pair["reference"]["turns"], pair["subject"]["turns"]
    assert len(quick) == len(slow) and quick[0]["calls"] > 20 * slow[0]["calls"]
    assert not codes(assay.record()) & {"identical_arms", "unequal_iterations"}
    assay("verify", assay.out)


def test_families_are_compared_by_their_arguments_and_one_without_a_partner_is_not_dropped(assay):
    result = assay("compare", *STEPS, "--baseline-case", "once", "--candidate-case", "twice", *UNPROFILED, "--", RIVALS,
                   expect=1)
    assert {name: record["comparison"]["ratio"]["estimate"] for name, record in by_name(assay).items()} == {
        "twice/500 against once/500": 2, "twice/5000 against once/5000": 2}
    assert "once/500000" in result.stdout
    assert "Did you mean twice/500?" in assay("compare", "--gbench", "--baseline-case", "once", "--candidate-case",
                                              "twice/50", "--", RIVALS, expect=2).stderr


def test_a_callable_that_fixes_its_calls_does_not_fix_its_rivals(assay):
    assay("compare", "--baseline-case", "thirty thousand", "--candidate-case", "work", "--pairs", 1, "--warmups", 0,
          "--pairing", "lockstep", *UNPROFILED, "--", CALLABLES, 100, expect=COMPLETED)
    pair = observations(assay)["comparison"]["pairs"][0]
    fixed, free = (sum(turn["calls"] for turn in pair[arm]["turns"]) for arm in ("reference", "subject"))
    assert fixed == 30_000 and free < 10_000


def test_catch2_benchmarks_are_ranked_each_by_its_own_calls(assay):
    assay("rank", "--catch2", "--metric", "allocations", "--filter", "same name$|times 30", "--",
          library_programs.catch2_2("-s", "-no-pie"), "--benchmark-warmup-time", 2, "--benchmark-samples", 5)
    assert ratios(only_ranking(assay)) == {"generated/same name": 1, "generated/times 30": 10}


def test_nanobench_runs_are_ranked(assay):
    assay("rank", "--nanobench", "--metric", "allocations", "--filter", "sized", "--",
          library_programs.nanobench_apart())
    assert ratios(only_ranking(assay)) == {"sized/4": 1, "sized/5": 1.25}


def test_callables_are_ranked_by_the_call(assay):
    assay("rank", "--filter", "^(work|tiny)$", "--pairs", 1, "--calls", 2000, "--", CALLABLES, expect=4)
    quick, slow = only_ranking(assay)["ranking"]
    assert (quick["name"], slow["name"]) == ("tiny", "work") and slow["ratio"]["estimate"] > 100


def test_several_programs_get_a_ranking_for_each_case_and_a_scoreboard(assay):
    result = assay("rank", *STEPS, "--filter", "/500$", "--name", "three", "--name", "one", line(RIVALS, 3), RIVALS)
    assert [ratios(each) for each in rankings(assay)] == [{"one: once/500": 1, "three: once/500": 3},
                                                          {"one: twice/500": 1, "three: twice/500": 3}]
    assert "Over 2 cases" in result.stdout and "3.000x     0     0  three" in result.stdout


def test_quoted_flags_reach_the_compiler_whole(assay, tmp_path):
    sized = "int work(void) { return sizeof(TEXT); }\n"
    project = Project(tmp_path / "project", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": sized})
    project.configure()
    rank_target(assay, project, "--flags", """'-DTEXT="abc"'""", "--flags", """'-DTEXT="a b c d"'""")
    assert list(ratios(only_ranking(assay)).values()) == [1, 2]


def test_flags_beat_the_projects_own_and_a_variant_that_does_not_build_is_listed(assay, tmp_path):
    inherited = LISTS + ("add_library(tuned INTERFACE)\ntarget_compile_options(tuned INTERFACE -O2)\n"
                         "target_link_libraries(codec PRIVATE tuned)\n")
    project = Project(tmp_path / "project", {"CMakeLists.txt": inherited, "bench.c": BENCH, "codec.c": TELLING_CODEC})
    shutil.rmtree(project.folder / ".git")
    project.configure()
    before = project.snapshot()
    rank_target(assay, project, "--parameter", "level=0,s", "--flags", "-O{level}", "--flags", "", "--flags",
                "-DBROKEN -DAPI_TOKEN=hunter2hunter2", expect=3)
    ranking = only_ranking(assay)
    assert ratios(ranking) == {"no flags: bench": 1, "-Os: bench": 3, "-O0: bench": 9}
    (failed,) = ranking["failed"]
    assert "this variant is broken" in failed["failure"]["message"]
    assert project.snapshot() == before
    for record in assay.records():
        assert "builds_differ" not in codes(record)
    stored = "".join(f"{path}{path.read_text()}" for path in assay.out.rglob("*.json"))
    assert "hunter2" not in stored and "-O0" in stored
    assay("verify", assay.out)


def test_revisions_and_options_are_recorded_and_replay_from_another_clone(assay, tmp_path):
    project = Project(tmp_path / "project")
    project.write({"codec.c": codec(120)})
    project.configure()
    rank_target(assay, project, "--revision", ".,HEAD", "-D", "FAST=ON,OFF", "--store-patch")
    expected = {"HEAD FAST=ON: bench": 1, "working tree FAST=ON: bench": 1.2, "HEAD FAST=OFF: bench": 2,
                "working tree FAST=OFF: bench": 2.4}
    ranking = only_ranking(assay)
    assert ratios(ranking) == expected
    for record in assay.records():
        identity = record["identity"]
        for arm, build, dirty in ("candidate", "build", "dirty"), ("baseline", "baseline_build", "baseline_dirty"):
            name = ranking["alternatives"][identity["ranking"][arm]]["name"]
            assert f"FAST={record[build]['configure_options']['FAST']}:" in name
            assert identity.get(dirty, False) == name.startswith("working tree")

    project.git("clone", "--quiet", project.folder, tmp_path / "clone")
    original = assay.out.rename(tmp_path / "original")
    shutil.rmtree(project.folder)
    shutil.rmtree(tmp_path / "cache")
    result = assay("replay", original, "--source", tmp_path / "clone", "--pairs", 4, "--yes")
    assert result.stderr.count("Rebuild:") == 4 and "6 of 6 leads shown again" in result.stdout
    assert ratios(only_ranking(assay)) == expected
    assay("verify", assay.out)


def test_variants_of_a_multi_config_build_may_differ_in_lto(assay, tmp_path):
    telling = "int work(void) {\n#ifdef NDEBUG\n  return 100;\n#endif\n  return 700;\n}\n"
    project = Project(tmp_path / "project", {"CMakeLists.txt": LISTS, "bench.c": BENCH, "codec.c": telling})
    project.configure(generator="Ninja Multi-Config")
    assay("rank", "-B", project.build, "--target", "bench", *WORK, "--config", "Debug", "-D",
          "CMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF,ON")
    assert [row["value"]["estimate"] for row in only_ranking(assay)["ranking"]] == [700, 700]
    assert ["-flto" in str(assay.record()[arm]) for arm in ("baseline_build", "build")] == [False, True]


def test_the_harness_is_laid_over_each_revision(assay, tmp_path):
    project = Project(tmp_path / "project")
    project.commit({"codec.c": codec(150)})
    project.write({"bench.c": BENCH.replace("work())", "work() + 50)")})
    project.configure()
    rank_target(assay, project, "--revision", "HEAD~1,HEAD", "--harness", project.folder / "bench.c")
    assert [round(row["value"]["estimate"]) for row in only_ranking(assay)["ranking"]] == [150, 200]


def test_a_replay_says_when_the_order_has_changed(assay, tmp_path):
    for name, work in ("a", 100), ("b", 101):
        (tmp_path / name).write_text(f"work {work}\n")
    assay("rank", *WORK, "cat a", "cat b")
    original = assay.out.rename(tmp_path / "original")
    (tmp_path / "a").write_text("work 102\n")
    assert "reversed: cat a before cat b" in assay("replay", original, "--yes", expect=1).stdout


def test_two_tests_are_averaged_over_layouts_of_their_programs(assay, tmp_path):
    lists = LISTS + ("add_executable(other bench.c codec.c)\nenable_testing()\nadd_test(NAME one COMMAND bench)\n"
                     "add_test(NAME two COMMAND other)\n")
    project = Project(tmp_path / "project", {"CMakeLists.txt": lists, "bench.c": BENCH, "codec.c": codec(100)})
    project.configure()
    assay("rank", "-B", project.build, "--tests", ".", "--pairs", 2, expect=COMPLETED)
    seen = observations(assay)
    assert {seen["workload"][arm]["name"] for arm in ("test", "baseline_test")} == {"one", "two"}
    linked = seen["comparison"]["layouts"]["linked"]
    assert len({layout[arm] for layout in linked for arm in ("baseline_sha256", "candidate_sha256")}) == 16
    assert not list((tmp_path / "cache").glob("**/assay-layouts/*"))


@pytest.mark.parametrize("options, words", [
    (("--compiler", "gcc,no-such-cc"), "no-such-cc was not found"),
    (("--revision", "HEAD,mian"), "Did you mean main?"),
    (("-D", "FAST"), "is not NAME=VALUE"),
    (("-D", "FAST=ON,ON"), "given twice"),
    (("--flags", "'-O2"), "--flags:"),
    (("--target", "codec"), "not a program"),
])
def test_bad_input_is_refused_before_anything_is_built(assay, tmp_path, options, words):
    project = Project(tmp_path / "project")
    project.configure()
    assert words in rank_target(assay, project, *options, expect=2).stderr
    assert not list((tmp_path / "cache").glob("**/CMakeCache.txt"))
