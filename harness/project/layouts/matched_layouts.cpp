#include "harness/project/layouts/matched_layouts.hpp"

#include <algorithm>
#include <random>
#include <set>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/remove_tree.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "evidence/stats/random.hpp"
#include "harness/os/clock.hpp"
#include "harness/os/host.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/job.hpp"
#include "harness/project/layouts/address_check.hpp"
#include "harness/project/layouts/relinker.hpp"
#include "harness/provenance/dependencies.hpp"
#include "harness/provenance/elf_tables.hpp"
#include "harness/runner/arm_runner.hpp"

namespace assay {
namespace {

fs::path layouts_folder(const std::string& build) { return resolved(build) / "assay-layouts"; }

// Each once. The first gives the order of the sections.
std::vector<std::string> all_builds(const LayoutRequest& request) {
  if (!request.variants.empty()) return request.variants;
  if (request.builds.subject == request.builds.reference) return {request.builds.subject};
  return {request.builds.subject, request.builds.reference};
}

// A program or shared library, which any build may lack.
struct Module {
  std::vector<std::optional<Relinker>> builds;  // as in `all_builds`
  PerArm<std::optional<std::size_t>> arms;      // which of them an arm runs, if it runs the module at all
  std::optional<std::vector<Slot>> slots;       // once all are surveyed

  const Relinker* of(Arm arm) const { return arms[arm] ? &*builds[*arms[arm]] : nullptr; }

  // One, if the arms are two cases of one program.
  std::set<std::size_t> builds_in_use() const {
    std::set<std::size_t> used;
    for (const Arm arm : kArms) {
      if (arms[arm]) used.insert(*arms[arm]);
    }
    return used;
  }
};

// What is kept beside a set of layouts, for the run's other cases.
struct SetNote {
  std::vector<LinkedLayout> layouts;
  bool places_data = true;
  double seconds = 0;

  void describe(auto& field) {
    field("layouts", layouts, "What their symbols showed.");
    field("places_data", places_data, "Whether data was placed too.");
    field("seconds", seconds, "The time that linking them took.");
  }
};

// The same in both arms, though a library's version may not be.
std::string module_name(const fs::path& output, const fs::path& root) {
  const std::string file = output.filename();
  return output.parent_path().lexically_relative(root) / file.substr(0, file.find(".so"));
}

bool loads(const BuildFacts& build, const std::string& library) {
  return std::ranges::count(build.libraries, library, &Library::path) > 0;
}

// A shared library of Google Benchmark gets the hooks by preloading.
bool needs_hooks_linked(const Observations& facts, Arm arm) {
  return facts.workload.kind == WorkloadKind::gbench &&
         std::ranges::none_of(facts.arms[arm].build->libraries, [](const Library& library) {
           return fs::path(library.path).filename().string().starts_with("libbenchmark.");
         });
}

bool runs_output(const Observations& facts, Arm arm, const LinkRecipe& recipe) {
  const ArmProgram program = resolve_arm(facts.workload, arm);
  Launch launch{program.program, program.command, program.directory};
  return redirect(launch, {{recipe.output, "/"}}) || loads(*facts.arms[arm].build, recipe.output);
}

// Those that an arm runs. A variant's others have a say in the slots too, since other experiments share them.
std::map<std::string, Module> modules_of(const LayoutRequest& request, const Observations& facts) {
  const std::vector<std::string> builds = all_builds(request);
  std::map<std::string, Module> modules;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    const fs::path root = resolved(builds[index]).parent_path();
    const bool adds_hooks =
        needs_hooks_linked(facts, builds[index] == request.builds.reference ? Arm::reference : Arm::subject);
    for (LinkRecipe& recipe : link_recipes(builds[index])) {
      Module& module = modules[module_name(recipe.output, root)];
      module.builds.resize(builds.size());
      bool is_run = false;
      for (const Arm arm : kArms) {
        if (builds[index] != request.builds[arm] || !runs_output(facts, arm, recipe)) continue;
        module.arms[arm] = index;
        is_run = true;
      }
      if (is_run || (!request.variants.empty() && !module.builds[index]))
        module.builds[index].emplace(std::move(recipe), root, layouts_folder(builds[index]) / request.name,
                                     adds_hooks);
    }
  }
  std::erase_if(modules, [](const auto& entry) { return entry.second.builds_in_use().empty(); });
  return modules;
}

std::vector<ToolResult> run_links(const std::vector<ToolCall>& calls) {
  auto results = run_tools(calls, usable_cores());
  if (interrupt_signal() != 0) throw Interrupted{};
  return results;
}

std::string cause_of_failed_link(const ToolResult& failed) {
  const auto lines = split_lines(trim(failed.err));
  const auto cause =
      std::ranges::find_if(lines, [](const std::string& line) { return !contains(line, "warning"); });
  return fmt::format("linking again failed: {}", cause == lines.end() ? "the linker gave no reason" : *cause);
}

class MatchedLayouts final : public LayoutSource {
 public:
  MatchedLayouts(const LayoutRequest& request, const Observations& facts, const RunNotes& run_notes)
      : request_(request),
        candidate_(resolve_arm(facts.workload, Arm::subject)),
        modules_(modules_of(request, facts)),
        log_{.seed = request.seed} {
    std::string names = request.builds.reference;
    for (const auto& [name, module] : modules_)
      names +=
          fmt::format("\n{} {} {}", name, module.arms.reference.has_value(), module.arms.subject.has_value());
    notes_ = layouts_folder(request.builds.subject) / request.name / "notes" / sha256(names).substr(0, 16);
    for_each_relinker([&](const Relinker& relinker) {
      if (auto replaced = relinker.replaced_linker()) log_.replaced_linker = replaced;
      if (run_notes.answer<bool>({"rewritten", relinker.original()},
                                 [&] { return relinker.is_rewritten_after_link(); }))
        rewritten_ = fs::path(relinker.original()).filename();
      // Its own script may gather data between two symbols, which placing would take away.
      log_.places_data &= !relinker.has_own_script();
    });
  }

  const LayoutLog& log() const override { return log_; }

  void add_set() override {
    if (rewritten_)
      throw Unmatchable("the build changes the code or data of {} after linking it.", *rewritten_);
    if (!has_programs_to_match()) throw Unmatchable("the command names no program that both builds link.");
    if (!is_present(next_note())) take_turn_among_jobs(Need::machine);  // another job may link it meanwhile
    const auto stored = try_read_file(next_note());
    const SetNote note = stored ? json::decode<SetNote>(json::parse(*stored)) : link_next_set();
    log_.linked.insert(log_.linked.end(), note.layouts.begin(), note.layouts.end());
    log_.places_data &= note.places_data;
    time_of_set_ = Seconds(note.seconds);
    if (log_.linked.size() == kLayoutsPerSet) find_unplaced_libraries();
  }

  Seconds time_to_add_set() const override { return is_present(next_note()) ? Seconds{} : time_of_set_; }

  PerArm<std::vector<FolderRename>> programs(Variant variant) override {
    if (rewritten_) return {};
    bool adds_hooks = false;
    for_each_relinker([&](const Relinker& relinker) { adds_hooks |= relinker.adds_hooks(); });
    if (!variant.layout && !adds_hooks) return {};
    if ((!variant.layout || variant.has_debug_information) && !is_linked(variant)) {
      take_turn_among_jobs(Need::machine);
      link({variant});
    }
    PerArm<std::vector<FolderRename>> programs;
    for (const auto& [name, module] : modules_) {
      for (const Arm arm : kArms) {
        if (const Relinker* relinker = module.of(arm))
          programs[arm].push_back({relinker->original(), relinker->file(variant)});
      }
    }
    return programs;
  }

 private:
  void for_each_relinker(const std::function<void(const Relinker&)>& visit) const {
    for (const auto& [name, module] : modules_) {
      for (const std::size_t build : module.builds_in_use()) visit(*module.builds[build]);
    }
  }

  // Alternatives may be two programs, which have only to be averaged over layouts of their own.
  bool has_programs_to_match() const {
    const auto is_run_by = [&](std::initializer_list<Arm> arms) {
      return std::ranges::any_of(modules_, [&](const auto& entry) {
        return std::ranges::all_of(arms, [&](Arm arm) { return entry.second.of(arm) != nullptr; });
      });
    };
    return request_.variants.empty() ? is_run_by({Arm::reference, Arm::subject})
                                     : is_run_by({Arm::reference}) && is_run_by({Arm::subject});
  }

  bool is_linked(Variant variant) const {
    bool are_all = true;
    for_each_relinker([&](const Relinker& relinker) { are_all &= relinker.is_linked(variant); });
    return are_all;
  }

  fs::path next_note() const { return notes_ / fmt::format("{}.json", log_.linked.size()); }

  // A variant that cannot be linked again has no say, and hinders only its own experiments.
  void survey() {
    std::vector<ToolCall> calls;
    std::vector<std::pair<const Relinker*, bool>> surveyed;  // and whether an arm runs it
    for (const auto& [name, module] : modules_) {
      for (std::size_t build = 0; build < module.builds.size() && !module.slots; ++build) {
        auto call = module.builds[build] ? module.builds[build]->survey_call() : std::nullopt;
        if (!call) continue;
        calls.push_back(std::move(*call));
        surveyed.emplace_back(&*module.builds[build], module.builds_in_use().contains(build));
      }
    }
    const auto results = run_links(calls);
    for (std::size_t i = 0; i < results.size(); ++i) {
      const auto [relinker, is_run] = surveyed[i];
      if (results[i].ok()) relinker->keep_survey();
      if (!results[i].ok() && is_run) throw Unmatchable("{}", cause_of_failed_link(results[i]));
    }
    for (auto& [name, module] : modules_) {
      if (!module.slots) module.slots = slots_of(name, module);
    }
  }

  std::vector<Slot> slots_of(const std::string& name, const Module& module) const {
    std::vector<SurveyedLink> surveys;
    for (const auto& relinker : module.builds)
      surveys.push_back(relinker && relinker->is_surveyed() ? relinker->survey() : SurveyedLink{});
    auto slots =
        matched_slots(surveys, request_.variants.empty() ? SlotAlignment::strictest : SlotAlignment::own);
    if (std::ranges::count(slots, Region::code, &Slot::region) == 0)
      throw Unmatchable("the linker's map of {} shows no code in .text.", name);
    return slots;
  }

  std::string script_for(const std::string& name, const Module& module, Variant variant,
                         std::size_t build) const {
    if (!variant.layout) return {};
    const auto seed = stats::splitmix64(log_.seed, std::stoull(sha256(name).substr(0, 8), nullptr, 16));
    return placement_script(*module.slots, slot_offsets(*module.slots, seed, *variant.layout), build,
                            module.builds[build]->linker(), log_.places_data);
  }

  // Keeps all of them or none, so that the arms are always placed alike.
  std::optional<std::string> try_to_link(const std::vector<Variant>& variants) const {
    std::vector<ToolCall> calls;
    std::vector<std::pair<const Relinker*, Variant>> made;
    for (const auto& [name, module] : modules_) {
      for (const Variant variant : variants) {
        for (const std::size_t build : module.builds_in_use()) {
          const Relinker& relinker = *module.builds[build];
          if (relinker.is_linked(variant)) continue;
          calls.push_back(
              relinker.link_call(variant, script_for(name, module, variant, build), reuses_code_));
          made.emplace_back(&relinker, variant);
        }
      }
    }
    for (const ToolResult& result : run_links(calls)) {
      if (!result.ok()) return cause_of_failed_link(result);
    }
    for (const auto& [relinker, variant] : made) relinker->keep(variant);
    return std::nullopt;
  }

  // Gives up speed first, and then the placing of data.
  void link(const std::vector<Variant>& variants) {
    if (variants.front().layout) survey();
    while (const auto problem = try_to_link(variants)) {
      if (!std::exchange(reuses_code_, false) && !std::exchange(log_.places_data, false))
        throw Unmatchable("{}", *problem);
    }
  }

  SetNote link_next_set() {
    survey();
    const auto began_at = Clock::now();
    std::vector<Variant> variants;
    for (int i = 0; i < kLayoutsPerSet; ++i) variants.push_back({static_cast<int>(log_.linked.size()) + i});
    link(variants);
    SetNote note{.places_data = log_.places_data};
    for (const Variant variant : variants) note.layouts.push_back(describe_layout(variant));
    note.seconds = nanoseconds_since(began_at) / 1e9;
    fs::create_directories(notes_);
    write_file_atomically(next_note(), json::write(json::encode(note)));
    return note;
  }

  // A library may be found through a variable, or as a copy that the build made.
  void find_unplaced_libraries() {
    Launch launch{candidate_.program, candidate_.command, candidate_.directory};
    redirect(launch, programs({0}).subject);
    const auto file = ObjectFile::open(launch.program);
    const auto loader = file ? loader_of(*file) : std::nullopt;
    if (!loader) return;
    for (const fs::path& library :
         libraries_loaded_by(launch.program, *loader, candidate_.directory, candidate_.environment)) {
      if (is_left_as_built(library, request_, Arm::subject)) log_.unplaced_libraries.push_back(library);
    }
  }

  LinkedLayout describe_layout(Variant variant) const {
    LinkedLayout layout;
    for (const auto& [name, module] : modules_) {
      const PerArm<const Relinker*> relinkers{module.of(Arm::reference), module.of(Arm::subject)};
      const bool is_in_both = relinkers.reference != nullptr && relinkers.subject != nullptr;
      if (is_in_both)
        check_addresses({relinkers.reference->file(variant), relinkers.subject->file(variant)}, layout);
      if (!is_in_both && request_.variants.empty()) continue;
      for (const Arm arm : kArms) {
        if (relinkers[arm] != nullptr && (layout.sha256[arm].empty() || !relinkers[arm]->is_library()))
          layout.sha256[arm] = sha256_of_file(relinkers[arm]->file(variant));
      }
    }
    return layout;
  }

  LayoutRequest request_;
  ArmProgram candidate_;
  std::map<std::string, Module> modules_;
  LayoutLog log_;
  fs::path notes_;
  Seconds time_of_set_{};
  std::optional<std::string> rewritten_;
  bool reuses_code_ = true;
};

}  // namespace

LayoutRequest new_layout_request(PerArm<std::string> builds, std::int64_t seed) {
  return {std::move(builds), seed, fmt::format("{:08x}", std::random_device()())};
}

LayoutRequest new_layout_request_of_variants(std::vector<std::string> variants, std::int64_t seed) {
  LayoutRequest request = new_layout_request({variants.at(0), variants.at(0)}, seed);
  request.variants = std::move(variants);
  return request;
}

std::unique_ptr<LayoutSource> match_layouts(const LayoutRequest& request, const Observations& facts,
                                            const RunNotes& run_notes) {
  return std::make_unique<MatchedLayouts>(request, facts, run_notes);
}

bool is_relinked(const fs::path& library, const LayoutRequest& request, Arm arm) {
  return is_within(library, layouts_folder(request.builds[arm]));
}

bool is_left_as_built(const fs::path& library, const LayoutRequest& request, Arm arm) {
  return is_within(library, resolved(request.builds[arm]).parent_path()) &&
         !is_relinked(library, request, arm);
}

void discard_layouts(const LayoutRequest& request) {
  constexpr std::chrono::hours kLongestRun{24};
  for (const std::string& build : all_builds(request)) {
    for (const fs::path& folder : entries_of(layouts_folder(build))) {
      std::error_code gone;
      if (folder.filename() == request.name ||
          fs::file_time_type::clock::now() - fs::last_write_time(folder, gone) > kLongestRun)
        remove_tree(folder);
    }
  }
}

}  // namespace assay
