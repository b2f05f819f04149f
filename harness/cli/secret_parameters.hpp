#pragma once

#include <functional>

#include "evidence/observation/parameter.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {

// The point with ${SECRET} for each value that is one, by itself or by where it stands: as in `--password
// {p}`, a URL, or a secret variable. `fill` gives the command line at any point.
ParameterValues without_secret_values(const ParameterValues& point,
                                      const std::function<Arguments(const ParameterValues&)>& fill);

}  // namespace assay
