#include "harness/workflow/affected/invocation_doubts.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/text.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

class ArmWords {
 public:
  ArmWords(const WorkloadFacts& workload, const ArmFolders& folders)
      : workload_(workload), folders_(folders) {}

  // A search path has each folder of the user's behind its copy.
  std::string neutral(const std::string& word) const {
    const std::size_t start = word.find('=') + 1;
    auto parts = split(folders_.neutral(word.substr(start)), ':');
    const auto is_repeated = [](const std::string& one, const std::string& next) {
      return one == next && one.starts_with("${");
    };
    parts.erase(std::unique(parts.begin(), parts.end(), is_repeated), parts.end());
    return folders_.neutral(word.substr(0, start)) + join(parts, ":");
  }

  bool are_same(const std::optional<Command>& before, const std::optional<Command>& now) const {
    return std::ranges::equal(before.value_or(Command{}), now.value_or(Command{}),
                              [&](const std::string& one, const std::string& other) {
                                return neutral(one) == neutral(other) ||
                                       as_path(one, Arm::reference) == as_path(other, Arm::subject);
                              });
  }

  Command variables(Arm arm) const {
    Command words;
    for (const auto& [name, value] : workload_.environment_of(arm))
      words.push_back(neutral(name + "=" + value));
    return words;
  }

  json::Value test(Arm arm) const {
    ExistingTest test = workload_.test_of(arm).value_or(ExistingTest{});
    for_each_text(test, [&](std::string& text) { text = neutral(text); });
    return json::encode(test);
  }

 private:
  // One arm may be given by its whole path what the other finds from its working directory.
  std::string as_path(const std::string& word, Arm arm) const {
    const std::size_t start = word.starts_with('-') ? word.find('=') + 1 : 0;
    const fs::path file = fs::path(workload_.invocation(arm).working_directory) / word.substr(start);
    return is_present(file) ? word.substr(0, start) + folders_.neutral(resolved(file).native()) : word;
  }

  const WorkloadFacts& workload_;
  const ArmFolders& folders_;
};

std::optional<std::string> differing_aspect(const WorkloadFacts& workload, const ArmFolders& folders) {
  const ArmWords words(workload, folders);
  const Invocation before = workload.invocation(Arm::reference);
  if (workload.test_differences) return workload.test_differences->at(0);
  if (!words.are_same(before.command, workload.main.command)) return "command";
  if (words.neutral(resolved(before.working_directory)) !=
      words.neutral(resolved(workload.main.working_directory)))
    return "working directory";
  if (words.variables(Arm::reference) != words.variables(Arm::subject)) return "environment";
  if (!words.are_same(workload.setup_of(Arm::reference), workload.setup)) return "setup";
  if (!words.are_same(workload.cleanup_of(Arm::reference), workload.cleanup)) return "cleanup";
  if (json::write(words.test(Arm::reference)) != json::write(words.test(Arm::subject))) return "test";
  if (before.inputs.size() != workload.main.inputs.size()) return "inputs";
  return std::nullopt;
}

}  // namespace

std::optional<Doubt> doubt_of_request(const CaseRequest& request, const ArmFolders& folders) {
  const WorkloadFacts& workload = request.workload;
  if (!request.baseline || !workload.is_comparison()) return Doubt{DoubtKind::no_baseline};
  if (request.plan.min_speedup) return Doubt{DoubtKind::claim};
  if (!request.plan.budgets.empty())
    return Doubt{DoubtKind::budget, request.plan.written_gates().budgets.at(0)};
  if (auto aspect = differing_aspect(workload, folders))
    return Doubt{DoubtKind::invocation, std::move(*aspect)};
  const auto before = workload.invocation(Arm::reference).inputs;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const std::string& input = workload.main.inputs[i].path;
    if (hash_file_cached(before[i].path).sha256 != hash_file_cached(input).sha256)
      return Doubt{DoubtKind::file, input};
  }
  return std::nullopt;
}

}  // namespace assay
