# A project of its own. ci/demo commits it to a new repository, applies slowdown.patch, and gates the change.
cmake_minimum_required(VERSION 3.22)
project(Packets LANGUAGES CXX)
find_package(Assay REQUIRED)
enable_testing()

add_executable(packet_perf packet_perf.cpp)
assay_add_callables(packet_perf MAX_SLOWDOWN 2%)
