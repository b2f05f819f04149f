#include "harness/os/tracer/traps.hpp"

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <algorithm>
#include <cinttypes>
#include <csignal>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tracer/cpu.hpp"

namespace assay::tracer {
namespace {

// A task that was killed meanwhile has no memory, and runs nothing more.
void write_memory(pid_t task, std::uint64_t address, std::string_view bytes) {
  const Descriptor memory(::open(fmt::format("/proc/{}/mem", task).c_str(), O_WRONLY | O_CLOEXEC));
  if (memory &&
      ::pwrite(memory.get(), bytes.data(), bytes.size(), static_cast<off_t>(address)) == std::ssize(bytes))
    return;
  const int cause = errno;
  if (siginfo_t stop{}; ::ptrace(PTRACE_GETSIGINFO, task, nullptr, &stop) == 0)
    throw os_error("write to the program's code", cause);
}

std::string read_bytes(const Descriptor& file, std::uint64_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  if (::pread(file.get(), bytes.data(), size, static_cast<off_t>(offset)) != std::ssize(bytes))
    throw os_error("read the program's code");
  return bytes;
}

}  // namespace

Traps::Traps(const char* plan, Log& log) : log_(log) {
  const std::string content = read_file(plan);
  std::string_view rest = content;
  const auto take = [&](void* into, std::size_t bytes) {
    if (bytes > rest.size()) throw Error("the plan of traps is cut short");
    rest.remove_prefix(rest.copy(static_cast<char*>(into), bytes));
  };
  while (!rest.empty()) {
    Image& image = images_.emplace_back();
    image.path = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(std::min(image.path.size() + 1, rest.size()));
    std::uint64_t count = 0;
    take(&count, sizeof count);
    image.offsets.resize(std::min<std::uint64_t>(count, rest.size()));
    take(image.offsets.data(), image.offsets.size() * sizeof count);
    if (::stat(image.path.c_str(), &image.status) != 0) throw os_error("read " + image.path);
  }
}

std::optional<std::size_t> Traps::image_of(const struct stat& file) const {
  for (std::size_t i = 0; i < images_.size(); ++i) {
    if (images_[i].status.st_ino == file.st_ino && images_[i].status.st_dev == file.st_dev) return i;
  }
  return std::nullopt;
}

const std::vector<Traps::CodeMapping>& Traps::mappings_of(pid_t task) {
  const auto [known, is_new] = mappings_.try_emplace(task);
  if (!is_new) return known->second;
  const auto maps = try_read_file(fmt::format("/proc/{}/maps", task));
  if (!maps) throw os_error("read a process's mappings");
  for (const std::string& line : split_lines(*maps)) {
    CodeMapping mapping;
    char execution = '-';
    std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*c%*c%c%*c %" SCNx64, &mapping.begin, &mapping.end,
                &execution, &mapping.offset);
    if (execution != 'x' || !contains(line, "/")) continue;
    mapping.path = line.substr(line.find('/'));
    if (struct stat status{}; ::stat(mapping.path.c_str(), &status) == 0) mapping.image = image_of(status);
    known->second.push_back(std::move(mapping));
  }
  return known->second;
}

void Traps::set(pid_t task, const CodeMapping& mapping, Event event) {
  if (!mapping.image) {
    log_.add_once(Event::read, mapping.path);
    return;
  }
  Image& image = images_[*mapping.image];
  const auto first = std::lower_bound(image.offsets.begin(), image.offsets.end(), mapping.offset);
  const auto last =
      std::lower_bound(first, image.offsets.end(), mapping.offset + mapping.end - mapping.begin);
  if (first != last) {
    if (!image.file) image.file = Descriptor(::open(image.path.c_str(), O_RDONLY | O_CLOEXEC));
    std::string code = read_bytes(image.file, *first, last[-1] - *first + cpu::kTrap.size());
    for (auto offset = first; offset != last; ++offset) {
      // A function that starts with a trap of its own could never be passed.
      if (code.compare(*offset - *first, cpu::kTrap.size(), cpu::kTrap) == 0)
        log_.add_once(Event::reached, fmt::format("{} {}", *mapping.image, offset - image.offsets.begin()));
      code.replace(*offset - *first, cpu::kTrap.size(), cpu::kTrap);
    }
    write_memory(task, mapping.begin + *first - mapping.offset, code);
  }
  log_.add(event, std::to_string(*mapping.image));
}

void Traps::set_in_new_program(pid_t task) {
  mappings_.clear();
  for (const CodeMapping& mapping : mappings_of(task)) set(task, mapping, Event::executed);
}

void Traps::set_in_mapping(pid_t task, std::uint64_t address) {
  mappings_.clear();
  for (const CodeMapping& mapping : mappings_of(task)) {
    if (mapping.begin <= address && address < mapping.end) set(task, mapping, Event::mapped);
  }
}

bool Traps::spring(pid_t task) {
  user_regs_struct registers{};
  iovec whole{&registers, sizeof registers};
  siginfo_t signal{};
  if (::ptrace(PTRACE_GETREGSET, task, NT_PRSTATUS, &whole) != 0 ||
      ::ptrace(PTRACE_GETSIGINFO, task, nullptr, &signal) != 0 || signal.si_code <= 0)
    return false;
  const std::uint64_t address = cpu::program_counter(registers) -= cpu::kAdvanceOfTrap;
  for (const CodeMapping& mapping : mappings_of(task)) {
    if (!mapping.image || address < mapping.begin || address >= mapping.end) continue;
    const Image& image = images_[*mapping.image];
    const std::uint64_t offset = address - mapping.begin + mapping.offset;
    const auto found = std::lower_bound(image.offsets.begin(), image.offsets.end(), offset);
    if (found == image.offsets.end() || *found != offset) return false;
    const std::string original = read_bytes(image.file, offset, cpu::kTrap.size());
    if (original == cpu::kTrap) return false;
    log_.add_once(Event::reached, fmt::format("{} {}", *mapping.image, found - image.offsets.begin()));
    write_memory(task, address, original);
    ::ptrace(PTRACE_SETREGSET, task, NT_PRSTATUS, &whole);
    return true;
  }
  return false;
}

}  // namespace assay::tracer
