#pragma once

#include "evidence/base/paths.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {

// What must not be stored.
struct PrivateFacts {
  std::vector<FolderRename> folders;
  KnownSecrets secrets;
  std::vector<std::string> user_names;
  std::vector<std::string> host_names;
};

// Renames the folders, drops credentials from URLs, and puts ${SECRET}, ${USER} and ${HOST} for the rest.
// Stock names such as root, test and localhost identify nobody, and stay. The end of a stream is shortened
// to its last whole lines, once its secrets are out.
std::string redact_text(std::string_view text, const PrivateFacts& facts,
                        TextKind kind = TextKind::free_text);

}  // namespace assay
