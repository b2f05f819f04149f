# The project of the tutorial: a small compressor with benchmarks. It knows nothing of Assay.
cmake_minimum_required(VERSION 3.22)
project(Codec LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(benchmark REQUIRED)

add_library(codec codec.cpp)

add_executable(codec_bench codec_bench.cpp)
target_link_libraries(codec_bench PRIVATE codec benchmark::benchmark_main)

add_executable(zipper zipper.cpp)
target_link_libraries(zipper PRIVATE codec)
