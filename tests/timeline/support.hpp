#pragma once

#include <gmock/gmock.h>

#include <assay/timeline.hpp>
#include <atomic>

#include "evidence/base/files.hpp"
#include "evidence/base/temporary_folder.hpp"

namespace assay::timeline {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

// What `act` throws; empty if it does not.
inline std::string error_of(const std::function<void()>& act) {
  try {
    act();
  } catch (const std::exception& error) {
    return error.what();
  }
  return {};
}

// Clocks and memory that stand still until a test sets them.
struct FakeMachine {
  std::atomic<std::int64_t> now_ns = 1000;
  std::atomic<std::int64_t> process_cpu_ns = 0;
  std::atomic<std::int64_t> thread_cpu_ns = 0;
  std::atomic<std::int64_t> rss_kb = 500;

  Sources sources() {
    return {[this] { return now_ns.load(); }, [this] { return 1'700'000'000'000'000 + now_ns / 1000; },
            [this] { return process_cpu_ns.load(); }, [this] { return thread_cpu_ns.load(); },
            [this] {
              return Memory{9000, rss_kb};
            }};
  }
};

// Recording is on, with a fake machine; afterwards the process's list is as it was at the start.
class Recording : public testing::Test {
 protected:
  Recording() {
    options.sources = machine.sources();
    enable(options);
  }

  ~Recording() override {
    enable();
    disable();
    clear();
    clear_thread_tag();
  }

  std::string path(const char* name) const { return folder.path() / name; }

  FakeMachine machine;
  Options options;
  TemporaryFolder folder;
};

}  // namespace assay::timeline
