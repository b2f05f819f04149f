#include "harness/runner/shell_line.hpp"

#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"

namespace assay {

Command through_shell(Command words) {
  for (std::string& word : words) {
    if (word.starts_with('/') && is_present(word)) word = quote_shell_words({word});
  }
  return {"sh", "-c", join(words, " ")};
}

bool is_shell_call(const Command& command) {
  return command.size() == 3 && fs::path(command[0]).filename() == "sh" && command[1] == "-c";
}

}  // namespace assay
