#include "harness/os/tracer/file_calls.hpp"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include <climits>

#include "evidence/base/error.hpp"
#include "evidence/base/files.hpp"
#include "harness/os/tracer/cpu.hpp"

namespace assay::tracer {
namespace {

enum class Use { look, open, read, run, list, write, replace, make_folder, unseen };

constexpr int kNone = -1;

// Indices of a call's arguments. An open's flags follow its path.
struct FileArgument {
  long call;
  Use use;
  int folder = kNone;
  int path = kNone;
};

constexpr FileArgument kFileArguments[] = {
    {SYS_openat, Use::open, 0, 1},         {SYS_openat2, Use::read, 0, 1},
    {SYS_newfstatat, Use::look, 0, 1},     {SYS_statx, Use::look, 0, 1},
    {SYS_faccessat, Use::look, 0, 1},      {SYS_faccessat2, Use::look, 0, 1},
    {SYS_readlinkat, Use::look, 0, 1},     {SYS_chdir, Use::look, kNone, 0},
    {SYS_execve, Use::run, kNone, 0},      {SYS_execveat, Use::run, 0, 1},
    {SYS_getdents64, Use::list, 0},        {SYS_truncate, Use::write, kNone, 0},
    {SYS_unlinkat, Use::replace, 0, 1},    {SYS_mkdirat, Use::make_folder, 0, 1},
    {SYS_symlinkat, Use::replace, 1, 2},   {SYS_linkat, Use::read, 0, 1},
    {SYS_linkat, Use::replace, 2, 3},      {SYS_renameat, Use::read, 0, 1},
    {SYS_renameat, Use::replace, 2, 3},    {SYS_renameat2, Use::read, 0, 1},
    {SYS_renameat2, Use::replace, 2, 3},   {SYS_io_uring_setup, Use::unseen},
    {SYS_open_by_handle_at, Use::unseen},  {SYS_chroot, Use::unseen},
    {SYS_pivot_root, Use::unseen},         {SYS_mount, Use::unseen},
    {SYS_move_mount, Use::unseen},         {SYS_setns, Use::unseen},
#ifdef SYS_open  // older architectures have these too
    {SYS_open, Use::open, kNone, 0},       {SYS_creat, Use::replace, kNone, 0},
    {SYS_stat, Use::look, kNone, 0},       {SYS_lstat, Use::look, kNone, 0},
    {SYS_access, Use::look, kNone, 0},     {SYS_readlink, Use::look, kNone, 0},
    {SYS_getdents, Use::list, 0},          {SYS_unlink, Use::replace, kNone, 0},
    {SYS_rmdir, Use::replace, kNone, 0},   {SYS_mkdir, Use::make_folder, kNone, 0},
    {SYS_symlink, Use::replace, kNone, 1}, {SYS_link, Use::read, kNone, 0},
    {SYS_link, Use::replace, kNone, 1},    {SYS_rename, Use::read, kNone, 0},
    {SYS_rename, Use::replace, kNone, 1},
#endif
};

// Empty if the address is bad, as the call itself will find.
std::string text_at(pid_t task, std::uint64_t address) {
  constexpr std::size_t kChunk = 256;  // divides a page, so that no read goes beyond the text's last one
  std::string text;
  while (text.size() <= PATH_MAX) {
    std::array<char, kChunk> chunk{};
    const iovec ours{chunk.data(), kChunk - (address + text.size()) % kChunk};
    const iovec theirs{reinterpret_cast<void*>(address + text.size()), ours.iov_len};
    if (::process_vm_readv(task, &ours, 1, &theirs, 1, 0) < 0) {
      if (errno == EFAULT || errno == ESRCH) break;
      throw os_error("read a process's memory");
    }
    const std::size_t length = ::strnlen(chunk.data(), ours.iov_len);
    text.append(chunk.data(), length);
    if (length < ours.iov_len) return text;
  }
  return {};
}

// Empty if the call names no file, as fstat does not.
std::string path_in(pid_t task, const SystemCall& call, const FileArgument& argument) {
  std::string path = argument.path == kNone ? "." : text_at(task, call.arguments[argument.path]);
  for (const std::string_view self : {"/proc/self/", "/proc/thread-self/"}) {
    if (path.starts_with(self)) path.replace(0, self.size(), fmt::format("/proc/{}/", task));
  }
  if (path.empty() || path.starts_with('/')) return path;
  const int folder = argument.folder == kNone ? AT_FDCWD : static_cast<int>(call.arguments[argument.folder]);
  std::error_code bad_descriptor;
  const fs::path start = fs::read_symlink(
      folder == AT_FDCWD ? fmt::format("/proc/{}/cwd", task) : fmt::format("/proc/{}/fd/{}", task, folder),
      bad_descriptor);
  return start.is_absolute() ? (path == "." ? start : start / path).string() : "";
}

// A link on the way may be gone when the log is read, so the file is noted by its real path as well.
void note(Event event, const std::string& path, Log& log) {
  if (!log.add_once(event, path)) return;
  std::error_code error;
  const fs::path spelled = path;
  const fs::path real = event == Event::replaced
                            ? fs::weakly_canonical(spelled.parent_path(), error) / spelled.filename()
                            : fs::weakly_canonical(spelled, error);
  if (!error) log.add_once(event, real.native());
}

void note_use(Use use, std::uint64_t flags, const std::string& path, const Traps& traps, Log& log) {
  const bool opens_to_write = use == Use::open && (flags & O_ACCMODE) != O_RDONLY;
  if (use == Use::replace || (opens_to_write && (flags & O_TRUNC) != 0))
    return note(Event::replaced, path, log);
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return note(Event::missing, path, log);
  if (use == Use::make_folder) return;
  if (use == Use::list) return note(Event::listed, path, log);

  const bool reads = use == Use::read || use == Use::run ||
                     (use == Use::open && (flags & O_PATH) == 0 && (flags & O_ACCMODE) != O_WRONLY);
  const auto image = traps.image_of(status);
  if (image && reads && use != Use::run) log.add(Event::opened, std::to_string(*image));
  if (!S_ISREG(status.st_mode) || image) return note(Event::looked_at, path, log);
  if (reads || !opens_to_write) note(reads ? Event::read : Event::looked_at, path, log);
  if (use == Use::write || opens_to_write) note(Event::written, path, log);
}

}  // namespace

void stop_at_file_calls() {
  const auto load = [](std::size_t offset) {
    return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, static_cast<std::uint32_t>(offset));
  };
  const auto test = [](int comparison, long value, std::uint8_t skip_if_so, std::uint8_t skip_if_not) {
    return sock_filter BPF_JUMP(static_cast<std::uint16_t>(BPF_JMP | comparison | BPF_K),
                                static_cast<std::uint32_t>(value), skip_if_so, skip_if_not);
  };
  constexpr sock_filter kStop = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE);
  constexpr sock_filter kAllow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  std::vector<sock_filter> filter{load(offsetof(seccomp_data, arch)), test(BPF_JEQ, cpu::kArchitecture, 1, 0),
                                  kStop, load(offsetof(seccomp_data, nr))};
  for (const FileArgument& argument : kFileArguments)
    filter.insert(filter.end(), {test(BPF_JEQ, argument.call, 0, 1), kStop});
  filter.insert(filter.end(), {test(BPF_JEQ, SYS_mmap, 0, 5), load(offsetof(seccomp_data, args[2])),
                               test(BPF_JSET, PROT_EXEC, 0, 3), load(offsetof(seccomp_data, args[3])),
                               test(BPF_JSET, MAP_ANONYMOUS, 1, 0), kStop, kAllow});
  const sock_fprog program{static_cast<unsigned short>(filter.size()), filter.data()};
  // Some kernels would otherwise switch off a kind of speculation, which shortens a loop that goes by time.
  if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
      ::syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) != 0)
    throw os_error("watch system calls");
}

void note_file_call(pid_t task, const SystemCall& call, const Traps& traps, Log& log) {
  if (call.architecture != cpu::kArchitecture) throw Error("it runs a program of another architecture");
  for (const FileArgument& argument : kFileArguments) {
    if (static_cast<std::uint64_t>(argument.call) != call.number) continue;
    if (argument.use == Use::unseen) throw Error("system call {} hides which files it uses", call.number);
    if (const std::string path = path_in(task, call, argument); !path.empty())
      note_use(argument.use, call.arguments[argument.path + 1], path, traps, log);
  }
}

}  // namespace assay::tracer
