#include "harness/project/changes/link_survey.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

// With each -Wl list taken apart.
std::vector<std::string> linker_words_of(const Command& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    for (std::string& part : word.starts_with("-Wl,") ? split(word.substr(4), ',') : Command{word}) {
      if (part != "-Xlinker") words.push_back(std::move(part));
    }
  }
  return words;
}

}  // namespace

LinkSurvey::LinkSurvey(LinkRecipe recipe, fs::path folder)
    : recipe_(std::move(recipe)),
      folder_(std::move(folder)),
      linker_words_(linker_words_of(recipe_.command)) {
  for (const std::string& word : linker_words_) {
    if (word.starts_with("-flto")) throw Error("it is optimised at link time");
    if (word.starts_with("-T") || word.starts_with("--script") || contains(word, "-defsym"))
      throw Error("its link has a script or symbols of its own");
  }
  fs::create_directories(folder_);
}

ToolCall LinkSurvey::call() const {
  Command command = recipe_.command;
  std::ranges::find(command, "-o")[1] = output();
  std::erase_if(command, [](const std::string& word) { return word.starts_with("-Wl,--dependency-file"); });
  command.insert(command.end(), {"-Xlinker", "--strip-debug", "-Xlinker", "-Map=" + map().string()});
  ToolCall call{std::move(command), {.directory = recipe_.directory}};
  call.options.environment["LC_ALL"] = "C";
  return call;
}

CodeGraph LinkSurvey::read(const ToolResult& result, const ImageFile& built,
                           const ArmFolders& folders) const {
  if (!result.ok()) throw Error("linking it again failed");
  if (ImageFile(output(), folders).code_sha256 != built.code_sha256)
    throw Error("linking it again gives other code or data");
  const std::string text = read_file(map());
  LinkInputs link{recipe_.directory, parse_any_link_map(text)};
  if (link.map.sections.empty()) throw Error("its linker's map is not understood");
  for (std::size_t i = 0; i < linker_words_.size(); ++i) {
    const std::string& word = linker_words_[i];
    if (word.starts_with("--wrap=") || word.starts_with("-wrap="))
      link.wrapped.insert(word.substr(word.find('=') + 1));
    if (i > 0 && (linker_words_[i - 1] == "--wrap" || linker_words_[i - 1] == "-wrap"))
      link.wrapped.insert(word);
  }
  return read_linked_code(link, folders);
}

}  // namespace assay
