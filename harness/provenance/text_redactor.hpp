#pragma once

#include "evidence/base/paths.hpp"

namespace assay {

// What must not be stored.
struct PrivateFacts {
  std::vector<FolderRename> folders;
  std::vector<std::string> secrets;
  std::vector<std::string> user_names;
  std::vector<std::string> host_names;
};

// Function names are full of words that are also someone's name, such as `max` and `mark`.
enum class TextKind { free_text, symbol };

// Renames the folders, drops credentials from URLs, and puts ${SECRET}, ${USER} and ${HOST} for the rest.
// Stock names such as root, test and localhost identify nobody, and stay.
std::string redact_text(std::string_view text, const PrivateFacts& facts,
                        TextKind kind = TextKind::free_text);

}  // namespace assay
