#include "harness/project/model/mentioned_files.hpp"

#include <algorithm>
#include <climits>

#include "evidence/base/files.hpp"

namespace assay {

std::vector<std::string> files_mentioned_in(const std::string& text) {
  constexpr std::string_view kAroundPath = " \t\n\"'`:;,=<>|&()";
  std::vector<std::string> files;
  for (auto start = text.find('/'); start != std::string::npos; start = text.find('/', start + 1)) {
    if (start > 0 && kAroundPath.find(text[start - 1]) == std::string_view::npos) continue;
    for (auto end = start; end < text.size() && end - start < PATH_MAX;) {
      end = std::min(text.find_first_of(kAroundPath, end + 1), text.size());
      std::error_code ignored;
      if (std::string path = text.substr(start, end - start); fs::is_regular_file(path, ignored))
        files.push_back(std::move(path));
    }
  }
  return files;
}

}  // namespace assay
