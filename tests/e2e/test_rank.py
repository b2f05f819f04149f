"""`assay rank` on command lines. Printed figures stand in for times, so that no result depends on the machine."""
import json
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest

from driver import ASSAY, codes, read_valid
from workloads import CHORE, ONE_PAIR, line, logged, shell, wait_until

PRINTED = ("--metric", "output:([0-9]+)")
THREE = ("echo 30", "echo 10", "echo 20")


def ranking_file(assay):
    (only,) = assay.out.glob("*/ranking.json")
    return only


def ranking(assay):
    return read_valid(ranking_file(assay))


def rows(assay):
    return [(row["name"], row["place"], round(row["ratio"]["estimate"], 9)) for row in ranking(assay)["ranking"]]


def test_the_table_is_best_first_and_shows_ties(assay):
    table = assay("rank", *PRINTED, *THREE, "echo 20").stdout
    assert rows(assay) == [("echo 10", 1, 1), ("echo 20", 2, 2), ("echo 20 #2", 2, 2), ("echo 30", 4, 3)]
    lines = [" ".join(each.split()) for each in table.splitlines()]
    assert lines[0] == "measured echo 10 is the lowest of 4"
    assert lines[3:6] == ["2 20 2.000x exact echo 20 tied with 3", "3 20 2.000x exact echo 20 #2 tied with 2",
                          "4 30 3.000x exact echo 30"]
    assert {record["verdict"] for record in assay.records()} == {"measured"}


def test_times_that_lie_far_apart_are_put_in_order(assay):
    printed = assay("rank", "--json", "--top", 1, "--time", "5m", "--name", "slow", "--name", "quick",
                    "sleep 0.1", "true").stdout
    result = ranking(assay)
    assert json.loads(printed) == result
    quick, slow = result["ranking"]
    assert (quick["name"], slow["name"], slow["place"]) == ("quick", "slow", 2)
    assert slow["ratio"]["low"] > 1 and slow["solo_median"] >= 100e6


def test_no_two_commands_are_alive_together_unless_they_may(assay):
    commands = [shell(f"echo begin >> log; sleep 0.005; echo end >> log # {name}") for name in "abc"]
    assay("rank", "--pairs", 2, *commands, expect=4)
    assert logged() == ["begin", "end"] * 12
    assert "order_is_rough" in codes(ranking(assay))
    assert "--concurrent" in assay("rank", "--pairing", "duet", *commands, expect=2).stderr


def test_concurrent_commands_are_paired_finely_and_checked_alone(assay):
    assay("rank", "--concurrent", "--pairing", "duet", "--pairs", 2, *[line(CHORE, "spin", 1000)] * 3, expect=4)
    assert [(each["pairing"], each["pairs"]) for each in ranking(assay)["experiments"]] == [("duet", 2)] * 2
    assert all(row["solo_median"] > 0 for row in ranking(assay)["ranking"])


def test_a_failing_alternative_is_listed_and_the_rest_go_on(assay):
    fails_later = shell("echo >> log; echo 1; test $(wc -l < log) -lt 4 || { echo worn out >&2; exit 7; }")
    table = assay("rank", *PRINTED, "no-such-program", fails_later, *THREE, expect=3).stdout
    assert rows(assay) == [("echo 10", 1, 1), ("echo 20", 2, 2), ("echo 30", 3, 3)]
    failed = ranking(assay)["failed"]
    assert [(each["alternative"], each["failure"]["kind"]) for each in failed] == [(0, "not_started"), (1, "exit_code")]
    assert "worn out" in table and "was not found" in table
    assay("verify", assay.out)


def test_the_last_one_left_still_gets_its_time(assay):
    table = assay("rank", "--pairs", 2, "sleep 0.01", "false", expect=3).stdout
    (only,) = ranking(assay)["ranking"]
    assert only["value"]["estimate"] >= 10e6
    assert "only sleep 0.01 was measured" in table


def test_an_alternative_with_other_output_fails_on_request(assay):
    assay("rank", "--require-same-output", "--pairs", 1, "echo a", "echo b", "printf 'a\\n'", expect=3)
    assert [each["name"] for each in ranking(assay)["failed"]] == ["echo b"]


def test_each_alternative_has_its_own_input_variables_and_set_up(assay):
    for size in (1, 2, 3):
        Path(f"in{size}").write_text(str(size))
    assay("rank", *PRINTED, "--shell", "--parameter", "n=3,1,2", "--stdin", "in{n}", "--environment", "N={n}",
          "--setup", "printf {n} > {scratch}/made", "echo $(cat)$N$(cat {scratch}/made)")
    assert [round(row["value"]["estimate"]) for row in ranking(assay)["ranking"]] == [111, 222, 333]


def test_an_interruption_keeps_what_was_measured(assay):
    hangs = shell("echo 5; touch began; sleep 600")
    with subprocess.Popen([ASSAY, "rank", *PRINTED, *THREE, hangs], stdout=subprocess.PIPE, text=True) as process:
        wait_until(Path("began").exists)
        process.send_signal(signal.SIGINT)
        table = process.communicate()[0]
    assert process.returncode == -signal.SIGINT
    result = ranking(assay)
    assert [row["name"] for row in result["ranking"]] == ["echo 10", "echo 20", "echo 30"]
    assert (result["verdict"], len(result["unmeasured"])) == ("inconclusive", 1)
    assert "interrupted" in table
    assay("verify", assay.out)


@pytest.mark.parametrize("arguments, cause", [
    (["touch ran"], "two commands or more"),
    (["--", "touch", "ran"], "are one command"),
    (["--top", "0", "touch ran", "true"], "--top"),
    (["--name", "a", "touch ran", "true"], "--name once for each"),
    (["--budget", "median<1s", "touch ran", "true"], "no option --budget"),
    (["--inputs", "absent", "touch ran", "true"], "is not a file"),
    (["touch ran", "a | b"], "--shell"),
    (["touch ran", ""], "empty"),
])
def test_bad_input_is_refused_before_anything_runs(assay, arguments, cause):
    assert cause in assay("rank", *arguments, expect=2).stderr
    assert not Path("ran").exists() and not list(assay.out.glob("*/*"))


def test_a_comparison_of_three_points_to_a_ranking(assay):
    assert "assay rank" in assay("compare", *THREE, expect=2).stderr


def test_no_secret_reaches_a_name(assay):
    secret = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"
    assay("rank", "--pairs", 1, "--parameter", f"t={secret},{secret}2", "--environment", "API_TOKEN={t}", "true",
          expect=4)
    for path in assay.out.rglob("*"):
        assert secret[4:20] not in str(path) + (path.read_text() if path.is_file() else "")


@pytest.mark.parametrize("words", [
    ["true https://me:{p}@example.invalid/x"],
    ["true --token=x{p}"],
    ["--", "true", "--password", "{p}"],
    ["--setup", "true --password {p}", "true"],
    ["--environment", "API_TOKEN=a {p}", "true"],
    ["--environment", "X={p}", "--secret-environment", "X", "true"],
])
def test_a_value_that_stands_in_a_secret_is_not_stored(assay, words):
    assay("rank", "--pairs", 1, "--parameter", "p=hunter1,hunter2", "--name", "as {p}", *words, expect=4)
    for path in assay.out.rglob("*"):
        assert "hunter" not in str(path) + (path.read_text() if path.is_file() else "")


def test_a_value_beside_a_secret_is_kept(assay):
    assay("rank", *PRINTED, "--parameter", "n=1,2", "--name", "size {n}", "echo {n} --token=x1x2 --max-token={n}")
    assert rows(assay) == [("size 1", 1, 1), ("size 2", 2, 2)]


def test_exact_counts_get_the_pairs_that_a_replay_needs(assay):
    assay("rank", *PRINTED, *(shell(f"sleep 0.05; echo {count}") for count in (30, 10, 20)))
    assert min(each["pairs"] for each in ranking(assay)["experiments"] if "low" in each["ratio"]) >= 4


def test_a_ranking_away_from_its_records_does_not_verify(assay):
    Path("ranking.json").write_text(assay("rank", "--json", *PRINTED, *THREE).stdout)
    assert "not in its run's folder" in assay("verify", "ranking.json", expect=2).stderr


def test_a_size_where_a_value_is_zero_has_its_winner_too(assay):
    table = assay("rank", *PRINTED, "--parameter", "n=0,4,16", "echo 5{n}", "echo {n}").stdout
    (sweep,) = ranking(assay)["sweeps"]
    assert [[place["leads"] for place in step["ranking"]] for step in sweep["steps"]] == [[True, False]] * 3
    assert "50 (+50)" in table and "B (echo {n}) is the best curve throughout" in table


@pytest.mark.parametrize("given", [("0.2", "0.1"), ("0.1", "0.2"), ("0.000", "0.125"), ("0.125", "0.000")])
def test_figures_with_few_decimals_are_put_in_order_either_way(assay, given):
    assay("rank", "--metric", "output:([0-9.]+)", *(f"echo {figure}" for figure in given))
    assert [row[:2] for row in rows(assay)] == [(f"echo {min(given)}", 1), (f"echo {max(given)}", 2)]
    assert "rounded_figures" in codes(ranking(assay))


def test_the_time_holds_even_if_some_have_not_run(assay):
    result = assay("rank", "--time", "0.1s", *["sleep 0.05"] * 5, expect=4)
    assert (len(ranking(assay)["ranking"]), len(ranking(assay)["unmeasured"])) == (2, 3)
    assert "--time ran out after 2 of 5" in result.stderr
    assay("verify", assay.out)


def test_a_winner_without_intervals_verifies_and_replays(assay):
    # The last digits vary, so that the figures are no exact counts. Eleven pairs are too few for an interval.
    commands = [shell(f"echo $(({size}000000 + $$ % 1000))") for size in (1, 3, 2, 4, 5)]
    assay("rank", *PRINTED, "--top", 1, "--pairs", 11, *commands)
    assert [row["place"] for row in ranking(assay)["ranking"]] == [1, 2, 2, 2, 2]
    assert ranking(assay)["ranking"][-1]["ratio"] == {"estimate": pytest.approx(5, rel=0.01), "low": 1}
    assay("verify", assay.out)
    assert "4 of 4 leads shown again" in assay("replay", assay.out, "--yes", "--out", "again").stdout


def test_a_shared_output_is_announced_once(assay):
    result = assay("rank", "--concurrent", "--outputs", "made", "--pairs", 1, *["touch made"] * 3, expect=4)
    assert result.stderr.count("both arms write") == 1


def test_tampering_is_caught(assay):
    assay("rank", *PRINTED, *THREE)
    run = ranking_file(assay).parent
    assert "1 ranking" in assay("verify", ranking_file(assay)).stdout

    def verify_changed(change, expect=1):
        shutil.rmtree("copy", ignore_errors=True)
        copy = Path(shutil.copytree(run, "copy/run"))
        document = json.loads((copy / "ranking.json").read_text())
        change(document, copy)
        if (copy / "ranking.json").exists():
            (copy / "ranking.json").write_text(json.dumps(document))
        return assay("verify", "copy", expect=expect).stdout

    def swap_names(document, _):
        for each in document["alternatives"] + document["ranking"]:
            each["name"] = {"echo 10": "echo 30", "echo 30": "echo 10"}.get(each["name"], each["name"])

    def pose_as_excerpt(_, copy):
        (copy / "suite.json").rename(copy / "excerpt.txt")

    verify_changed(lambda *_: None, expect=0)
    assert "ranking[0].name" in verify_changed(lambda document, _: document["ranking"].reverse())
    assert "ratio.estimate" in verify_changed(lambda document, _: document["ranking"][1]["ratio"].update(estimate=1.5))
    assert "not those that the records name" in verify_changed(swap_names)
    assert "it is missing" in verify_changed(lambda _, copy: (copy / "ranking.json").unlink())
    assert "incomplete" in verify_changed(pose_as_excerpt, expect=4)


def test_a_bundle_holds_the_newest_of_each_ranking_whole_and_can_be_signed(assay):
    assay("rank", *PRINTED, *THREE)
    assay("rank", *PRINTED, *THREE)
    assay("rank", *PRINTED, *THREE[:2])
    assay("history", "--prune-before", "0d", assay.out)
    assay("pack", assay.out, "--output", "all.zip")
    with zipfile.ZipFile("all.zip") as bundle:
        held = [json.loads(bundle.read(name)) for name in bundle.namelist() if name.endswith("/ranking.json")]
    assert sorted(len(each["ranking"]) for each in held) == [2, 3]
    for command in (["genpkey", "-algorithm", "ed25519", "-out", "me.pem"],
                    ["pkey", "-in", "me.pem", "-pubout", "-out", "me.pub"]):
        subprocess.run(["openssl", *command], check=True)
    assay("sign", "all.zip", "--key", "me.pem")
    verified = assay("verify", "all.zip", "--key", "me.pub").stdout
    assert "2 rankings" in verified and "not checked" not in verified


def test_its_experiments_are_no_gates_and_no_history(assay):
    assay("run", *ONE_PAIR, "--name", "echo 10 against echo 30", "true")
    assay("rank", *PRINTED, *THREE)
    history = json.loads(assay("history", "--all-commits", "--format", "json", assay.out).stdout)
    assert [len(each["points"]) for each in history["workloads"]] == [1]
    assay("pack", assay.out, "--output", "all.zip")
    assert "1 suite and 1 ranking" in assay("verify", "all.zip").stdout
