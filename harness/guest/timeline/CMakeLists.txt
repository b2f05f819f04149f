# Records zones, phases and marks.

# It lives in users' programs, so it links only the standard library and threads, and it is optimised in every
# configuration: a zone should cost the same in a Debug build.
assay_part(timeline HOT LINKS $<BUILD_INTERFACE:assay_public_headers> $<BUILD_INTERFACE:assay_wire> Threads::Threads)
target_compile_options(assay_timeline PRIVATE -O2 -fno-semantic-interposition)
target_compile_features(assay_timeline INTERFACE cxx_std_17)
set_target_properties(assay_timeline PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME timeline)

# Its background thread and thread-exit handler must outlive a dlclose of a library that holds them.
target_link_options(assay_timeline INTERFACE
  "$<$<IN_LIST:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY$<SEMICOLON>MODULE_LIBRARY>:-Wl$<COMMA>-z$<COMMA>nodelete>")
add_library(Assay::timeline ALIAS assay_timeline)
