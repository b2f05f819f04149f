#pragma once

// The options with which `assay rank` builds a project in several ways.

#include "harness/cli/sweep_options.hpp"
#include "harness/project/arms/variant_settings.hpp"

namespace assay {

// Those options, after `own`.
std::vector<Option> with_variant_options(std::vector<Option> own);

bool asks_for_variants(const Arguments& arguments);

struct AskedVariant {
  std::string series;  // the choices that differ between variants, with `{NAME}` for parameters
  // Those of the point that it or the workload uses, and options that take several sizes. No secret is in
  // them.
  ParameterValues parameters;
  std::optional<std::string> revision;  // absent for the working tree
  VariantSettings settings;
};

// Every combination of a compiler, flags, a revision and a value for each CMake option, at one point of the
// grid of parameters. `arguments` still has `{NAME}`. Throws Error if one is malformed, or they are too many.
std::vector<AskedVariant> variants_at(const Arguments& arguments, const SweptCommand& swept);

}  // namespace assay
