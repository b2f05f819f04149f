# Built as a user's program would be: C++17, against the public headers alone.
function(assay_timeline_program name source)
  add_executable(${name} ${source})
  set_target_properties(${name} PROPERTIES CXX_STANDARD 17 CXX_EXTENSIONS OFF)
  target_compile_options(${name} PRIVATE -O2 -Wall -Wextra -Wshadow $<$<BOOL:${ASSAY_WERROR}>:-Werror>)
  target_link_libraries(${name} PRIVATE Assay::timeline)
endfunction()

assay_timeline_program(timeline_offload offload.cpp)
assay_timeline_program(timeline_costs costs.cpp)

option(ASSAY_BUILD_CUDA_EXAMPLE "Build the timeline's CUDA example; needs nvcc" OFF)
if(ASSAY_BUILD_CUDA_EXAMPLE)
  enable_language(CUDA)
  add_executable(timeline_offload_cuda offload_cuda.cu)
  set_target_properties(timeline_offload_cuda PROPERTIES CUDA_STANDARD 17)
  target_link_libraries(timeline_offload_cuda PRIVATE Assay::timeline)
endif()
