#pragma once

// The hooks' link to the runner, apart from turns. Nothing here allocates.

#include <string_view>

#include "harness/guest/wire/library_format.hpp"

namespace assay::client {

// getenv, past the hook.
char* variable_named(std::string_view name);

// Null unless the runner started this process or an ancestor.
const library::Request* runner_request();

// Fills in the entry's sizes.
void write_to_journal(library::Entry entry, std::string_view name = {});

// Ends the process, for a cause that would make its figures wrong.
[[noreturn]] void give_up(const char* cause);

}  // namespace assay::client
