#!/usr/bin/python3
"""What do building and linking cost a gate, against one clean build, and after one more edit?"""
import tempfile
import time
from pathlib import Path

from generated_project import GeneratedProject, argument_parser, kernel_sources

BRIEF = ("--filter", "hash/0", "--pairs", "1", "--calls", "1", "--profile", "none")

PART = """#include <algorithm>
#include <map>
#include <sstream>
#include <string>
#include <unordered_map>
#include <vector>
std::string part_{number}(const std::vector<std::string>& words) {{
  std::unordered_map<std::string, int> counts;
  for (const auto& word : words) counts[word] += {step};
  std::vector<std::pair<std::string, int>> rows(counts.begin(), counts.end());
  std::stable_sort(rows.begin(), rows.end(), [](const auto& a, const auto& b) {{ return a.second > b.second; }});
  std::ostringstream text;
  for (const auto& [word, count] : std::map(rows.begin(), rows.end())) text << word << count;
  return text.str();
}}
"""


def seconds_to_make(project: GeneratedProject) -> float:
    started = time.monotonic()
    project.make()
    return time.monotonic() - started


def building_seconds(project: GeneratedProject) -> float:
    """All of a gate but its measuring."""
    outcome = project.gate(*BRIEF)
    return outcome.seconds - float(outcome.records[0]["comparison"]["duration_s"])


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--sources", type=int, default=30, help="further source files in the project")
    options = parser.parse_args()
    parts = {f"part_{number}.cpp": PART.format(number=number, step=1) for number in range(options.sources)}
    with tempfile.TemporaryDirectory() as folder:
        project = GeneratedProject(Path(folder), options.assay, {**kernel_sources(8), **parts})
        for step, label in ((2, "a first gate of one edited source"), (3, "after one more edit")):
            project.write({"part_0.cpp": PART.format(number=0, step=step)})
            own = seconds_to_make(project)
            gate = building_seconds(project)
            print(f"{label}: {gate:.1f} s, against {own:.1f} s for the project's own build; {gate / own:.2f}x")


if __name__ == "__main__":
    main()
