"""Builds the programs of tests/consumers/libraries as a user would: with g++, and without Assay."""
import functools
import os
import shutil
from pathlib import Path

import pytest

from cmake_project import execute
from driver import BUILD, SOURCE

SOURCES = SOURCE / "tests/consumers/libraries"
FOLDER = BUILD / "tests/libraries"
NANOBENCH = os.environ.get("ASSAY_NANOBENCH")  # the header, or its folder
CACHED = ["ccache"] if shutil.which("ccache") else []
ENVIRONMENT = dict(os.environ)  # before a test moves the cache


def compiled(name, source, *flags):
    FOLDER.mkdir(parents=True, exist_ok=True)
    execute(*CACHED, "g++", "-std=c++17", *flags, "-c", source, "-o", FOLDER / f"{name}.o", env=ENVIRONMENT)
    return FOLDER / f"{name}.o"


def compiled_text(name, text, *flags):
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / f"{name}.cpp").write_text(text)
    return compiled(name, FOLDER / f"{name}.cpp", *flags)


def linked(name, *words):
    execute("g++", *words, "-o", FOLDER / name)
    return FOLDER / name


@functools.cache
def catch2_2_main():
    return compiled_text("catch2_main", "#define CATCH_CONFIG_MAIN\n#define CATCH_CONFIG_ENABLE_BENCHMARKING\n"
                                        "#include <catch2/catch.hpp>\n")


@functools.cache
def catch2_2_objects():
    return compiled("catch2_2", SOURCES / "catch2_benchmarks.cpp", "-O1", "-g"), catch2_2_main()


@functools.cache
def catch2_2(*link_flags):
    return linked("catch2_2" + "".join(link_flags), *catch2_2_objects(), *link_flags)


@functools.cache
def catch2_3():
    """Debian has only version 2, and conda-forge has version 3."""
    prefix = FOLDER / "conda"
    if not (prefix / "lib/libCatch2.so").exists():
        if not shutil.which("micromamba"):
            pytest.skip("Catch2 3 needs micromamba")
        execute("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, "--channel", "conda-forge", "catch2>=3",
                env=ENVIRONMENT)
    benchmarks = compiled("catch2_3", SOURCES / "catch2_benchmarks.cpp", "-O2", "-g", f"-I{prefix}/include")
    return linked("catch2_3", benchmarks, f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lCatch2Main", "-lCatch2")


def nanobench_header():
    if not NANOBENCH:
        pytest.skip("ASSAY_NANOBENCH does not name nanobench.h")
    named = Path(NANOBENCH).resolve()
    return named / "nanobench.h" if named.is_dir() else named


def nanobench_minor_version():
    return int(nanobench_header().read_text().split("#define ANKERL_NANOBENCH_VERSION_MINOR")[1].split()[0])


@functools.cache
def nanobench_library():
    return compiled_text("nanobench", "#define ANKERL_NANOBENCH_IMPLEMENT\n#include <nanobench.h>\n",
                         f"-I{nanobench_header().parent}")


@functools.cache
def nanobench_object(name, source, *flags):
    return compiled(name, SOURCES / source, f"-I{nanobench_header().parent}", *flags)


@functools.cache
def nanobench_apart(*link_flags):
    return linked("nanobench_apart" + "".join(link_flags),
                  nanobench_object("nanobench_apart", "nanobench_benchmarks.cpp", "-O2", "-g"), nanobench_library(),
                  *link_flags)


@functools.cache
def nanobench_inlined():
    """Optimised together with the library, stripped, and without performance counters."""
    return linked("nanobench_inlined", "-s",
                  nanobench_object("nanobench_inlined", "nanobench_benchmarks.cpp", "-O2",
                                   "-DANKERL_NANOBENCH_IMPLEMENT", "-DANKERL_NANOBENCH_DISABLE_PERF_COUNTERS"))


@functools.cache
def nanobench_in_catch2():
    return linked("in_catch2", nanobench_object("in_catch2", "nanobench_in_tests.cpp"), nanobench_library(),
                  catch2_2_main())


@functools.cache
def nanobench_in_doctest():
    return linked("in_doctest", nanobench_object("in_doctest", "nanobench_in_tests.cpp", "-DIN_DOCTEST"),
                  nanobench_library())
