#pragma once

namespace assay::client {

// Set by the library's own main. A main of the program's may take other arguments too.
extern bool arguments_are_only_names;

}  // namespace assay::client
