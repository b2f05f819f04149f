#pragma once

// Which alternatives lie on which curve. It needs no figure, so a scheduler can ask before it measures.

#include <span>

#include "evidence/observation/parameter.hpp"

namespace assay {

struct SweepMember {
  std::string series;  // its name, with `{NAME}` for the parameters that show in it
  ParameterValues parameters;
};

struct PointLayout {
  std::size_t member = 0;  // an index into the members
  std::string at;
  double size = 0;
};

struct CurveLayout {
  std::string name;
  std::vector<PointLayout> points;  // by rising size, no two at one

  // Whether it is one member, which lacks the parameter, at every size.
  bool is_level() const { return points.size() > 1 && points.front().member == points.back().member; }
};

struct SweepLayout {
  std::string parameter;
  ParameterValues fixed;
  std::vector<CurveLayout> curves;  // at least one has two points
};

// Curves run along the numeric parameter with the most values, and along each other one that has three or
// counts threads. Members that differ in their series or in another parameter are rivals, with a curve each.
// In a grid, rivals get a sweep for each setting of the other axes; without rivals, those settings are the
// curves of one sweep. Where several curves compete, a member that is on no axis joins them as a level one.
std::vector<SweepLayout> lay_out_sweeps(std::span<const SweepMember> members);

// Each set of two members or more that meet at one size of a sweep. In a grid they overlap.
std::vector<std::vector<std::size_t>> contests_of(std::span<const SweepMember> members);

// "n=8, threads=2".
std::string describe_parameters(const ParameterValues& parameters);

}  // namespace assay
