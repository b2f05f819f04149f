#pragma once

#include "evidence/observation/parameter.hpp"

namespace assay {

struct FamilyName {
  std::string series;  // the name with `{NAME}` in place of each value; all cases of a family share it
  ParameterValues parameters;
};

// Reads the numbers that a benchmark library puts between slashes:
//
//   BM_copy/8/2                     BM_copy/{n}/{arg2}                      n=8, arg2=2
//   BM_copy<int>/size:8/threads:2   BM_copy<int>/size:{size}/threads:{threads}   size=8, threads=2
//
// Labels, template arguments and settings such as `real_time` or `min_time:0.5` stay in the series. A name
// without parameters is its own series. Rankings are derived with it, so a released reading never changes.
FamilyName parse_family_name(std::string_view name);

}  // namespace assay
