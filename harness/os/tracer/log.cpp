#include "harness/os/tracer/log.hpp"

#include <fcntl.h>

#include <csignal>

namespace assay::tracer {
namespace {

std::string entry_of(Event event, std::string_view text) {
  return static_cast<char>(event) + std::string(text) + '\0';
}

}  // namespace

Log::Log(const char* path) : file_(::open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  if (!file_) std::raise(SIGKILL);
}

void Log::add(Event event, std::string_view text) const {
  const std::string entry = entry_of(event, text);
  if (::write(file_.get(), entry.data(), entry.size()) != std::ssize(entry)) std::raise(SIGKILL);
}

bool Log::add_once(Event event, std::string_view text) {
  const bool is_new = entries_.insert(entry_of(event, text)).second;
  if (is_new) add(event, text);
  return is_new;
}

}  // namespace assay::tracer
