#pragma once

// The text of an acceptance, `CASE LIMIT REASON`, and the patterns that name cases. FROZEN: what a stored
// pattern matches.

#include "evidence/observation/acceptance.hpp"

namespace assay {

inline constexpr std::string_view kTrailerKey = "Assay-Accept";

// Reads what follows the key. Throws Error that says what is wrong with it, without repeating it.
Acceptance parse_acceptance(std::string_view text);

// One printable line that `parse_acceptance` reads back, if the reason is one.
std::string acceptance_text(const Acceptance& acceptance);

// The first two words of that line.
std::string written_pattern(std::string_view pattern);
std::string written_limit(std::optional<double> limit);

// The pattern that matches this name and no other.
std::string pattern_for_name(std::string_view name);

// The name that the pattern would be if its wildcards were plain characters.
std::string pattern_as_name(std::string_view pattern);

// Whether it matches the whole name. Takes at worst the product of their lengths.
bool pattern_matches(std::string_view pattern, std::string_view name);

}  // namespace assay
