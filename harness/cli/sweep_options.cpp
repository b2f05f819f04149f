#include "harness/cli/sweep_options.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/suggestion.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/workload.hpp"
#include "evidence/studies/sweeps/parameter_list.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"
#include "harness/cli/secret_parameters.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

constexpr const char* kParameterOption = "--parameter";
constexpr std::array<std::string_view, 2> kSweptLineOptions{"--setup", "--cleanup"};
constexpr std::array<std::string_view, 9> kSweptWordOptions{
    "--environment", "--inputs", "--stdin",  "--working-directory", "--filter",
    "--compiler",    "--flags",  "--define", "--revision"};

// The parameters of a command line, and the options that use them.
class ParameterGrid {
 public:
  ParameterGrid(const Arguments& arguments, std::size_t most) : arguments_(arguments), most_(most) {
    for (const std::string& text : arguments.values(kParameterOption)) declare(text);
    arguments_.options.erase(kParameterOption);
    arguments_.operands.clear();
    for (const auto& option : arguments_.options) read_option(option.first, option.second);
  }

  TextSyntax line_syntax() const { return arguments_.has("--shell") ? TextSyntax::shell : TextSyntax::words; }

  // `name` may be empty.
  void add(const std::vector<std::string>& operands, TextSyntax syntax, const std::string& name,
           const std::string& default_name) {
    Source source;
    for (const std::string& operand : operands) source.operands.push_back(read(operand, syntax));
    for (const Parameter& parameter : parameters_) {
      if (is_used_by(source.operands, parameter.name) || is_used_by_options(parameter.name))
        source.parameters.push_back(&parameter);
    }
    const TextTemplate title = read(name, TextSyntax::plain);
    for (const Parameter& parameter : parameters_) {
      if (title.uses(parameter.name) && std::ranges::count(source.parameters, &parameter) == 0)
        throw Error("the name '{}' has {{{}}}, but its command does not", printable(name), parameter.name);
    }
    source.series = name.empty() ? default_name : title.filled({});
    sources_.push_back(std::move(source));
  }

  std::vector<SweptCommand> commands() const {
    refuse_unused();
    refuse_large_grid();
    std::vector<SweptCommand> commands;
    for (const Source& source : sources_) {
      for (const ParameterValues& point : points_of(source)) commands.push_back(command_at(source, point));
    }
    return commands;
  }

 private:
  struct Source {
    std::vector<TextTemplate> operands;
    std::vector<const Parameter*> parameters;
    std::string series;
  };

  void declare(const std::string& text) {
    try {
      const Parameter& parameter = parameters_.emplace_back(parse_parameter(text, most_));
      if (names_a_secret(parameter.name) && std::ranges::any_of(parameter.values, is_recognisable_secret))
        throw Error("{} names a secret, and its values would be stored; rename it if they are none",
                    parameter.name);
    } catch (const Error& error) {
      throw Error("{} {}", kParameterOption, error.what());
    }
    const std::string& name = parameters_.back().name;
    if ("{" + name + "}" == kScratchMark)
      throw Error("{} is each process's own folder; give the parameter another name", kScratchMark);
    if (std::ranges::count(names_, name) > 0)
      throw Error("{} {} is given twice; list its values once, with commas", kParameterOption, name);
    names_.push_back(name);
  }

  TextTemplate read(const std::string& text, TextSyntax syntax) const {
    TextTemplate read_text(text, syntax, names_);
    if (read_text.unknown().empty()) return read_text;
    const std::string& name = read_text.unknown().front();
    throw Error(
        "{{{0}}} is no parameter, in: {1}\n{2}Declare it with --parameter {0}=A,B,C, or write {{{{{0}}}}} to "
        "keep the braces.",
        name, abbreviate(printable(text), 200), suggestion_for(name));
  }

  std::string suggestion_for(const std::string& name) const {
    const auto nearest = nearest_choice(name, names_);
    return nearest ? fmt::format("Did you mean {{{}}}? ", *nearest) : "";
  }

  void read_option(const std::string& option, const std::vector<std::string>& values) {
    const bool is_line = std::ranges::count(kSweptLineOptions, option) > 0;
    const bool is_swept = is_line || std::ranges::count(kSweptWordOptions, option) > 0;
    for (const std::string& value : values) {
      if (is_swept) {
        options_[option].push_back(read(value, is_line ? line_syntax() : TextSyntax::plain));
        continue;
      }
      if (option == "--name" || option == "--description") continue;
      const TextTemplate shared(value, TextSyntax::plain, names_);
      for (const std::string& name : names_) {
        if (shared.uses(name))
          throw Error("{{{}}} cannot stand in {}, which all alternatives share", name, option);
      }
    }
  }

  static bool is_used_by(const std::vector<TextTemplate>& texts, const std::string& name) {
    return std::ranges::any_of(texts, [&](const TextTemplate& text) { return text.uses(name); });
  }

  bool is_used_by_options(const std::string& name) const {
    return std::ranges::any_of(options_, [&](const auto& option) { return is_used_by(option.second, name); });
  }

  void refuse_unused() const {
    for (const Parameter& parameter : parameters_) {
      const auto has_it = [&](const Source& each) {
        return std::ranges::count(each.parameters, &parameter) > 0;
      };
      if (std::ranges::none_of(sources_, has_it)) {
        throw Error("{0} {1} is unused: write {{{1}}} in a command, or in an option such as --setup",
                    kParameterOption, parameter.name);
      }
    }
  }

  void refuse_large_grid() const {
    double total = 0;
    for (const Source& source : sources_) {
      double points = 1;
      for (const Parameter* parameter : source.parameters)
        points *= static_cast<double>(parameter->values.size());
      total += points;
    }
    if (total > static_cast<double>(most_)) {
      throw Error("the {} {:.9g} alternatives, and a ranking takes at most {}",
                  parameters_.empty() ? "commands are" : "grid has", total, most_);
    }
  }

  // The last parameter changes fastest.
  static std::vector<ParameterValues> points_of(const Source& source) {
    std::vector<ParameterValues> points(1);
    for (const Parameter* parameter : source.parameters) {
      std::vector<ParameterValues> longer;
      for (const ParameterValues& point : points) {
        for (const std::string& value : parameter->values)
          longer.emplace_back(point).push_back({parameter->name, value});
      }
      points = std::move(longer);
    }
    return points;
  }

  Arguments arguments_at(const Source& source, const ParameterValues& point) const {
    Arguments filled = arguments_;
    for (const auto& [option, texts] : options_) {
      std::vector<std::string>& values = filled.options[option];
      for (std::size_t i = 0; i < texts.size(); ++i) values[i] = texts[i].filled(point);
    }
    for (const TextTemplate& operand : source.operands) {
      std::string text = operand.filled(point);
      const bool is_emptied = text.empty() && !operand.filled({}).empty() && source.operands.size() > 1;
      if (!is_emptied) filled.operands.push_back(std::move(text));
    }
    return filled;
  }

  SweptCommand command_at(const Source& source, const ParameterValues& point) const {
    const ParameterValues shown = without_secret_values(
        point, [&](const ParameterValues& values) { return arguments_at(source, values); });
    return {arguments_at(source, point), series_name(source.series, shown), source.series, shown, point};
  }

  Arguments arguments_;
  std::size_t most_;
  std::vector<Parameter> parameters_;
  std::vector<std::string> names_;
  std::map<std::string, std::vector<TextTemplate>> options_;
  std::vector<Source> sources_;
};

// A name need not be run, so braces alone get no quotes.
std::string series_of_words(const std::vector<std::string>& words) {
  std::vector<std::string> shown;
  for (const std::string& word : words) {
    const std::string inner = replace_all(replace_all(word, "{", ""), "}", "");
    shown.push_back(quote_shell_words({inner}) == inner ? word : quote_shell_words({word}));
  }
  return join(shown, " ");
}

}  // namespace

std::vector<Option> with_sweep_options(std::vector<Option> own) {
  own.push_back(
      {kParameterOption, "NAME=A,B,C",
       "The values of {NAME}: a list, or a range such as 1..8, 0..100:25 or 1K..1M:x4. Several make a "
       "grid",
       true});
  return own;
}

std::vector<SweptCommand> expand_command_lines(const Arguments& arguments,
                                               const std::vector<std::string>& names, std::size_t most) {
  ParameterGrid grid(arguments, most);
  for (std::size_t i = 0; i < arguments.operands.size(); ++i) {
    const std::string& line = arguments.operands[i];
    grid.add({line}, grid.line_syntax(), names.empty() ? "" : names.at(i), line);
  }
  return grid.commands();
}

std::vector<SweptCommand> expand_command_words(const Arguments& arguments, const std::string& name,
                                               std::size_t most) {
  ParameterGrid grid(arguments, most);
  // With --shell the words are joined, and sh reads them as one line.
  const bool has_shell = grid.line_syntax() == TextSyntax::shell;
  grid.add(arguments.operands, has_shell ? TextSyntax::shell : TextSyntax::plain, name,
           has_shell ? join(arguments.operands, " ") : series_of_words(arguments.operands));
  return grid.commands();
}

}  // namespace assay
