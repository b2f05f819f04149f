#include <assay/workload.hpp>
#include <cstdio>

ASSAY_WORKLOAD("sum", workload) {
  workload.calls(300).measure([] { return 2 + 2; }, [](int sum) { return sum == 4; });
}

ASSAY_WORKLOAD(R"(odd ;[ "\ ${x} $<1:y> # é ]] @z@)", workload) {
  workload.calls(10).measure([] { return 1; });
}

ASSAY_WORKLOAD("wrong", workload) {
  workload.calls(10).measure([] { return 2 + 2; }, [](int sum) { return sum == 5; });
}

int main(int argc, char** argv) {
  std::puts("A banner, which is not a case");
  return assay::run_workloads(argc, argv);
}
