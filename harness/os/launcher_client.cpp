#include "harness/os/launcher_client.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include <csignal>

#include "evidence/base/error.hpp"
#include "harness/guest/wire/instruction_counter.hpp"
#include "harness/guest/wire/protocol.hpp"
#include "harness/guest/wire/socket_io.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/interrupt.hpp"
#include "harness/os/launcher/messages.hpp"
#include "harness/os/spawn.hpp"
#include "harness/os/tool.hpp"

namespace assay {
namespace {

struct Ends {
  Descriptor ours;
  Descriptor theirs;
};

// Above the descriptors that a child is given, so that handing over one cannot overwrite another.
Descriptor moved_high(int low) {
  const Descriptor original(low);
  Descriptor high(::fcntl(low, F_DUPFD_CLOEXEC, protocol::kChannelDescriptor + 1));
  if (!high) throw os_error("open a descriptor");
  return high;
}

Ends make_socket_pair() {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw os_error("make a socket");
  return {moved_high(ends[0]), moved_high(ends[1])};
}

Ends make_output_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw os_error("make a pipe");
  ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
  ::fcntl(ends[0], F_SETPIPE_SZ, 1 << 20);  // so that a burst of output does not wait for our hashing
  return {moved_high(ends[0]), moved_high(ends[1])};
}

// One read, so that an endless stream cannot keep the timeout from being checked. Empty if nothing was there.
std::string_view read_some(const Descriptor& from) {
  thread_local std::array<char, 1 << 17> buffer;
  return {buffer.data(),
          static_cast<std::size_t>(std::max<ssize_t>(::read(from.get(), buffer.data(), buffer.size()), 0))};
}

// What is waiting now, and no more: a set-up command's daemon may go on writing.
void drain(const Descriptor& from, auto take) {
  int waiting = 0;
  ::ioctl(from.get(), FIONREAD, &waiting);
  while (waiting > 0) {
    const std::string_view bytes = read_some(from);
    if (bytes.empty()) return;
    take(bytes);
    waiting -= static_cast<int>(bytes.size());
  }
}

std::string encode_request(const Launch& launch) {
  std::string message(sizeof(launcher::Request), '\0');
  const auto append = [&](const std::string& text) { message.append(text.c_str()).push_back('\0'); };
  append(launch.program);
  append(launch.directory);
  append(launch.input);
  for (const auto& argument : launch.arguments) append(argument);
  for (const auto& [name, value] : launch.environment) {
    message.append(name.c_str()).push_back('=');
    append(value);
  }
  const launcher::Request request{static_cast<std::uint32_t>(message.size() - sizeof request),
                                  static_cast<std::uint32_t>(launch.arguments.size()),
                                  launch.cpu,
                                  launch.first_cpu,
                                  launch.uses_channel,
                                  launch.keep_descendants,
                                  launch.read_scheduler_times};
  std::memcpy(message.data(), &request, sizeof request);
  return message;
}

Process process_of(const launcher::Result& result) {
  Process process{result.wall_ns, result.user_ns, result.system_ns, result.peak_rss_bytes, result.waits};
  if (WIFSIGNALED(result.wait_status)) {
    process.signal = WTERMSIG(result.wait_status);
  } else {
    process.exit_code = WEXITSTATUS(result.wait_status);
  }
  constexpr std::int64_t kLeastChildWorkNs = 1'000'000;
  if (result.own_cpu_ns >= 0 && result.tree_cpu_ns - result.own_cpu_ns > kLeastChildWorkNs)
    process.tree_cpu_ns = result.tree_cpu_ns;
  if (result.queued_ns >= 0) process.queued_ns = result.queued_ns;
  if (result.other_threads_cpu_ns >= 0) process.other_threads_cpu_ns = result.other_threads_cpu_ns;
  return process;
}

}  // namespace

Launcher::Launcher(Group& group) : group_(group) { group_.push_back(this); }

Launcher::~Launcher() {
  stop();
  std::erase(group_, this);
}

void Launcher::start_launcher() {
  Ends control = make_socket_pair();
  Ends channel = make_socket_pair();
  Ends out = make_output_pipe();
  Ends err = make_output_pipe();
  ::fcntl(channel.ours.get(), F_SETFL, O_NONBLOCK);

  const Command command{companion_file("assay-launcher").string()};
  const auto arguments = exec_vector(command);
  const Spawned spawned =
      spawn({.program = arguments[0],
             .arguments = arguments.data(),
             .environment = &arguments.back(),
             .descriptors = {control.theirs.get(), out.theirs.get(), err.theirs.get(), channel.theirs.get()},
             .own_process_group = true});
  if (spawned.error != 0) throw os_error("run " + command[0], spawned.error);
  launcher_ = spawned.pid;
  control_ = std::move(control.ours);
  channel_ = std::move(channel.ours);
  stdout_ = std::move(out.ours);
  stderr_ = std::move(err.ours);
}

pid_t Launcher::pid() {
  if (launcher_ < 0) start_launcher();
  return launcher_;
}

void Launcher::start(const Launch& launch, Seconds timeout) {
  if (launcher_ < 0) start_launcher();
  stdout_sink_.reset(launch.stdout_reader);
  stderr_sink_.reset(launch.stderr_reader);
  transcript_.clear();
  transcript_bytes_ = launch.transcript_bytes;
  inbox_.clear();
  outcome_ = {};
  if (launch.count_instructions) {
    instruction_counter_ = Descriptor(open_instruction_counter(launcher_, true));
    if (!instruction_counter_) throw os_error("count instructions");
  }
  const std::string request = encode_request(launch);
  started_at_ = Clock::now();
  timeout_ = std::min(timeout, kOneYear);
  restart_timeout();
  running_ = true;
  send_all(control_.get(), request.data(), request.size());  // a launcher that has gone is noticed by `serve`
}

void Launcher::take_output(std::string_view bytes, OutputSink& sink) {
  sink.add(bytes);
  transcript_ += bytes.substr(0, transcript_bytes_ - transcript_.size());
}

bool Launcher::receive_result() {
  launcher::Result result;
  const bool launcher_lives = receive_all(control_.get(), &result, sizeof result);
  if (!launcher_lives) result = {.wait_status = SIGKILL};
  running_ = false;
  drain(stdout_, [&](std::string_view bytes) { take_output(bytes, stdout_sink_); });
  drain(stderr_, [&](std::string_view bytes) { take_output(bytes, stderr_sink_); });
  drain(channel_, [&](std::string_view bytes) { inbox_ += bytes; });
  outcome_.start_error = result.start_error;
  outcome_.process = process_of(result);
  outcome_.process.standard_output = stdout_sink_.finish();
  outcome_.process.standard_error = stderr_sink_.finish();
  if (instruction_counter_) outcome_.instructions = read_instruction_counter(instruction_counter_.get());
  instruction_counter_.reset();
  return launcher_lives;
}

void Launcher::stop() {
  if (launcher_ < 0) return;
  if (running_) {
    ::kill(launcher_, SIGTERM);
    receive_result();
    outcome_.process.cut_short = true;
  }
  control_.reset();
  ::waitpid(std::exchange(launcher_, -1), nullptr, 0);
}

void Launcher::restart_timeout() {
  deadline_ = Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout_);
}

void Launcher::send(const void* bytes, std::size_t size) { send_all(channel_.get(), bytes, size); }

void Launcher::wait_until(Clock::time_point latest, bool interruptible) {
  if (interruptible && interrupt_signal() != 0) throw Interrupted{};
  watched_.clear();
  for (const Launcher* each : group_) each->watch(watched_);

  watched_.push_back({interruptible ? interrupt_descriptor() : -1, POLLIN, 0});
  const std::int64_t left_ns = std::max<std::int64_t>(-nanoseconds_since(std::min(latest, deadline_)), 0);
  const timespec patience{left_ns / 1'000'000'000, left_ns % 1'000'000'000};
  if (::ppoll(watched_.data(), watched_.size(), &patience, nullptr) < 0 && errno != EINTR) {
    throw os_error("wait for the workload");
  }
  for (std::size_t i = 0; i < group_.size(); ++i) group_[i]->serve(&watched_[i * kWatched]);
  if (!running_ || Clock::now() < deadline_) return;
  stop();
  outcome_.timed_out = true;
  // A partner that spent its time waiting for this process is not to blame.
  for (Launcher* each : group_) each->restart_timeout();
}

void Launcher::await_exit(bool interruptible) {
  while (running_) wait(interruptible);
}

void Launcher::watch(std::vector<pollfd>& watched) const {
  for (const Descriptor* descriptor : {&stdout_, &stderr_, &channel_, &control_}) {
    watched.push_back({launcher_ >= 0 ? descriptor->get() : -1, POLLIN, 0});
  }
}

void Launcher::serve(const pollfd* watched) {
  if (watched[0].revents != 0) take_output(read_some(stdout_), stdout_sink_);
  if (watched[1].revents != 0) take_output(read_some(stderr_), stderr_sink_);
  if (watched[2].revents != 0) inbox_ += read_some(channel_);
  if (watched[3].revents == 0) return;
  if (!running_ || !receive_result()) stop();  // someone killed the launcher
}

}  // namespace assay
