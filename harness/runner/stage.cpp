#include "harness/runner/stage.hpp"

#include "evidence/support/error.hpp"
#include "harness/process/interrupt.hpp"

namespace assay {

Stage::Stage() : scratch_{fs::absolute(folder_.path() / "a"), fs::absolute(folder_.path() / "b")} {
  for (const Arm arm : kArms) {
    clear_folder(scratch(arm));
    clear_folder(results(arm));
  }
}

void Stage::serve_once(bool interruptible) {
  if (interruptible && interrupt_signal() != 0) throw Interrupted{};
  watched_.clear();
  Clock::duration patience = std::chrono::minutes(1);
  for (const Slot& each : slots_) {
    each.watch(watched_);
    if (each.running()) patience = std::min(patience, each.deadline() - Clock::now());
  }
  watched_.push_back({interruptible ? interrupt_descriptor() : -1, POLLIN, 0});
  const auto milliseconds =
      std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(patience).count(), 0);
  if (::poll(watched_.data(), watched_.size(), static_cast<int>(milliseconds)) < 0 && errno != EINTR) {
    throw os_error("wait for the workload");
  }
  for (std::size_t i = 0; i < slots_.size(); ++i) slots_[i].serve(&watched_[i * Slot::kWatched]);
}

void Stage::await_exit(const Slot& slot, bool interruptible) {
  while (slot.running()) serve_once(interruptible);
}

std::optional<protocol::Report> Stage::await_report(Slot& slot, std::vector<std::int64_t>& batches_ns) {
  for (;;) {
    if (auto report = slot.take_report(batches_ns)) return report;
    if (!slot.running()) return std::nullopt;
    serve_once(true);
  }
}

void clear_folder(const fs::path& folder) {
  std::error_code error;
  if (fs::is_empty(folder, error) && !error) return;
  fs::remove_all(folder, error);
  fs::create_directory(folder, error);
  if (error) throw os_error("make the folder " + folder.string(), error.value());
}

}  // namespace assay
