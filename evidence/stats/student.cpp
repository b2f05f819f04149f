#include "evidence/stats/student.hpp"

#include <boost/math/distributions/students_t.hpp>

namespace assay::stats {

double student_upper_quantile(double freedom, double chance) {
  return quantile(complement(boost::math::students_t(freedom), chance));
}

}  // namespace assay::stats
