# For <assay/causal.hpp>, which needs no library of ours.
add_library(assay_causal_marks INTERFACE)
add_library(Assay::causal ALIAS assay_causal_marks)
set_target_properties(assay_causal_marks PROPERTIES EXPORT_NAME causal)
target_include_directories(assay_causal_marks INTERFACE "$<BUILD_INTERFACE:${Assay_SOURCE_DIR}/harness/include>")
target_compile_features(assay_causal_marks INTERFACE cxx_std_17)
target_link_libraries(assay_causal_marks INTERFACE ${CMAKE_DL_LIBS})
