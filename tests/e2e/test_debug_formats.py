"""Debug information that is split off or compressed, and very long names: read, or else the right limitation."""
import subprocess

import pytest

from driver import codes
from heap_driver import folded, profile_heap
from sampling import Profile, build

SOURCE = """
#include <cstdlib>
#include <ctime>
[[gnu::always_inline]] inline void churn() {
  for (int i = 0; i < 3000000; ++i) __asm__ volatile("");
  void* volatile block = std::malloc(10);
  std::free(block);
}
namespace SCOPE { [[gnu::noinline]] void work() { churn(); } }
int main() { while (std::clock() < CLOCKS_PER_SEC / 25) SCOPE::work(); }
"""


def compile_app(folder, *flags, scope="app"):
    (folder / "app.cpp").write_text(SOURCE)
    build("g++", "-O1", f"-DSCOPE={scope}", *flags, "-c", "app.cpp")
    build("g++", "app.o", "-o", "app")
    return "./app"


def lose_dwo(folder):
    compile_app(folder, "-g", "-gsplit-dwarf")
    (folder / "app.dwo").unlink()


def pack_dwp(folder):
    compile_app(folder, "-gdwarf-4", "-gsplit-dwarf")
    build("dwp", "-e", "app")
    (folder / "app.dwo").unlink()


def compress_with_zstd(folder):
    build("objcopy", "--compress-debug-sections=zstd", compile_app(folder, "-g"))


def compress_dwo_with_zstd(folder):
    compile_app(folder, "-g", "-gsplit-dwarf")
    build("objcopy", "--compress-debug-sections=zstd", "app.dwo")


def unread(record):
    return [(row["figures"]["cause"], row["remedy"]) for row in record["limitations"]
            if row["code"] == "unread_debug_info"]


@pytest.mark.parametrize("make, cause, remedy", [
    (lose_dwo, "dwo_file", "-gsplit-dwarf"), (pack_dwp, "dwp_file", "0.191"),
    (compress_with_zstd, "compression", "-gz=zlib"), (compress_dwo_with_zstd, "compression", "-gz=zlib")])
def test_debug_information_is_read_or_the_cause_is_named(assay, make, cause, remedy):
    make(assay.folder)
    profile = Profile(assay, "./app")
    assert "missing_debug_info" not in codes(profile.record) and "app::work" in profile.rows
    if "churn" in profile.rows:  # a later libdw reads all that is still there
        assert make is not lose_dwo and unread(profile.record) == []
    else:
        ((found, advice),) = unread(profile.record)
        assert found == cause and remedy in advice


def test_a_heap_profile_names_the_cause_too(assay):
    lose_dwo(assay.folder)
    record = profile_heap(assay, "./app")
    assert [cause for cause, _ in unread(record)] == ["dwo_file"] and "heap_no_source_lines" not in codes(record)


def test_a_dwo_file_that_moved_with_its_program_is_found(assay):
    compile_app(assay.folder, "-g", "-gsplit-dwarf")
    (assay.folder / "moved").mkdir()
    for name in "app", "app.dwo":
        (assay.folder / name).rename(assay.folder / "moved" / name)
    profile = Profile(assay, "moved/app")
    assert "churn" in profile.rows and unread(profile.record) == []


def test_a_name_beyond_the_limit_of_the_runtime_is_demangled_in_both_profiles(assay):
    scope = "::".join(f"namespace_number_{level:03}" for level in range(57))
    program = compile_app(assay.folder, scope=scope)
    symbols = subprocess.run(["nm", program], capture_output=True, text=True).stdout.split()
    assert max(map(len, symbols)) > 1254
    assert f"{scope}::work" in Profile(assay, program).rows
    assay.out = assay.folder / "heap"
    profile_heap(assay, program, options=("--out", assay.out))
    assert any(f"{scope}::work" in stack for stack in folded(assay, "alloc", "count"))
