#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct Option {
  std::string name;        // with its dashes: "--out"
  std::string value_name;  // "DIR"; empty for a flag
  std::string help;
  bool repeatable = false;
  std::string short_name = {};  // "-B"
  std::string choices = {};     // what a shell offers as the value: "auto, perf, timer"
};

inline Option with_choices(Option option, std::string choices) {
  option.choices = std::move(choices);
  return option;
}

// A parsed command line. Options are asked for by their name with its dashes.
struct Arguments {
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> operands;
  bool has_separator = false;              // `--`
  std::optional<std::string> preset = {};  // that --build stands for

  bool has(const std::string& name) const { return options.contains(name); }
  std::optional<std::string> value(const std::string& name) const {
    return has(name) ? std::optional(options.at(name).back()) : std::nullopt;
  }
  std::vector<std::string> values(const std::string& name) const {
    return has(name) ? options.at(name) : std::vector<std::string>{};
  }
};

struct Subcommand {
  std::string name;
  std::string summary;   // empty hides it from the help
  std::string operands;  // as the help shows them: "PATH"; empty if there are none
  std::vector<Option> options;
  int (*run)(const Arguments&) = nullptr;  // returns the exit code; an Error that it throws exits with 2
  bool reads_presets = false;              // if not, --preset is replaced by --build before it runs
};

// "assay NAME [options] OPERANDS", on several lines if there are several forms.
std::string usage_of(const Subcommand& subcommand);

// Parses the words after the subcommand's name. Throws Error on an unknown or malformed option. Absent if
// help was asked for, and printed.
std::optional<Arguments> parse_arguments(const Subcommand& subcommand, const std::vector<std::string>& words);

}  // namespace assay
