#include "harness/provenance/redaction.hpp"

#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <type_traits>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/observation/reach.hpp"
#include "evidence/observation/traces.hpp"
#include "harness/os/environment.hpp"
#include "harness/project/model/cmake_cache.hpp"
#include "harness/provenance/text_redactor.hpp"

namespace assay {
namespace {

void add_private_folder(const std::optional<fs::path>& folder, const char* name, PrivateFacts& facts) {
  if (!folder || folder->empty()) return;
  const fs::path spelled = fs::absolute(*folder).lexically_normal();
  facts.folders.push_back({spelled.has_filename() ? spelled : spelled.parent_path(), name});
  facts.folders.push_back({resolved(*folder), name});
}

// Empty at the top, and outside a repository. One that holds a whole home folder says nothing of the project.
fs::path place_in_repository(const fs::path& source) {
  const fs::path project = resolved(source);
  fs::path top = project;
  while (top.has_relative_path() && !is_present(top / ".git")) top = top.parent_path();
  const bool holds_home = is_within(resolved(environment_variable("HOME").value_or("/")), top);
  return top == project || holds_home ? fs::path() : project.lexically_relative(top);
}

// A project below the top of its repository uses files beside it, which become ${SOURCE}/../include and so
// on. Copies of the tree have the project at the same place.
void add_repositories(const Redaction& redaction, PrivateFacts& facts) {
  const fs::path place = redaction.main.source ? place_in_repository(*redaction.main.source) : fs::path();
  if (place.empty()) return;
  const std::string tail = "/" + place.string();
  std::string way_up;
  for (auto levels = std::ranges::count(tail, '/'); levels > 0; --levels) way_up += "/..";
  for (const auto& [folder, name] : std::vector(facts.folders)) {
    if (name.ends_with("SOURCE}") && folder.ends_with(tail))
      facts.folders.push_back({folder.substr(0, folder.size() - tail.size()), name + way_up});
  }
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

void keep_recognisable(const std::vector<std::string>& found, std::vector<std::string>& values) {
  std::copy_if(found.begin(), found.end(), std::back_inserter(values), is_recognisable_secret);
}

void find_in_setting(const std::string& name, const std::string& value, std::vector<std::string>& found) {
  if (names_a_secret(name)) found.push_back(value);
  hide_named_secrets(value, TextKind::free_text, &found);
}

void find_in_test(const TestProperties& test, const WorkloadFacts& workload,
                  std::vector<std::string>& found) {
  const auto find = [&](const std::string& name, const std::string& value) {
    if (std::ranges::count(workload.secret_environment, name) > 0) found.push_back(value);
    find_in_setting(name, value, found);
  };
  for (const auto& [name, value] : test.environment) find(name, value);
  for (const std::string& entry : test.environment_modification)  // NAME=OPERATION:VALUE
    find(entry.substr(0, entry.find('=')), entry.substr(entry.find(':') + 1));
}

// A workload inherits our environment, and may print it.
KnownSecrets known_secrets(const Redaction& redaction) {
  std::vector<std::string> values = redaction.secret_values;
  for (const auto& [name, value] : current_environment()) {
    if (is_recognisable_secret(value) && names_a_secret(name)) values.push_back(value);
  }
  return KnownSecrets(values);
}

PrivateFacts private_facts(const Redaction& redaction) {
  PrivateFacts facts;
  // Where two names are for one folder, the first is used.
  add_private_folder(redaction.main.source, "${SOURCE}", facts);
  add_private_folder(redaction.main.build, "${BUILD}", facts);
  add_private_folder(redaction.baseline.source, "${BASELINE_SOURCE}", facts);
  add_private_folder(redaction.baseline.build, "${BASELINE_BUILD}", facts);
  add_private_folder(redaction.also_main.source, "${SOURCE}", facts);
  add_private_folder(redaction.also_main.build, "${BUILD}", facts);
  add_private_folder(redaction.also_baseline.source, "${BASELINE_SOURCE}", facts);
  add_private_folder(redaction.also_baseline.build, "${BASELINE_BUILD}", facts);
  add_repositories(redaction, facts);
  add_account(facts);
  if (utsname system{}; ::uname(&system) == 0) {
    const std::string host = system.nodename;
    facts.host_names = {host, host.substr(0, host.find('.'))};
  }
  facts.secrets = known_secrets(redaction);
  return facts;
}

// A word is searched for named secrets apart from its neighbours and before anything quotes it.
void hide_secrets_in_words(std::vector<std::string>& words, const KnownSecrets& secrets) {
  for (auto& word : words) word = secrets.hide(word);
  words = hide_named_secrets(std::move(words));
}

// Reaches every string and every key of a map. A field's own declaration says what kind of text it holds.
class RedactingVisitor {
 public:
  explicit RedactingVisitor(const PrivateFacts& facts) : facts_(facts) {}

  void operator()(const char* /*name*/, auto& value, const char* /*meaning*/) { visit(value); }
  void operator()(const char* /*name*/, auto& value, TypedText text) { visit(value, text.kind); }

  template <class T>
  void visit(T& value, TextKind kind = TextKind::free_text) {
    if constexpr (std::is_same_v<T, std::string>) {
      if (kind != TextKind::generated) value = redact_text(value, facts_, kind);
    } else if constexpr (json::is_optional<T>) {
      if (value) visit(*value, kind);
    } else if constexpr (json::is_vector<T>) {
      if constexpr (std::is_same_v<T, Command>) {
        if (kind == TextKind::free_text) hide_secrets_in_words(value, facts_.secrets);
      }
      if constexpr (std::is_class_v<typename T::value_type>) {
        for (auto& item : value) visit(item, kind);
      }
    } else if constexpr (json::is_map<T>) {
      visit_map(value, kind);
    } else if constexpr (std::is_class_v<T>) {
      value.describe(*this);
    }
  }

 private:
  template <class Value>
  void visit_map(std::map<std::string, Value>& map, TextKind kind) {
    for (auto& [key, value] : std::exchange(map, {})) {
      if constexpr (std::is_same_v<Value, std::string>) {
        if (names_a_secret(key) && !value.empty() && !is_harmless_value(value)) value = kHiddenSecret;
      }
      visit(value);
      const std::string name = redact_text(key, facts_, kind == TextKind::metric ? kind : TextKind::symbol);
      if (!map.emplace(name, std::move(value)).second && kind == TextKind::metric)
        throw Error("two metrics differ only in a secret, and would both be stored as {}", printable(name));
    }
  }

  const PrivateFacts& facts_;
};

}  // namespace

void redact(Observations& observations, const Redaction& redaction) {
  const PrivateFacts facts = private_facts(redaction);
  RedactingVisitor visitor(facts);
  visitor.visit(observations);
  for_each_trace(observations, [&](const char* /*file*/, auto& trace) { visitor.visit(trace); });
}

void redact(ReachFacts& reach, const Redaction& redaction) {
  const PrivateFacts facts = private_facts(redaction);
  RedactingVisitor(facts).visit(reach);
}

void add_secrets_of(const WorkloadFacts& workload, Redaction& redaction) {
  for (const auto& name : workload.secret_environment) {
    if (const auto inherited = environment_variable(name.c_str()))
      redaction.secret_values.push_back(*inherited);
  }
  std::vector<std::string> found;
  for (const Arm arm : kArms) {
    for (const auto& [name, value] : workload.environment_of(arm)) {
      if (std::ranges::count(workload.secret_environment, name) > 0) redaction.secret_values.push_back(value);
      find_in_setting(name, value, found);
    }
  }
  for (const auto& command :
       {std::optional(workload.main.command), workload.baseline.command, workload.profiled.command,
        workload.setup, workload.cleanup, workload.baseline.setup, workload.baseline.cleanup}) {
    if (command) hide_named_secrets(*command, &found);
  }
  for (const Arm arm : kArms) {
    const auto& test = workload.test_of(arm);
    if (!test) continue;
    find_in_test(*test, workload, found);
    for (const auto* fixtures : {&test->setup, &test->cleanup}) {
      for (const FixtureTest& fixture : *fixtures) {
        find_in_test(fixture, workload, found);
        hide_named_secrets(fixture.command, &found);
      }
    }
  }
  for (const auto& folder : {redaction.main.build, redaction.baseline.build}) {
    const auto cache = folder ? read_cmake_cache(*folder) : std::nullopt;
    if (!cache) continue;
    for (const auto& [name, entry] : cache->entries) {
      if (entry.is_setting()) find_in_setting(name, entry.value, found);
    }
  }
  keep_recognisable(found, redaction.secret_values);
}

Command without_secrets(Command words, const WorkloadFacts& workload) {
  Redaction redaction;
  add_secrets_of(workload, redaction);
  hide_secrets_in_words(words, known_secrets(redaction));
  return words;
}

bool holds_secret(std::string_view text, const Redaction& redaction) {
  return known_secrets(redaction).hide(text) != text;
}

std::string redact(std::string_view text, const Redaction& redaction, TextKind kind) {
  return redact_text(text, private_facts(redaction), kind);
}

std::string restore_paths(std::string_view text, const Redaction& redaction) {
  const PrivateFacts facts = private_facts(redaction);
  std::string result(text);
  for (const auto& folder : facts.folders) result = replace_all(result, folder.to, folder.from);
  return facts.user_names.empty() ? result : replace_all(result, "${USER}", facts.user_names.front());
}

}  // namespace assay
