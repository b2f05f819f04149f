#include "harness/guest/client/libraries/stack_search.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cerrno>

#include "harness/guest/wire/machine/machine.hpp"

namespace assay::client {
namespace {

constexpr std::size_t kWordsInChunk = 32;
std::array<std::uintptr_t, 32 * kWordsInChunk> stack_words;

// A chunk at a time, since the stack may end first.
[[gnu::noinline]] std::size_t copy_stack_above_here() {
  constexpr std::size_t kChunkBytes = kWordsInChunk * sizeof(std::uintptr_t);
  auto from = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
  std::size_t count = 0;
  for (; count < stack_words.size() && try_copy(&stack_words[count], from, kChunkBytes); from += kChunkBytes)
    count += kWordsInChunk;
  return count;
}

// For sandboxes that deny process_vm_readv.
class CopyPipe {
 public:
  CopyPipe() { is_open_ = ::pipe2(ends_.data(), O_CLOEXEC | O_NONBLOCK) == 0; }
  CopyPipe(const CopyPipe&) = delete;
  CopyPipe& operator=(const CopyPipe&) = delete;
  ~CopyPipe() {
    if (!is_open_) return;
    for (const int end : ends_) ::close(end);
  }

  // Not through the C library, where a sanitiser would object to the addresses.
  bool copy(void* to, std::uintptr_t from, long bytes) const {
    using probe::machine::system_call;
    const long written = is_open_ ? system_call(SYS_write, ends_[1], static_cast<long>(from), bytes) : -1;
    return written > 0 && system_call(SYS_read, ends_[0], reinterpret_cast<long>(to), written) == bytes;
  }

 private:
  std::array<int, 2> ends_{};
  bool is_open_ = false;
};

}  // namespace

bool try_copy(void* to, std::uintptr_t from, std::size_t bytes) {
  constexpr std::uintptr_t kLowestAddress = 0x10000;
  if (from < kLowestAddress) return false;
  const std::array<std::uintptr_t, 2> local{reinterpret_cast<std::uintptr_t>(to), bytes};
  const std::array<std::uintptr_t, 2> remote{from, bytes};
  const long copied =
      probe::machine::system_call(SYS_process_vm_readv, ::getpid(), reinterpret_cast<long>(&local), 1,
                                  reinterpret_cast<long>(&remote), 1, 0);
  if (copied >= 0 || copied == -EFAULT) return copied == static_cast<long>(bytes);
  return CopyPipe().copy(to, from, static_cast<long>(bytes));
}

[[gnu::noinline]] std::span<const std::uintptr_t> words_of_callers() {
  __builtin_unwind_init();  // saves the callers' registers in this frame
  const std::size_t count = copy_stack_above_here();
  __asm__ volatile("" ::: "memory");  // no tail call, which would restore them first
  return {stack_words.data(), count};
}

}  // namespace assay::client
