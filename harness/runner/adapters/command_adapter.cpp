#include "harness/runner/adapters/adapter.hpp"

namespace assay {
namespace {

// A command is one case, timed whole, and needs no telling.
class CommandAdapter final : public Adapter {
 public:
  explicit CommandAdapter(const WorkloadFacts& workload) : workload_(workload) {}

  std::vector<ListedCase> list_cases(ArmRunner& /*runner*/,
                                     const std::optional<std::string>& /*filter*/) override {
    return {{workload_.name, workload_.description.value_or("")}};
  }
  Calibration calibrate(ArmRunners& runners, std::span<const Arm> arms,
                        bool /*needs_fixed_counts*/) override {
    for (const Arm arm : arms) {
      const auto& test = workload_.test_of(arm);
      if (test && test->may_skip() && skips_itself(runners[arm])) throw CaseSkipped(arm);
    }
    return {};
  }
  bool run_uncalibrated(ArmRunner& runner) override {
    run_trial(runner, runner.launch());
    return true;
  }
  void configure(Launch& /*launch*/, const Shape& /*shape*/, const ArmRunner& /*runner*/) const override {}
  void collect(ArmRunner& /*runner*/, const Shape& /*shape*/, Process& /*process*/) const override {}

 private:
  static bool skips_itself(ArmRunner& runner) {
    try {
      run_listing(runner, runner.launch());
    } catch (const WorkloadFailure&) {
      if (!runner.has_skipped()) throw;
    }
    return runner.has_skipped();
  }

  const WorkloadFacts& workload_;
};

}  // namespace

std::unique_ptr<Adapter> make_command_adapter(const WorkloadFacts& workload) {
  return std::make_unique<CommandAdapter>(workload);
}

}  // namespace assay
