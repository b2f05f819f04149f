#pragma once

#include "evidence/base/temporary_folder.hpp"
#include "harness/os/tool.hpp"
#include "harness/project/changes/image_file.hpp"
#include "harness/project/changes/linked_code.hpp"
#include "harness/project/layouts/link_recipe.hpp"

namespace assay {

// Repeats a build's link, to learn from its map what went into the file.
class LinkSurvey {
 public:
  // The link writes into `folder`. Throws Error if objects would not tell what the file's code does.
  LinkSurvey(LinkRecipe recipe, fs::path folder);

  ToolCall call() const;

  // After that call. Throws Error if it failed, or did not give the code of `built`.
  CodeGraph read(const ToolResult& result, const ImageFile& built, const ArmFolders& folders) const;

 private:
  fs::path output() const { return folder_ / fs::path(recipe_.output).filename(); }
  fs::path map() const { return output().string() + ".map"; }

  LinkRecipe recipe_;
  fs::path folder_;
  std::vector<std::string> linker_words_;
};

}  // namespace assay
