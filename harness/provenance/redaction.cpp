#include "harness/provenance/redaction.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "evidence/base/text.hpp"
#include "evidence/observation/traces.hpp"
#include "harness/os/environment.hpp"
#include "harness/provenance/text_redactor.hpp"

namespace assay {
namespace {

void add_private_folder(const std::optional<fs::path>& folder, const char* name, PrivateFacts& facts) {
  if (!folder || folder->empty()) return;
  const fs::path spelled = fs::absolute(*folder).lexically_normal();
  facts.folders.push_back({spelled.has_filename() ? spelled : spelled.parent_path(), name});
  facts.folders.push_back({resolved(*folder), name});
}

void add_account(PrivateFacts& facts) {
  add_private_folder(environment_variable("HOME"), "${HOME}", facts);
  if (const passwd* account = ::getpwuid(::geteuid())) {
    facts.user_names.emplace_back(account->pw_name);
    // A system account's home may be a folder such as /usr/sbin.
    if (fs::path(account->pw_dir).filename() == account->pw_name) {
      add_private_folder(account->pw_dir, "${HOME}", facts);
    }
  }
  for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
    if (const auto name = environment_variable(variable)) facts.user_names.push_back(*name);
  }
}

PrivateFacts private_facts(const Redaction& redaction) {
  PrivateFacts facts;
  // Where two names are for one folder, the first is used.
  add_private_folder(redaction.main.source, "${SOURCE}", facts);
  add_private_folder(redaction.main.build, "${BUILD}", facts);
  add_private_folder(redaction.baseline.source, "${BASELINE_SOURCE}", facts);
  add_private_folder(redaction.baseline.build, "${BASELINE_BUILD}", facts);
  add_account(facts);
  if (utsname system{}; ::uname(&system) == 0) {
    const std::string host = system.nodename;
    facts.host_names = {host, host.substr(0, host.find('.'))};
  }
  // Longest first, so that a secret which holds another is hidden whole.
  facts.secrets = redaction.secret_values;
  std::sort(facts.secrets.begin(), facts.secrets.end(),
            [](const auto& a, const auto& b) { return a.size() > b.size(); });
  return facts;
}

bool is_one_of(std::string_view field, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), field) != names.end();
}

// Fields that Assay fills from a closed vocabulary, and that a chance match would corrupt.
bool holds_no_user_text(std::string_view field) {
  return contains(field, "sha256") || field.ends_with("commit") || field.ends_with("_id") ||
         is_one_of(field, {"schema", "started_at", "assay_version", "metric", "budgets", "step", "arm",
                           "secret_environment", "engine", "event", "instruction_counter", "architecture",
                           "virtualisation", "cmake", "generator"});
}

struct RedactingVisitor {
  const PrivateFacts& facts;

  template <class T>
  void operator()(std::string_view field, T& value, const char* /*meaning*/ = nullptr) {
    if constexpr (std::is_same_v<T, std::string>) {
      if (holds_no_user_text(field)) return;
      const bool symbol = is_one_of(field, {"symbol", "function", "functions", "name", "case", "target",
                                            "targets", "cpu", "operating_system", "compiler"});
      value = redact_text(value, facts, symbol ? TextKind::symbol : TextKind::free_text);
    } else if constexpr (json::is_optional<T>) {
      if (value) (*this)(field, *value);
    } else if constexpr (json::is_vector<T>) {
      if constexpr (std::is_class_v<typename T::value_type>) {
        for (auto& item : value) (*this)(field, item);
      }
    } else if constexpr (json::is_map<T>) {
      for (auto& entry : value) (*this)(field, entry.second);
    } else if constexpr (std::is_class_v<T>) {
      value.describe(*this);
    }
  }
};

}  // namespace

void redact(Observations& observations, const Redaction& redaction) {
  const PrivateFacts facts = private_facts(redaction);
  RedactingVisitor visitor{facts};
  visitor("observations", observations);
  for_each_trace(observations, [&](const char* name, auto& trace) { visitor(name, trace); });
}

std::string redact(std::string_view text, const Redaction& redaction) {
  return redact_text(text, private_facts(redaction));
}

std::string restore_paths(std::string_view text, const Redaction& redaction) {
  const PrivateFacts facts = private_facts(redaction);
  std::string result(text);
  for (const auto& folder : facts.folders) result = replace_all(result, folder.to, folder.from);
  return facts.user_names.empty() ? result : replace_all(result, "${USER}", facts.user_names.front());
}

}  // namespace assay
