#pragma once

#include <cstddef>

namespace assay::client {

// Makes the program's test cases that hold no benchmark return at once. It does nothing unless the symbol
// table shows each of the `bodies` inside a test case, since any test case might call another function.
void empty_catch2_unit_tests(std::size_t bodies);

}  // namespace assay::client
