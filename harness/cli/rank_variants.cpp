#include "harness/cli/rank_variants.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/studies/ranking/ranking.hpp"
#include "evidence/studies/sweeps/placeholders.hpp"
#include "evidence/studies/sweeps/size.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

constexpr std::array kVariantOptions{"--revision", "--compiler", "--flags", "--define"};
constexpr std::string_view kWorkingTree = ".";

// One thing in which variants may differ.
struct VariantAxis {
  std::string option;
  std::string cmake_name;  // for --define
  std::vector<std::string> values;

  // As -D BLOCK=16,64,256 does.
  bool is_sweep() const {
    return !cmake_name.empty() && values.size() >= 3 &&
           std::ranges::all_of(values,
                               [](const std::string& value) { return parse_size(value).has_value(); });
  }
};

// Commas are common in flags, as in -Wl,-z,now.
std::vector<std::string> choices_in(const std::string& text) {
  return text.starts_with('-') || contains(text, " ") ? std::vector{text} : split(text, ',');
}

void add_definition(const std::string& definition, std::vector<VariantAxis>& axes) {
  const std::size_t equals = definition.find('=');
  const std::string name = definition.substr(0, equals);
  if (equals == std::string::npos || name.empty() || name.starts_with(':') ||
      name.find_first_of("; \n\"") != std::string::npos)
    throw Error("--define: '{}' is not NAME=VALUE", printable(hide_named_secrets(definition)));
  if (std::ranges::count(axes, name, &VariantAxis::cmake_name) == 0) axes.push_back({"--define", name});
  auto& values = std::ranges::find(axes, name, &VariantAxis::cmake_name)->values;
  std::ranges::move(choices_in(definition.substr(equals + 1)), std::back_inserter(values));
}

std::vector<VariantAxis> variant_axes_of(const Arguments& arguments) {
  std::vector<VariantAxis> axes;
  for (const char* option : {"--revision", "--compiler"}) {
    if (!arguments.has(option)) continue;
    auto& values = axes.emplace_back(VariantAxis{option}).values;
    for (const std::string& list : arguments.values(option))
      std::ranges::move(choices_in(list), std::back_inserter(values));
    if (std::ranges::count(values, "") > 0) throw Error("{}: one of the names is empty", option);
  }
  if (arguments.has("--flags")) axes.push_back({"--flags", "", arguments.values("--flags")});
  for (const std::string& definition : arguments.values("--define")) add_definition(definition, axes);
  for (const VariantAxis& axis : axes) {
    for (const std::string& value : axis.values) {
      if (std::ranges::count(axis.values, value) > 1)
        throw Error("{}: '{}' is given twice", axis.option, printable(hide_named_secrets(value)));
    }
  }
  return axes;
}

std::string at_point(const std::string& text, const ParameterValues& point) {
  std::vector<std::string> names;
  for (const ParameterValue& each : point) names.push_back(each.name);
  return TextTemplate(text, TextSyntax::plain, names).filled(point);
}

bool names_parameter(const std::string& text, const ParameterValues& point) {
  return std::ranges::any_of(point, [&](const ParameterValue& each) {
    return TextTemplate(text, TextSyntax::plain, {each.name}).uses(each.name);
  });
}

std::string label_of_choice(const VariantAxis& axis, const std::string& value) {
  if (axis.option == "--revision" && value == kWorkingTree) return "working tree";
  if (axis.option == "--flags" && trim(value).empty()) return "no flags";
  return axis.cmake_name.empty() ? value : axis.cmake_name + "=" + value;
}

void choose(const VariantAxis& axis, const std::string& value, AskedVariant& variant) {
  if (axis.option == "--revision" && value != kWorkingTree) variant.revision = value;
  if (axis.option == "--compiler") variant.settings.compiler = value;
  if (axis.option == "--define") variant.settings.options[axis.cmake_name] = value;
  if (axis.option != "--flags") return;
  variant.settings.flags = value;
  try {
    split_shell_words(value);
  } catch (const Error& error) {
    throw Error("--flags: {}", error.what());
  }
}

bool workload_uses(const Arguments& arguments, const ParameterValue& parameter) {
  const auto has_it = [&](const std::string& text) { return names_parameter(text, {parameter}); };
  return std::ranges::any_of(arguments.operands, has_it) ||
         std::ranges::any_of(arguments.options, [&](const auto& option) {
           return std::ranges::count(kVariantOptions, option.first) == 0 &&
                  std::ranges::any_of(option.second, has_it);
         });
}

// `choices` has a value of each axis.
AskedVariant variant_of(const Arguments& arguments, const std::vector<VariantAxis>& axes,
                        const std::vector<std::string>& choices, const SweptCommand& swept) {
  const ParameterValues& point = swept.parameters;
  AskedVariant variant{.parameters = point};
  std::erase_if(variant.parameters, [&](const ParameterValue& each) {
    return !workload_uses(arguments, each) && !names_parameter(join(choices, " "), {each});
  });
  std::vector<std::string> labels;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const VariantAxis& axis = axes[i];
    choose(axis, at_point(choices[i], swept.point), variant);
    const std::string label = label_of_choice(axis, choices[i]);
    const std::string shown = hide_named_secrets(at_point(label, point));
    if (axis.values.size() == 1 && !names_parameter(label, point)) continue;
    if (shown != at_point(label, point) ||
        contains(shown, kHiddenSecret)) {  // the number tells it from the others
      labels.push_back(fmt::format("{} (#{})", shown,
                                   std::ranges::find(axis.values, choices[i]) - axis.values.begin() + 1));
    } else if (axis.is_sweep() && std::ranges::count(point, axis.cmake_name, &ParameterValue::name) == 0) {
      labels.push_back(label_of_choice(axis, "{" + axis.cmake_name + "}"));
      variant.parameters.push_back({axis.cmake_name, choices[i]});
    } else {
      labels.push_back(label);
    }
  }
  variant.series = join(labels, " ");
  return variant;
}

}  // namespace

std::vector<Option> with_variant_options(std::vector<Option> own) {
  own.insert(
      own.end(),
      {{"--revision", "REV,...", "Git revisions to build; `.` is the working tree, and the default", true},
       {"--compiler", "CXX,...", "Compilers to build with; C sources get each one's sibling", true},
       {"--flags", "FLAGS", "Flags to build with, after the project's own; give it once for each variant",
        true},
       {"--define", "NAME=A,...", "A CMake option and the values to build with", true, "-D"}});
  return own;
}

bool asks_for_variants(const Arguments& arguments) {
  return std::ranges::any_of(kVariantOptions, [&](const char* option) { return arguments.has(option); });
}

std::vector<AskedVariant> variants_at(const Arguments& arguments, const SweptCommand& swept) {
  const std::vector<VariantAxis> axes = variant_axes_of(arguments);
  std::vector<std::vector<std::string>> combinations(1);
  for (const VariantAxis& axis : axes) {
    if (combinations.size() * axis.values.size() > kMostAlternatives)
      throw Error("these are more than {} variants", kMostAlternatives);
    for (const auto& before : std::exchange(combinations, {})) {
      for (const std::string& value : axis.values) combinations.emplace_back(before).push_back(value);
    }
  }
  std::vector<AskedVariant> variants;
  variants.reserve(combinations.size());
  for (const auto& choices : combinations) variants.push_back(variant_of(arguments, axes, choices, swept));
  return variants;
}

}  // namespace assay
