#include "evidence/base/json/codec.hpp"
#include "evidence/studies/validation/validation.hpp"

namespace assay {

json::Value to_json(const Validation& validation) { return json::encode(validation); }

}  // namespace assay
