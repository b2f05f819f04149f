#include "harness/cli/measure_options.hpp"

#include <algorithm>
#include <cmath>

#include "evidence/base/paths.hpp"
#include "evidence/base/shell_words.hpp"
#include "evidence/base/text.hpp"
#include "evidence/gate/budget.hpp"
#include "harness/guest/wire/heap_format.hpp"
#include "harness/provenance/redaction.hpp"
#include "harness/runner/shell_line.hpp"

namespace assay {
namespace {

// Calls `use` with each value of the option, and puts the option's name in front of any Error.
void for_each_value(const Arguments& arguments, const std::string& name,
                    const std::function<void(const std::string&)>& use) {
  for (const auto& value : arguments.values(name)) {
    try {
      use(value);
    } catch (const Error& error) {
      throw Error("{}: {}", name, error.what());
    }
  }
}

std::int64_t whole_number(const std::string& text, std::int64_t least, std::int64_t most) {
  const auto number = parse_integer(text);
  if (!number || *number < least || *number > most) {
    throw Error("'{}' is not a whole number from {} to {}", printable(text), least, most);
  }
  return *number;
}

double positive_seconds(const std::string& text) {
  const double seconds = parse_duration(text).count();
  if (seconds <= 0 || seconds > kOneYear.count())
    throw Error("'{}' is not between nothing and a year", printable(text));
  return seconds;
}

// `hint` says what the user may have meant.
double part_of_whole(const std::string& text, const char* hint) {
  const double fraction = parse_percent(text);
  if (fraction <= 0 || fraction >= 1)
    throw Error("'{}' is not between 0% and 100%; {}", printable(text), hint);
  return fraction;
}

std::optional<Pairing> parse_pairing(const std::string& text) {
  if (text == "auto") return std::nullopt;
  const auto pairing = enum_named<Pairing>(text);
  if (!pairing || pairing == Pairing::unpaired)
    throw Error("'{}' is not one of {}", printable(text), kPairingChoices);
  return pairing;
}

std::vector<ProfileKind> profiles_of(const Arguments& arguments) {
  std::vector<ProfileKind> profiles;
  for_each_value(arguments, "--profile", [&](const std::string& list) {
    for (const auto& name : split(list, ',')) {
      const auto kind = enum_named<ProfileKind>(name);
      if (!kind) throw Error("'{}' is not one of {}", printable(name), all_names<ProfileKind>());
      if (std::find(profiles.begin(), profiles.end(), *kind) == profiles.end()) profiles.push_back(*kind);
    }
  });
  return profiles;
}

SamplerRequest sampler_of(const Arguments& arguments) {
  SamplerRequest sampler{.event = arguments.value("--event"), .engine = arguments.value("--engine")};
  for_each_value(arguments, "--rate",
                 [&](const auto& text) { sampler.rate_hz = whole_number(text, 1, 10'000); });
  return sampler;
}

HeapRequest heap_request_of(const Arguments& arguments) {
  HeapRequest heap{.free_stacks = !arguments.has("--no-free-stacks"),
                   .own_cost = arguments.has("--heap-cost")};
  for_each_value(arguments, "--heap-sample", [&](const auto& text) {
    const double bytes = parse_bytes(text);
    if (bytes < probe::kLeastSampleBytes || bytes > probe::kMostSampleBytes)
      throw Error("'{}' is not from 1KiB to 1GiB; 512KiB suits most programs", printable(text));
    heap.sample_bytes = static_cast<std::int64_t>(bytes);
  });
  return heap;
}

void refuse_idle_heap_options(const Arguments& arguments, const ProgramRequest& program) {
  const auto& kinds = program.profiles;
  if (std::count(kinds.begin(), kinds.end(), ProfileKind::heap) > 0 ||
      program.shared.plan.gates_on(MetricKind::heap))
    return;
  for (const char* option : {"--heap-sample", "--no-free-stacks", "--heap-cost"}) {
    if (arguments.has(option)) throw Error("{} needs --profile heap, or a heap metric or budget", option);
  }
}

int speedup_percent_of(const std::string& text) {
  const double percent = parse_percent(text) * 100;
  if (!(percent > 0.5 && percent < 100.5) || std::abs(percent - std::round(percent)) > 1e-6)
    throw Error("'{}' is not a whole percentage from 1% to 100%", printable(text));
  return static_cast<int>(std::lround(percent));
}

std::optional<CausalRequest> causal_request_of(const Arguments& arguments) {
  const auto kinds = profiles_of(arguments);
  if (std::count(kinds.begin(), kinds.end(), ProfileKind::causal) == 0) {
    for (const char* option : {"--causal-target", "--causal-speedup", "--causal-progress", "--no-delays"}) {
      if (arguments.has(option)) throw Error("{} needs --profile causal", option);
    }
    return std::nullopt;
  }
  CausalRequest causal{.targets = arguments.values("--causal-target"),
                       .progress = arguments.value("--causal-progress"),
                       .delays = !arguments.has("--no-delays")};
  for_each_value(arguments, "--causal-speedup", [&](const std::string& list) {
    for (const auto& text : split(list, ',')) causal.speedups_percent.push_back(speedup_percent_of(text));
  });
  return causal;
}

Plan plan_of(const Arguments& arguments) {
  const auto with = [&](const char* name, auto use) { for_each_value(arguments, name, use); };
  Plan plan;
  plan.seed = random_seed();
  Plan::Gates gates{.budgets = arguments.values("--budget")};
  with("--metric", [&](const auto& text) { gates.metric = text; });
  with("--max-slowdown", [&](const auto& text) { plan.max_slowdown = parse_percent(text); });
  with("--min-speedup", [&](const auto& text) {
    plan.min_speedup = part_of_whole(text, "it is the time to be saved, so twice as fast is 50%");
  });
  with("--precision", [&](const auto& text) {
    plan.precision = part_of_whole(text, "it is how far each bound may be from the estimate, such as 0.5%");
  });
  with("--pairing", [&](const auto& text) { plan.pairing = parse_pairing(text); });
  with("--layouts", [&](const auto& text) {
    plan.layouts = enum_named<LayoutMode>(text);
    if (!plan.layouts) throw Error("'{}' is not one of {}", printable(text), all_names<LayoutMode>());
  });
  with("--time", [&](const auto& text) { plan.time_s = positive_seconds(text); });
  with("--explain-time", [&](const auto& text) { plan.explain_time_s = positive_seconds(text); });
  with("--timeout", [&](const auto& text) { plan.timeout_s = positive_seconds(text); });
  with("--pairs", [&](const auto& text) { plan.pairs = whole_number(text, 1, 100'000); });
  with("--calls", [&](const auto& text) { plan.calls = whole_number(text, 1, 1'000'000'000); });
  with("--warmups", [&](const auto& text) { plan.warmups = whole_number(text, 0, 10'000); });
  with("--seed", [&](const auto& text) { plan.seed = whole_number(text, 0, (std::int64_t{1} << 53) - 1); });
  if (arguments.has("--higher-is-better")) gates.higher_is_better = true;
  if (arguments.has("--lower-is-better")) gates.higher_is_better = false;
  plan.parse_gates(gates);
  plan.require_same_output = arguments.has("--require-same-output");
  plan.concurrent = arguments.has("--concurrent");
  plan.exclusive = arguments.has("--exclusive");
  plan.sampler = sampler_of(arguments);
  plan.heap = heap_request_of(arguments);
  plan.causal = causal_request_of(arguments);
  return plan;
}

// A folder stands for every file below it.
void add_inputs(const fs::path& path, std::vector<HashedFile>& inputs) {
  std::vector<std::string> files;
  if (!fs::is_directory(path)) return inputs.push_back({path.string()});
  for (const auto& entry : fs::recursive_directory_iterator(path)) {
    if (entry.is_regular_file()) files.push_back(entry.path().string());
  }
  std::sort(files.begin(), files.end());
  for (auto& file : files) inputs.push_back({std::move(file)});
}

void use_as_standard_input(const std::string& word, WorkloadFacts& workload) {
  if (word == "/dev/null") return;
  if (word.starts_with(kScratchMark)) {  // the set-up makes it
    workload.standard_input = word;
    return;
  }
  fs::path file = (fs::path(workload.main.working_directory) / word).lexically_normal();
  if (is_within(file, "/dev") || is_within(file, "/proc")) file = resolved(file);  // such as /dev/stdin
  std::error_code ignored;
  if (word == "-" || (is_present(file) && !fs::is_regular_file(file, ignored)))
    throw Error("'{}' is no regular file, which each process could read afresh", printable(word));
  workload.standard_input = file;
  if (std::ranges::count(workload.main.inputs, file.native(), &HashedFile::path) == 0)
    workload.main.inputs.push_back({file});
}

void add_command_settings(const Arguments& arguments, WorkloadFacts& workload) {
  const auto with = [&](const char* name, auto use) { for_each_value(arguments, name, use); };
  with("--stdin", [&](const auto& word) { use_as_standard_input(word, workload); });
  with("--exit-codes", [&](const std::string& list) {
    if (!workload.exit_codes) workload.exit_codes.emplace();
    for (const auto& code : split(list, ','))
      workload.exit_codes->push_back(static_cast<int>(whole_number(std::string(trim(code)), 0, 255)));
  });
  if (arguments.has("--outputs")) workload.outputs = arguments.values("--outputs");
  if (arguments.has("--shell")) workload.shell = true;
  const auto helper_of = [&](const std::string& line) {
    const Command command = command_of_line(line, workload);
    return workload.shell ? through_shell({line}) : command;
  };
  with("--setup", [&](const auto& line) { workload.setup = helper_of(line); });
  with("--cleanup", [&](const auto& line) { workload.cleanup = helper_of(line); });
}

int jobs_of(const Arguments& arguments) {
  constexpr int kMostAsked = 4096;
  const auto variable = environment_variable("ASSAY_JOBS");
  const auto text = arguments.has("--jobs") ? arguments.value("--jobs") : variable;
  try {
    return text ? static_cast<int>(whole_number(*text, 1, kMostAsked)) : 1;
  } catch (const Error& error) {
    throw Error("{}: {}", arguments.has("--jobs") ? "--jobs" : "ASSAY_JOBS", error.what());
  }
}

void refuse_together(const Arguments& arguments, const char* one, const char* other) {
  if (arguments.has(one) && arguments.has(other)) throw Error("{} and {} exclude each other", one, other);
}

WorkloadKind kind_of(const Arguments& arguments) {
  constexpr std::array kFlags{
      std::pair("--gbench", WorkloadKind::gbench), std::pair("--catch2", WorkloadKind::catch2),
      std::pair("--nanobench", WorkloadKind::nanobench), std::pair("--callables", WorkloadKind::callable)};
  const auto* given =
      std::ranges::find_if(kFlags, [&](const auto& flag) { return arguments.has(flag.first); });
  if (given == kFlags.end()) return WorkloadKind::command;
  for (const auto* later = given + 1; later != kFlags.end(); ++later)
    refuse_together(arguments, given->first, later->first);
  return given->second;
}

WorkloadFacts workload_of(const Arguments& arguments) {
  const auto with = [&](const char* name, auto use) { for_each_value(arguments, name, use); };
  WorkloadFacts workload;
  workload.description = arguments.value("--description");
  workload.kind = kind_of(arguments);
  const fs::path directory =
      fs::weakly_canonical(fs::absolute(arguments.value("--working-directory").value_or(".")));
  workload.main.working_directory = directory.string();
  with("--inputs",
       [&](const auto& path) { add_inputs((directory / path).lexically_normal(), workload.main.inputs); });
  with("--environment", [&](const std::string& setting) {
    const auto equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) throw Error("'{}' is not NAME=VALUE", printable(setting));
    workload.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  });
  // NAME passes on the variable from our own environment, and NAME=VALUE sets it.
  with("--secret-environment", [&](const std::string& setting) {
    const auto equals = setting.find('=');
    workload.secret_environment.push_back(setting.substr(0, equals));
    if (equals != std::string::npos)
      workload.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  });
  add_command_settings(arguments, workload);
  return workload;
}

}  // namespace

Command command_of_line(const std::string& line, const WorkloadFacts& workload) {
  if (workload.shell && !trim(line).empty()) return shell_command_of({line}, workload);
  Command command;
  try {
    command = split_shell_words(line);
  } catch (const Error& error) {
    const bool needs_shell = line.find_first_of("|&;<>") != std::string::npos;
    throw Error("{}{}", error.what(), needs_shell ? "\n--shell runs commands through sh." : "");
  }
  if (command.empty()) throw Error("the command is empty");
  return command;
}

Command shell_command_of(Command words, const WorkloadFacts& workload) {
  const auto is_program_path = [&](const std::string& word) {
    const bool is_literal = word.starts_with('/') || quote_shell_words({word}) == word;
    std::error_code ignored;
    return is_literal && contains(word, "/") &&
           fs::is_regular_file(fs::path(workload.main.working_directory) / word, ignored);
  };
  if (is_program_path(words.at(0))) return words;
  const auto blank = words[0].find(' ');
  if (blank == std::string::npos || !is_program_path(words[0].substr(0, blank)))
    return through_shell(std::move(words));
  words.insert(words.begin(), words[0].substr(0, blank));
  words[1].erase(0, blank + 1);
  return words;
}

SuiteRequest suite_request_of(const Arguments& arguments) {
  refuse_together(arguments, "--higher-is-better", "--lower-is-better");
  refuse_together(arguments, "--suite-time", "--time");
  refuse_together(arguments, "--suite-time", "--pairs");
  refuse_together(arguments, "--min-speedup", "--max-slowdown");
  refuse_together(arguments, "--precision", "--pairs");
  if (arguments.value("--layouts") == name_of(LayoutMode::matched) && arguments.has("--stable-layout"))
    throw Error("--stable-layout fixes one layout, so it excludes --layouts matched");

  SuiteRequest request{.out = arguments.value("--out").value_or("assay-evidence")};
  for_each_value(arguments, "--suite-time",
                 [&](const auto& text) { request.total_time = Seconds(positive_seconds(text)); });
  request.jobs = jobs_of(arguments);
  request.program.filter = arguments.value("--filter");
  request.program.profiles = profiles_of(arguments);
  CaseRequest& shared = request.program.shared;
  shared.workload = workload_of(arguments);
  shared.plan = plan_of(arguments);
  refuse_idle_heap_options(arguments, request.program);
  shared.store_patch = arguments.has("--store-patch") || environment_variable("ASSAY_STORE_PATCH") == "1";
  shared.store_source = arguments.has("--store-source") || environment_variable("ASSAY_STORE_SOURCE") == "1";
  shared.issue = arguments.value("--issue");
  for (const auto& path : arguments.values("--harness")) shared.harness.push_back(fs::absolute(path));
  return request;
}

bool wants_only_affected(const Arguments& arguments) {
  const auto variable = environment_variable("ASSAY_ONLY_AFFECTED");
  if (!variable) return arguments.has("--only-affected");
  if (variable != "0" && variable != "1")
    throw Error("ASSAY_ONLY_AFFECTED is '{}'; set it to 1 or 0", abbreviate(printable(*variable), 40));
  return variable == "1";
}

void complete_workload(const Arguments& arguments, const Command& named, ProgramRequest& program) {
  WorkloadFacts& workload = program.shared.workload;
  const Command words = without_secrets(named, workload);
  workload.name =
      arguments.value("--name").value_or(workload.shell ? join(words, " ") : quote_shell_words(words));
  program.prefix_names = arguments.has("--name");
  if (workload.kind != WorkloadKind::command) return;
  const auto path = find_program(workload.main.command.at(0), workload.main.working_directory);
  if (path && !workload.shell && has_callables(*path)) {
    workload.kind = WorkloadKind::callable;
  } else if (program.filter) {
    throw Error("--filter selects benchmarks or callables; for a Google Benchmark binary add --gbench");
  }
}

}  // namespace assay
