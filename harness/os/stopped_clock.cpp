#include "harness/os/stopped_clock.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"
#include "harness/guest/wire/clock.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/preload.hpp"

namespace assay {
namespace {

protocol::ClockPage* make_page(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0644));
  const int error = file ? ::posix_fallocate(file.get(), 0, sizeof(protocol::ClockPage)) : errno;
  if (error != 0) throw os_error("write " + path.string(), error);
  void* memory =
      ::mmap(nullptr, sizeof(protocol::ClockPage), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED) throw os_error("map " + path.string());
  return new (memory) protocol::ClockPage;
}

}  // namespace

StoppedClock::StoppedClock(fs::path file, Environment& environment)
    : file_(std::move(file)), page_(make_page(file_)) {
  static const fs::path library = companion_file("libassay_stopped_clock.so");
  add_preload(library, environment);
  environment[protocol::kClockPageVariable] = file_.string();
}

StoppedClock::~StoppedClock() {
  ::munmap(page_, sizeof *page_);
  ::unlink(file_.c_str());
}

void StoppedClock::stop() { page_->stopped_at_ns = read_clock(CLOCK_MONOTONIC); }

void StoppedClock::resume(std::int64_t skipped_ns) {
  const std::int64_t stopped_ns = read_clock(CLOCK_MONOTONIC) - page_->stopped_at_ns;
  page_->stopped_at_ns = protocol::ClockPage::kRunning;
  page_->lag_ns += std::max<std::int64_t>(stopped_ns - skipped_ns, 0);
}

}  // namespace assay
