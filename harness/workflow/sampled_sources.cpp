#include "harness/workflow/sampled_sources.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "harness/project/model/git.hpp"

namespace assay {
namespace {

// The repository, and any copy of it that the candidate was built from.
std::vector<ProjectFolders> candidate_trees(const std::optional<Baseline>& baseline,
                                            const Redaction& redaction) {
  if (baseline) {
    std::vector<ProjectFolders> trees{baseline->folders.subject};
    for (const auto& tree : {baseline->copied_tree, baseline->user_folders}) {
      if (tree) trees.push_back(*tree);
    }
    return trees;
  }
  const auto& [source, build] = redaction.main;
  const auto top = source ? Git(*source).top() : std::nullopt;
  if (!top) return {};
  return {{*source, build.value_or(*source), *top}};
}

}  // namespace

void place_sampled_sources(const std::optional<Baseline>& baseline, const Redaction& redaction,
                           Observations& observations) {
  auto& profile = observations.arms.subject.cpu_profile;
  if (!observations.comparison || !observations.identity.source_commit || !profile || !profile->sources)
    return;
  const auto trees = candidate_trees(baseline, redaction);
  for (SourceFile& file : *profile->sources) {
    if (!file.path.starts_with('/')) continue;
    const fs::path path = resolved(file.path);
    const auto tree = std::ranges::find_if(
        trees, [&](const ProjectFolders& each) { return is_within(path, resolved(each.top)); });
    const bool is_generated = std::ranges::any_of(trees, [&](const ProjectFolders& each) {
      return !is_within(resolved(each.source), resolved(each.build)) && is_within(path, resolved(each.build));
    });
    if (tree != trees.end() && !is_generated)
      file.repository_path = path.lexically_relative(resolved(tree->top));
  }
}

}  // namespace assay
