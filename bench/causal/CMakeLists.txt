# The workload on which causal profiling's cost is measured, and compared with Coz's.
add_executable(causal_load causal_load.cpp)
assay_own_code(causal_load)
target_compile_options(causal_load PRIVATE -O2 -g)
target_link_libraries(causal_load PRIVATE Assay::causal Threads::Threads)

# The ground-truth workloads as Coz needs them: with its own marks, DWARF 3 and frame pointers. It is built
# only when asked for, since it needs coz.h.
file(GLOB sources CONFIGURE_DEPENDS ../truth/*.cpp)
list(FILTER sources EXCLUDE REGEX "/digest[.]cpp$")
add_executable(truth_for_coz EXCLUDE_FROM_ALL ${sources})
add_library(truth_for_coz_digest SHARED EXCLUDE_FROM_ALL ../truth/digest.cpp)
foreach(target truth_for_coz truth_for_coz_digest)
  assay_own_code(${target})
  target_compile_options(${target} PRIVATE -O2 -fno-omit-frame-pointer)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endforeach()
target_compile_definitions(truth_for_coz PRIVATE TRUTH_FOR_COZ)
target_compile_options(truth_for_coz PRIVATE -gdwarf-3)
target_compile_options(truth_for_coz_digest PRIVATE -g0)
target_link_libraries(truth_for_coz PRIVATE truth_for_coz_digest assay_timeline Threads::Threads ${CMAKE_DL_LIBS})
