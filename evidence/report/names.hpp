// Long names, shortened from the inside so that what a reader looks for stays: `table‹…›::find`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

// A function's name also gives up its return type and its outer scopes. Others, such as a case's, do not.
enum class NameKind { function, other };

// Joins the functions of a stack into one name, innermost first. Each is shortened by itself.
inline constexpr std::string_view kCalledFrom = " ← ";

// How many columns of a terminal the text takes. A wide character takes two.
std::size_t columns_of(std::string_view text);

// One for each of `names`, safe for a terminal and at most `width` columns wide; `width` must be 12 or more.
// A name that fits stays whole. Others lose what stands in brackets and their namespaces, then their class,
// then their middle. Names that differ still do: they keep the word that tells them apart, or get a number.
std::vector<std::string> short_names(const std::vector<std::string>& names, std::size_t width,
                                     NameKind kind = NameKind::function);

std::string short_name(std::string_view name, std::size_t width, NameKind kind = NameKind::function);

// Whether `shown` holds an ellipsis, and is what shortening could leave of `whole`.
bool could_be_short_for(std::string_view shown, std::string_view whole);

}  // namespace assay
