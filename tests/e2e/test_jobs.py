"""Several cases at once. The workloads' own log shows what ran when, and where."""
import itertools
import os
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from cmake_project import Project
from driver import ASSAY, BUILD, Assay
from workloads import COMPLETED, UNPROFILED, by_name, suite, wait_until

NEIGHBOURS = BUILD / "tests" / "jobs" / "neighbours"
SMALL = [f"small/{number}" for number in range(1, 5)]
CORES = {Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list").read_text()
         for cpu in os.sched_getaffinity(0)}
needs_two_cores = pytest.mark.skipif(len(CORES) < 2, reason="needs two physical cores")


@dataclass(frozen=True)
class Process:
    case: str
    began: int
    ended: int
    cpu: int

    def overlaps(self, other: "Process") -> bool:
        return self != other and self.began < other.ended and other.began < self.ended


@pytest.fixture
def log(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    monkeypatch.setenv("NEIGHBOUR_LOG", str(tmp_path / "log"))
    return tmp_path / "log"


def processes_in(log: Path) -> list[Process]:
    return [Process(case, *map(int, numbers)) for case, *numbers in map(str.split, log.read_text().splitlines())]


def cases_with_company(log: Path) -> set[str]:
    """Checks that only finely paired processes had any, and that it was on another core."""
    processes = processes_in(log)
    together = [(one, other) for one, other in itertools.permutations(processes, 2) if one.overlaps(other)]
    paired = {one for one, other in together if one.case == other.case}
    strangers = [(one, other) for one, other in together if one.case != other.case]
    assert all(one in paired and one.cpu != other.cpu for one, other in strangers)
    assert {process.case for process in set(processes) - paired} == {process.case for process in processes}
    return {one.case for one, _ in strangers}


def compare(*options: object) -> list[object]:
    return ["compare", *UNPROFILED, *options, NEIGHBOURS, NEIGHBOURS]


@needs_two_cores
def test_fine_pairs_run_beside_each_other_and_solo_pairs_and_threads_alone(assay: Assay, log: Path) -> None:
    result = assay(*compare("--jobs", 2, "--pairs", 10), expect=COMPLETED)
    accompanied = cases_with_company(log)
    assert len(accompanied) >= 2 and accompanied <= set(SMALL)
    records = by_name(assay)
    assert all(records[name]["host"]["jobs"] == 2 for name in accompanied)
    assert "jobs" not in records["threaded"]["host"]
    assert [line.split()[-1] for line in result.stderr.splitlines() if line.startswith("[")] == [*SMALL, "threaded"]
    assay("verify", assay.out)


@needs_two_cores
def test_exclusive_cases_are_measured_one_at_a_time(assay: Assay, log: Path) -> None:
    result = assay(*compare("--jobs", 2, "--pairs", 2, "--exclusive", "--filter", "small"), expect=COMPLETED)
    assert "one at a time" in result.stderr
    assert [case for case, _ in itertools.groupby(process.case for process in processes_in(log))] == SMALL


def test_jobs_are_reduced_to_the_cores_of_the_affinity_mask(assay: Assay, log: Path) -> None:
    result = assay(*compare("--jobs", 8, "--pairs", 2, "--filter", "small/[12]"), expect=COMPLETED,
                   preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))
    assert "8 jobs are reduced to 1" in result.stderr
    assert not cases_with_company(log)


def test_a_malformed_number_of_jobs_is_named(assay: Assay) -> None:
    assert "--jobs: '0' is not" in assay(*compare("--jobs", 0), expect=2).stderr
    assert "ASSAY_JOBS: 'all' is not" in assay(*compare(), expect=2, env={**os.environ, "ASSAY_JOBS": "all"}).stderr


@needs_two_cores
def test_the_case_of_a_killed_job_is_unmeasured_and_the_others_go_on(assay: Assay) -> None:
    result = assay(*compare("--jobs", 2, "--pairs", 2, "--filter", "small"), expect=2,
                   env={**os.environ, "NEIGHBOUR_TRAITOR": "small/2"})
    assert "small/2 was not measured: a job was killed by signal 9" in result.stderr
    assert set(by_name(assay)) == set(SMALL) - {"small/2"}
    assert suite(assay)["unmeasured"] == ["small/2"] and suite(assay)["verdict"] != "pass"


@needs_two_cores
def test_an_interrupt_reaches_every_job_and_leaves_each_case_accounted_for(assay: Assay, log: Path) -> None:
    with subprocess.Popen([ASSAY, *map(str, compare("--jobs", 2, "--pairs", 100_000))]) as run:
        wait_until(lambda: log.exists() and all(log.read_text().count(name) > 6 for name in SMALL))
        run.send_signal(signal.SIGINT)
        assert run.wait(120) == -signal.SIGINT
    assert set(by_name(assay)) == set(SMALL)
    assert suite(assay)["unmeasured"] == ["threaded"] and not suite(assay).get("open")
    assay("verify", assay.out)


@needs_two_cores
def test_every_case_gets_a_record_from_a_shared_time(assay: Assay) -> None:
    assay(*compare("--jobs", 2, "--suite-time", "1s", "--max-slowdown", "0%"), expect=COMPLETED)
    assert set(by_name(assay)) == {*SMALL, "threaded"}


@needs_two_cores
def test_ctest_runs_jobs_together_and_apart_from_the_projects_other_tests(tmp_path: Path, prefix: Path,
                                                                          log: Path) -> None:
    project = Project(tmp_path, prefix).write(f"""
        add_executable(neighbours IMPORTED)
        set_target_properties(neighbours PROPERTIES IMPORTED_LOCATION "{NEIGHBOURS}")
        assay_add_callables(neighbours FILTER small)
        add_test(NAME other COMMAND sh -c "sleep 1; test ! -e '{log}'")
        set_tests_properties(other PROPERTIES LABELS perf FIXTURES_REQUIRED assay_run COST 1000)""")
    project.commit()
    project.configure()
    run = project.ctest("-j3", options="--pairs 10 --profile none", ASSAY_BASELINE="HEAD", ASSAY_JOBS="2")
    assert run.outcomes["other"] == "passed", run.output
    assert set(run.records) == {f"neighbours/{name}" for name in SMALL}, run.output
    assert len(cases_with_company(log)) >= 2
