#pragma once

#include <filesystem>

namespace assay {

// Removes as much as it can, including folders that deny their owner access. Follows no link.
void remove_tree(const std::filesystem::path& path);

}  // namespace assay
