#include "evidence/archive/envelope.hpp"

#include <algorithm>

#include "evidence/base/json/base64.hpp"
#include "evidence/base/json/codec.hpp"

namespace assay {
namespace {

constexpr std::size_t kMaxSignatures = 64;  // each costs a pass over the payload

// What is really signed: DSSE's pre-authentication encoding, which binds the payload to its type.
std::string signed_message(std::string_view type, std::string_view payload) {
  return fmt::format("DSSEv1 {} {} {} {}", type.size(), type, payload.size(), payload);
}

void require_same_type(const std::string& found, const std::string& expected) {
  if (found != expected) throw Error("it signs {}, not {}", abbreviate(printable(found), 80), expected);
}

}  // namespace

std::string seal(const Statement& statement, const Ed25519Key& key) {
  const std::string payload = json::write(json::encode(statement), json::Layout::compact);
  Envelope envelope{.payload = to_base64(payload)};
  envelope.signatures.push_back(
      {key.id(), to_base64(key.sign(signed_message(envelope.payload_type, payload)))});
  return json::write(json::encode(envelope));
}

std::optional<Statement> unseal(std::string_view envelope, const Ed25519Key& key) {
  // Not decoded as an Envelope, since DSSE has readers ignore the fields that they do not know.
  const json::Value document = json::parse(envelope);
  const std::string& type = document.at("payloadType").as_string();
  const std::string payload = from_base64(document.at("payload").as_string());
  const json::Array& signatures = document.at("signatures").as_array();
  if (signatures.size() > kMaxSignatures) throw Error("it holds more than {} signatures", kMaxSignatures);

  const std::string message = signed_message(type, payload);
  const auto is_by_key = [&](const json::Value& signature) {
    return key.verifies(message, from_base64(signature.at("sig").as_string()));
  };
  if (std::none_of(signatures.begin(), signatures.end(), is_by_key)) return std::nullopt;

  require_same_type(type, Envelope{}.payload_type);
  const json::Value statement = json::parse(payload);
  require_same_type(statement.at("_type").as_string(), Statement{}.type);
  require_same_type(statement.at("predicateType").as_string(), Statement{}.predicate_type);
  return json::decode<Statement>(statement);
}

std::optional<std::string> claimed_digest(std::string_view envelope) {
  try {
    const std::string payload = from_base64(json::parse(envelope).at("payload").as_string());
    return json::parse(payload).at("predicate").at("digest").as_string();
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace assay
