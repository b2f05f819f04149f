#include "harness/provenance/build.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/object_file.hpp"
#include "harness/project/model/build_model.hpp"
#include "harness/project/model/cmake_cache.hpp"
#include "harness/provenance/dependencies.hpp"
#include "harness/provenance/file_facts.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

std::optional<fs::path> separate_debug_file(const fs::path& program) {
  const auto file = ObjectFile::open(program);
  const auto debug_file = file ? file->find_debug_file() : std::nullopt;
  if (!debug_file) return std::nullopt;
  return debug_file->path();
}

std::optional<fs::path> script_interpreter(const std::string& first_line, const BuildQuery& query) {
  auto words = split(replace_all(first_line, "\t", " "), ' ');
  std::erase_if(words,
                [](const auto& word) { return word.empty() || word[0] == '-' || contains(word, "="); });
  if (words.empty()) return std::nullopt;
  const bool through_env = fs::path(words[0]).filename() == "env" && words.size() > 1;
  return find_program(words[through_env ? 1 : 0], query.working_directory, query.environment);
}

void describe_libraries(const fs::path& program, const BuildQuery& query, BuildFacts& build) {
  const ProgramFacts facts = inspect_program(program);
  if (facts.format != ProgramFormat::dynamic_elf || !facts.interpreter) return;
  for (const auto& file :
       libraries_loaded_by(program, *facts.interpreter, query.working_directory, query.environment)) {
    add_library(file, build);
  }
}

// GCC writes "GNU C++17 12.2.0 -g -O2" into the debug information; clang leaves the flags out.
void describe_compiler(const ProgramFacts& facts, BuildFacts& build) {
  for (const auto& comment : facts.comments) {
    // The C library's start-up files sign every program with GCC, so any other compiler is the program's.
    if (contains(comment, "clang") || (!build.compiler && contains(comment, "GCC"))) build.compiler = comment;
  }
  for (const auto& producer : facts.producers) {
    const auto flags = producer.find(" -");
    if (&producer == &facts.producers.front()) build.compiler = producer.substr(0, flags);
    if (flags == std::string::npos) continue;
    const bool is_c = producer.starts_with("GNU C") && !producer.starts_with("GNU C++");
    build.lines.push_back({.step = is_c ? "C" : "CXX", .flags = producer.substr(flags + 1)});
  }
  if (build.lines.empty()) return;
  build.flags = build.lines.front().flags;
  build.flags_from = FlagSource::debug_info;
}

void describe_program(const fs::path& program, const BuildQuery& query, BuildFacts& build) {
  const ProgramFacts facts = inspect_program(program);
  build.format = facts.format;
  if (facts.format == ProgramFormat::script) {
    const auto interpreter = script_interpreter(facts.interpreter.value_or(""), query);
    if (!interpreter) return;
    build.interpreter = hash_file_cached(resolved(*interpreter));
    describe_libraries(*interpreter, query, build);
    return;
  }
  build.build_id = facts.build_id;
  build.code_sha256 = facts.code_sha256;
  build.instrumentation = facts.instrumentation;
  build.symbols = facts.symbols;
  const bool self_described = facts.symbols == SymbolSource::debug_info;
  const auto debug_file = self_described ? std::nullopt : separate_debug_file(program);
  if (debug_file) {
    build.debug_file = hash_file_cached(*debug_file);
    build.symbols = SymbolSource::debug_file;
  }
  describe_compiler(debug_file ? inspect_program(*debug_file) : facts, build);
  describe_libraries(program, query, build);
}

std::vector<FolderRename> own_folder_names(const CMakeCache& cache) {
  return {{cache.source_folder(), "${SOURCE}"}, {cache.build_folder(), "${BUILD}"}};
}

// The same for two builds of one project in different folders.
std::string portable_flags(std::vector<std::string> flags, const CMakeCache& cache) {
  std::erase_if(flags, [](const auto& flag) { return flag.starts_with("-fmacro-prefix-map="); });
  flags = hide_named_secrets(std::move(flags));
  const auto renames = own_folder_names(cache);
  for (auto& flag : flags) {
    flag = rename_folders(flag, renames);
    // Our own names need no quotes, which keeps the line readable.
    if (flag.find_first_of(" \t\n\"'\\|&;<>()`") != std::string::npos) flag = quote_shell_words({flag});
  }
  return join(flags, " ");
}

void add_build_line(const std::string& target, const std::string& step, const std::string& flags,
                    std::vector<BuildLine>& lines) {
  const auto same = std::find_if(lines.begin(), lines.end(), [&](const BuildLine& line) {
    return line.step == step && line.flags == flags;
  });
  BuildLine& line = same != lines.end() ? *same : lines.emplace_back(BuildLine{.step = step, .flags = flags});
  if (line.targets.empty() || line.targets.back() != target) line.targets.push_back(target);
}

void describe_lines(const std::vector<ModelTarget>& targets, const CMakeCache& cache, BuildFacts& build) {
  build.lines.clear();
  build.flags.reset();
  build.flags_from = FlagSource::cmake;
  for (auto target : targets) {
    std::stable_sort(target.compile_groups.begin(), target.compile_groups.end(),
                     [](const auto& a, const auto& b) { return a.sources > b.sources; });
    for (const auto& group : target.compile_groups) {
      const std::string flags = portable_flags(group.flags, cache);
      if (!build.flags) build.flags = flags;
      add_build_line(target.name, group.language, flags, build.lines);
    }
    if (target.type == "STATIC_LIBRARY" || target.type == "OBJECT_LIBRARY") continue;
    add_build_line(target.name, "link", portable_flags(target.link_flags, cache), build.lines);
  }
}

bool is_recorded_option(const std::string& name, const CacheEntry& entry) {
  if (!entry.is_setting() || entry.value.empty() || entry.value.ends_with("NOTFOUND")) return false;
  for (const char* prefix : {"CMAKE_INSTALL_", "CPACK_", "FETCHCONTENT_", "SITE", "BUILDNAME"}) {
    if (name.starts_with(prefix)) return false;
  }
  if (name == "CMAKE_TOOLCHAIN_FILE" || (name.starts_with("CMAKE_") && name.ends_with("_COMPILER")))
    return true;
  // CMake marks its flags as advanced, but a replay cannot rebuild without them.
  if (name.starts_with("CMAKE_") && contains(name, "_FLAGS")) return true;
  return !entry.advanced && entry.type != "PATH" && entry.type != "FILEPATH";
}

std::map<std::string, std::string> recorded_options(const CMakeCache& cache) {
  std::map<std::string, std::string> options;
  const auto varied = split(cache.value(kVariedOptions), ';');
  for (const auto& [name, entry] : cache.entries) {
    if (!is_recorded_option(name, entry) && std::ranges::count(varied, name) == 0) continue;
    const bool secret = entry.type != "BOOL" && names_a_secret(name);
    options[name] =
        secret ? std::string(kHiddenSecret) : rename_folders(entry.value, own_folder_names(cache));
  }
  return options;
}

// The program's target and the libraries that it needs; none if CMake has not described the program.
std::vector<ModelTarget> find_targets(const fs::path& program, const fs::path& folder,
                                      const BuildQuery& query, BuildFacts& build) {
  answer_build_model_request(folder);
  const auto any_model = BuildModel::read(folder, query.configuration);
  if (!any_model) return {};
  const bool search = query.configuration.empty();
  for (const auto& name : search ? any_model->configurations() : std::vector{any_model->configuration()}) {
    const auto model = name == any_model->configuration() ? any_model : BuildModel::read(folder, name);
    auto target = model ? model->target_that_builds(program) : std::nullopt;
    if (!target) continue;
    build.configuration = name;
    build.target = target->name;
    return model->with_libraries(std::move(*target));
  }
  return {};
}

void describe_cmake_build(const fs::path& program, const fs::path& folder, const BuildQuery& query,
                          BuildFacts& build) {
  const auto cache = read_cmake_cache(folder);
  if (!cache) return;
  const bool in_source = resolved(cache->source_folder()) == resolved(folder);
  const bool is_compiled =
      build.format == ProgramFormat::dynamic_elf || build.format == ProgramFormat::static_elf;
  if (!is_compiled) return;
  const auto targets = find_targets(program, folder, query, build);
  // A program that the project only runs, such as /usr/bin/xz, owes nothing to its flags.
  if (targets.empty() && (in_source || !is_within(program, resolved(folder)))) return;

  build.cmake = cache->cmake_version();
  build.generator = cache->value("CMAKE_GENERATOR");
  if (!build.configuration && !cache->is_multi_config())
    build.configuration = cache->value("CMAKE_BUILD_TYPE");
  build.configure_options = recorded_options(*cache);
  build.dependencies = find_dependencies(*cache, targets);
  if (targets.empty()) return;
  describe_lines(targets, *cache, build);
  if (auto compiler = cache->compiler(build.lines.front().step)) build.compiler = compiler;
}

}  // namespace

BuildFacts describe_build(const BuildQuery& asked) {
  BuildQuery query = asked;
  query.working_directory = resolved(asked.working_directory.empty() ? "." : asked.working_directory);
  const fs::path named = (query.working_directory / query.executable).lexically_normal();
  const fs::path program = resolved(query.working_directory / query.executable);
  const HashedFile file = hash_file_cached(program);
  BuildFacts build{.executable = named, .executable_sha256 = file.sha256, .executable_bytes = file.bytes};

  // Trouble with an unreadable library or a damaged build folder leaves facts absent, and stops no run.
  try {
    describe_program(program, query, build);
    const auto enclosing = enclosing_build_folder(program);
    const auto folder =
        query.build_folder && (!enclosing || is_within(program, resolved(*query.build_folder)))
            ? query.build_folder
            : enclosing;
    if (folder) describe_cmake_build(program, *folder, query, build);
  } catch (const std::runtime_error&) {
  }
  return build;
}

BuildFacts describe_build(const BuildQuery& query, const RunNotes& notes) {
  if (!notes.keeps_anything()) return describe_build(query);
  std::vector<std::string> question = environment_entries(query.environment);
  question.insert(question.end(), {"build", query.executable, query.working_directory,
                                   query.build_folder.value_or(""), query.configuration});
  auto build = notes.answer<BuildFacts>(question, [&] { return describe_build(query); });
  const auto is_unchanged = [](const HashedFile& file) {
    return is_present(file.path) && hash_file_cached(resolved(file.path)).sha256 == file.sha256;
  };
  const bool still_holds = is_unchanged({build.executable, build.executable_sha256}) &&
                           std::ranges::all_of(build.libraries, is_unchanged);
  return still_holds ? build : describe_build(query);
}

std::optional<fs::path> source_folder_of(const fs::path& build_folder) {
  const auto cache = read_cmake_cache(build_folder);
  if (!cache) return std::nullopt;
  return cache->source_folder();
}

std::optional<fs::path> enclosing_build_folder(const fs::path& file) {
  for (fs::path folder = resolved(file); folder.has_relative_path(); folder = folder.parent_path()) {
    if (is_present(folder / "CMakeCache.txt")) return folder;
  }
  return std::nullopt;
}

void add_library(const fs::path& file, BuildFacts& build) {
  const auto is_it = [&](const Library& library) { return library.path == file.native(); };
  if (std::any_of(build.libraries.begin(), build.libraries.end(), is_it)) return;
  Library library{hash_file_cached(file)};
  if (enclosing_build_folder(file)) library.code_sha256 = inspect_program(file).code_sha256;
  build.libraries.push_back(std::move(library));
}

}  // namespace assay
