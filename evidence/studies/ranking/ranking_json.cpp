#include "evidence/base/json/canonical.hpp"
#include "evidence/base/json/codec.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/observation/versions.hpp"
#include "evidence/studies/ranking/make_ranking.hpp"

namespace assay {

json::Value to_json(const Ranking& ranking) { return json::encode(ranking); }

Ranking ranking_from_json(const json::Value& value) {
  require_schema(value.at("schema").as_string(), Ranking{}.schema);
  refuse_later_edition(value);
  return json::decode<Ranking>(value);
}

std::string sha256_of_alternatives(const std::vector<AlternativeFacts>& alternatives) {
  json::Array items;
  for (const AlternativeFacts& each : alternatives) items.push_back(json::encode(each));
  return sha256(json::canonical(items));
}

}  // namespace assay
