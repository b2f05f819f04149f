#pragma once

// A stored struct lists its fields once, and reading (codec.hpp), writing and its JSON Schema (schema.hpp)
// follow from that list:
//
//   struct Artifact {
//     std::string path;
//     std::optional<std::int64_t> bytes;
//
//     void describe(auto& field) {
//       field("path", path, "Relative to the record's folder.");
//       field("bytes", bytes, "Size in bytes; absent if unknown.");
//     }
//   };
//
// A field is a bool, int, std::int64_t, double, std::string, a described struct, a json::Value that
// holds any object, an enum with a `names_of`
// overload, or a std::vector, std::map<std::string, T> or std::optional of these. std::uint64_t is stored as
// a decimal string, since it may pass 2^53. Only an optional may be absent, so a field that is added to a
// released format must be one.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace assay {

// What a field's strings hold, which decides what is taken out of them before they are stored. Text is free
// unless the field says otherwise, as in `field("sha256", sha256, generated_text("Its SHA-256."))`.
enum class TextKind {
  free_text,
  symbol,      // a user's name for something, in which words such as `max` and `mark` are no one's name
  metric,      // KIND or KIND:SYMBOL; of a map, its keys
  budget,      // METRIC<LIMIT
  stream_end,  // the last bytes that a process wrote, just as they came
  source,      // a source file, whose lines must keep their numbers
  generated    // a digest, an id, a date or a fixed word: no user's text, and a chance match would corrupt it
};

// Stands in for a field's meaning.
struct TypedText {
  TextKind kind;
  const char* meaning;

  constexpr operator const char*() const { return meaning; }
};

constexpr TypedText symbol_text(const char* meaning) { return {TextKind::symbol, meaning}; }
constexpr TypedText generated_text(const char* meaning) { return {TextKind::generated, meaning}; }

// The result of a `names_of(Enum)` overload: the stored names, in the order of the enumerators.
template <class... Text>
constexpr auto enum_names(Text... names) {
  return std::array<std::string_view, sizeof...(names)>{names...};
}

template <class Enum>
constexpr std::string_view name_of(Enum value) {
  return names_of(value)[static_cast<std::size_t>(value)];
}

template <class Enum>
constexpr std::optional<Enum> enum_named(std::string_view name) {
  constexpr auto kNames = names_of(Enum{});
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

// "a, b, c", for error messages.
template <class Enum>
std::string all_names() {
  std::string list;
  for (const auto name : names_of(Enum{})) list.append(list.empty() ? "" : ", ").append(name);
  return list;
}

namespace json {

template <class T>
inline constexpr bool is_optional = false;
template <class T>
inline constexpr bool is_optional<std::optional<T>> = true;
template <class T>
inline constexpr bool is_vector = false;
template <class T>
inline constexpr bool is_vector<std::vector<T>> = true;
template <class T>
inline constexpr bool is_map = false;
template <class T>
inline constexpr bool is_map<std::map<std::string, T>> = true;

}  // namespace json
}  // namespace assay
