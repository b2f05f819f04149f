#include "harness/workflow/affected/find_reach.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <mutex>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/progress_line.hpp"
#include "harness/project/changes/edited_functions.hpp"
#include "harness/project/changes/inert_change.hpp"
#include "harness/project/changes/unlinked_edits.hpp"
#include "harness/workflow/affected/case_trace.hpp"
#include "harness/workflow/affected/invocation_doubts.hpp"
#include "harness/workflow/affected/reach_cache.hpp"
#include "harness/workflow/program_cases.hpp"

namespace assay {
namespace {

// The requests that one run answers for, by their indices.
struct PendingTrace {
  std::string key;
  std::vector<std::size_t> cases;
};

class ReachFinder {
 public:
  // Fills in `facts`, which has a case for each request.
  ReachFinder(const Baseline& baseline, const std::vector<CaseRequest>& requests, ReachFacts& facts)
      : baseline_(baseline),
        requests_(requests),
        facts_(facts),
        folders_(baseline),
        images_(compare_image_files(baseline, folders_)),
        unbuilt_(unbuilt_images(baseline)) {}

  void find(Workspace& workspace) {
    for (std::size_t i = 0; i < requests_.size(); ++i) begin_case(i);
    list_images();
    if (const auto names = inert_change(baseline_, folders_, images_)) {
      for (std::size_t i = 0; i < requests_.size(); ++i) take_same_code(i, *names);
    }
    if (std::ranges::count(facts_.cases, ReachBasis::unknown, &CaseReach::basis) > 0) follow_cases(workspace);
    const auto hides_changes = [](const ProjectImage& image) {
      return !image.has_same_code() && (!image.baseline || image.functions.empty());
    };
    if (baseline_.layouts && std::ranges::none_of(images_, hides_changes))
      std::ranges::move(find_unlinked_edits(baseline_, folders_, facts_.changed),
                        std::back_inserter(facts_.edited));
  }

 private:
  void follow_cases(Workspace& workspace) {
    CodeChanges changes = compare_image_functions(baseline_, folders_, images_);
    facts_.edited = find_edited_functions(baseline_, folders_, images_, changes);
    facts_.changed = std::move(changes.functions);
    list_images();
    cache_.emplace(baseline_, images_);
    trace_all(workspace, take_from_cache());
    cache_->prune();
  }

  void list_images() {
    facts_.images.clear();
    for (const ProjectImage& image : images_) facts_.images.push_back(image.facts);
  }

  // Until it has run, only its program is known of what it loads.
  void begin_case(std::size_t index) {
    const WorkloadFacts& workload = requests_[index].workload;
    CaseReach& reach = facts_.cases[index];
    try {
      if (auto doubt = doubt_of_request(requests_[index], folders_))
        reach.doubts.push_back(std::move(*doubt));
    } catch (const Error& error) {
      reach.doubts.push_back({DoubtKind::trace_failed, error.what()});
    }
    const auto program = find_program(workload.main.command.at(0), workload.main.working_directory);
    const auto image = std::ranges::find(images_, resolved(program.value_or("/")), &ProjectImage::file);
    if (image != images_.end()) reach.images = {static_cast<int>(image - images_.begin())};
  }

  void take_same_code(std::size_t index, const std::vector<std::string>& differing_names) {
    const WorkloadFacts& workload = requests_[index].workload;
    CaseReach& reach = facts_.cases[index];
    const bool has_fixtures =
        workload.test && (!workload.test->setup.empty() || !workload.test->cleanup.empty());
    if (reach.images.empty() || workload.shell || workload.setup || workload.cleanup || has_fixtures) return;
    const std::string words = json::write(json::encode(workload));
    if (std::ranges::any_of(differing_names, [&](const std::string& name) { return contains(words, name); }))
      return;
    reach.basis = ReachBasis::same_code;
    reach.images.clear();
    for (int i = 0; i < std::ssize(images_); ++i) reach.images.push_back(i);
  }

  std::vector<PendingTrace> take_from_cache() {
    FileStates states(baseline_, folders_, images_);
    std::vector<PendingTrace> pending;
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < requests_.size(); ++i) {
      if (facts_.cases[i].basis != ReachBasis::unknown) continue;
      const std::string key = cache_->key_of(requests_[i]);
      if (const auto footprint = cache_->find(key, states)) {
        take(i, *footprint, ReachBasis::cache, states);
        continue;
      }
      const auto [place, is_new] = places.try_emplace(key, pending.size());
      if (is_new) pending.push_back({key});
      pending[place->second].cases.push_back(i);
    }
    return pending;
  }

  std::set<int> changes_in(const Footprint& footprint) const {
    std::set<int> changes;
    for (const auto& [image, functions] : footprint.functions) {
      for (const std::size_t function : functions) {
        if (const auto change = images_[image].functions[function].change) changes.insert(*change);
      }
    }
    return changes;
  }

  void take(std::size_t index, const Footprint& footprint, ReachBasis basis, FileStates& states) {
    CaseReach& reach = facts_.cases[index];
    std::set<int> images(reach.images.begin(), reach.images.end());
    std::int64_t count = 0;
    for (const auto& [image, functions] : footprint.functions) {
      images.insert(static_cast<int>(image));
      count += std::ssize(functions);
    }
    const std::set<int> changes = changes_in(footprint);
    reach.images.assign(images.begin(), images.end());
    reach.reached.assign(changes.begin(), changes.end());
    if (basis != ReachBasis::unknown) {
      auto [compared, differing] = states.compare_with_baseline(footprint.files, requests_[index].workload);
      if (differing) reach.doubts.push_back({DoubtKind::file, std::move(*differing)});
      // Both arms went without it, whatever the change does to it.
      for (const auto& [path, use] : footprint.files) {
        if (use == FileUse::missing && unbuilt_.contains(fs::path(path).filename()) && reach.doubts.empty())
          reach.doubts.push_back({DoubtKind::libraries, path});
      }
      reach.functions = count;
      reach.files = compared;
    }
    reach.basis = basis;
    const std::scoped_lock lock(mutex_);
    seen_.insert(changes.begin(), changes.end());
  }

  Footprint footprint_of(const TracedRun& run) const {
    Footprint footprint{.files = run.files};
    for (const auto& [image, traps] : run.reached) {
      std::set<Fingerprint> distinct;
      auto& functions = footprint.functions[image];
      for (const std::size_t trap : traps) {
        if (distinct.insert(images_[image].functions[trap].fingerprint).second) functions.push_back(trap);
      }
    }
    return footprint;
  }

  // Whether the cases will be measured, and every edit is known to run, so that going on would tell nothing.
  bool has_enough(const PendingTrace& trace, const Footprint& so_far) {
    const std::set<int> changes = changes_in(so_far);
    const auto is_in_doubt = [&](auto image) {
      return !images_[static_cast<std::size_t>(image)].facts.doubts.empty();
    };
    const auto is_measured = [&](std::size_t index) {
      return !facts_.cases[index].doubts.empty() ||
             std::ranges::any_of(facts_.cases[index].images, is_in_doubt);
    };
    if (changes.empty() && !std::ranges::all_of(trace.cases, is_measured) &&
        std::ranges::none_of(so_far.functions, [&](const auto& image) { return is_in_doubt(image.first); }))
      return false;
    const std::scoped_lock lock(mutex_);
    return std::ranges::all_of(facts_.edited, [&](const EditedFunction& edit) {
      return std::ranges::any_of(
          edit.compiled_into, [&](int change) { return seen_.contains(change) || changes.contains(change); });
    });
  }

  void trace_one(Workspace& workspace, const TrapPlan& plan, const PendingTrace& pending) {
    if (has_enough(pending, {})) return;
    const CaseTrace trace =
        trace_case(workspace, requests_[pending.cases[0]], plan,
                   [&](const TracedRun& run) { return has_enough(pending, footprint_of(run)); });
    const Footprint footprint = footprint_of(trace.run);
    FileStates states(baseline_, folders_, images_);
    states.note_made_folders(footprint.files);
    for (const std::size_t index : pending.cases) {
      take(index, footprint, trace.is_whole ? ReachBasis::run : ReachBasis::unknown, states);
      if (trace.run.failure)
        facts_.cases[index].doubts.push_back({DoubtKind::trace_failed, *trace.run.failure});
    }
    if (trace.is_whole) cache_->keep(pending.key, footprint, states);
  }

  void trace_together(Workspace& workspace, const TrapPlan& plan, std::span<const PendingTrace> traces,
                      int at_once) {
    std::atomic<std::size_t> next = 0;
    ProgressLine progress;
    const auto work = [&](Workspace& own) {
      for (std::size_t i = next++; i < traces.size() && interrupt_signal() == 0; i = next++) {
        if (&own == &workspace && progress.is_due())
          progress.show(fmt::format("tracing {} of {}", i + 1, traces.size()));
        trace_one(own, plan, traces[i]);
      }
    };
    std::vector<std::future<void>> helpers;
    for (int i = 1; i < std::min<std::int64_t>(at_once, std::ssize(traces)); ++i) {
      helpers.push_back(std::async(std::launch::async, [&] {
        Workspace own;  // its launchers die with the thread that starts them
        work(own);
      }));
    }
    work(workspace);
    for (auto& helper : helpers) helper.get();
  }

  void trace_all(Workspace& workspace, const std::vector<PendingTrace>& pending) {
    std::vector<PendingTrace> together;
    std::vector<PendingTrace> alone;
    for (const PendingTrace& trace : pending) {
      const auto may_share = [&](std::size_t index) { return may_share_machine(requests_[index]); };
      if (!has_enough(trace, {}))
        (std::ranges::all_of(trace.cases, may_share) ? together : alone).push_back(trace);
    }
    if (together.empty() && alone.empty()) return;
    announce(fmt::format("finding what the change reaches in {}",
                         counted(std::ssize(together) + std::ssize(alone), "case")));
    std::vector<TrappedImage> trapped;
    for (const ProjectImage& image : images_) trapped.push_back({image.file(), image.entries});
    const TemporaryFolder folder;
    const TrapPlan plan(std::move(trapped), folder.path() / "traps");
    trace_together(workspace, plan, together, usable_cores());
    trace_together(workspace, plan, alone, 1);
  }

  const Baseline& baseline_;
  const std::vector<CaseRequest>& requests_;
  ReachFacts& facts_;  // each case is written by one thread
  const ArmFolders folders_;
  std::deque<ProjectImage> images_;
  const std::set<std::string> unbuilt_;
  std::optional<ReachCache> cache_;
  std::mutex mutex_;
  std::set<int> seen_;  // the changed functions that any case has reached
};

}  // namespace

ReachFacts find_reach(Workspace& workspace, const Baseline& baseline,
                      const std::vector<CaseRequest>& requests) {
  ReachFacts facts{.cases = std::vector<CaseReach>(requests.size())};
  try {
    ReachFinder(baseline, requests, facts).find(workspace);
  } catch (const Interrupted&) {
  } catch (const std::exception& error) {
    for (CaseReach& reach : facts.cases) {
      if (reach.basis == ReachBasis::unknown) reach.doubts.push_back({DoubtKind::trace_failed, error.what()});
    }
  }

  // A program's cases have the same secrets, unless they are tests.
  Redaction all = redaction_for(baseline);
  std::vector<std::string> names;
  Redaction own;
  std::string last_workload;
  for (const CaseRequest& request : requests) {
    WorkloadFacts workload = request.workload;
    workload.name.clear();
    workload.case_name.reset();
    if (std::string text = json::write(json::encode(workload)); text != last_workload) {
      last_workload = std::move(text);
      own = redaction_of(request);
      for (const std::string& secret : own.secret_values) {
        if (std::ranges::count(all.secret_values, secret) == 0) all.secret_values.push_back(secret);
      }
    }
    names.push_back(record_name(request.workload.name, own));
  }
  redact(facts, all);
  for (std::size_t i = 0; i < names.size(); ++i) facts.cases[i].name = std::move(names[i]);
  return facts;
}

}  // namespace assay
