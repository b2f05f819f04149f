#include "harness/guest/client/libraries/benchmark_loops.hpp"

#include <algorithm>
#include <cstdlib>

#include "harness/guest/client/libraries/journal.hpp"

namespace assay::client {
namespace {

std::uint64_t fnv1a_hash(std::string_view text) {
  std::uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const unsigned char byte : text) hash = (hash ^ byte) * 0x100'0000'01b3;
  return hash;
}

}  // namespace

constinit BenchmarkLoops benchmark_loops;

void BenchmarkLoops::begin(std::string_view identity, const library::OwnRun& own,
                           std::int64_t unreached_bodies) {
  const library::Request& request = *runner_request();
  const std::uint64_t key = fnv1a_hash(identity);
  write_to_journal({.key = key, .own = own, .unreached_bodies = unreached_bodies},
                   own.library == library::Library::nanobench ? identity : std::string_view());

  const bool is_selected = key == request.key && ++occurrences_ == request.occurrence;
  role_ = request.as_written != 0 ? Role::as_written : Role::ordered;
  if (!is_selected) role_ = Role::sibling;
  own_ = own;
  schedule_ = OwnSchedule(own);
  sibling_ns_ = occurrences_ < request.occurrence ? request.earlier_sibling_ns : request.later_sibling_ns;
  began_ns_ = read_clock(CLOCK_MONOTONIC);
  loop_ = {};
  if (!is_selected) return;
  channel_ = Channel::claim();
  if (!channel_.under_runner()) give_up("the benchmark runs in more than one process");
  probe_ = ProbeMarks::find();
}

std::int64_t BenchmarkLoops::next() {
  if (loop_.calls > 0 && stretches_ == 0) {
    if (role_ != Role::sibling) give_up("the benchmark never called meter.measure()");
    return 0;
  }
  stretches_ = 0;
  if (role_ == Role::sibling) {
    loop_ = next_of_sibling();
    return loop_.calls;
  }
  loop_ = role_ == Role::as_written ? next_as_written() : next_ordered();
  if (loop_.calls == 0) end_selected();
  counted_ = counted_in_loop();
  return loop_.calls;
}

Loop BenchmarkLoops::next_of_sibling() {
  if (sibling_ns_ == library::kNoCall) return {};
  const std::int64_t calls = schedule_.next(loop_.calls, loop_ns_).calls;
  if (sibling_ns_ == library::kNoLimit) return {calls};
  if (loop_.calls == 0) return {1};
  const std::int64_t left_ns = began_ns_ + sibling_ns_ - read_clock(CLOCK_MONOTONIC);
  const double affordable = static_cast<double>(left_ns) * loop_.calls / std::max<std::int64_t>(loop_ns_, 1);
  return {static_cast<std::int64_t>(std::clamp<double>(affordable, 0, calls))};
}

// What comes before the loops that count is set-up, and runs alone.
Loop BenchmarkLoops::next_as_written() {
  const Loop loop = schedule_.next(loop_.calls, loop_ns_);
  if (loop.calls == 0) {
    report_and_wait(clock_.end_turn());
  } else if (loop.timing != Loop::Timing::none && !is_in_turn_) {
    report_and_wait({});
    order_.is_warm_up = 0;
    is_in_turn_ = true;
  }
  return loop;
}

// The first call often fills a table, and the libraries leave it out too.
Loop BenchmarkLoops::next_ordered() {
  if (loop_.calls == 0) return {1};
  const bool begins_turn = calls_left_ <= 0;
  if (begins_turn) {
    report_and_wait(is_in_turn_ ? clock_.end_turn() : protocol::Report{});
    if (order_.action != protocol::Action::turn) return {};
    is_in_turn_ = true;
    calls_left_ = order_.calls;
  }
  const std::int64_t calls = std::min(calls_left_, order_.batch_size);
  calls_left_ -= calls;
  return {calls, begins_turn ? Loop::Timing::anew : Loop::Timing::further};
}

void BenchmarkLoops::report_and_wait(const protocol::Report& report) {
  protocol::Report full = report;
  full.abilities = TurnClock::abilities();
  channel_.send(full);
  order_ = channel_.receive();
}

void BenchmarkLoops::end_selected() {
  write_to_journal({library::Event::ended_selected});
  if (runner_request()->exits_early != 0) std::exit(EXIT_SUCCESS);  // a probe's destructors have to run
}

// A batch need not be a whole number, so the fractions are carried on.
std::int64_t BenchmarkLoops::counted_in_loop() {
  if (!own_.counts_operations() || loop_.timing == Loop::Timing::none) return loop_.calls;
  constexpr double kMostOperations = 1e18;
  uncounted_operations_ = std::min(uncounted_operations_ + own_.batch * loop_.calls, kMostOperations);
  const auto operations = static_cast<std::int64_t>(uncounted_operations_);
  uncounted_operations_ -= operations;
  return operations;
}

void BenchmarkLoops::start() {
  ++stretches_;
  if (loop_.timing == Loop::Timing::none) {
    started_ns_ = read_clock(CLOCK_MONOTONIC);
    return;
  }
  if (stretches_ > 1) {
    clock_ = clock_before_loop_;
  } else {
    if (loop_.timing == Loop::Timing::anew) clock_.begin_turn(order_, probe_);
    clock_before_loop_ = clock_;
  }
  clock_.start();
}

void BenchmarkLoops::stop() {
  loop_ns_ =
      loop_.timing == Loop::Timing::none ? read_clock(CLOCK_MONOTONIC) - started_ns_ : clock_.stop(counted_);
}

}  // namespace assay::client
