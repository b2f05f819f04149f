#pragma once

namespace assay::stats {

// The value that Student's t exceeds with this chance. With infinite freedom it is the normal distribution's.
double student_upper_quantile(double freedom, double chance);

}  // namespace assay::stats
