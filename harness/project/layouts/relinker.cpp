#include "harness/project/layouts/relinker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/guest/wire/gbench_symbols.hpp"
#include "harness/os/installation.hpp"
#include "harness/project/layouts/alignments.hpp"

namespace assay {
namespace {

bool has_word_starting(const Command& command, std::initializer_list<std::string_view> starts) {
  return std::ranges::any_of(command, [&](const std::string& word) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
  });
}

// "bfd", "gold", "lld" or "mold".
std::string linker_named_in(const Command& command) {
  std::string linker = "bfd";
  for (const std::string& word : command) {
    if (!word.starts_with("-fuse-ld=") && !word.starts_with("--ld-path=") && !word.starts_with("-B"))
      continue;
    const std::string file = fs::path(word.substr(word.find('=') + 1)).filename();
    for (const char* known : {"bfd", "gold", "lld", "mold"}) {
      if (file.starts_with(known) || file.starts_with(fmt::format("ld.{}", known))) linker = known;
    }
  }
  return linker;
}

// What gold and mold take and GNU ld refuses. None of it changes an instruction.
bool is_for_other_linker(const std::string& word) {
  return has_word_starting({word}, {"-fuse-ld=", "--ld-path=", "-Wl,--icf", "-Wl,--gdb-index", "-Wl,--thread",
                                    "-Wl,--color-diagnostics"}) ||
         (word.starts_with("-B") && contains(word, "mold"));
}

// A launcher may stand before the driver.
Command::iterator after_driver(Command& command) {
  return std::ranges::find_if(
      command, [](const std::string& word) { return word.starts_with('-') || word.ends_with(".o"); });
}

void add_linker_option(Command& command, std::string option) {
  command.insert(command.end(), {"-Xlinker", std::move(option)});
}

void add_hooks(Command& command) {
#define ASSAY_ADD_OPTION(symbol, id, prefix) add_linker_option(command, prefix symbol);
  ASSAY_GBENCH_MEMBERS(ASSAY_ADD_OPTION, ASSAY_ADD_OPTION, "--wrap=")
#undef ASSAY_ADD_OPTION
  command.insert(command.end(),
                 {"-Wl,--undefined=assay_gbench_hooks", companion_file("libassay_gbench_hooks.a"), "-ldl"});
}

fs::path unfinished(const fs::path& file) { return file.string() + ".unfinished"; }

}  // namespace

Relinker::Relinker(LinkRecipe recipe, fs::path root, fs::path folder, bool adds_hooks)
    : recipe_(std::move(recipe)), root_(std::move(root)), folder_(std::move(folder)) {
  adds_hooks_ = adds_hooks && !is_library() && std::ranges::none_of(recipe_.command, [](const auto& word) {
                  return contains(word, ASSAY_GBENCH_START);
                });
}

bool Relinker::is_library() const { return std::ranges::count(recipe_.command, "-shared") > 0; }

bool Relinker::has_own_script() const {
  return has_word_starting(recipe_.command, {"-T", "-Wl,-T", "--script", "-Wl,--script"});
}

Linker Relinker::linker() const {
  return linker_named_in(recipe_.command) == "lld" ? Linker::lld : Linker::gnu;
}

std::optional<std::string> Relinker::replaced_linker() const {
  std::string linker = linker_named_in(recipe_.command);
  return linker == "bfd" || linker == "lld" ? std::nullopt : std::optional(std::move(linker));
}

fs::path Relinker::shadow(Variant variant) const {
  // Names of one length, since they go into the program.
  return folder_ / ((variant.layout ? fmt::format("{:02}", *variant.layout) : "as") +
                    (variant.has_debug_information ? "g" : "s"));
}

fs::path Relinker::file(Variant variant) const {
  return shadow(variant) / fs::path(original()).lexically_relative(root_);
}

fs::path Relinker::work_file(std::string_view extension) const {
  const std::string place = fs::path(original()).lexically_relative(root_);
  return folder_ / "surveys" / (sha256(place).substr(0, 8) + std::string(extension));
}

bool Relinker::is_linked(Variant variant) const {
  const fs::path linked = file(variant);
  return is_present(linked) && resolved(linked) == linked;
}

void Relinker::make_shadow(Variant variant) const {
  fs::path real = root_;
  fs::path copy = shadow(variant);
  for (const fs::path& step : fs::path(original()).lexically_relative(root_)) {
    if (fs::is_symlink(copy)) fs::remove(copy);
    if (fs::create_directories(copy)) {
      for (const fs::path& entry : entries_of(real)) {
        // A library's other names lead to its file, and so to the variant's.
        const bool is_other_name = fs::is_symlink(entry) && !fs::read_symlink(entry).has_parent_path();
        if (!is_within(folder_, entry) || entry == real / step)
          fs::create_symlink(is_other_name ? fs::read_symlink(entry) : entry, copy / entry.filename());
      }
    }
    real /= step;
    copy /= step;
  }
}

Command Relinker::base_command(const fs::path& output, bool is_placed) const {
  Command command = recipe_.command;
  std::ranges::find(command, "-o")[1] = output;
  // The symbols show whether the placement held.
  std::erase_if(command, [](const auto& word) {
    return word == "-s" || word == "-Wl,-s" || word == "-Wl,--strip-all";
  });
  if (is_placed && replaced_linker()) std::erase_if(command, is_for_other_linker);
  if (has_word_starting(command, {"-flto"}))
    command.insert(command.end(), {"-ffunction-sections", "-fdata-sections"});
  if (adds_hooks_) add_hooks(command);
  if (is_placed && !is_library())
    command.insert(command.end(),
                   {"-Wl,--undefined=assay_heap_offset", companion_file("libassay_heap_offset.a")});
  return command;
}

ToolCall Relinker::call_of(Command command) const {
  ToolCall call{std::move(command), {.directory = recipe_.directory}};
  call.options.environment["LC_ALL"] = "C";
  return call;
}

bool Relinker::is_surveyed() const { return is_present(work_file(".map")); }

std::optional<ToolCall> Relinker::survey_call() const {
  if (is_surveyed()) return std::nullopt;
  fs::create_directories(work_file("").parent_path());
  Command command = base_command(work_file(""), true);
  const auto is_intermediate = [&](const std::string& word) {
    return word.ends_with(".o") && holds_intermediate_code(fs::path(recipe_.directory) / word);
  };
  if (std::ranges::any_of(recipe_.command, is_intermediate)) command.emplace_back("-save-temps");
  add_linker_option(command, "--strip-debug");
  add_linker_option(command, "-Map=" + unfinished(work_file(".map")).string());
  return call_of(std::move(command));
}

void Relinker::keep_survey() const {
  fs::remove(work_file(""));
  fs::rename(unfinished(work_file(".map")), work_file(".map"));
}

SurveyedLink Relinker::survey() const {
  SurveyedLink survey{root_, parse_link_map(read_file(work_file(".map")), linker()).sections};
  add_alignments(recipe_.directory, survey.sections);
  return survey;
}

// The survey kept the objects that GCC made of the intermediate ones.
void Relinker::use_optimised_objects(Command& command) const {
  if (!is_present(work_file(".ltrans0.ltrans.o"))) return;
  Command made = parse_link_map(read_file(work_file(".map")), linker()).loaded;
  std::erase_if(made, [](const std::string& file) {
    return !file.ends_with(".ltrans.o") && !file.ends_with(".debug.temp.o");
  });
  if (made.empty()) return;
  std::erase_if(command, [&](const std::string& word) {
    return word.starts_with("-flto") || word == "-fuse-linker-plugin" ||
           (word.ends_with(".o") && holds_intermediate_code(fs::path(recipe_.directory) / word));
  });
  made.emplace_back("-fno-lto");
  command.insert(after_driver(command), made.begin(), made.end());
}

ToolCall Relinker::link_call(Variant variant, const std::string& script, bool reuses_code) const {
  make_shadow(variant);
  const fs::path output = unfinished(file(variant));
  Command command = base_command(output, variant.layout.has_value());
  if (reuses_code && variant.layout) use_optimised_objects(command);
  for (std::string& word : command) {
    if (word.starts_with("-Wl,-rpath,")) word = rename_folders(word, {{root_, shadow(variant)}});
  }
  if (!variant.has_debug_information) add_linker_option(command, "--strip-debug");
  if (!script.empty()) {
    const std::string script_file = file(variant).string() + ".ld";
    write_file_atomically(script_file, script);
    command.insert(after_driver(command),
                   {"-Xlinker", "-T", "-Xlinker", script_file});  // before a script of the project's
  }
  return call_of(std::move(command));
}

void Relinker::keep(Variant variant) const { fs::rename(unfinished(file(variant)), file(variant)); }

}  // namespace assay
