#include <assay/workload.hpp>

int main(int argc, char** argv) { return assay::run_workloads(argc, argv); }
