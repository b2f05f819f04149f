#pragma once

// Users' text in GitHub's Markdown. GitHub finds mentions, issue numbers and emoji after it has undone
// backslash escapes, so only a code span keeps `@someone` from notifying someone.

#include <string>
#include <string_view>

#include "evidence/report/tables.hpp"

namespace assay {

// A code span that shows exactly `text`, with control characters spelled out. Empty for empty text.
std::string markdown_code(std::string_view text);

// A sentence on one line, in which each word that could mean something to Markdown or GitHub is a code span.
std::string markdown_prose(std::string_view text);

// Makes the result of either fit to stand in a table.
std::string markdown_cell(std::string_view markdown);

// The first two, cut to a length that suits a comment.
std::string short_code(std::string_view text);
std::string short_prose(std::string_view text);

// `summary` must hold no user's text. It ends with an empty line.
std::string markdown_fold(std::string_view summary, std::string_view markdown);

inline constexpr std::size_t kWidestMarkdownName = 60;

// The rows from `begin` up to `end`, under the columns' titles, and then an empty line. The names that it
// shortens follow whole, in a fold.
std::string table_markdown(const Table& table, std::size_t begin, std::size_t end);

}  // namespace assay
