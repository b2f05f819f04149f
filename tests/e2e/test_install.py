"""Each way to get Assay gates a project outside the checkout, for an ordinary user, in paths with spaces."""
import json
import re
import shlex
import shutil
import stat
import sys
import tarfile
from pathlib import Path

import pytest

import reusing_launcher
from cmake_project import execute
from driver import ASSAY, BUILD, SOURCE, records_under
from ordinary_user import ordinary_user

# Finding each of 63 numbers takes 1 + 2*2 + 3*4 + ... + 6*32 steps by halving, and 1 + 2 + ... + 63 one by one.
SLOWDOWN = sum(range(64)) / sum((level + 1) * 2**level for level in range(6))
CASES = {"command", "search_bench/find_all", "search_calls/find_all"}


@pytest.fixture
def user():
    with ordinary_user() as someone:
        yield someone


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    """Made under a strict umask, which must not reach the files."""
    folder = tmp_path_factory.mktemp("packages")
    execute("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder, cwd=folder, umask=0o077)
    return folder


@pytest.fixture(scope="module")
def deb(packages):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("a .deb needs Debian's dpkg-dev")
    (only,) = packages.glob("assay_*.deb")
    return only


def gate_a_regression(user, *options):
    """Returns the build folder."""
    source = user.copy(SOURCE / "tests/consumers/gated", "my project")
    build = user.home / "my build"
    user.commit(source)
    search = source / "search.cpp"
    search.write_text(search.read_text().replace("kHalving = true", "kHalving = false"))

    configured = user.run("cmake", "-S", source, "-B", build, *options).stdout
    built = user.run("cmake", "--build", build, "--parallel", "2").stdout
    assert not re.search("warning|GLOB mismatch", configured + built, re.IGNORECASE), configured + built
    gate = user.run("ctest", "-L", "perf", "--output-on-failure", cwd=build, check=False, ASSAY_BASELINE="main",
                    ASSAY_OPTIONS="--pairs 16 --pairing alternate --profile none")

    records = {record["workload"]["name"]: record for record in records_under(build / "assay-evidence")}
    verdicts = {name: record["verdict"] for name, record in records.items()}
    assert gate.returncode != 0 and verdicts == dict.fromkeys(CASES, "regression"), gate.stdout
    for record in records.values():
        assert record["comparison"]["ratio"]["estimate"] == pytest.approx(SLOWDOWN, rel=0.01)
        assert record["build"]["flags_from"] == "cmake_file_api"
        assert not record.get("build_differences")
    return build


def profile_and_verify(user, assay, build):
    count = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done"
    user.run(assay, "run", "--pairs", "2", "--out", "profiled", "--", "sh", "-c", count)
    (record,) = records_under(user.home / "profiled")
    assert record["profiler"]["trace"]["samples"] > 0
    user.run(assay, "verify", build / "assay-evidence")


def use_installation(user, prefix):
    build = gate_a_regression(user, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={prefix}")
    assert f"Assay_DIR:PATH={prefix}/lib/cmake/Assay\n" in (build / "CMakeCache.txt").read_text()
    profile_and_verify(user, prefix / "bin/assay", build)


def test_an_installation_that_was_moved(user):
    execute("cmake", "--install", BUILD, "--prefix", user.home / "first", "--strip", umask=0o022)
    prefix = (user.home / "first").rename(user.home / "assay prefix")
    for file in prefix.rglob("*.cmake"):
        assert not any(str(folder) in file.read_text() for folder in (SOURCE, BUILD, user.home)), file
    use_installation(user, prefix)


def test_the_archive_through_fetch_content(user, packages):
    (archive,) = packages.glob("assay-*.tar.gz")
    execute("sha256sum", "--check", f"{archive.name}.sha256", cwd=packages)
    with tarfile.open(archive) as content:
        (top,) = {name.split("/")[0] for name in content.getnames()}
    assert archive.name == f"{top}.tar.gz"
    copy = Path(shutil.copy(archive, user.home))
    user.take(copy)
    checksum = (packages / f"{archive.name}.sha256").read_text().split()[0]
    build = gate_a_regression(user, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", f"-DASSAY_URL={copy}",
                              f"-DASSAY_SHA256={checksum}")
    profile_and_verify(user, build / "_deps/assay-src/bin/assay", build)
    assert not list(build.glob("_deps/assay-build/**/*.o"))
    assert not list(user.home.glob(".cache/assay/**/assay-src")), "the baseline fetched its own copy"


def test_the_deb(user, deb):
    execute("dpkg-deb", "--extract", deb, user.home / "root")
    use_installation(user, user.home / "root/usr")


def test_the_deb_depends_on_each_library_that_its_programs_load(deb, tmp_path):
    depends = execute("dpkg-deb", "--field", deb, "Depends").stdout
    named = {part.split()[0] for part in depends.split(",")}
    execute("dpkg-deb", "--extract", deb, tmp_path)
    needed = re.findall(r"NEEDED +(\S+)", execute("objdump", "-p", tmp_path / "usr/bin/assay").stdout)
    assert needed and not any(name.endswith("-dev") for name in named)
    found = execute("dpkg", "--search", *(f"*/{library}" for library in needed)).stdout.splitlines()
    for library in needed:
        owners = {line.split(":")[0] for line in found if line.endswith(f"/{library}")}
        assert owners & named, f"{library} is in {owners}, and Depends is {depends}"


def test_the_deb_is_laid_out_as_debian_expects(deb, tmp_path):
    version = execute("dpkg-deb", "--field", deb, "Version").stdout
    assert execute(ASSAY, "--version").stdout == f"assay {version}"
    execute("dpkg-deb", "--extract", deb, tmp_path / "root")
    (usr,) = (tmp_path / "root").iterdir()
    assert sorted(path.name for path in usr.iterdir()) == ["bin", "include", "lib", "share"]
    for name in ["man/man1/assay.1.gz", "bash-completion/completions/assay", "zsh/vendor-completions/_assay",
                 "fish/vendor_completions.d/assay.fish", "doc/assay/docs/install.md",
                 "assay/schemas/evidence-1.schema.json"]:
        assert (usr / "share" / name).stat().st_size > 0
    assert {stat.S_IMODE(path.stat().st_mode) for path in usr.rglob("*")} == {0o644, 0o755}
    assert {line.split()[1] for line in execute("dpkg-deb", "--contents", deb).stdout.splitlines()} == {"root/root"}


def no_source(folder, names):
    return [name for name in names if name in (".git", "assay-evidence", "__pycache__", ".mypy_cache")
            or (Path(folder) / name / "CMakeCache.txt").exists()]


def install_reusing_launcher(user):
    folder = user.home / "launcher"
    folder.mkdir()
    flags = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        output = Path(entry["directory"]) / reusing_launcher.value_of("-o", words)
        name = output.resolve().relative_to(BUILD.resolve())
        if output.suffix == ".o" and output.exists() and name.parts[0] != "tests":
            flags[str(name)] = reusing_launcher.shaping_flags(words)
            (folder / "objects" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(output, folder / "objects" / name)
    (folder / "flags.json").write_text(json.dumps(flags))
    script = shutil.copy(reusing_launcher.__file__, folder)
    user.take(folder)
    return Path(script)


def test_fetch_content_builds_the_program_once_and_without_the_projects_flags(user):
    repository = user.copy(SOURCE, "assay repository", ignore=no_source)
    user.commit(repository)
    launcher = install_reusing_launcher(user)
    build = gate_a_regression(user, "-G", "Unix Makefiles", "-DCMAKE_BUILD_TYPE=Debug", "-DBUILD_SHARED_LIBS=ON",
                              "-DCMAKE_CXX_FLAGS=-DPROJECTS_FLAG", f"-DASSAY_URL={repository.as_uri()}",
                              f"-DCMAKE_CXX_COMPILER_LAUNCHER={sys.executable};{launcher}")
    program = build / "_deps/assay-build/program"
    profile_and_verify(user, program / "bin/assay", build)

    calls = [json.loads(line) for line in (launcher.parent / "calls.jsonl").read_text().splitlines()]
    commands = [call["command"] for call in calls if Path(call["output"]).is_relative_to(program)]
    assert commands and all("-O2" in words and not {"-DPROJECTS_FLAG", "-Werror"} & {*words} for words in commands)
    in_baseline = [call["output"] for call in calls
                   if "/.cache/assay/baselines/" in call["output"] and "-c" in call["command"]]
    assert {re.search(r"(\w+)\.dir/", output)[1] for output in in_baseline} == {
        "search", "search_command", "search_bench", "search_calls", "assay_callables", "assay_gbench_hooks"}


def test_the_probes_do_not_name_the_folder_that_they_were_built_from():
    for probe in "libassay_probe.so", "libassay_heap_probe.so", "libassay_causal_probe.so":
        lines = execute("readelf", "--debug-dump=rawline", BUILD / "lib/assay" / probe).stdout
        assert "assay/harness/guest/probe/core" in lines and f"{SOURCE}/harness" not in lines
