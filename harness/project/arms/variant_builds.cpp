#include "harness/project/arms/variant_builds.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/project/arms/shared_files.hpp"
#include "harness/project/model/emulator.hpp"
#include "harness/project/model/revision.hpp"
#include "harness/project/model/used_files.hpp"
#include "harness/provenance/file_facts.hpp"
#include "harness/provenance/secrets.hpp"
#include "harness/provenance/source.hpp"

namespace assay {
namespace {

std::string cause_in(std::string_view message) {
  return first_error_in(message).value_or(split_lines(message).at(0));
}

// Of the targets and the project's shared libraries. Empty if one of them does not say.
std::vector<std::string> code_of(const fs::path& build_folder, const std::string& configuration) {
  std::vector<std::string> hashes;
  const auto model = BuildModel::read(build_folder, configuration);
  for (const ModelTarget& target : model ? model->linked_targets() : std::vector<ModelTarget>{}) {
    if (!is_present(*target.artifact)) continue;
    const auto hash = inspect_program(*target.artifact).code_sha256;
    if (!hash) return {};
    hashes.push_back(*hash);
  }
  return hashes;
}

// " Did you mean X?" for the first varied option that the project does not declare.
std::string hint_on_options(const CMakeCache& varied, const CMakeCache& own) {
  std::vector<std::string> declared;
  for (const auto& [name, entry] : own.entries) {
    if (entry.is_setting()) declared.push_back(name);
  }
  for (const std::string& name : split(varied.value(kVariedOptions), ';')) {
    if (!name.empty() && name != kLastFlagsOption && !own.entries.contains(name))
      return fmt::format(" The project declares no option {}.{}", name, did_you_mean(name, declared));
  }
  return "";
}

}  // namespace

VariantBuilds::VariantBuilds(BaselineRequest request)
    : request_(std::move(request)), cache_(require_build_folder(request_.build_folder)) {
  const fs::path source = cache_.source_folder();
  user_ = {source, cache_.build_folder(), Git(source).top().value_or(resolved(source))};
  // Where each build has one type, a variant may change it.
  request_.configuration =
      cache_.is_multi_config() ? choose_configuration(cache_, request_.configuration) : "";
}

VariantBuilds::~VariantBuilds() {
  try {
    if (layouts_) discard_layouts(*layouts_);
  } catch (const std::exception&) {
    // A later run removes what is left.
  }
}

std::size_t VariantBuilds::add(const std::string& name, const std::optional<std::string>& revision,
                               const VariantSettings& settings) {
  Build build{.name = name, .settings = with_settings(cache_, settings)};
  if (revision) {
    if (!Git(user_.source).top())
      throw Error("{} is in no git repository, so it has no revisions", user_.source);
    build.commit = resolve_revision(Git(user_.top), *revision);
  }
  const auto same = std::ranges::find_if(builds_, [&](const Build& known) {
    return known.commit == build.commit && varied_settings(known.settings) == varied_settings(build.settings);
  });
  if (same != builds_.end()) return same - builds_.begin();
  builds_.push_back(std::move(build));
  return builds_.size() - 1;
}

bool VariantBuilds::is_users_own() const {
  return builds_.size() == 1 && !builds_[0].commit && varied_settings(builds_[0].settings).empty();
}

void VariantBuilds::build_in_cache(Build& build) {
  MirrorRequest request{.candidate = build.settings,
                        .candidate_top = user_.top,
                        .configuration = request_.configuration,
                        .targets = request_.targets,
                        .commit = build.commit,
                        .harness = harness_,
                        .is_relinkable = true,
                        .tests = request_.tests,
                        .name = build.name};
  if (auto lane = varied_settings(build.settings); !lane.empty()) {
    lane.push_back(build.commit.value_or("own tree"));
    request.lane = join(lane, "\n");
  }
  Mirror mirror = build_mirror(request);
  holds_.emplace_back(mirror.entry);
  if (auto sentence = overridden_setting(build.settings, require_build_folder(mirror.build)))
    build.failure = {FailureKind::not_started, std::move(*sentence)};
  build.folders = {mirror.source, mirror.build, mirror.top};
  build.files = mirror.files;
  build.mirror = std::move(mirror);
}

void VariantBuilds::build_own_folder(Build& build) const {
  const BuildModel model = bring_up_to_date(user_.build, request_.configuration, request_.targets);
  build_for_tests(cache_, model.configuration(), request_.tests, user_.build);
  build.folders = user_;
  build.files = files_of_targets(model, request_.targets);
}

// A compiler's message may quote its command line.
Failure VariantBuilds::failure_of(const Build& build, const std::string& message) const {
  Redaction redaction{.main = {user_.source, user_.build}};
  add_secrets_of({}, redaction);
  for (const std::string& setting : varied_settings(build.settings))
    hide_named_secrets(setting, TextKind::free_text, &redaction.secret_values);
  const std::string text = redact(message, redaction);
  const std::size_t first_break = text.find('\n');
  return {FailureKind::not_started, "It does not build: " + cause_in(text), std::nullopt,
          first_break == std::string::npos ? "" : text.substr(first_break + 1)};
}

void VariantBuilds::build_all() {
  model_with_targets(user_.build, request_.configuration,
                     is_users_own() ? request_.targets : std::vector<std::string>{});
  if (request_.needs_own_targets) bring_up_to_date(user_.build, request_.configuration, request_.targets);
  source_ = describe_source(user_.source);
  if (is_users_own() && request_.layouts == LayoutMode::as_built) return build_own_folder(builds_[0]);

  std::vector<fs::path> harness =
      Git(user_.source).top() ? ignored_scripts_read_by(cache_, user_.top) : std::vector<fs::path>{};
  harness.insert(harness.end(), request_.harness.begin(), request_.harness.end());
  if (!harness.empty()) harness_ = describe_harness(user_.source, harness);
  std::vector<std::string> relinkable;
  for (Build& build : builds_) {
    try {
      build_in_cache(build);
      if (!build.failure) relinkable.push_back(build.folders.build);
    } catch (const Error& error) {
      if (interrupt_signal() != 0) throw;
      build.failure = failure_of(build, error.what());
    }
    if (!build.failure || !is_users_own()) continue;
    // The project's own errors are shown with the user's paths. If there are none, the fault was the copy's.
    build_own_folder(build);
    layout_obstacle_ = "a copy of the project cannot be built, though its own folder can. " +
                       std::exchange(build.failure, std::nullopt)->message;
  }
  require_programs();
  announce_twins();
  if (!relinkable.empty() && request_.layouts != LayoutMode::as_built)
    layouts_ = new_layout_request_of_variants(std::move(relinkable), request_.seed);
}

// An option or a revision may add a target, so one that the user's build lacks is a mistake only if all do.
void VariantBuilds::require_programs() const {
  if (std::ranges::all_of(builds_, [](const Build& build) { return build.failure.has_value(); })) return;
  for (const std::string& name : request_.targets) {
    if (std::ranges::none_of(builds_, [&](const Build& build) { return build.files.contains(name); }))
      model_with_targets(user_.build, request_.configuration, {name});
  }
}

void VariantBuilds::announce_twins() const {
  std::map<std::vector<std::string>, const Build*> first_with_code;
  for (const Build& build : builds_) {
    const auto code =
        build.failure ? std::vector<std::string>{} : code_of(build.folders.build, request_.configuration);
    const auto [first, is_new] = first_with_code.emplace(code, &build);
    if (is_new || code.empty()) continue;
    announce(fmt::format("{} builds the same code as {}.{}", build.name, first->second->name,
                         hint_on_options(build.settings, cache_)));
  }
}

std::optional<Command> VariantBuilds::start_of(std::size_t build, const std::string& target) const {
  const Build& own = builds_.at(build);
  if (!own.files.contains(target)) return std::nullopt;
  const CMakeCache cache = require_build_folder(own.folders.build);
  Command start =
      emulator_of(cache, require_build_model(cache, request_.configuration).target(target).value());
  start.push_back(own.files.at(target));
  return start;
}

void VariantBuilds::move_workload(std::size_t build, WorkloadFacts& workload) const {
  const Build& variant = builds_.at(build);
  if (!variant.mirror) return;
  Baseline from_user = arms_of(variant, {.folders = user_});
  for (const auto& [name, file] : variant.files)
    from_user.targets.push_back({name, user_.build / file.lexically_relative(variant.folders.build), file});
  WorkloadFacts both = workload;
  if (!add_baseline_arm(from_user, both))
    throw Error("an argument is another program of the build, which the variants have not built");
  // As in a gate, the working tree runs where it is, since its copy lacks the data that git ignores.
  if (variant.is_copy() && !variant.mirror->writes_into_source) {
    workload.main.inputs = both.main.inputs;
    return move_to_copy(arms_of(variant, variant), workload);
  }
  workload.main = both.invocation(Arm::reference);
  workload.environment = both.environment_of(Arm::reference);
  workload.setup = both.setup_of(Arm::reference);
  workload.cleanup = both.cleanup_of(Arm::reference);
  workload.standard_input = both.standard_input_of(Arm::reference);
}

Baseline VariantBuilds::arms_of(const Build& baseline, const Build& candidate) const {
  Baseline arms{.against = baseline.name,
                .commit = baseline.commit ? baseline.commit : source_.source_commit,
                .configuration = request_.configuration,
                .folders = {baseline.folders, candidate.folders},
                .harness = baseline.commit ? baseline.mirror->harness : harness_,
                .user_folders = user_,
                .layouts = layouts_,
                .layout_obstacle = layout_obstacle_,
                .is_of_working_tree = !baseline.commit};
  if (!baseline.commit) {
    arms.dirty = source_.dirty;
    arms.diff_sha256 = source_.diff_sha256;
  }
  if (baseline.mirror) {
    arms.cache_entry = baseline.mirror->entry;
    arms.cache_stamp = baseline.mirror->stamp;
  }
  if (candidate.is_copy()) {
    arms.folders.subject = {user_.source, candidate.folders.build, user_.top};
    arms.copied_tree = candidate.folders;
    arms.copy_stamp = candidate.mirror->stamp;
  }
  for (const auto& [name, file] : candidate.files) {
    BaselineTarget& target = arms.targets.emplace_back(BaselineTarget{name, file});
    if (baseline.files.contains(name)) target.baseline = baseline.files.at(name);
    if (candidate.is_copy()) target.own = user_.build / file.lexically_relative(candidate.folders.build);
  }
  if (arms.layouts) arms.layouts->builds = {baseline.folders.build, candidate.folders.build};
  return arms;
}

const Baseline& VariantBuilds::arms(std::size_t baseline, std::size_t candidate) {
  if (const auto known = arms_.find({baseline, candidate}); known != arms_.end()) return known->second;
  Baseline both = arms_of(builds_.at(baseline), builds_.at(candidate));
  if (baseline != candidate) {
    both.shared = files_shared_by_build(both);
    both.watched = files_to_watch(both);
  }
  return arms_[{baseline, candidate}] = std::move(both);
}

}  // namespace assay
