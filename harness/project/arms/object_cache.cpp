#include "harness/project/arms/object_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "evidence/base/paths.hpp"
#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

bool has_option(const Command& command, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(command, [&](const std::string& word) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
  });
}

std::optional<std::string> value_of(const Command& command, std::string_view option) {
  const auto found = std::ranges::find(command, option);
  return command.end() - found >= 2 ? std::optional(found[1]) : std::nullopt;
}

bool uses_other_files(const Command& command) {
  return has_option(command, {"@",
                              "--coverage",
                              "-ftest-coverage",
                              "-fprofile",
                              "-fauto-profile",
                              "-fbranch-prob",
                              "-gsplit-dwarf",
                              "-fmodule",
                              "-fdeps",
                              "-include-pch",
                              "-emit-pch",
                              "c-header",
                              "c++-header",
                              "-save-temps",
                              "-fplugin",
                              "-fpass-plugin",
                              "-specs",
                              "--specs",
                              "-fstack-usage",
                              "-fsave-optimization"});
}

// Whether the entry's name stands in the object only as plain text, and only for the debugger.
bool is_portable(const Command& command) {
  return has_option(command, {"-fmacro-prefix-map="}) && !has_option(command, {"-flto", "-gz"});
}

std::string this_processor() {
  const std::string text = try_read_file("/proc/cpuinfo").value_or("");
  std::string kind;
  for (const char* key : {"model name", "flags", "CPU part", "Features"})
    kind += keyed_value(text, key).value_or("");
  return kind;
}

// The words, with the tools' times and the content of any file that an option names.
void add_command(const Command& command, const std::string& name, Sha256& key) {
  bool is_tool = true;
  std::string previous;
  for (const std::string& word : command) {
    key.add(replace_all(word, name, "") + '\0');
    is_tool &= !word.starts_with('-');
    const fs::path file = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    std::error_code no_such_file;
    const bool is_accounted_for =
        contains(" -c -o -MF -MT -MQ -include ", " " + std::exchange(previous, word) + " ");
    if (word.ends_with("=native")) key.add(this_processor());
    if (is_accounted_for || !fs::is_regular_file(file, no_such_file)) continue;
    key.add(is_tool ? std::to_string(fs::last_write_time(file).time_since_epoch().count())
                    : sha256_of_file(file));
  }
}

// The name is left out of the markers that say which file a line is from, and stays wherever the program can
// see it.
void add_preprocessed(std::string_view text, const std::string& name, Sha256& key) {
  for (auto at = text.find(name); at != std::string_view::npos; at = text.find(name)) {
    const auto line_break = text.rfind('\n', at);
    const std::string_view line = text.substr(line_break == std::string_view::npos ? 0 : line_break + 1);
    key.add(text.substr(0, line.starts_with("# ") ? at : at + name.size()));
    text.remove_prefix(at + name.size());
  }
  key.add(text);
}

// The project's files among those that the line markers name.
std::set<std::string> project_files_in(std::string_view text, const std::string& name) {
  std::set<std::string> files;
  for (auto at = text.find("\n# "); at != std::string_view::npos; at = text.find("\n# ", at + 1)) {
    const std::string_view line = text.substr(at + 1, text.find('\n', at + 1) - at - 1);
    const auto quote = line.find('"');
    if (quote == std::string_view::npos) continue;
    const std::string_view file = line.substr(quote + 1, line.rfind('"') - quote - 1);
    if (!file.ends_with('/') && !file.starts_with('<') && (!file.starts_with('/') || contains(file, name)))
      files.emplace(file);
  }
  return files;
}

// False if one of them is unreadable or has a pragma that defines macros. Before GCC 14 those are defined
// only in a real compile, which may then read lines that preprocessing alone leaves out.
bool add_sources(const std::set<std::string>& files, const std::string& name, Sha256& key) {
  for (const std::string& file : files) {
    const auto text = is_present(file) ? try_read_file(file) : "";  // #line may name any file
    if (!text || contains(*text, "GCC target") || contains(*text, "GCC optimize")) return false;
    key.add(replace_all(*text, name, ""));
  }
  return true;
}

// Absent if the compile has to run. Preprocessing also writes the build tool's dependency file.
std::optional<std::string> key_of(Command command, const std::string& name) {
  if (!value_of(command, "-c") || !value_of(command, "-o") || uses_other_files(command)) return std::nullopt;
  Sha256 key;
  key.add(replace_all(fs::current_path().native(), name, "") + '\0' + (is_portable(command) ? "" : name));
  add_command(command, name, key);
  *std::ranges::find(command, "-c") = "-E";
  std::ranges::find(command, "-o")[1] = "-";
  const ToolResult source = run_tool(command);
  // The assembler would read these files itself.
  if (!source.ok() || contains(source.out, ".incbin") || contains(source.out, "\".include"))
    return std::nullopt;
  add_preprocessed(source.out, name, key);
  return add_sources(project_files_in(source.out, name), name, key) ? std::optional(key.finish())
                                                                    : std::nullopt;
}

}  // namespace

ToolResult compile_or_reuse(const Command& command, const fs::path& entry, const fs::path& objects) {
  const std::string name = entry.filename();
  const auto key = key_of(command, name);
  if (!key) return run_tool(command);
  const fs::path output = *value_of(command, "-o");
  const fs::path kept = objects / *key;
  // It starts with the name of the entry that compiled it. All are of one length.
  if (const auto content = try_read_file(kept); content && content->size() > name.size()) {
    const std::string_view stored = *content;
    write_file_atomically(output,
                          replace_all(stored.substr(name.size()), stored.substr(0, name.size()), name));
    fs::last_write_time(kept, fs::file_time_type::clock::now());
    return {};
  }
  ToolResult result = run_tool(command);
  if (result.ok()) {
    fs::create_directories(objects);
    write_file_atomically(kept, name + read_file(output));
  }
  return result;
}

void prune_objects(const fs::path& objects, double most_bytes) {
  std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
  for (const fs::path& file : entries_of(objects)) newest_first.emplace(fs::last_write_time(file), file);
  double bytes = 0;
  for (const auto& [used, file] : newest_first) {
    bytes += static_cast<double>(fs::file_size(file));
    if (bytes > most_bytes) fs::remove(file);
  }
}

}  // namespace assay
