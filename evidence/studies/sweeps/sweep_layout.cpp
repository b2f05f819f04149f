#include "evidence/studies/sweeps/sweep_layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "evidence/base/text.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"
#include "evidence/studies/sweeps/size.hpp"

namespace assay {
namespace {

// The parameters that curves run along, the one with the most values first.
std::vector<std::string> axes_of(std::span<const SweepMember> members) {
  std::vector<std::string> names;
  std::map<std::string, std::set<double>> values;
  std::set<std::string> labels;  // their values are no numbers, or differ as 3.1 and 3.10 do
  std::map<std::tuple<std::string, std::string, double>, std::string> spellings;
  for (const SweepMember& member : members) {
    for (const auto& [name, value] : member.parameters) {
      if (!values.contains(name)) names.push_back(name);
      const auto size = parse_size(value);
      values[name].insert(size.value_or(0));
      if (!size || spellings.try_emplace({member.series, name, *size}, value).first->second != value)
        labels.insert(name);
    }
  }
  std::erase_if(names,
                [&](const std::string& name) { return labels.contains(name) || values[name].size() < 2; });
  std::stable_sort(names.begin(), names.end(),
                   [&](const auto& a, const auto& b) { return values[a].size() > values[b].size(); });
  std::vector<std::string> axes;
  for (const std::string& name : names) {
    if (axes.empty() || values[name].size() >= 3 || counts_threads(name)) axes.push_back(name);
  }
  return axes;
}

// A member as one axis sees it.
struct AxisEntry {
  PointLayout point;
  ParameterValues on_other_axes;
  std::string rival;
};

std::vector<AxisEntry> entries_along(const std::string& axis, const std::vector<std::string>& axes,
                                     std::span<const SweepMember> members) {
  std::vector<AxisEntry> entries;
  for (std::size_t index = 0; index < members.size(); ++index) {
    std::optional<PointLayout> point;
    ParameterValues on_other_axes;
    ParameterValues others;
    for (const ParameterValue& each : members[index].parameters) {
      if (each.name == axis) {
        point = PointLayout{index, each.value, *parse_size(each.value)};
      } else {
        (std::ranges::count(axes, each.name) > 0 ? on_other_axes : others).push_back(each);
      }
    }
    if (point) entries.push_back({*point, on_other_axes, series_name(members[index].series, others)});
  }
  return entries;
}

template <class Item>
Item& found_or_added(std::vector<Item>& items, auto key, Item fresh) {
  for (Item& item : items) {
    if (item.*key == fresh.*key) return item;
  }
  return items.emplace_back(std::move(fresh));
}

std::vector<SweepLayout> sweeps_along(const std::string& axis, const std::vector<AxisEntry>& entries) {
  const bool has_rivals =
      std::ranges::any_of(entries, [&](const AxisEntry& entry) { return entry.rival != entries[0].rival; });
  std::vector<SweepLayout> sweeps;
  for (const AxisEntry& entry : entries) {
    const ParameterValues fixed = has_rivals ? entry.on_other_axes : ParameterValues{};
    SweepLayout& sweep = found_or_added(sweeps, &SweepLayout::fixed, {axis, fixed});
    const std::string name = series_name(entry.rival, entry.on_other_axes);
    auto& points = found_or_added(sweep.curves, &CurveLayout::name, {name}).points;
    const auto later = std::ranges::lower_bound(points, entry.point.size, {}, &PointLayout::size);
    if (later == points.end() || later->size != entry.point.size) points.insert(later, entry.point);
  }
  std::erase_if(sweeps, [](const SweepLayout& sweep) {
    return std::ranges::all_of(sweep.curves,
                               [](const CurveLayout& curve) { return curve.points.size() < 2; });
  });
  return sweeps;
}

void add_level_curves(const std::vector<std::string>& axes, std::span<const SweepMember> members,
                      SweepLayout& sweep) {
  std::map<double, std::string> sizes;
  for (const CurveLayout& curve : sweep.curves) {
    for (const PointLayout& point : curve.points) sizes.try_emplace(point.size, point.at);
  }
  const auto is_axis = [&](const ParameterValue& each) { return std::ranges::count(axes, each.name) > 0; };
  for (std::size_t index = 0; index < members.size(); ++index) {
    const SweepMember& member = members[index];
    if (std::ranges::any_of(member.parameters, is_axis)) continue;
    CurveLayout& level =
        sweep.curves.emplace_back(CurveLayout{series_name(member.series, member.parameters)});
    for (const auto& [size, at] : sizes) level.points.push_back({index, at, size});
  }
}

}  // namespace

std::vector<SweepLayout> lay_out_sweeps(std::span<const SweepMember> members) {
  const std::vector<std::string> axes = axes_of(members);
  std::vector<SweepLayout> sweeps;
  for (const std::string& axis : axes) {
    for (SweepLayout& sweep : sweeps_along(axis, entries_along(axis, axes, members))) {
      if (sweep.curves.size() > 1) add_level_curves(axes, members, sweep);
      sweeps.push_back(std::move(sweep));
    }
  }
  return sweeps;
}

std::vector<std::vector<std::size_t>> contests_of(std::span<const SweepMember> members) {
  std::vector<std::vector<std::size_t>> contests;
  for (const SweepLayout& sweep : lay_out_sweeps(members)) {
    std::map<double, std::vector<std::size_t>> by_size;
    for (const CurveLayout& curve : sweep.curves) {
      for (const PointLayout& point : curve.points) by_size[point.size].push_back(point.member);
    }
    for (const auto& [size, contest] : by_size) {
      if (contest.size() > 1 && std::ranges::count(contests, contest) == 0) contests.push_back(contest);
    }
  }
  return contests;
}

std::string describe_parameters(const ParameterValues& parameters) {
  std::vector<std::string> settings;
  settings.reserve(parameters.size());
  for (const auto& [name, value] : parameters) settings.push_back(name + "=" + value);
  return join(settings, ", ");
}

}  // namespace assay
