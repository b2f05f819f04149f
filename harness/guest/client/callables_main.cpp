#include <assay/workload.hpp>

[[gnu::visibility("default")]] int main(int argc, char** argv) { return assay::run_workloads(argc, argv); }
