#include "harness/workflow/suite/case_queue.hpp"

#include <algorithm>
#include <list>

#include "evidence/record/acceptances.hpp"
#include "harness/os/interrupt.hpp"

namespace assay {
namespace {

// The cases that one process has begun.
class BegunCases {
 public:
  BegunCases(Workspace& workspace, const CaseQueue& queue, const CaseEndListener& on_end)
      : workspace_(workspace), queue_(queue), on_end_(on_end) {}

  // With a deadline, a case that runs out of time waits for more.
  void begin(CaseRequest request, std::optional<Seconds> time, CaseEnd end) {
    not_begun_ = queue_.requests.size() - static_cast<std::size_t>(end.index) - 1;
    if (interrupt_signal() != 0) return on_end_(end, nullptr);
    if (!request.notes.keeps_anything()) request.notes = queue_.notes;
    CaseRun& run = undecided_.emplace_back(workspace_, as_part_of(queue_.run, request), end).run;
    try {
      run.measure(time);
    } catch (const CaseSkipped& skipped) {
      undecided_.pop_back();
      // A replay has only the original's comparison to repeat.
      const bool is_one_sided = request.workload.is_comparison() && !request.replay;
      if (is_one_sided && skipped.arm == Arm::reference) return begin_alone(std::move(request), time, end);
      return on_end_({end.index, is_one_sided ? CaseFate::removed : CaseFate::skipped}, nullptr);
    } catch (const Error& error) {
      workspace_.stop_arms();
      undecided_.pop_back();
      end.refusal = error.what();
      return on_end_(end, nullptr);
    }
    if (!queue_.deadline || !run.is_out_of_time()) store(std::prev(undecided_.end()));
  }

  // Shares what is left among the undecided cases, again and again, since each one that decides frees time.
  // A case's time does not count its waiting, and at worst it waits for every other process.
  void resume_until(Clock::time_point deadline) {
    constexpr Seconds kLeastWorthwhile{0.02};
    for (bool made_progress = true; made_progress && !undecided_.empty();) {
      made_progress = false;
      const Seconds share = Seconds(deadline - Clock::now()) / (undecided_.size() * queue_.processes);
      for (auto begun = undecided_.begin();
           begun != undecided_.end() && Clock::now() < deadline && interrupt_signal() == 0;) {
        CaseRun& run = begun->run;
        const Seconds before = run.time_spent();
        run.measure(before + std::max(share, kLeastWorthwhile));
        made_progress |= run.time_spent() - before >= kLeastWorthwhile;
        begun = run.is_out_of_time() ? std::next(begun) : store(begun);
      }
    }
  }

  void store_all() {
    while (!undecided_.empty()) store(undecided_.begin());
  }

 private:
  struct Begun {
    Begun(Workspace& workspace, CaseRequest request, CaseEnd so_far)
        : run(workspace, std::move(request)), end(std::move(so_far)) {}

    CaseRun run;
    CaseEnd end;
  };

  // The baseline skips the case. If the candidate does not, the case is new, and its budgets hold for it.
  void begin_alone(CaseRequest request, std::optional<Seconds> time, CaseEnd end) {
    request.workload.baseline = {};
    request.plan.profile = request.plan.profile.value_or(ProfileKind::none);
    end.is_added = true;
    begin(std::move(request), time, std::move(end));
  }

  // Explaining a change takes no more than an equal share of the time left, and leaves one for storing.
  std::optional<Seconds> spare_time() const {
    constexpr Seconds kLeastWorthwhile{0.1};
    if (!queue_.deadline) return std::nullopt;
    const Seconds share = Seconds(*queue_.deadline - Clock::now()) / (not_begun_ + undecided_.size() + 1);
    return share < kLeastWorthwhile ? Seconds{} : share;
  }

  std::list<Begun>::iterator store(std::list<Begun>::iterator begun) {
    const Evidence evidence = store_evidence(begun->run.finish(spare_time()), queue_.run.out);
    begun->end.fate = CaseFate::stored;
    begun->end.folder = evidence.folder.filename();
    on_end_(begun->end, &evidence);
    return undecided_.erase(begun);
  }

  Workspace& workspace_;
  const CaseQueue& queue_;
  const CaseEndListener& on_end_;
  std::list<Begun> undecided_;
  std::size_t not_begun_ = 0;
};

// With a deadline, each case at first gets half of an equal share, which decides the clear ones.
std::optional<Seconds> first_time_of(const CaseQueue& queue, std::size_t index) {
  if (queue.deadline) {
    const std::size_t unfinished = queue.requests.size() - index + queue.processes - 1;
    return Seconds(*queue.deadline - Clock::now()) / (2.0 * unfinished);
  }
  const auto own_s = queue.requests[index]->plan.time_s;
  return own_s ? std::optional(Seconds(*own_s)) : std::nullopt;
}

}  // namespace

CaseRequest as_part_of(const OpenRun& run, CaseRequest request) {
  request.run_id = run.listing.run_id;
  request.suite_size = std::max(request.suite_size, run.suite_size);
  if (const auto& review = run.listing.review; review && request.workload.is_comparison())
    request.plan.acceptance = acceptance_for(record_name(request), request.plan, review->acceptances);
  return request;
}

void measure_queued(Workspace& workspace, const CaseQueue& queue,
                    const std::function<std::optional<std::size_t>()>& take_next,
                    const CaseEndListener& on_end) {
  BegunCases cases(workspace, queue, on_end);
  while (const auto index = take_next())
    cases.begin(*queue.requests[*index], first_time_of(queue, *index), {static_cast<std::int64_t>(*index)});
  if (queue.deadline) cases.resume_until(*queue.deadline);
  cases.store_all();
}

}  // namespace assay
