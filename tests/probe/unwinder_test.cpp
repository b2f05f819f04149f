// The probe's unwinder against libgcc's, which shares no code with it.
#include "harness/guest/probe/unwind/unwinder.hpp"

#include <alloca.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unwind.h>

#include <csignal>
#include <random>

#include "harness/guest/probe/core/modules.hpp"
#include "harness/guest/probe/core/stack_table.hpp"
#include "harness/guest/probe/core/trace.hpp"
#include "harness/guest/probe/unwind/cfi.hpp"
#include "harness/guest/probe/unwind/expression.hpp"
#include "harness/guest/probe/unwind/step_cache.hpp"

namespace assay::probe {
namespace {

using Frames = std::array<Frame, 128>;

class Unwinder : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    std::string folder = testing::TempDir() + "assay-unwinder-XXXXXX";
    ASSERT_TRUE(mkdtemp(folder.data()) != nullptr && open_trace(folder.c_str(), 64 << 20));
    unlink((folder + "/" + std::to_string(getpid()) + "-0.trace").c_str());
    rmdir(folder.c_str());
    scan_modules();
  }
};

struct ReferenceStack {
  Frames frames{};
  size_t depth = 0;

  // Whether `stack` is the outer part of this one, less so many inner frames.
  bool ends_with(std::span<const Frame> stack, size_t inner) const {
    return depth == stack.size() + inner && std::equal(stack.begin(), stack.end(), frames.begin() + inner);
  }
};

[[gnu::always_inline]] inline void unwind_with_libgcc(ReferenceStack& reference) {
  const auto visit = [](_Unwind_Context* context, void* data) {
    auto& stack = *static_cast<ReferenceStack*>(data);
    int is_exact = 0;
    const uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
    if (pc != 0) stack.frames.at(stack.depth++) = frame_at(is_exact != 0 ? pc : pc - 1);
    return _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &reference);
}

int compare_stacks_in_callback(const void* /*a*/, const void* /*b*/) {
  ReferenceStack reference;
  unwind_with_libgcc(reference);
  for (int time = 0; time < 2; ++time) {  // The second comes from the cache.
    Frames buffer{};
    const Stack stack = unwind_here(buffer, 1);
    EXPECT_EQ(stack.end, StackEnd::complete);
    EXPECT_TRUE(reference.ends_with(stack.frames, 1));
  }
  return 0;
}

void sort_two_numbers(int /*signal*/) {
  std::array<int, 2> numbers{};
  std::qsort(numbers.data(), numbers.size(), sizeof(int), compare_stacks_in_callback);
}

TEST_F(Unwinder, AgreesThroughALibraryCallbackAndASignalFrame) {
  sort_two_numbers(0);
  std::signal(SIGUSR1, sort_two_numbers);
  std::raise(SIGUSR1);
}

TEST_F(Unwinder, SaysWhenTheBufferIsFull) {
  std::array<Frame, 2> buffer{};
  const Stack stack = unwind_here(buffer);
  EXPECT_EQ(stack.end, StackEnd::too_deep);
  EXPECT_EQ(stack.frames.size(), 2);
}

#if defined(__x86_64__)

int steps_taken = 0;
int steps_wrong = 0;

void compare_stacks_at_step(int /*number*/, siginfo_t* /*info*/, void* context) {
  ReferenceStack reference;
  unwind_with_libgcc(reference);
  Frames buffer{};
  static RecentSteps recent{};
  const Stack stack = unwind_context(*static_cast<ucontext_t*>(context), buffer, &recent);
  ++steps_taken;
  constexpr size_t kHandlerAndTrampoline = 2;
  static const Frame entry_point = stack.frames.back();
  // Some linkers write no tables for PLT stubs. libgcc then gives up, and we must still find the way out.
  const bool has_reference = reference.depth > kHandlerAndTrampoline + 1;
  const bool agrees =
      stack.end == StackEnd::complete && reference.ends_with(stack.frames, kHandlerAndTrampoline);
  if (has_reference ? !agrees : stack.frames.back() != entry_point) ++steps_wrong;
}

// Has a realigned frame of variable size, and reaches the vDSO and the loader's lazy binding through the PLT.
[[gnu::noinline]] void do_varied_work(size_t bytes) {
  alignas(64) std::array<char, 64> aligned{};
  auto* text = static_cast<char*>(alloca(bytes));
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  std::snprintf(text, bytes, "%g %p", 0.1 * static_cast<double>(bytes), static_cast<void*>(aligned.data()));
  EXPECT_GT(std::strtold(text, nullptr), 0);
}

[[gnu::noinline]] void toggle_single_stepping() {
  __asm__ volatile("pushf; .cfi_adjust_cfa_offset 8; xorq $0x100, (%%rsp); popf; .cfi_adjust_cfa_offset -8" ::
                       : "memory");
}

TEST_F(Unwinder, AgreesAtEveryInstruction) {
  struct sigaction action {};
  action.sa_sigaction = compare_stacks_at_step;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  static volatile size_t bytes = 100;
  toggle_single_stepping();
  do_varied_work(bytes);
  toggle_single_stepping();
  EXPECT_GT(steps_taken, 2000);
  EXPECT_EQ(steps_wrong, 0);
}

#endif

// A page between two that cannot be touched, so that any read outside it is a crash.
class FencedPage {
 public:
  FencedPage() { mprotect(memory_ + size_, size_, PROT_READ | PROT_WRITE); }
  ~FencedPage() { munmap(memory_, 3 * size_); }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;

  std::span<char> bytes() const { return {memory_ + size_, size_}; }
  uintptr_t end() const { return reinterpret_cast<uintptr_t>(memory_ + 2 * size_); }

 private:
  size_t size_ = sysconf(_SC_PAGESIZE);
  char* memory_ = static_cast<char*>(mmap(nullptr, 3 * size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
};

TEST_F(Unwinder, SurvivesAStackOfRubbish) {
  std::mt19937_64 random(1);
  const FencedPage page;
  const std::span words(reinterpret_cast<uintptr_t*>(page.bytes().data()),
                        page.bytes().size() / sizeof(uintptr_t));
  const Module& libc = *find_module(reinterpret_cast<uintptr_t>(stdout));
  const auto rubbish = [&] {
    return random() % 4 != 0 ? libc.start + random() % (libc.end - libc.start)
                             : page.end() - random() % 1000 * 8 + 800;
  };
  size_t deepest = 0;
  for (int round = 0; round < 2000; ++round) {
    std::generate(words.begin(), words.end(), rubbish);
    machine::Registers registers{};
    for (unsigned number = 0; number < machine::kRegisterCount; ++number) registers.set(number, rubbish());
    registers.set(machine::kStackPointer, reinterpret_cast<uintptr_t>(words.data()));
    registers.pc = rubbish();
    Frames buffer{};
    deepest = std::max(deepest, unwind_copy(registers, page.bytes(), buffer).frames.size());
  }
  EXPECT_GT(deepest, 3);
}

TEST_F(Unwinder, SurvivesTablesOfRubbish) {
  std::mt19937_64 random(2);
  const FencedPage page;
  StackMemory memory = StackMemory::of_this_thread(reinterpret_cast<uintptr_t>(&random));
  machine::Registers registers{};
  registers.set(machine::kStackPointer, page.end());
  int accepted = 0;
  constexpr int kRounds = 20'000;
  for (int round = 0; round < kRounds; ++round) {
    const std::span code = page.bytes().last(1 + random() % 12);
    for (char& byte : code) byte = static_cast<char>(random() % (round % 2 == 0 ? 0x38 : 0x100));
    const ByteReader reader(page.end() - code.size(), page.end());
    UnwindRow row{};
    accepted += compute_unwind_row(
        {.code_alignment = 1, .initial_instructions = reader, .instructions = reader}, 99, row);
    evaluate_expression(reader, registers, memory, page.end());
  }
  EXPECT_GT(accepted, 0);
  EXPECT_LT(accepted, kRounds);
}

TEST(StepCache, AnEntryServesItsRangeAndNothingElse) {
  static StepCache cache;
  const auto step_of = [](int32_t offset) {
    return QuickStep{.cfa_offset = offset, .kind = QuickStep::from_stack_pointer};
  };
  cache.store(0x1008, {0x1004, 0x10, step_of(16)});
  EXPECT_EQ(cache.find(0x1004).cfa_offset, 16);
  EXPECT_EQ(cache.find(0x1013).cfa_offset, 16);
  EXPECT_EQ(cache.find(0x1003).kind, QuickStep::unknown);
  EXPECT_EQ(cache.find(0x1014).kind, QuickStep::unknown);

  cache.store(0x1014, {0x1014, 0x10, step_of(32)});
  EXPECT_EQ(cache.find(0x1008).cfa_offset, 16);
  EXPECT_EQ(cache.find(0x1020).cfa_offset, 32);
}

TEST_F(Unwinder, EqualStacksShareARecordAndOthersDoNot) {
  const std::array<Frame, 3> frames{1, 2, 3};
  const std::array<Frame, 3> reversed{3, 2, 1};
  const StackRecord* record = intern_stack(frames, StackEnd::complete, 0);
  EXPECT_EQ(intern_stack(frames, StackEnd::complete, 0), record);
  EXPECT_NE(intern_stack(reversed, StackEnd::complete, 0), record);
  EXPECT_NE(intern_stack(frames, StackEnd::broken, 0), record);
  EXPECT_NE(intern_stack(frames, StackEnd::complete, 1), record);
}

long resident_bytes() {
  long pages = 0;
  FILE* file = std::fopen("/proc/self/statm", "r");
  EXPECT_EQ(std::fscanf(file, "%*d %ld", &pages), 1);
  std::fclose(file);
  return pages * sysconf(_SC_PAGESIZE);
}

TEST_F(Unwinder, MemoryStaysBoundedUntilTheTraceIsFull) {
  const long before = resident_bytes();
  Frames frames{};
  while (intern_stack(frames, StackEnd::complete, 0) != nullptr) ++frames[0];
  EXPECT_GT(frames[0] * sizeof(frames), 60 << 20);
  EXPECT_LT(resident_bytes() - before, 16 << 20);
}

}  // namespace
}  // namespace assay::probe
