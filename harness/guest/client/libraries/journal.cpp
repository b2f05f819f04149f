#include "harness/guest/client/libraries/journal.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace assay::client {
namespace {

library::Request decoded_request;
bool has_request = false;

int digit_value(char digit) { return digit <= '9' ? digit - '0' : digit - 'a' + 10; }

// Before the program can change its environment, and before the other hooks' constructors.
[[gnu::constructor(101)]] void read_request() {
  std::array<unsigned char, sizeof(library::Request)> bytes{};
  const char* digits = variable_named(library::kRequestVariable);
  if (digits == nullptr || std::strlen(digits) != 2 * bytes.size()) return;
  for (unsigned char& byte : bytes) {
    byte = digit_value(digits[0]) * 16 + digit_value(digits[1]);
    digits += 2;
  }
  decoded_request = std::bit_cast<library::Request>(bytes);
  has_request = true;
}

}  // namespace

char* variable_named(std::string_view name) {
  for (char** entry = environ; entry != nullptr && *entry != nullptr && !name.empty(); ++entry) {
    if (std::strncmp(*entry, name.data(), name.size()) == 0 && (*entry)[name.size()] == '=')
      return *entry + name.size() + 1;
  }
  return nullptr;
}

const library::Request* runner_request() { return has_request ? &decoded_request : nullptr; }

void write_to_journal(library::Entry entry, std::string_view name) {
  const char* report = variable_named(library::kReportVariable);
  struct stat status {};
  if (report != nullptr && ::stat(report, &status) == 0) entry.report_bytes = status.st_size;
  entry.name_bytes = std::ssize(name);

  const char* path = variable_named(library::kJournalVariable);
  const int file = path == nullptr ? -1 : ::open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
  const std::array<iovec, 2> parts{{{&entry, sizeof entry}, {const_cast<char*>(name.data()), name.size()}}};
  if (::writev(file, parts.data(), parts.size()) != static_cast<ssize_t>(sizeof entry + name.size()))
    give_up("the list of benchmarks cannot be written; did the program clear its environment?");
  ::close(file);
}

void give_up(const char* cause) {
  std::fprintf(stderr, "assay: %s\n", cause);
  ::_exit(EXIT_FAILURE);
}

}  // namespace assay::client
