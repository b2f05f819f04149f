// The runner's side of the probe: traces, names, rates and the doctor's advice.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "evidence/base/temporary_folder.hpp"
#include "evidence/sections/cpu/attribution.hpp"
#include "harness/guest/wire/sampler_settings.hpp"
#include "harness/os/tool.hpp"
#include "harness/profilers/attachment.hpp"
#include "harness/profilers/cpu/cpu_samples.hpp"
#include "harness/profilers/cpu/sampler_choice.hpp"
#include "harness/profilers/symbols/demangle.hpp"
#include "harness/profilers/symbols/function_name.hpp"
#include "harness/profilers/trace_file.hpp"
#include "harness/workflow/doctor/examination.hpp"

namespace assay {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

// Runs one scenario of the stacks program under the probe.
class Traces : public testing::Test {
 protected:
  void run(const std::string& scenario, const Environment& overrides = {}) {
    ToolOptions options;
    request_probe({"cpu", PROBE_LIBRARY, Attachment::preloaded, sampler_.timed_part_only}, folder_.path(),
                  options.environment);
    options.environment[probe::kTraceBytesVariable] = "65536";
    for (const auto& [name, value] : overrides) options.environment[name] = value;
    const ToolResult result = run_tool({STACKS_PROGRAM, scenario}, options);
    ASSERT_TRUE(result.ok()) << result.err;
  }

  CpuProfile profile(const Process& process = {}) const {
    CpuSamples samples(sampler_);
    samples.add_process(folder_.path(), process);
    return samples.profile();
  }

  SamplerFacts sampler_;
  TemporaryFolder folder_;
};

TEST_F(Traces, OnlyTheTimedPartCountsOnEveryThread) {
  sampler_.timed_part_only = true;
  run("timed");
  const CpuProfile timed = profile({.turns = {{.calls = 7, .wall_ns = 5000, .cpu_ns = 4000}}});
  std::vector<std::string> functions;
  for (const AttributionRow& row : attribute(timed, kNewestEdition)) functions.push_back(row.symbol);
  EXPECT_THAT(functions, testing::IsSupersetOf({"thread_work", "one_quarter"}));
  EXPECT_THAT(functions, testing::Not(testing::Contains("untimed_work")));
  const ProcessSamples& samples = timed.processes.at(0);
  EXPECT_EQ(samples.calls, 7);
  EXPECT_GT(samples.outside_timed_part, 0);
  EXPECT_EQ(std::accumulate(samples.weights.begin(), samples.weights.end(), std::int64_t{0}), 4000);
}

TEST_F(Traces, AFullTraceCountsWhatItLoses) {
  run("bottomless", {{probe::kTraceBytesVariable, "12288"}});
  EXPECT_GT(profile().processes.at(0).lost_to_full_trace, 0);
}

TEST_F(Traces, TheProbeIdlesUnlessAskedInItsOwnProtocol) {
  run("split", {{probe::kToolVariable, ""}});
  EXPECT_TRUE(fs::is_empty(folder_.path()));
  run("split", {{probe::kVersionVariable, "99"}});
  EXPECT_EQ(profile().processes.at(0).images, 0);

  const fs::path path = TraceFile::list(folder_.path()).at(0);
  std::string bytes = read_file(path);
  bytes[offsetof(probe::TraceHeader, version)] = 99;
  write_file_atomically(path, bytes);
  EXPECT_THAT([this] { profile(); }, ThrowsMessage<Error>(HasSubstr("speaks protocol 99")));
}

TEST_F(Traces, ADamagedTraceIsReadOrRefusedButNeverCrashes) {
  run("recursion");
  const fs::path path = TraceFile::list(folder_.path()).at(0);
  const std::string whole = read_file(path).substr(0, TraceFile(path).header().used);
  std::vector<std::size_t> filled;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (whole[at] != 0) filled.push_back(at);
  }
  std::mt19937_64 random(1);
  int refused = 0;
  constexpr int kRounds = 200;
  for (int round = 0; round < kRounds; ++round) {
    std::string bytes = whole.substr(0, round % 4 == 0 ? random() % whole.size() : whole.size());
    for (int change = 0; change < 10 && round % 4 != 0; ++change)
      bytes[filled[random() % filled.size()]] = static_cast<char>(random());
    write_file_atomically(path, bytes);
    try {
      CpuSamples(sampler_).add_process(folder_.path(), {});
    } catch (const Error&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, kRounds);
}

TEST(StackNamer, LeavesAChangedOrMissingFileUnnamed) {
  StackNamer namer;
  namer.add_stack({{{namer.add_module(STACKS_PROGRAM, "0123"), 0x1234},
                    {namer.add_module("/gone/lib.so", ""), 0x10},
                    {}}});
  CallStacks named;
  namer.name_stacks(named);
  ASSERT_EQ(named.frames.size(), 3);
  EXPECT_EQ(named.frames[0].function, "stacks+0x1234");
  EXPECT_EQ(named.frames[1].function, "lib.so+0x10");
  EXPECT_EQ(named.frames[2].function, "[generated code]");
  EXPECT_EQ(named.modules[0].symbols, NameSource::none);
}

TEST(FunctionName, KeepsScopesAndTemplateArgumentsOnly) {
  EXPECT_EQ(function_name("deflate_slow.part.0.cold"), "deflate_slow");
  EXPECT_EQ(function_name("memcpy@@GLIBC_2.14"), "memcpy");
  EXPECT_EQ(function_name("_ZNK3zip6Writer4sizeEv.isra.0"), "zip::Writer::size");
  EXPECT_EQ(function_name("_ZN12_GLOBAL__N_14workEPFviE"), "(anonymous namespace)::work");
  EXPECT_EQ(function_name("_Z3maxIjERKT_S2_S2_"), "max<unsigned int>");
  EXPECT_EQ(function_name("_Z4nameB5cxx11v"), "name");
  EXPECT_EQ(function_name("_ZZ4mainENKUlvE_clEv"), "main::{lambda()#1}::operator()");
  EXPECT_EQ(function_name("_ZltIiEbRK1AIT_ES4_"), "operator< <int>");
  EXPECT_EQ(function_name("_Znwm"), "operator new");
  EXPECT_EQ(function_name("_Zbroken"), "_Zbroken");
}

TEST(FunctionName, IsDemangledUpToTheLimit) {
  for (const std::size_t size : {std::size_t{1024}, std::size_t{1254}, longest_demangled_symbol()}) {
    const std::string name(size - 3 - std::to_string(size).size(), 'f');
    const std::string symbol = fmt::format("_Z{}{}i", name.size(), name);
    ASSERT_EQ(symbol.size(), size);
    EXPECT_EQ(function_name(symbol) + function_parameters(symbol), name + "(int)");
  }
  const std::string beyond = "_Z1f" + std::string(longest_demangled_symbol(), 'i');
  EXPECT_EQ(function_name(beyond), beyond);
}

TEST(FunctionName, StaysMangledIfItNestsOrRepeatsWithoutEnd) {
  const std::string nested = "_Z1f" + std::string(longest_demangled_symbol() - 5, 'P') + "i";
  EXPECT_EQ(function_name(nested), nested);
  // Each parameter is a pair of the one before, which it names by a back-reference.
  std::string doubling = "_Z1200" + std::string(1200, 'f') + "1AIiiE";
  for (const char earlier : std::string_view("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
    doubling += fmt::format("S_IS{0}_S{0}_E", earlier);
  EXPECT_THAT(demangle(doubling.substr(0, 1222)),
              testing::EndsWith("(A<int, int>, A<A<int, int>, A<int, int> >)"));
  EXPECT_EQ(function_name(doubling), doubling);
}

TEST(FunctionName, ItsParametersComeWithTheirQualifiers) {
  EXPECT_EQ(function_parameters("_ZNK1A4loadEPKci.cold"), "(char const*, int) const");
  EXPECT_EQ(function_parameters("_Z4callPFviE"), "(void (*)(int))");
  EXPECT_EQ(function_parameters("malloc"), "");
}

TEST(SamplerChoice, TheDefaultRateCostsTwoPercentUpTo4kHz) {
  EXPECT_EQ(affordable_rate_hz(50'000), 400);
  EXPECT_EQ(affordable_rate_hz(10'000), 2000);
  EXPECT_EQ(affordable_rate_hz(1'000), 4000);
}

TEST(SamplerChoice, ARefusalNamesItsCause) {
  EXPECT_THAT(explain_perf_error(SampledEvent::context_switches, EACCES, 2).remedy,
              HasSubstr("perf_event_paranoid=1"));
  EXPECT_THAT(explain_perf_error(SampledEvent::cpu_time, EACCES, 3).remedy,
              HasSubstr("perf_event_paranoid=2"));
  EXPECT_THAT(explain_perf_error(SampledEvent::cpu_time, EPERM, 2).cause, HasSubstr("container"));
  EXPECT_THAT(explain_perf_error(SampledEvent::cycles, ENOENT, 2).cause, HasSubstr("no such counter"));
}

TEST(SamplerSupport, AnEventIsTriedAtTheRateThatItIsGiven) {
  const auto highest = highest_event_rate_hz();
  if (!highest || try_perf_event(SampledEvent::page_faults).refusal) GTEST_SKIP() << "no perf events here";
  const auto refusal = try_perf_event(SampledEvent::page_faults, std::llround(*highest) + 1).refusal;
  ASSERT_TRUE(refusal);
  EXPECT_THAT(refusal->cause, HasSubstr("perf_event_max_sample_rate"));
}

TEST(Doctor, AdvisesOnlyOnWhatItFound) {
  Examination examination;
  examination.engines = {{SamplerEngine::timer}};
  EXPECT_THAT(describe_examination(examination), HasSubstr("What to change\n  Nothing."));
  examination.host.governor = "powersave";
  examination.host.other_load_percent = LoadRange{50, 40, 60};
  const Refusal refusal{"no counters", "Get some."};
  examination.events = {{SampledEvent::cycles, {refusal}}, {SampledEvent::instructions, {refusal}}};
  EXPECT_THAT(advice_for(examination), testing::ElementsAre(HasSubstr("other work"), HasSubstr("cpupower"),
                                                            "For cycles, instructions: Get some."));
  EXPECT_TRUE(can_profile(examination));
  examination.probe_refusal = refusal;
  EXPECT_FALSE(can_profile(examination));
}

}  // namespace
}  // namespace assay
