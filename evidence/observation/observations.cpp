#include "evidence/observation/observations.hpp"

namespace assay {

Observations::Observations() = default;
Observations::Observations(const Observations&) = default;
Observations::Observations(Observations&&) noexcept = default;
Observations& Observations::operator=(const Observations&) = default;
Observations& Observations::operator=(Observations&&) noexcept = default;
Observations::~Observations() = default;

}  // namespace assay
