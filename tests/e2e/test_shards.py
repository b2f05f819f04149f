"""ASSAY_SHARD on the command line, and `assay merge`."""
import json
import os
import shutil
from pathlib import Path

import pytest

from driver import read_valid, records_under
from git_project import Project
from workloads import ONE_PAIR, PLAIN_CALLABLES, shard_of

CASES = {"value", "move-only", "reference", 'nothing; "quoted" ü\n'}


def run_shard(assay, shard, *options, out=None, program=PLAIN_CALLABLES, expect=0, **keywords):
    out = assay.folder / (out or f"shard {shard.replace('/', ' of ')}")
    result = assay("run", *ONE_PAIR, "--calls", 10, "--warmups", 0, "--out", out, *options, "--", program,
                   env={**os.environ, "ASSAY_SHARD": shard}, expect=expect, **keywords)
    return out, result


def run_all(assay, count, *options):
    return [run_shard(assay, f"{index}/{count}", *options)[0] for index in range(1, count + 1)]


def suite_in(folder):
    (only,) = Path(folder).rglob("suite.json")
    return only


def names_in(folder):
    return {record["workload"]["name"] for record in records_under(folder)}


def refusal(assay, *shards, expect=2):
    message = assay("merge", *shards, expect=expect).stderr
    assert not assay.out.exists()
    return message


def test_each_case_runs_in_one_shard_and_the_merge_verifies(assay):
    shards = run_all(assay, 5)  # so that at least one is empty
    for index, folder in enumerate(shards, 1):
        assert names_in(folder) == {name for name in CASES if shard_of(name, 5) == index}
        assay("verify", folder)
    assert "one shard of 5" in assay("report", shards[shard_of("value", 5) - 1]).stderr

    assert "suite of 4 cases: 4 measured" in assay("merge", *shards).stdout
    suite = read_valid(suite_in(assay.out))
    assert {row["name"] for row in suite["cases"]} == CASES
    assert [shard["index"] for shard in suite["sharding"]["shards"]] == [1, 2, 3, 4, 5]
    assert {record["identity"]["suite_size"] for record in assay.records()} == {4}
    originals = {path.read_bytes() for folder in shards for path in folder.rglob("record.json")}
    assert {path.read_bytes() for path in assay.out.rglob("record.json")} == originals
    digest = assay("verify", assay.out).stdout.split("Digest: ")[1].split()[0]

    # Neither the order of the shards nor packing them changes the result, and merging twice adds nothing.
    for index, folder in enumerate(shards):
        assay("pack", folder, "--output", f"{index}.zip")
    for _ in range(2):
        assay("merge", "--out", "again", *(f"{index}.zip" for index in (3, 0, 4, 2, 1)))
    assay("pack", "again", "--output", "whole.zip")
    assay("verify", "whole.zip", "--digest", digest)


def test_a_filter_shrinks_neither_the_suite_nor_moves_a_case(assay):
    assay("run", *ONE_PAIR, "--filter", "^value$", "--", PLAIN_CALLABLES)
    assert assay.record()["identity"]["suite_size"] == 4
    home = shard_of("value", 2)
    folder, result = run_shard(assay, f"{home}/2", "--filter", "^value$")
    assert [record["identity"]["suite_size"] for record in records_under(folder)] == [4]
    assert f"Shard {home}/2 has 1 of 1 case" in result.stdout
    assert not records_under(run_shard(assay, f"{3 - home}/2", "--filter", "^value$")[0])


def test_each_record_of_a_case_counts_since_each_may_raise_an_alarm(assay):
    assay("run", "--pairs", 1, "--profile", "none,cpu", "--filter", "^value$", "--", PLAIN_CALLABLES)
    assert [record["identity"]["suite_size"] for record in assay.records()] == [2 * 4] * 2


@pytest.mark.parametrize("shard", ["0/2", "3/2", "2", "1/2/3", "a/b", "-1/2", "1/0", "1/99999999999999999999"])
def test_a_malformed_shard_is_refused(assay, shard):
    folder, result = run_shard(assay, shard, expect=2)
    assert "ASSAY_SHARD" in result.stderr and not folder.exists()


def test_missing_repeated_and_foreign_shards_are_refused(assay):
    one, two, three = run_all(assay, 3)
    assert "1 shard is missing: 2/3" in refusal(assay, one, three)
    assert "given twice" in refusal(assay, one, two, three, two)
    assert "split the suite differently" in refusal(assay, one, three, run_shard(assay, "2/2")[0])
    filtered, _ = run_shard(assay, "2/3", "--filter", "-move", out="filtered")
    assert "move-only" in refusal(assay, one, filtered, three)
    assert "holds no finished shard" in refusal(assay, one, run_shard(assay, "", out="whole")[0])
    assert "from the command line" in refusal(assay, "--as-ctest", one, two, three)


def test_mixed_commits_are_refused_even_if_a_shard_is_empty(assay, tmp_path):
    project = Project(tmp_path / "project")
    program = shutil.copy(PLAIN_CALLABLES, tmp_path / "calls")
    home = shard_of("value", 2)

    def shard(index, out):
        return run_shard(assay, f"{index}/2", "--filter", "^value$", out=out, program=program, cwd=project.folder)[0]

    first = shard(home, "first")
    project.write({"codec.c": "edited"})
    assert "uncommitted changes" in refusal(assay, first, shard(3 - home, "dirty"))
    later = project.commit({})
    message = refusal(assay, first, shard(3 - home, "later"))
    assert "mixed commits" in message and project.first[:12] in message and later[:12] in message


def test_one_folder_may_hold_every_shard_and_older_runs(assay):
    for shard in "1/3", "1/2", "2/2", "1/2":
        run_shard(assay, shard, out=assay.out.name)
    assert "passed over 2 older runs" in assay("merge", assay.out).stderr
    assay("verify", assay.out)
    assay("pack", assay.out, "--output", "newest.zip")
    assert "Verified 4 records" in assay("verify", "newest.zip").stdout


def test_a_program_that_cannot_be_listed_fails_every_shard_and_the_merge(assay):
    shards = [run_shard(assay, f"{index}/2", "--callables", program="false", expect=3)[0]
              for index in (1, 2)]
    assert "failed" in assay("merge", *shards, expect=3).stdout
    assay("verify", assay.out)


def test_damaged_evidence_is_not_merged(assay):
    shards = run_all(assay, 2)
    next(assay.folder.glob("shard */*/*/observations.json")).write_text("{}")
    assert "does not verify" in refusal(assay, *shards, expect=1)


def drop_a_case(suite, folder):
    shutil.rmtree(folder / suite["cases"].pop()["folder"])


@pytest.mark.parametrize("edit, finding", [
    (drop_a_case, "which sharding.cases lists"),
    (lambda suite, _: suite["sharding"]["shards"].reverse(), "neither one shard nor all"),
    (lambda suite, _: suite["sharding"].update(count=0), "neither one shard nor all"),
    (lambda suite, _: suite["sharding"].update(source_commit="f" * 40), "another run or commit"),
])
def test_an_edited_merge_does_not_verify(assay, edit, finding):
    assay("merge", *run_all(assay, 2))
    path = suite_in(assay.out)
    suite = json.loads(path.read_text())
    edit(suite, path.parent)
    path.write_text(json.dumps(suite))
    assert finding in assay("verify", assay.out, expect=1).stdout
