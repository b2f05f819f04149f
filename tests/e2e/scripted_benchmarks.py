"""A shell script that plays a Google Benchmark program, so that no test waits for a compiler or a timed loop."""

SCRIPT = """#!/bin/sh
filter=.
for flag; do
  case $flag in
    --benchmark_filter=*) filter=${flag#*=};;
    --benchmark_out=*) out=${flag#*=};;
    --benchmark_list_tests*) list=1;;
  esac
done
names=$(printf '%s\\n' NAMES | grep -E -e "$filter")
if [ -n "$list" ]; then echo "$names"; exit; fi
skipped=false
case $names in
  ACTIONS
esac
echo '{"context": {}, "benchmarks": [{"name": "'$names'", "iterations": 10, "real_time": 2, "cpu_time": 2,
  "time_unit": "ms", "work": 7, "skipped": '$skipped'}]}' > "$out"
"""
SKIP = "skipped=true"


def write_benchmarks(path, **actions):
    """Each keyword is a case, with the shell code that it runs. Its counter `work` is 7."""
    cases = " ".join(f"{name}) {action};;" for name, action in actions.items())
    path.write_text(SCRIPT.replace("NAMES", " ".join(actions)).replace("ACTIONS", cases))
    path.chmod(0o755)
    return path
