#include "evidence/import/foreign_text.hpp"

#include <algorithm>
#include <vector>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

constexpr std::size_t kLongestMessage = 300;

std::string word_without_folders(std::string_view word) {
  constexpr std::string_view kBeforePath = "\"'`([{<=:,;";
  for (std::size_t at = 0; at + 1 < word.size(); ++at) {
    if (word[at] != '/' && word[at] != '\\') continue;
    if (at > 0 && kBeforePath.find(word[at - 1]) == std::string_view::npos) continue;
    return std::string(word.substr(0, at)).append(without_folders(word));
  }
  return std::string(word);
}

}  // namespace

std::string_view without_folders(std::string_view path) { return path.substr(path.find_last_of("/\\") + 1); }

std::string storable_message(std::string_view message) {
  std::vector<std::string> words;
  for (message = trim(message); !message.empty() && words.size() < kLongestMessage;) {
    const std::size_t length = std::min(message.find_first_of(" \t\r\n"), message.size());
    words.push_back(word_without_folders(message.substr(0, length)));
    message = trim(message.substr(length));
  }
  return abbreviate(join(words, " "), kLongestMessage);
}

}  // namespace assay
