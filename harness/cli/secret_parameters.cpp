#include "harness/cli/secret_parameters.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/provenance/secrets.hpp"

namespace assay {
namespace {

// Evidence is redacted word by word, and then as text.
bool redaction_takes(const std::string& probe, const Command& words) {
  const auto probes_in = [&](const std::string& text) {
    return text.size() - replace_all(text, probe, "").size();
  };
  const std::size_t before = probes_in(join(words, " "));
  return before > 0 && probes_in(redact(join(hide_named_secrets(words), " "), {})) < before;
}

bool is_secret_setting(const std::string& setting, const Arguments& arguments) {
  const auto name_in = [](const std::string& each) { return each.substr(0, each.find('=')); };
  const std::string name = name_in(setting);
  return std::ranges::count(arguments.values("--secret-environment"), name, name_in) > 0 ||
         (names_a_secret(name) && !is_harmless_value(setting.substr(setting.find('=') + 1)));
}

bool stands_in_secret(const std::string& probe, const Arguments& arguments) {
  for (const auto& [option, values] : arguments.options) {
    const bool sets_name = option == "--environment" || option == "--define";
    for (const std::string& value : values) {
      if (redaction_takes(probe, {value}) ||
          (sets_name && contains(value, probe) && is_secret_setting(value, arguments)))
        return true;
    }
  }
  return redaction_takes(probe, arguments.operands);
}

}  // namespace

// A short value may be anywhere in a line by chance, so a probe takes its place. A value such as 12 is no
// secret after `--token`, so its probes are as harmless, and being short they both have to be taken.
ParameterValues without_secret_values(const ParameterValues& point,
                                      const std::function<Arguments(const ParameterValues&)>& fill) {
  ParameterValues shown = point;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const auto is_taken = [&](const std::string& probe) {
      ParameterValues probed = point;
      probed[i].value = probe;
      return stands_in_secret(probe, fill(probed));
    };
    const std::string& value = point[i].value;
    const bool is_secret =
        is_harmless_value(value) ? is_taken("917") && is_taken("583") : is_taken("zq0probe0qz");
    shown[i].value =
        is_secret && !value.empty() ? std::string(kHiddenSecret) : hide_named_secrets(Command{value})[0];
  }
  return shown;
}

}  // namespace assay
