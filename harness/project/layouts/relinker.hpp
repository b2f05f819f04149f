#pragma once

#include "harness/os/tool.hpp"
#include "harness/project/layouts/link_recipe.hpp"
#include "harness/project/layouts/placement.hpp"
#include "harness/runner/layout_source.hpp"

namespace assay {

// Links one arm's program or shared library again, from the objects of its build.
//
// Each variant has a shadow of the arm's folders, made of links, in which only what was linked again is a
// file of its own. So a program keeps its name, finds what lies beside it, and loads the libraries of its own
// variant.
class Relinker {
 public:
  // `root` holds the arm's source and build folders. The shadows go below `folder`.
  Relinker(LinkRecipe recipe, fs::path root, fs::path folder, bool adds_hooks);

  const std::string& original() const { return recipe_.output; }
  bool is_library() const;
  bool is_rewritten_after_link() const { return recipe_.is_output_rewritten(); }
  bool adds_hooks() const { return adds_hooks_; }
  bool has_own_script() const;
  Linker linker() const;
  // The project's linker, if it takes no placement.
  std::optional<std::string> replaced_linker() const;

  // The link whose map says what there is to place; absent once that is there. `keep_survey` follows it.
  std::optional<ToolCall> survey_call() const;
  void keep_survey() const;
  bool is_surveyed() const;
  SurveyedLink survey() const;

  // Where the variant is, or will be.
  fs::path file(Variant variant) const;
  bool is_linked(Variant variant) const;
  // `script` is empty for the addresses as built. With `reuses_code`, link-time optimisation is not run
  // again. `keep` follows it.
  ToolCall link_call(Variant variant, const std::string& script, bool reuses_code) const;
  void keep(Variant variant) const;

 private:
  fs::path shadow(Variant variant) const;
  fs::path work_file(std::string_view extension) const;
  void make_shadow(Variant variant) const;
  Command base_command(const fs::path& output, bool is_placed) const;
  void use_optimised_objects(Command& command) const;
  ToolCall call_of(Command command) const;

  LinkRecipe recipe_;
  fs::path root_;
  fs::path folder_;
  bool adds_hooks_;
};

}  // namespace assay
