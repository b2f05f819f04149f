#include "evidence/studies/sweeps/family_name.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

// Google Benchmark writes these as it writes arguments.
constexpr std::array<std::string_view, 4> kLoopSettings{"iterations", "min_time", "min_warmup_time",
                                                        "repeats"};

// A slash within brackets divides nothing, unless they are never closed, as in `operator<`.
std::vector<std::string> segments_of(std::string_view name) {
  std::vector<std::string> segments(1);
  int depth = 0;
  for (const char c : name) {
    if (c == '<' || c == '(' || c == '[') ++depth;
    if ((c == '>' || c == ')' || c == ']') && depth > 0) --depth;
    if (c == '/' && depth == 0) {
      segments.emplace_back();
    } else {
      segments.back() += c;
    }
  }
  return depth == 0 ? segments : split(name, '/');
}

std::string unused_name(const std::string& wanted, const ParameterValues& taken) {
  std::string name = wanted;
  for (int copy = 2; std::ranges::count(taken, name, &ParameterValue::name) > 0; ++copy)
    name = fmt::format("{}_{}", wanted, copy);
  return name;
}

}  // namespace

FamilyName parse_family_name(std::string_view name) {
  FamilyName family;
  std::vector<std::string> segments = segments_of(name);
  int unnamed = 0;
  for (std::size_t i = 1; i < segments.size(); ++i) {
    const std::size_t mark = segments[i].find_last_of(":=");
    const std::size_t start = mark == std::string::npos ? 0 : mark + 1;
    const std::string value = segments[i].substr(start);
    std::string label = start == 0 ? "" : segments[i].substr(0, mark);
    if (!parse_size(value) || std::ranges::count(kLoopSettings, label) > 0) continue;
    if (label.empty()) label = ++unnamed == 1 ? "n" : fmt::format("arg{}", unnamed);
    label = unused_name(label, family.parameters);
    segments[i].replace(start, value.size(), "{" + label + "}");
    family.parameters.push_back({label, value});
  }
  family.series = join(segments, "/");
  return family;
}

}  // namespace assay
