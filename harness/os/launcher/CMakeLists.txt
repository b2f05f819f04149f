# A tiny program that starts a workload, times it, and ends whatever it leaves behind.

add_library(assay_launcher_messages INTERFACE)

add_executable(assay_launcher main.cpp descendants.cpp)
assay_own_code(assay_launcher)
target_link_libraries(assay_launcher PRIVATE assay_spawn assay_wire)
set_target_properties(assay_launcher PROPERTIES OUTPUT_NAME assay-launcher)
assay_companion(assay_launcher)

# Without shared libraries the launcher holds less memory than almost any program that it starts.
include(CheckLinkerFlag)
set(CMAKE_REQUIRED_QUIET ON)
check_linker_flag(CXX -static ASSAY_CAN_LINK_STATICALLY)
if(ASSAY_CAN_LINK_STATICALLY)
  target_link_options(assay_launcher PRIVATE -static LINKER:--gc-sections)
endif()
