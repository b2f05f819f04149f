#include "evidence/base/json/codec.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/record/record.hpp"
#include "evidence/record/suite.hpp"

namespace assay {

json::Value to_json(const Record& record) { return json::encode(record); }

Record record_from_json(const json::Value& value) {
  require_schema(value.at("schema").as_string(), Record{}.schema);
  refuse_later_edition(value);
  return json::decode<Record>(value);
}

json::Value to_json(const Suite& suite) { return json::encode(suite); }

Suite suite_from_json(const json::Value& value) {
  require_schema(value.at("schema").as_string(), Suite{}.schema);
  refuse_later_edition(value);
  return json::decode<Suite>(value);
}

}  // namespace assay
