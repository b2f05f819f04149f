# Included from CTestCustom.cmake: after the tests, prints the summary that assay:close left, if it left one.
# The variable tells assay:close that it need not print the summary itself.
set(ENV{ASSAY_CTEST_SUMMARY} "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND CTEST_CUSTOM_POST_TEST
     "sh -c 'cat \"$0\" 2>/dev/null && rm \"$0\" || true' \"${CMAKE_CURRENT_LIST_DIR}/summary.txt\"")
