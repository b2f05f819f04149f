#include "harness/workflow/accept/reverted_commits.hpp"

#include <algorithm>
#include <span>

#include "evidence/base/text.hpp"

namespace assay {
namespace {

struct LoggedCommit {
  std::string id;
  std::vector<std::string> lines;  // of its message; there is at least one
};

// The id, perhaps abbreviated, that follows `lead` at the start of the line.
std::optional<std::string> id_after(std::string_view lead, const std::string& line) {
  constexpr std::size_t kShortestId = 7;
  if (!line.starts_with(lead)) return std::nullopt;
  const std::string rest = line.substr(lead.size());
  std::string id = rest.substr(0, rest.find_first_not_of("0123456789abcdef"));
  return id.size() < kShortestId ? std::nullopt : std::optional(std::move(id));
}

bool is_subject_of_revert(const std::string& subject, const std::string& original) {
  constexpr std::string_view kRevert = "Revert ";
  return subject == "Revert \"" + original + "\"" ||
         (original.starts_with(kRevert) && subject == "Reapply " + original.substr(kRevert.size()));
}

void add_undone(const Git& git, const LoggedCommit& revert, std::span<const LoggedCommit> earlier,
                std::set<std::string>& undone) {
  for (std::size_t i = 0; i < revert.lines.size(); ++i) {
    const auto id = id_after("This reverts commit ", revert.lines[i]);
    if (!id) continue;
    auto original =
        std::ranges::find_if(earlier, [&](const LoggedCommit& each) { return each.id.starts_with(*id); });
    // A rebase gives the original another id, and leaves the old one in the message.
    if (original == earlier.end() && !git.run({"merge-base", "--is-ancestor", *id, revert.id}).ok()) {
      original = std::ranges::find_if(earlier, [&](const LoggedCommit& each) {
        return is_subject_of_revert(revert.lines[0], each.lines[0]);
      });
    }
    if (original == earlier.end()) continue;
    undone.insert(original->id);
    // Of a merge, all is undone that it brought to the parent which the next line names.
    const auto kept =
        i + 1 < revert.lines.size() ? id_after("changes made to ", revert.lines[i + 1]) : std::nullopt;
    if (!kept) continue;
    const std::string parent = git.commit_of(*kept).value_or(original->id + "^");
    for (std::string& merged : split_lines(git.run({"rev-list", original->id, "^" + parent, "--"}).out))
      undone.insert(std::move(merged));
  }
}

}  // namespace

std::set<std::string> reverted_commits(const Git& git, const std::string& baseline, const std::string& head) {
  std::vector<LoggedCommit> newest_first;
  for (const std::string& entry :
       split_at_nul(git.output({"log", "-z", "--topo-order", "--no-show-signature", "--no-notes",
                                "--encoding=UTF-8", "--format=%H%n%B", "^" + baseline, head, "--"}))) {
    const std::size_t end = entry.find('\n');
    newest_first.push_back({entry.substr(0, end), split(entry.substr(end + 1), '\n')});
  }
  std::set<std::string> undone;
  for (std::size_t i = 0; i < newest_first.size(); ++i) {
    if (!undone.contains(newest_first[i].id))
      add_undone(git, newest_first[i], std::span(newest_first).subspan(i + 1), undone);
  }
  return undone;
}

}  // namespace assay
