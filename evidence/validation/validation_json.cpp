#include "evidence/json/codec.hpp"
#include "evidence/validation/validation.hpp"

namespace assay {

json::Value to_json(const Validation& validation) { return json::encode(validation); }

}  // namespace assay
