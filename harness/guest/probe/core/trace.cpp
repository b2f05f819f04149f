#include "harness/guest/probe/core/trace.hpp"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "harness/guest/probe/core/system.hpp"

namespace assay::probe {
namespace {

constexpr uint64_t kSegmentBytes = 2 << 20;
constexpr uint64_t kResidentSegments = 2;
constexpr uint64_t kLargestTrace = uint64_t{1} << 31;

struct TraceFile {
  char* base = nullptr;
  uint64_t capacity = 0;
  std::atomic<uintptr_t> backed_page{0};  ///< The page last known to have room on disk.
};
constinit TraceFile trace_file;

/// A set-user-ID host must not create files where its caller could not.
class CallersFileRights {
 public:
  CallersFileRights() : needed_(getauxval(AT_SECURE) != 0) {
    if (!needed_) return;
    group_ = system_call(SYS_setfsgid, getgid());
    user_ = system_call(SYS_setfsuid, getuid());
  }
  ~CallersFileRights() {
    if (!needed_) return;
    system_call(SYS_setfsuid, user_);
    system_call(SYS_setfsgid, group_);
  }
  CallersFileRights(const CallersFileRights&) = delete;
  CallersFileRights& operator=(const CallersFileRights&) = delete;

 private:
  bool needed_;
  long user_ = 0;
  long group_ = 0;
};

/// A process keeps its id across exec, so the name also counts its images.
long create_trace_file(const char* folder) {
  static std::array<char, PATH_MAX> path;
  const CallersFileRights rights;
  for (uint64_t image = 0;; ++image) {
    PathBuilder name(path.data(), path.size());
    name.add(folder).add("/").add(system_call(SYS_getpid)).add("-").add(image).add(".trace");
    if (!name.fits()) return -ENAMETOOLONG;
    const long file =
        system_call(SYS_openat, AT_FDCWD, path.data(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    if (file != -EEXIST) return file;
  }
}

/// Passing the file size limit would raise SIGXFSZ, and address space under a limit belongs to the host.
uint64_t capacity_within_limits(uint64_t wanted) {
  rlimit file_size{RLIM_INFINITY, RLIM_INFINITY};
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &file_size);
  getrlimit(RLIMIT_AS, &address_space);
  return std::min<uint64_t>({wanted, kLargestTrace, file_size.rlim_cur, address_space.rlim_cur / 64});
}

/// Our own store to a hole in a file on a full disk would raise SIGBUS. The kernel's store returns an error.
bool back_with_disk(uintptr_t address) {
  if (system_call(SYS_rt_sigpending, address, kKernelSignalSetBytes) != 0) return false;
  *reinterpret_cast<uint64_t*>(address) = 0;
  return true;
}

bool back_range_with_disk(uintptr_t begin, uintptr_t end) {
  for (uintptr_t address = begin; address < end; address = (address / kSmallPage + 1) * kSmallPage) {
    const uintptr_t page = address / kSmallPage;
    if (trace_file.backed_page.load(std::memory_order_relaxed) == page) continue;
    if (!back_with_disk(address)) return false;
    trace_file.backed_page.store(page, std::memory_order_relaxed);
  }
  return true;
}

void release_old_segments(uint64_t newest_segment) {
  if (newest_segment < kResidentSegments) return;
  const uint64_t old_bytes = (newest_segment - kResidentSegments + 1) * kSegmentBytes;
  system_call(SYS_madvise, trace_file.base, old_bytes, MADV_DONTNEED);
}

}  // namespace

bool open_trace(const char* folder, uint64_t capacity_bytes) {
  const uint64_t capacity = capacity_within_limits(capacity_bytes);
  if (capacity < kFirstRecordOffset) return false;
  const long file = create_trace_file(folder);
  if (file < 0) return false;
  long address = system_call(SYS_ftruncate, file, capacity);
  if (address == 0)
    address = system_call(SYS_mmap, nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  system_call(SYS_close, file);
  if (address < 0) return false;

  system_call(SYS_madvise, address, capacity, MADV_RANDOM);  // No read-ahead through the holes.
  system_call(SYS_madvise, address, capacity, MADV_DONTDUMP);
  if (!back_with_disk(address)) {
    system_call(SYS_munmap, address, capacity);
    return false;
  }
  auto* header = reinterpret_cast<TraceHeader*>(address);
  header->version = kProtocolVersion;
  header->pid = system_call(SYS_getpid);
  header->used = kFirstRecordOffset;
  header->magic = kTraceMagic;
  trace_file.backed_page = 0;
  trace_file.capacity = capacity;
  trace_file.base = reinterpret_cast<char*>(address);
  return true;
}

std::span<char> leave_trace() {
  return {std::exchange(trace_file.base, nullptr), std::exchange(trace_file.capacity, 0)};
}

void unmap_trace(std::span<char> mapping) { system_call(SYS_munmap, mapping.data(), mapping.size()); }

TraceHeader* trace_header() { return reinterpret_cast<TraceHeader*>(trace_file.base); }

void* reserve_record(size_t bytes) {
  if (trace_file.base == nullptr) return nullptr;
  const uint64_t padded = (bytes + 7) / 8 * 8;
  const uint64_t begin = add_relaxed(trace_header()->used, padded);
  const uint64_t end = begin + padded;
  if (end > trace_file.capacity) return nullptr;
  if (begin / kSegmentBytes != end / kSegmentBytes) release_old_segments(end / kSegmentBytes);

  const auto address = reinterpret_cast<uintptr_t>(trace_file.base + begin);
  if (!back_range_with_disk(address, address + padded)) return nullptr;
  auto* header = reinterpret_cast<RecordHeader*>(address);
  header->bytes = padded;
  std::atomic_signal_fence(std::memory_order_release);
  return header;
}

void publish_record(RecordHeader& header, RecordType type) {
  std::atomic_ref<RecordType>(header.type).store(type, std::memory_order_release);
}

uint32_t offset_of_record(const void* record) { return static_cast<const char*>(record) - trace_file.base; }

void* record_at(uint32_t offset) { return trace_file.base + offset; }

bool is_record_resident(uint32_t offset) {
  const uint64_t used = std::min(load_relaxed(trace_header()->used), trace_file.capacity);
  return offset / kSegmentBytes + kResidentSegments > used / kSegmentBytes;
}

}  // namespace assay::probe
