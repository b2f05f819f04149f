"""What the source, the builds and the host can take away from a result."""
from .case import HOST, build, compare, hashed, profiled, run, solo


def arms(name, baseline, candidate):
    return compare(name, 1, solo(1)).add(baseline_build=baseline, build=candidate)


def cmake(digit, *lines, **facts):
    return build(digit, flags_from="cmake_file_api", target="app", **facts,
                 lines=[{"targets": targets.split(), "step": step, "flags": flags} for targets, step, flags in lines])


def harness(differs, paths, before, after):
    return {"harness": {"differs_between_arms": differs, "files": [
        {"path": path, "sha256": "a" * 64, "baseline_sha256_before": before, "baseline_sha256_after": after}
        for path in paths]}}


def load(mean, peak):
    return {"mean": mean, "min": 0, "max": peak}


def foreign(digit, version):
    return {"configure_options": {"FAST": version, "LONG": version * 60},
            "libraries": [hashed("/usr/lib/libz.so.1", digit)],
            "dependencies": [{"name": "fmt", "version": version}]}


def cases():
    yield run("busy-debug-program").add(
        build=build("a", configuration="Debug", instrumentation=["address", "undefined"]),
        identity={"issue": "42", "source_commit": "1a2b" * 10, "dirty": True, "diff_sha256": "d" * 64},
        host={**HOST, "other_load_percent": load(31.4, 80), "steal_percent": load(4.25, 9), "quota_cores": 1.5,
              "governor": "powersave"})
    yield profiled("profiled-another").add(
        build=build("a"), profiled_build=build("b"), workload={"profiled_command": ["app-profiled"]},
        host={**HOST, "usable_cores": 1, "quota_cores": 2, "throttled_ms": 120.4, "other_load_percent": load(2, 60)})
    yield arms("identical", build("a", flags="-O0", instrumentation=["coverage"]),
               build("a", flags="-O0", instrumentation=["coverage"])).add(
        identity={"dirty": False, "baseline_dirty": True, "baseline_up_to_date": False,
                  **harness(False, ["bench.cpp"], None, "a" * 64)})
    yield arms("unknown-flags", build("b", code_sha256="b" * 64, flags="-Og", instrumentation=["thread"]),
               build("a", code_sha256="a" * 64)).add(
        workload={"inputs": [hashed("in.txt", "a")], "baseline_inputs": [hashed("in.txt", "b")]},
        identity=harness(True, [f"{name}.cpp" for name in "abcdef"], "b" * 64, "b" * 64))
    yield arms("other-flags",
               cmake("b", ("app a b c d e", "CXX", "-O2"), ("app", "link", "-s"), ("f", "C", "-O2 -fPIC"),
                     ("g", "C", "-O2")),
               cmake("a", ("app a b c d e", "CXX", "-O0"), ("app", "link", ""), ("f", "C", "-fPIC -O2"),
                     ("g", "C", "-O2 -flto -g -Wall"), instrumentation=["address"]))
    yield arms("other-toolchain", *(
        build(digit, compiler=compiler, configuration=configuration, flags_from="debug_info",
              lines=[{"targets": [], "step": "CXX", "flags": flags}], **foreign(digit, digit))
        for digit, compiler, configuration, flags in [("b", "GNU 12.2.0", "Release", "-O3"),
                                                      ("a", "Clang 14.0.6", "RelWithDebInfo", "-O2")]))
    yield arms("other-dependencies", build("b", **foreign("b", "9.1")), build("a", **foreign("a", "10.0")))
