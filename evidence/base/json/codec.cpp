#include "evidence/base/json/codec.hpp"

namespace assay::json {

FieldError::FieldError(std::string field_path, std::string field_problem)
    : Error("{}: {}", printable(field_path.substr(field_path.starts_with('.') ? 1 : 0)), field_problem),
      path(std::move(field_path)),
      problem(std::move(field_problem)) {}

namespace detail {
namespace {

// Call from a handler: throws the exception in flight again, with `step` in front of its path.
[[noreturn]] void rethrow_within(const std::string& step) {
  try {
    throw;
  } catch (const FieldError& error) {
    throw FieldError(step + error.path, error.problem);
  } catch (const Error& error) {
    throw FieldError(step, error.what());
  }
}

}  // namespace

void decode_item(const Value& json, std::size_t index, Slot slot) {
  try {
    slot.decode(json, slot.target);
  } catch (const Error&) {
    rethrow_within(fmt::format("[{}]", index));
  }
}

void decode_member(const Value& json, std::string_view name, Slot slot) {
  try {
    slot.decode(json, slot.target);
  } catch (const Error&) {
    rethrow_within(fmt::format(".{}", name));
  }
}

FieldWriter::FieldWriter() = default;
FieldWriter::~FieldWriter() = default;

void FieldWriter::add(std::string_view name, Value&& value) { members_.emplace_back(name, std::move(value)); }

Value FieldWriter::finish() { return std::move(members_); }

FieldReader::FieldReader(const Value& object) : members_(object.as_object()), used_(members_.size()) {}
FieldReader::~FieldReader() = default;

void FieldReader::read(const char* name, bool required, Slot slot) {
  const std::string_view wanted = name;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (members_[i].first != wanted) continue;
    used_[i] = true;
    decode_member(members_[i].second, wanted, slot);
    return;
  }
  if (required) throw FieldError(fmt::format(".{}", wanted), "is missing");
}

void FieldReader::refuse_unknown() const {
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (!used_[i]) throw FieldError("." + members_[i].first, "is not in the schema");
  }
}

}  // namespace detail
}  // namespace assay::json
