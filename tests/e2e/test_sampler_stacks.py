"""Whole stacks and right names, whatever lies between the frames and however the program was built."""
import os
import platform
import shutil
import subprocess

import pytest

from driver import BUILD, SOURCE, codes
from sampling import ENGINES, HAZARDS, PROGRAMS, SMALL_SOURCE, STACKS, Profile, build, needs_perf

CHAINS = {
    "callback": ["main", "sort_with_callback", "compare_slowly"],
    "signal": ["main", "raise_signal", "on_signal", "leaf"],
    "signal_stack": ["main", "raise_on_signal_stack", "on_signal", "leaf"],
    "realigned": ["main", "with_realigned_frame", "leaf"],
    "thread": ["thread_work", "leaf"],
    "early_thread": ["early_thread_work"],
    "fork": ["main", "child_work", "leaf"],
    "exec": ["main", "recurse", "leaf"],
    "dying_children": ["main", "work_then_die", "leaf"],
}


@pytest.mark.parametrize("scenario, engine", [
    *((scenario, "auto") for scenario in CHAINS), ("signal", "timer"), ("thread", "timer"), ("fork", "timer")])
def test_stacks_are_whole(assay, scenario, engine):
    Profile(assay, STACKS, scenario, engine=engine).assert_chain(*CHAINS[scenario])


def test_the_vdso_is_unwound_and_named(assay):
    profile = Profile(assay, STACKS, "vdso")
    modules = profile.stored["modules"]
    in_vdso = [stack for stack in profile.hits if modules[profile.frames(stack)[-1]["module"]]["path"] == "[vdso]"]
    assert in_vdso and all("main" in profile.functions(stack) for stack in in_vdso)


@needs_perf
def test_a_plt_stub_is_unwound_and_named(assay):
    profile = Profile(assay, STACKS, "plt", options=("--rate", 4000))
    profile.assert_chain("main", "call_through_plt", "early_nothing@plt")


def test_recursion_is_kept_in_stacks_and_counted_once(assay):
    profile = Profile(assay, STACKS, "recursion")
    assert {profile.functions(stack).count("recurse") for stack in profile.stacks_with("leaf")} == {101}
    assert profile.rows["recurse"]["inclusive_hits"] == sum(profile.hits[s] for s in profile.stacks_with("recurse"))


def test_a_stack_beyond_the_limit_is_counted_as_truncated(assay):
    profile = Profile(assay, STACKS, "bottomless")
    assert profile.trace["truncated_stacks"] >= profile.rows["leaf"]["inclusive_hits"] > 0
    assert "truncated_stacks" in codes(profile.record)


def test_libraries_that_take_turns_at_one_address_are_kept_apart(assay):
    assert "other address" not in subprocess.run([STACKS, "plugins"], capture_output=True, text=True).stdout
    profile = Profile(assay, STACKS, "plugins")
    for function, library in [("in_plugin_one", "libfirst_plugin.so"), ("in_plugin_two", "libsecond_plugin.so")]:
        profile.assert_chain("main", "use_plugins", "plugin_entry", function)
        assert profile.rows[function]["module"] == library
        assert profile.rows[function]["share_of_target_stack_hits_percent"] > 25


def test_a_workload_that_crashes_keeps_its_samples(assay):
    crash_when_profiled = f'{STACKS} split; [ -z "$ASSAY_PROBE_TOOL" ] || kill -SEGV $$'
    profile = Profile(assay, "sh", "-c", crash_when_profiled)
    assert "three_quarters" in profile.rows and "profiling_failed" in codes(profile.record)


def line_of(comment):
    return next(number for number, line in enumerate(SMALL_SOURCE.read_text().splitlines(), 1) if comment in line)


MIX = "shapes::Mixer<unsigned int>::mix"


def assert_lines_and_inlining(profile):
    frames = profile.frames(max(profile.hits, key=profile.hits.get))[-3:]
    assert [(frame["function"], frame["line"], frame["inlined"]) for frame in frames] == [
        ("work", line_of("the real call"), False),
        (MIX, line_of("the inlined call"), False),
        ("shapes::stir", line_of("the hot line"), True)]
    assert profile.rows["shapes::stir"]["source"].endswith(f"/small.cpp:{line_of('the hot line')}")
    profile.assert_chain("work", MIX)


def build_small(compiler, *flags):
    build(compiler, "-O2", "-pthread", SMALL_SOURCE, "-o", "small", *flags)
    return "./small"


@pytest.mark.parametrize("compiler, flags", [
    ("g++", "-gdwarf-4"), ("g++", "-gdwarf-5"), ("clang++", "-gdwarf-4"), ("clang++", "-gdwarf-5"),
    ("g++", "-g -gsplit-dwarf"), ("g++", "-g -flto"), ("g++", "-g -gz -no-pie -Wl,--build-id=none"),
])
def test_debug_information_gives_lines_and_inlined_functions(assay, compiler, flags):
    assert_lines_and_inlining(Profile(assay, build_small(compiler, *flags.split())))


@pytest.mark.parametrize("build_id", ["sha1", "none"])
@pytest.mark.parametrize("is_stale", [False, True])
def test_a_separate_debug_file_is_used_unless_it_is_of_another_build(assay, build_id, is_stale):
    program = build_small("g++", "-g", f"-Wl,--build-id={build_id}")
    build("objcopy", "--only-keep-debug", program, "small.debug")
    build("objcopy", "--strip-all", "--add-gnu-debuglink=small.debug", program)
    if is_stale:
        build("objcopy", "--only-keep-debug", STACKS, "small.debug")
        assert "missing_symbols" in codes(Profile(assay, program).record)
    else:
        assert_lines_and_inlining(Profile(assay, program))


OVERLOADS = """
#include <ctime>
#define SPIN(ms) for (const auto end = std::clock() + ms * CLOCKS_PER_SEC / 1000; std::clock() < end;) \\
    for (int i = 0; i < 100000; ++i) __asm__ volatile("")
[[gnu::noinline]] void load(int) { SPIN(30); }
[[gnu::noinline]] void load(const char*) { SPIN(90); }
[[gnu::noinline]] void store(int) { SPIN(30); }
int main() { load(1); load("one"); store(1); }
"""


@pytest.mark.parametrize("flag", ["-g", "-g0"])
def test_overloads_get_a_row_each_and_only_they_show_parameters(assay, flag):
    (assay.folder / "overloads.cpp").write_text(OVERLOADS)
    build("g++", "-O1", flag, "overloads.cpp", "-o", "overloads")
    rows = Profile(assay, "./overloads").rows
    assert {name for name in rows if name.startswith(("load", "store"))} == {"load(int)", "load(char const*)", "store"}
    assert rows["load(char const*)"]["inclusive_hits"] > rows["load(int)"]["inclusive_hits"]


def test_a_symbol_table_alone_gives_functions(assay):
    profile = Profile(assay, build_small("g++"))
    profile.assert_chain("work", MIX)
    assert "source" not in profile.rows[MIX]
    assert "missing_debug_info" in codes(profile.record)


def test_a_stripped_module_shows_as_the_offset_of_each_function(assay):
    program = build_small("g++")
    symbols = subprocess.run(["nm", "-C", program], capture_output=True, text=True).stdout.splitlines()
    start = next(int(line.split()[0], 16) for line in symbols if MIX in line)
    build("strip", program)
    profile = Profile(assay, program)
    assert profile.rows[f"small+{start:#x}"]["share_of_target_stack_hits_percent"] > 80
    assert "missing_symbols" in codes(profile.record)


def test_frame_pointers_stand_in_for_missing_tables(assay):
    flags = ["-fno-asynchronous-unwind-tables", "-fno-exceptions", "-O0"]
    profile = Profile(assay, build_small("g++", *flags))
    assert "work" in profile.rows and "truncated_stacks" in codes(profile.record)


def assert_not_attached(profile, attachment):
    assert profile.profiler["attachment"] == attachment
    (limitation,) = [row for row in profile.record["limitations"] if row["code"] == "probe_not_attached"]
    assert "Assay::probe" in limitation["remedy"]
    assert not profile.rows


LINKED_PROBE = [BUILD / "lib" / "assay" / "libassay_probe_linked.a", "-Wl,-u,assay_probe_link,-u,thrd_create"]


@pytest.mark.parametrize("flag, attachment", [
    ("-static", "static_program"), ("-fsanitize=address", "sanitised_program")])
def test_a_program_that_takes_no_preload_is_told_to_link(assay, flag, attachment):
    assert_not_attached(Profile(assay, build_small("g++", flag)), attachment)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_static_program_is_sampled_by_the_linked_probe(assay, engine):
    profile = Profile(assay, PROGRAMS / "small_linked", engine=engine)
    assert profile.profiler["attachment"] == "linked"
    assert_lines_and_inlining(profile)


@pytest.mark.parametrize("compiler, flag", [
    ("g++", "-fsanitize=address"), ("clang++", "-fsanitize=address"), ("g++", "-g")])
def test_a_linked_probe_works_once_beside_a_sanitiser_or_a_preloaded_one(assay, compiler, flag):
    profile = Profile(assay, "env", build_small(compiler, flag, *LINKED_PROBE))
    assert profile.rows[MIX]["share_of_target_stack_hits_percent"] > 50
    assert profile.stored["processes"][0]["images"] == 2  # env, then the program


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_a_sanitised_child_still_runs(assay, compiler):
    assert "profiling_failed" not in codes(Profile(assay, "env", build_small(compiler, "-fsanitize=address")).record)


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file to another user")
@pytest.mark.parametrize("is_linked", [False, True])
def test_a_setuid_program_needs_the_linked_probe(assay, is_linked):
    if os.statvfs(".").f_flag & os.ST_NOSUID:
        pytest.skip("the temporary folder is mounted nosuid")
    program = build_small("g++", *(LINKED_PROBE if is_linked else []))
    os.chown(program, 65534, 65534)
    os.chmod(program, 0o4755)
    profile = Profile(assay, program)
    if is_linked:
        profile.assert_chain("work", MIX)
    else:
        assert_not_attached(profile, "setuid_program")


CROSS_COMPILER = "aarch64-linux-gnu-g++"


@pytest.fixture(scope="module")
def aarch64(tmp_path_factory):
    """The probe and the stacks program for AArch64, with signed return addresses."""
    if platform.machine() == "aarch64" or not (shutil.which(CROSS_COMPILER) and shutil.which("qemu-aarch64")):
        pytest.skip("needs a cross compiler and qemu-user")
    folder = tmp_path_factory.mktemp("aarch64")
    probe = SOURCE / "harness/guest/probe"
    sources = [path for part in ("core", "unwind", "cpu") for path in sorted((probe / part).glob("*.cpp"))]
    sources += [probe / "tools.cpp", probe / "preloaded.cpp"]
    (folder / "probe.cpp").write_text("".join(f'#include "{path}"\n' for path in sources))
    compiler = [CROSS_COMPILER, "-std=c++20", "-O2", "-I", SOURCE]
    build(*compiler, "-shared", "-fPIC", "-fno-exceptions", "-fvisibility=hidden", "-Wl,-z,now", folder / "probe.cpp",
          "-o", folder / "probe.so")
    programs = SOURCE / "tests" / "probe" / "programs"
    build(*compiler, "-g", "-mbranch-protection=standard", "-fomit-frame-pointer", programs / "stacks.cpp",
          programs / "early.cpp", "-o", folder / "stacks")
    return ["env", "-u", "LD_PRELOAD", "qemu-aarch64", "-L", "/usr/aarch64-linux-gnu",
            "-E", f"LD_PRELOAD={folder / 'probe.so'}", folder / "stacks"]


@pytest.mark.parametrize("scenario", ["callback", "signal", "realigned", "thread"])
def test_aarch64_stacks_are_whole(assay, aarch64, scenario):
    Profile(assay, *aarch64, scenario, engine="timer").assert_chain(*CHAINS[scenario])


def test_generated_code_is_named_as_such(assay):
    profile = Profile(assay, HAZARDS, "generated_code", pairs=3)
    assert profile.rows["[generated code]"]["self_hits"] > 0
    assert "truncated_stacks" in codes(profile.record)
