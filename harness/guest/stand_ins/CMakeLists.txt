# What Assay's libraries are on systems other than Linux, where they measure nothing. Projects compile these themselves.

# cmake/AssayStandIns.cmake names the same files.
install(FILES callables.cpp callables_main.cpp timeline.cpp ../timeline/index_pattern.cpp ../timeline/sample.cpp
        DESTINATION lib/cmake/Assay/stand_ins)

add_library(assay_stand_ins OBJECT EXCLUDE_FROM_ALL callables.cpp callables_main.cpp timeline.cpp)
assay_own_code(assay_stand_ins)
target_link_libraries(assay_stand_ins PRIVATE assay_public_headers)
