// speedscope's own JSON format, with one sampled profile for each case.
#include <map>
#include <ostream>

#include "evidence/base/json/value.hpp"
#include "evidence/report/stack_profile.hpp"

namespace assay {
namespace {

// speedscope draws a box for each frame, so a function gets one frame, whatever its lines.
class SpeedscopeFrames {
 public:
  int index_of(const ProfileFrame& frame) {
    const auto [entry, is_new] = indexes_.try_emplace(frame.function, frames_.size());
    if (is_new) {
      json::Object fields{{"name", frame.function}};
      if (frame.file) fields.emplace_back("file", *frame.file);
      frames_.emplace_back(std::move(fields));
    }
    return entry->second;
  }

  json::Array take() { return std::move(frames_); }

 private:
  std::map<std::string, int> indexes_;
  json::Array frames_;
};

json::Object speedscope_profile(const StackProfile& profile, SpeedscopeFrames& frames) {
  std::vector<int> indexes;
  indexes.reserve(profile.named.frames.size());
  for (const ProfileFrame& frame : profile.named.frames) indexes.push_back(frames.index_of(frame));

  json::Array samples;
  json::Array weights;
  std::int64_t total = 0;
  for (const StackRow& row : profile.rows) {
    const ProfileStack& stack = profile.named.stacks[row.stack];
    json::Array path;
    if (!stack.complete) path.emplace_back(frames.index_of({.function = "[truncated]"}));
    for (auto depth = stack.frames.size(); depth-- > 0;) path.emplace_back(indexes[stack.frames[depth]]);
    samples.emplace_back(std::move(path));
    weights.emplace_back(row.values[profile.weight] / profile.divisor);
    total += row.values[profile.weight];
  }
  const std::string& unit = profile.quantities[profile.weight].unit;
  json::Object fields{{"type", "sampled"},
                      {"name", profile.name},
                      {"unit", unit == "count" ? "none" : unit},
                      {"startValue", 0},
                      {"endValue", total / profile.divisor}};
  fields.emplace_back("samples", std::move(samples));
  fields.emplace_back("weights", std::move(weights));
  return fields;
}

}  // namespace

void write_speedscope_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  SpeedscopeFrames frames;
  json::Array profiles;
  for (const StackProfile& profile : stack_profiles(report, options)) {
    profiles.emplace_back(speedscope_profile(profile, frames));
  }
  json::Object file{{"$schema", "https://www.speedscope.app/file-format-schema.json"}, {"exporter", "assay"}};
  file.emplace_back("shared", json::Object{{"frames", frames.take()}});
  file.emplace_back("profiles", std::move(profiles));
  out << json::write(std::move(file), json::Layout::compact);
}

}  // namespace assay
