#pragma once

// Callables: functions that Assay times call by call.
//
//   ASSAY_WORKLOAD("sort/1000", workload) {
//     const std::vector<int> input = shuffled(1000);                // set-up: once, untimed
//     workload.measure([&] { return sorted(input); },               // timed
//                      [](const auto& output) { return std::is_sorted(output.begin(), output.end()); });
//   }
//
// Register the target with assay_add_callables(), which also supplies main(). Run by itself, the program
// times each case briefly, which is handy under a debugger. Nothing here is thread-safe.

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace assay {

// Makes the compiler compute `value`, and forget what it knows about memory.
template <class T>
inline void keep(T&& value) {
#if defined(__GNUC__) || defined(__clang__)
  asm volatile("" : : "r"(std::addressof(value)) : "memory");
#else
  [[maybe_unused]] auto* volatile address = std::addressof(value);
#endif
}

namespace detail {

// Decides how many calls to make, and times them.
class CallTimer {
 public:
  // How many calls the next batch has; 0 when there is none.
  virtual std::size_t next_batch() = 0;
  virtual void start() = 0;
  virtual void stop() = 0;
  virtual void count_failures(std::size_t calls) = 0;

  std::int64_t calls_per_process = 0;
  bool has_check = false;
  bool was_used = false;

 protected:
  ~CallTimer() = default;
};

}  // namespace detail

class Workload {
 public:
  explicit Workload(detail::CallTimer& timer) : timer_(timer) {}

  // Makes exactly this many calls in each process, all of them timed. By default Assay chooses.
  Workload& calls(std::int64_t count) {
    timer_.calls_per_process = count;
    return *this;
  }

  // Times `call` over and over; use it once in each workload. Calls shorter than 2 µs are timed in batches.
  // What `call` returns is computed in the timed part and destroyed outside it.
  template <class Call>
  void measure(Call&& call) {
    run(call, [](const auto&... /*result*/) { return true; });
  }

  // Also gives each result to `check`, untimed. A false fails the case. If `call` returns nothing, `check`
  // takes nothing and speaks for the whole batch before it.
  template <class Call, class Check>
  void measure(Call&& call, Check&& check) {
    timer_.has_check = true;
    run(call, check);
  }

 private:
  template <class Call, class Check>
  void run(Call& call, Check&& check) {
    using Result = decltype(call());
    if constexpr (std::is_void_v<Result>) {
      run_without_results(call, check);
    } else if constexpr (std::is_lvalue_reference_v<Result>) {
      auto call_for_address = [&] { return std::addressof(call()); };
      run(call_for_address, [&](auto* result) { return check(*result); });
    } else {
      run_with_results<std::decay_t<Result>>(call, check);
    }
  }

  template <class Call, class Check>
  void run_without_results(Call& call, Check& check) {
    while (const std::size_t count = timer_.next_batch()) {
      timer_.start();
      for (std::size_t i = 0; i < count; ++i) {
        keep(call);
        call();
      }
      timer_.stop();
      if (!check()) timer_.count_failures(count);
    }
  }

  template <class Result, class Call, class Check>
  void run_with_results(Call& call, Check& check) {
    std::vector<std::optional<Result>> results;
    while (const std::size_t count = timer_.next_batch()) {
      if (results.size() != count) results = std::vector<std::optional<Result>>(count);
      timer_.start();
      for (auto& result : results) {
        keep(call);
        keep(result.emplace(call()));
      }
      timer_.stop();
      for (auto& result : results) {
        if (!check(*result)) timer_.count_failures(1);
        result.reset();
      }
    }
  }

  detail::CallTimer& timer_;
};

// Registers a case; for those made in a loop. Call it before `run_workloads`. Names must be unique.
bool add_workload(std::string name, std::function<void(Workload&)> body, std::string description = {});

// The body of main(), for a program that has its own.
int run_workloads(int argc, char** argv);

}  // namespace assay

// Defines a case called `name`. The block that follows gets an assay::Workload& called `parameter`.
#define ASSAY_WORKLOAD(name, parameter) ASSAY_DETAIL_WORKLOAD(name, parameter, __COUNTER__)

#define ASSAY_DETAIL_WORKLOAD(name, parameter, number) ASSAY_DETAIL_WORKLOAD_NUMBERED(name, parameter, number)
#define ASSAY_DETAIL_WORKLOAD_NUMBERED(name, parameter, number) \
  static void assay_workload_##number(::assay::Workload&);      \
  [[maybe_unused]] static const bool assay_added_##number =     \
      ::assay::add_workload(name, assay_workload_##number);     \
  static void assay_workload_##number(::assay::Workload&(parameter))
