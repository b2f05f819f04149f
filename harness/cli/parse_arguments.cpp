#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "harness/cli/subcommand.hpp"

namespace assay {
namespace {

void declare(CLI::App& app, const Option& option) {
  if (option.value_name.empty()) {
    app.add_flag(option.name)->description(option.help)->disable_flag_override();
    return;
  }
  app.add_option(option.short_name.empty() ? option.name : option.short_name + "," + option.name)
      ->description(option.help)
      ->option_text(option.value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

[[noreturn]] void refuse_option(const Subcommand& subcommand, const std::string& word) {
  std::vector<std::string> names;
  names.reserve(subcommand.options.size());
  for (const auto& option : subcommand.options) names.push_back(option.name);
  const std::string name = word.substr(0, word.find('='));
  throw Error("`assay {}` has no option {}.{} Words after -- are never read as options.", subcommand.name,
              printable(name), did_you_mean(name, names));
}

void print_help(const Subcommand& subcommand, const CLI::App& app) {
  const std::string text = app.help();
  const auto options = std::min(text.find("Options:"), text.find("OPTIONS:"));
  fmt::print("{}\n\nUsage: {}\n\n{}", subcommand.summary, usage_of(subcommand),
             options == std::string::npos ? "" : text.substr(options));
}

}  // namespace

std::string usage_of(const Subcommand& subcommand) {
  std::string usage = "assay " + subcommand.name;
  if (!subcommand.options.empty()) usage += " [options]";
  return subcommand.operands.empty() ? usage : usage + " " + subcommand.operands;
}

std::optional<Arguments> parse_arguments(const Subcommand& subcommand,
                                         const std::vector<std::string>& words) {
  CLI::App app;
  app.allow_extras();
  for (const auto& option : subcommand.options) declare(app, option);

  const auto separator = std::find(words.begin(), words.end(), "--");
  try {
    app.parse(std::vector<std::string>(std::make_reverse_iterator(separator), words.rend()));
  } catch (const CLI::CallForHelp&) {
    print_help(subcommand, app);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see `assay {} --help`", printable(error.what()), subcommand.name);
  }

  Arguments arguments;
  for (const auto& word : app.remaining()) {
    if (word.size() > 1 && word.starts_with('-')) refuse_option(subcommand, word);
    arguments.operands.push_back(word);
  }
  arguments.has_separator = separator != words.end();
  if (arguments.has_separator)
    arguments.operands.insert(arguments.operands.end(), separator + 1, words.end());
  if (subcommand.operands.empty() && !arguments.operands.empty()) {
    throw Error("`assay {}` takes no operand, but got '{}'", subcommand.name,
                printable(arguments.operands[0]));
  }
  for (const auto& option : subcommand.options) {
    const auto& results = app.get_option(option.name)->results();
    if (results.empty()) continue;
    arguments.options[option.name] = option.repeatable ? results : std::vector{results.back()};
  }
  return arguments;
}

}  // namespace assay
