#include "harness/project/arms/debug_copy.hpp"

#include <algorithm>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/job.hpp"
#include "harness/os/user_cache.hpp"
#include "harness/project/arms/mirrored_build.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

constexpr std::string_view kBuildIdSection = ".note.gnu.build-id";

bool lacks_debug_flag(const ModelTarget& target) {
  return !target.name.starts_with("assay_") &&
         std::any_of(target.compile_groups.begin(), target.compile_groups.end(),
                     [](const CompileGroup& group) {
                       return std::none_of(group.flags.begin(), group.flags.end(),
                                           [](const std::string& flag) { return flag.starts_with("-g"); });
                     });
}

bool has_code_at_same_addresses(const ObjectFile& first, const ObjectFile& second) {
  const auto text = first.section(".text");
  const auto other = second.section(".text");
  return text && other && text->header.sh_addr == other->header.sh_addr && text->bytes() == other->bytes();
}

// The content of `copy` under the build id of `original`; absent if it is not the same code.
std::optional<std::string> as_debug_file_of(const ObjectFile& original, const ObjectFile& copy) {
  const auto id = original.section(kBuildIdSection);
  const auto copied_id = copy.section(kBuildIdSection);
  if (!id || !copied_id || id->bytes().size() != copied_id->bytes().size()) return std::nullopt;
  if (!has_code_at_same_addresses(original, copy)) return std::nullopt;
  return std::string(copy.content()).replace(copied_id->header.sh_offset, id->bytes().size(), id->bytes());
}

// The files themselves lie in the cache entry, so that they count towards its bound and go with it.
void remove_outdated_links(const fs::path& links) {
  for (const auto& folder : entries_of(links)) {
    for (const auto& link : entries_of(folder)) {
      const auto file = ObjectFile::open(link);
      if (!file || file->build_id() != folder.filename().string() + link.stem().string()) fs::remove(link);
    }
  }
}

void publish_debug_file(const ModelTarget& target, const ModelTarget& copied, const fs::path& entry,
                        const fs::path& links) {
  const auto original = target.artifact ? ObjectFile::open(*target.artifact) : std::nullopt;
  const auto copy = copied.artifact ? ObjectFile::open(*copied.artifact) : std::nullopt;
  if (!original || !copy) return;  // a static library, whose code is in the program
  const auto content = as_debug_file_of(*original, *copy);
  const std::string id = original->build_id();
  if (!content || id.size() <= 2) {
    announce(
        fmt::format("{} has no build id or does not build the same twice, so it has no lines", target.name));
    return;
  }
  const fs::path file = entry / (target.name + ".debug");
  const fs::path link = links / id.substr(0, 2) / (id.substr(2) + ".debug");
  write_file_atomically(file, *content);
  fs::create_directories(link.parent_path());
  fs::remove(link);
  fs::create_symlink(file, link);
}

void build_debug_copy(const Baseline& baseline, const fs::path& links) {
  MirrorRequest request{.candidate = require_build_folder(baseline.folders.subject.build),
                        .candidate_top = baseline.folders.subject.top,
                        .configuration = baseline.configuration};
  if (request.candidate.entries.contains("ASSAY_DEBUG_INFO") && !request.candidate.is_on("ASSAY_DEBUG_INFO"))
    return;
  const BuildModel model = require_build_model(request.candidate, baseline.configuration);
  std::vector<ModelTarget> targets;
  for (const auto& target : baseline.targets) {
    request.targets.push_back(target.name);
    for (auto& linked : model.with_libraries(model.target(target.name).value_or(ModelTarget{}))) {
      targets.push_back(std::move(linked));
    }
  }
  if (std::none_of(targets.begin(), targets.end(), lacks_debug_flag)) return;

  take_turn_unless_interrupted(Need::machine);
  if (interrupt_signal() != 0) return;
  const Mirror mirror = build_mirror(request);
  const BuildModel copies = require_build_model(require_build_folder(mirror.build), baseline.configuration);
  for (const auto& target : targets) {
    publish_debug_file(target, copies.target(target.name).value_or(ModelTarget{}), mirror.entry, links);
  }
  remove_outdated_links(links);
}

}  // namespace

void provide_debug_information(const Baseline& baseline) {
  const auto folder = user_debug_folder();
  if (baseline.layouts) return;  // built with it
  if (!folder || !baseline.cache_entry)
    return;  // a baseline folder of the user's has no more than the candidate
  try {
    build_debug_copy(baseline, *folder / ".build-id");
  } catch (const std::runtime_error& error) {
    announce(fmt::format("the candidate's profile will have no lines: {}", split_lines(error.what()).at(0)));
  }
}

}  // namespace assay
