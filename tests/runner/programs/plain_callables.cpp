// Each kind of result that a call may have.

#include <assay/workload.hpp>
#include <memory>
#include <string>

ASSAY_WORKLOAD("value", workload) {
  workload.measure([] { return std::string(100, 'x'); }, [](const auto& text) { return text.size() == 100; });
}

ASSAY_WORKLOAD("move-only", workload) {
  workload.measure([] { return std::make_unique<int>(7); }, [](const auto& number) { return *number == 7; });
}

ASSAY_WORKLOAD("reference", workload) {
  const std::string text = "kept";
  workload.measure([&]() -> const std::string& { return text; },
                   [&](const std::string& result) { return &result == &text; });
}

ASSAY_WORKLOAD("nothing; \"quoted\" ü\n", workload) {
  bool was_called = false;
  workload.measure([&] { was_called = true; }, [&] { return was_called; });
}
