#include "harness/workflow/affected/reach_cache.hpp"

#include <algorithm>

#include "evidence/base/json/codec.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/host.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/arms/baseline_cache.hpp"
#include "harness/project/arms/object_cache.hpp"
#include "harness/provenance/file_facts.hpp"

namespace assay {
namespace {

struct KeptImage {
  std::string file;
  Fingerprint frame = 0;
  std::vector<Fingerprint> functions;

  void describe(auto& field) {
    field("file", file, "A program or library that the run loaded.");
    field("frame", frame, "The fingerprint of what the loader used of it.");
    field("functions", functions, "Those of the functions that ran.");
  }
};

struct KeptFile {
  std::string path;
  FileUse use = FileUse::missing;
  std::string state;

  void describe(auto& field) {
    field("path", path, "A file or folder that the run used.");
    field("use", use, "How.");
    field("state", state, "SHA-256 of what it found.");
  }
};

struct KeptRun {
  std::vector<KeptImage> images;
  std::vector<KeptFile> files;

  void describe(auto& field) {
    field("images", images, "The project's code.");
    field("files", files, "Inside the project and outside.");
  }
};

// Shells and CI services set these anew for each session or job.
bool is_passing_variable(const std::string& name) {
  constexpr std::array kNames{"_",
                              "OLDPWD",
                              "PWD",
                              "SHLVL",
                              "HOSTNAME",
                              "TMPDIR",
                              "INVOCATION_ID",
                              "JOURNAL_STREAM",
                              "SYSTEMD_EXEC_PID",
                              "MAKEFLAGS",
                              "WINDOWID"};
  constexpr std::array kStarts{"ACTIONS_", "ASSAY_", "BITBUCKET_", "BUILD_",      "BUILDKITE_", "CI_",
                               "CIRCLE_",  "GIT_",   "GITHUB_",    "GITLAB_",     "JENKINS_",   "RUNNER_",
                               "SSH_",     "TMUX",   "TRAVIS_",    "XDG_SESSION_"};
  return std::ranges::count(kNames, name) > 0 ||
         std::ranges::any_of(kStarts, [&](const char* start) { return name.starts_with(start); });
}

// Libraries choose their code by the processor, and programs their threads.
std::string this_machine() {
  const std::string text = try_read_file("/proc/cpuinfo").value_or("");
  std::string machine = std::to_string(usable_cpus().size());
  for (const char* key : {"model name", "flags", "CPU part", "Features"})
    machine += keyed_value(text, key).value_or("");
  return machine;
}

}  // namespace

ReachCache::ReachCache(const Baseline& baseline, const std::deque<ProjectImage>& images)
    : images_(images), folder_(baseline_cache_folder(baseline.user_folders.value().build) / "reach") {
  for (const ProjectImage& image : images) {
    auto& indices = functions_.emplace_back();
    for (std::size_t i = 0; i < image.functions.size(); ++i)
      indices.emplace(image.functions[i].fingerprint, i);
  }
  std::vector<std::string> parts{hash_file_cached(own_executable()).sha256, this_machine(),
                                 baseline.folders.subject.build};
  for (const auto& variable : current_environment()) {
    const std::string& name = variable.first;
    // Assay sets PWD and TMPDIR itself, and the guests in a program name its variables.
    const bool is_asked_for = contains(name.substr(1), "_") && !name.starts_with("ASSAY_") &&
                              std::ranges::any_of(images, [&](const ProjectImage& image) {
                                return image.candidate.mentions(name);
                              });
    if (is_passing_variable(name) && !is_asked_for) {
      passing_.insert(variable);
    } else {
      parts.push_back(name + "=" + variable.second);
    }
  }
  surroundings_ = sha256(join(parts, std::string(1, '\0')));
}

std::string ReachCache::key_of(const CaseRequest& request) const {
  WorkloadFacts workload = request.workload;
  workload.baseline = {};
  workload.test_differences.reset();
  for (HashedFile& input : workload.main.inputs) input = {input.path};
  std::string text = json::write(json::encode(workload), json::Layout::compact);
  for (const auto& [name, value] : passing_) {
    if (contains(text, "$" + name) || contains(text, "${" + name)) text += value;
  }
  return sha256(fmt::format("{} {} {}", surroundings_, request.plan.calls.value_or(0), text));
}

// An entry is the SHA-256 of its key and the rest, and then JSON.
std::optional<Footprint> ReachCache::find(const std::string& key, FileStates& states) const {
  const std::string content = try_read_file(folder_ / key).value_or("");
  const std::string body = content.substr(std::min(key.size(), content.size()));
  if (!content.starts_with(sha256(key + body))) return std::nullopt;
  const auto run = json::decode<KeptRun>(json::parse(body));
  Footprint footprint;
  for (const KeptImage& kept : run.images) {
    const auto image = std::ranges::find(images_, fs::path(kept.file), &ProjectImage::file);
    if (image == images_.end() || image->frame != kept.frame) return std::nullopt;
    const auto index = static_cast<std::size_t>(image - images_.begin());
    auto& functions = footprint.functions[index];
    for (const Fingerprint fingerprint : kept.functions) {
      const auto function = functions_[index].find(fingerprint);
      if (function == functions_[index].end()) return std::nullopt;
      functions.push_back(function->second);
    }
  }
  for (const KeptFile& file : run.files) {
    if (sha256(states.of(file.path, file.use)) != file.state) return std::nullopt;
    footprint.files[file.path] = file.use;
  }
  std::error_code read_only;
  fs::last_write_time(folder_ / key, fs::file_time_type::clock::now(), read_only);
  return footprint;
}

void ReachCache::keep(const std::string& key, const Footprint& footprint, FileStates& states) const {
  KeptRun run;
  for (const auto& [index, functions] : footprint.functions) {
    KeptImage& kept = run.images.emplace_back(KeptImage{images_[index].file(), images_[index].frame});
    for (const std::size_t function : functions)
      kept.functions.push_back(images_[index].functions[function].fingerprint);
  }
  for (const auto& [path, use] : footprint.files) {
    // What it read is gone, or JSON would not keep the name.
    if (use == FileUse::read_and_changed || valid_utf8(path) != path) return;
    run.files.push_back({path, use, sha256(states.before_run(path, use))});
  }
  try {
    const std::string body = json::write(json::encode(run), json::Layout::compact);
    fs::create_directories(folder_);
    write_file_atomically(folder_ / key, sha256(key + body) + body);
  } catch (const std::runtime_error&) {  // it only costs time
  }
}

void ReachCache::prune() const {
  constexpr double kPartOfCache = 0.05;
  try {
    prune_objects(folder_, cache_limit_bytes() * kPartOfCache);
  } catch (const fs::filesystem_error&) {  // another run is pruning too
  }
}

}  // namespace assay
