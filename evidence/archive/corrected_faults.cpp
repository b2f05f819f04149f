#include "evidence/archive/corrected_faults.hpp"

#include <algorithm>

#include "evidence/gate/assessment.hpp"
#include "evidence/gate/budget.hpp"
#include "evidence/gate/slow_mode.hpp"

namespace assay {
namespace {

struct CorrectedFault {
  int last_edition;  // that has it
  bool (*could_touch)(const Record& record, const Observations& observations);
  std::string_view note;
};

bool passes_comparison(const Record& record) {
  return record.comparison && record.comparison->assessment == Verdict::pass;
}

bool rests_on_restarts(const Record& record, const Observations& /*observations*/) {
  return record.workload.kind != WorkloadKind::command && record.verdict != Verdict::measured;
}

bool has_slow_mode(const Record& record, const Observations& observations) {
  return passes_comparison(record) && open_slow_mode(observations, kNewestEdition, *record.comparison);
}

bool fails_a_later_check(const Record& record, const Observations& observations) {
  return record.comparison && record.comparison->assessment != Verdict::inconclusive &&
         validity_problem(observations, kNewestEdition, record.comparison->pairing) &&
         !validity_problem(observations, edition_named(record.methods), record.comparison->pairing);
}

bool has_misread_budget(const Record& record, const Observations& observations) {
  Edition later = kNewestEdition;
  later.former.restarted_loops_are_trusted = true;  // that fault has its own note
  return !std::ranges::equal(record.budgets, assess_budgets(observations, later), {},
                             &BudgetResult::assessment, &BudgetResult::assessment);
}

bool passes_on_built_baseline(const Record& record, const Observations& /*observations*/) {
  return passes_comparison(record) && record.identity.against;
}

bool passes_on_heap(const Record& record, const Observations& observations) {
  return record.verdict == Verdict::pass && observations.plan.gates_on(MetricKind::heap);
}

bool rests_on_hardware_counts(const Record& /*record*/, const Observations& observations) {
  return observations.experiment()->instruction_counter.value_or("valgrind") != "valgrind";
}

constexpr std::array kCorrectedFaults{
    CorrectedFault{1, rests_on_restarts,
                   "Only the first calls of a benchmark's or callable's loop were timed. If later calls do "
                   "other work, the verdict may be wrong either way."},
    CorrectedFault{1, has_slow_mode,
                   "It passed although some of the candidate's processes were much slower than the others."},
    CorrectedFault{1, fails_a_later_check,
                   "Its solo runs contradict the paired ratio, or do not say whether other threads worked. "
                   "Neither was checked."},
    CorrectedFault{1, has_misread_budget,
                   "A budget was judged by the typical process or by batch means. As a true mean, peak or "
                   "percentile it gets another verdict."},
    CorrectedFault{1, passes_on_built_baseline,
                   "The baseline was not checked for files of the candidate, so a change in a package that "
                   "CMake found may have been in both arms."},
    CorrectedFault{1, passes_on_heap,
                   "Calls of an allocator's own functions, such as mi_malloc, were not counted."},
    CorrectedFault{1, rests_on_hardware_counts,
                   "On a CPU with two kinds of core, instructions were counted on one kind only."},
};

}  // namespace

std::vector<std::string_view> corrected_faults_of(const Record& record, const Observations& observations) {
  std::vector<std::string_view> notes;
  if (record.verdict == Verdict::failed || record.imported) return notes;
  for (const CorrectedFault& fault : kCorrectedFaults) {
    if (edition_named(record.methods).number <= fault.last_edition && fault.could_touch(record, observations))
      notes.push_back(fault.note);
  }
  return notes;
}

}  // namespace assay
