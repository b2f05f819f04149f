"""A program that can allocate past the hooks passes no heap gate."""
import shutil
from pathlib import Path

import pytest

from cmake_project import execute
from driver import codes

MIMALLOC, JEMALLOC, TCMALLOC = "-l:libmimalloc.so.2", "-l:libjemalloc.so.2", "-l:libtcmalloc_minimal.so.4"
BUILT_IN = "static char arena[64]; void* mi_malloc(unsigned long size, int flags) { return arena; }\n"


def calling(function, caller="main", attribute=""):
    """C code that makes 2,000 calls."""
    return (f"{attribute} void* {function}(unsigned long, int); void* volatile block;\n"
            f"int {caller}(void) {{ for (int i = 0; i < 2000; ++i) block = {function}(16, 0); return 0; }}\n")


def compiled(name, code, *flags):
    Path(f"{name}.c").write_text(code)
    execute("cc", "-w", "-fno-builtin", "-o", name, f"{name}.c", "-Wl,--no-as-needed", *flags)
    return Path(name).resolve()


def gate(assay, *command, expect, limit=100):
    assay("run", "--pairs", 4, "--warmups", 0, "--budget", f"allocations<={limit}", "--", *command, expect=expect)
    assay("verify", assay.out)
    return assay.record()


def assert_no_pass(assay, *command, text):
    record = gate(assay, *command, expect=4)
    assert "value" not in record["budgets"][0]
    (limitation,) = [row for row in record["limitations"] if row["code"] == "heap_direct_allocation"]
    assert text in limitation["text"]


@pytest.mark.parametrize("function, library", [
    ("mi_malloc", MIMALLOC), ("mi_zalloc_small", MIMALLOC), ("mallocx", JEMALLOC), ("tc_malloc", TCMALLOC),
    ("tc_new", TCMALLOC), ("__libc_malloc", "-lc")])
def test_an_imported_function(assay, function, library):
    assert_no_pass(assay, compiled("app", calling(function), library, "-s"), text=f"app calls {function},")


def test_an_allocator_that_is_built_in(assay):
    assert_no_pass(assay, compiled("app", BUILT_IN + calling("mi_malloc")), text="app contains mi_malloc")


def test_a_stripped_file_is_known_by_its_allocators_messages(assay):
    code = 'const char prefix[] = "mimalloc: warning: ";\n' + BUILT_IN + calling("mi_malloc")
    assert_no_pass(assay, compiled("app", code, "-s"), text="app contains mi_malloc")


def test_a_library_of_a_child_process(assay):
    library = compiled("libwork.so", calling("mallocx", "work"), "-shared", "-fPIC", JEMALLOC)
    program = compiled("app", "int work(void); int main(void) { return work(); }", library)
    assert_no_pass(assay, "sh", "-c", f"'{program}'; true", text="libwork.so calls mallocx")


@pytest.mark.parametrize("ending", ["", "dlclose(plugin);"])
def test_a_plugin_that_never_calls_malloc(assay, ending):
    plugin = compiled("plugin.so", BUILT_IN + calling("mi_malloc", "work"), "-shared", "-fPIC")
    host = f"""#include <dlfcn.h>
        int main(int count, char** words) {{
          void* plugin = dlopen(words[1], RTLD_NOW);
          ((int (*)(void))dlsym(plugin, "work"))();
          {ending}
        }}"""
    assert_no_pass(assay, compiled("app", host, "-ldl"), plugin, text="plugin.so contains mi_malloc")


@pytest.mark.parametrize("library", [MIMALLOC, JEMALLOC, TCMALLOC])
def test_behind_malloc_the_same_allocators_are_counted(assay, library):
    record = gate(assay, compiled("app", calling("malloc"), library), expect=1)
    assert 2000 <= record["budgets"][0]["value"]["estimate"] < 2020
    assert "heap_direct_allocation" not in codes(record)


def test_a_weak_import_counts_only_if_it_is_bound(assay):
    code = calling("mallocx", "work", "__attribute__((weak))") + "int main(void) { return mallocx ? work() : 0; }"
    gate(assay, compiled("app", code), expect=0)
    shutil.rmtree(assay.out)
    assert_no_pass(assay, compiled("app", code, JEMALLOC), text="app calls mallocx")


def test_moving_to_direct_calls_is_no_saving(assay):
    old, new = compiled("old", calling("malloc"), MIMALLOC), compiled("new", calling("mi_malloc"), MIMALLOC)
    assay("compare", "--pairs", 4, "--warmups", 0, "--metric", "allocations", old, new, expect=4)
