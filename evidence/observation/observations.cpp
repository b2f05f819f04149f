#include "evidence/observation/observations.hpp"
#include "evidence/base/error.hpp"

namespace assay {

Observations::Observations() = default;
Observations::Observations(const Observations&) = default;
Observations::Observations(Observations&&) noexcept = default;
Observations& Observations::operator=(const Observations&) = default;
Observations& Observations::operator=(Observations&&) noexcept = default;
Observations::~Observations() = default;

const ArmObservations& Observations::baseline() const {
  static const ArmObservations none;
  return workload.is_comparison() ? arms.reference : none;
}

void Observations::refuse_build_of_no_arm() {
  throw Error("only a comparison has a baseline_build, and only a run a profiled_build");
}

}  // namespace assay
