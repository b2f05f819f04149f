#pragma once

#include "evidence/base/json/fields.hpp"

namespace assay {

// A ratio is subject over reference: candidate over baseline, or profiled over unprofiled.
enum class Arm { reference, subject };
constexpr auto names_of(Arm) { return enum_names("reference", "subject"); }
constexpr Arm other(Arm arm) { return arm == Arm::reference ? Arm::subject : Arm::reference; }
inline constexpr std::array kArms{Arm::reference, Arm::subject};

template <class T>
struct PerArm {
  T reference{};
  T subject{};

  T& operator[](Arm arm) { return arm == Arm::reference ? reference : subject; }
  const T& operator[](Arm arm) const { return arm == Arm::reference ? reference : subject; }
};

}  // namespace assay
