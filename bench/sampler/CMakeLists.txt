# The workloads on which the sampler's cost and accuracy are measured.
add_executable(sampler_workloads workloads.cpp)
assay_own_code(sampler_workloads)
target_compile_options(sampler_workloads PRIVATE -O2 -g -fomit-frame-pointer)
set_target_properties(sampler_workloads PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_link_libraries(sampler_workloads PRIVATE OpenSSL::Crypto ZLIB::ZLIB Threads::Threads)

add_executable(sampler_kernels callables.cpp kernels.cpp)
assay_own_code(sampler_kernels)
target_link_libraries(sampler_kernels PRIVATE Assay::callables OpenSSL::Crypto ZLIB::ZLIB)
