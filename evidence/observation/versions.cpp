#include "evidence/observation/versions.hpp"

#include "evidence/base/text.hpp"

namespace assay {

void refuse_later_version(std::string_view found, std::string_view known) {
  const auto family = known.substr(0, known.find('/') + 1);
  if (found.starts_with(family) &&
      parse_integer(found.substr(family.size())) > parse_integer(known.substr(family.size()))) {
    throw NewerEvidence(found, known);
  }
}

void require_schema(std::string_view found, std::string_view expected) {
  refuse_later_version(found, expected);
  if (found != expected)
    throw Error("the schema is \"{}\", not {}", abbreviate(printable(found), 80), expected);
}

}  // namespace assay
