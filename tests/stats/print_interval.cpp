// print_interval centre|quantile CLIP|FRACTION LOW_ERROR HIGH_ERROR < values: for comparison with other
// tools.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "evidence/stats/betting.hpp"

int main(int argc, char** argv) {
  if (argc != 5) return EXIT_FAILURE;
  assay::stats::Values values;
  for (double value = 0; std::scanf("%lf", &value) == 1;) values.push_back(value);
  const assay::stats::ErrorRates errors{std::atof(argv[3]), std::atof(argv[4])};
  const assay::Estimate result = std::string_view(argv[1]) == "centre"
                                     ? assay::stats::clipped_centre_at(values, std::atof(argv[2]), errors)
                                     : assay::stats::quantile_interval(values, std::atof(argv[2]), errors);
  std::printf("%.17g %.17g %.17g\n", result.estimate, result.low.value_or(-INFINITY),
              result.high.value_or(INFINITY));
}
