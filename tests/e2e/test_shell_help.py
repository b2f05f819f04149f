"""The man page and the completion scripts, read by man and by the real shells, against what --help says."""
import os
import pty
import re
import select
import subprocess

import pytest

from cmake_project import execute
from driver import ASSAY, BUILD
from git_project import Project

SHARE = BUILD / "share"


@pytest.fixture(scope="module")
def options():
    """Of each listed command."""
    names = re.findall(r"^  assay (\S+)", execute(ASSAY, "--help").stdout, re.MULTILINE)
    assert {"run", "compare", "verify"} <= set(names)
    helps = {name: execute(ASSAY, "help", name).stdout for name in names}
    return {name: set(re.findall(r"^ {2,10}(?:-\w, *)?(--[a-z0-9-]+)", text, re.MULTILINE)) - {"--help"}
            for name, text in helps.items()}


def test_the_man_page_has_each_option_under_its_command(options):
    page = SHARE / "man/man1/assay.1"
    assert execute("groff", "-man", "-ww", "-z", page).stdout == ""
    text = execute("groff", "-man", "-Tascii", "-P-cbou", page).stdout
    sections = dict(re.findall(r"^   assay (\S+)\n((?:(?: {7}.*)?\n)+)", text, re.MULTILINE))
    assert list(sections) == list(options)
    for name, section in sections.items():
        assert options[name] <= set(re.findall(r"--[a-z0-9-]+", section)), name
    assert "'BASELINE' 'CANDIDATE'" in sections["compare"]
    assert execute(ASSAY, "--version").stdout.split()[1] in text.splitlines()[-1]


def converse(command, keys):
    """What a program writes to a terminal at which `keys` are typed, a line at each prompt."""
    ours, theirs = pty.openpty()
    process = subprocess.Popen(["setsid", "--ctty", "--wait", *command], stdin=theirs, stdout=theirs, stderr=theirs,
                               env={**os.environ, "TERM": "vt100", "PS1": "ready> ", "INPUTRC": os.devnull})
    transcript = ""
    try:
        for line in keys:
            os.write(ours, f"{line}\necho done $((6 * 7))\n".encode())
            answer = ""
            while "done 42" not in answer:
                assert select.select([ours], [], [], 120)[0], transcript + answer
                answer += os.read(ours, 65536).decode(errors="replace")
            transcript += answer
    finally:
        process.kill()
        process.wait()
        os.close(ours)
        os.close(theirs)
    return transcript


def completed_at_a_terminal(command, setup, lines):
    echo = "assay() { printf '<%s>' \"$@\"; printf '%s\\n' '' ; }"
    transcript = converse(command, [setup, echo, *(f"{line}\t" for line in lines)])
    return [words[1:-1].split("><") for words in re.findall(r"(<[^%\r\n]*>)\r\n", transcript)]


def in_bash(lines):
    setup = f"source '{SHARE}/bash-completion/completions/assay'"
    return completed_at_a_terminal(["bash", "--norc", "--noprofile", "+o", "history"], setup, lines)


def in_zsh(lines):
    setup = f"fpath=('{SHARE}/zsh/site-functions' $fpath); autoload compinit; compinit -u -D"
    return completed_at_a_terminal(["zsh", "--no-rcs"], setup, lines)


def fish_offers(line):
    script = "set fish_complete_path; source $argv[1]; complete --do-complete $argv[2]"
    output = execute("fish", "--no-config", "-c", script, SHARE / "fish/vendor_completions.d/assay.fish", line).stdout
    return [offer.split("\t")[0] for offer in output.splitlines()]


def in_fish(lines):
    offers = [fish_offers(line) for line in lines]
    return [[*line.split()[1:-1], *offered] for line, offered in zip(lines, offers)]


@pytest.mark.parametrize("shell", [in_bash, in_zsh, in_fish])
def test_a_shell_completes_commands_options_and_values(shell, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    project = Project(tmp_path / "project", {"key of mine.pem": "", "my notes": "", "my results/record.json": ""})
    project.git("tag", "release-2")
    monkeypatch.chdir(project.folder)
    expected = {
        "assay veri": "verify",
        "assay run --max-sl": "--max-slowdown",
        "assay compare --pairing lock": "lockstep",
        "assay report --format speeds": "speedscope",
        "assay compare --against relea": "release-2",
        "assay compare -B my": "my results",
        "assay run --out my": "my results",
        "assay verify --key ke": "key of mine.pem",
        "assay verify ke": "key of mine.pem",
        "assay run -- sha256s": "sha256sum",
        "assay completion fi": "fish",
    }
    completed = [[word.rstrip("/") for word in words] for words in shell(list(expected))]
    assert completed == [[*line.split()[1:-1], word] for line, word in expected.items()]


def test_each_script_offers_each_option(options):
    bash = "source \"$1\"; COMP_WORDS=(assay \"$2\" --); COMP_CWORD=2; _assay; printf '%s\\n' \"${COMPREPLY[@]}\""
    zsh = "compdef() {}; _arguments() { print -l -- $@ }; source $1; words=(assay $2 --); CURRENT=3; _assay"
    for name, listed in options.items():
        wanted = listed | {"--help"}
        assert set(fish_offers(f"assay {name} --")) == wanted
        output = execute("bash", "-c", bash, "bash", SHARE / "bash-completion/completions/assay", name).stdout
        assert set(output.split()) == wanted
        output = execute("zsh", "--no-rcs", "-c", zsh, "zsh", SHARE / "zsh/site-functions/_assay", name).stdout
        assert set(re.findall(r"^\*?(--[a-z0-9-]+)", output, re.MULTILINE)) == wanted


def test_an_unknown_shell_is_refused(assay):
    assert "bash, zsh or fish" in assay("completion", "csh", expect=2).stderr
