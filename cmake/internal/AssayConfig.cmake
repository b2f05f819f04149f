# Installed beside the modules, where find_package(Assay) reads it.
include("${CMAKE_CURRENT_LIST_DIR}/AssayStandIns.cmake")
if(COMMAND _assay_define_stand_ins)
  return()
endif()
include(CMakeFindDependencyMacro)

# Only Assay::timeline needs it, and a project that registers commands alone may have no compiler.
if(CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED)
  find_dependency(Threads)
endif()

# Another folder of the project may have embedded Assay.
if(NOT TARGET Assay::assay)
  include("${CMAKE_CURRENT_LIST_DIR}/AssayTargets.cmake")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Assay.cmake")
