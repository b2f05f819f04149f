#include "harness/os/host.hpp"

#include <fmt/format.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "evidence/base/paths.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/environment.hpp"
#if defined(__x86_64__)
#include "harness/os/hypervisor_x86.hpp"
#endif

namespace assay {
namespace {

// docs/provenance.md promises that no other inherited variable is recorded.
constexpr std::array kSpeedVariables{"GLIBC_TUNABLES",  "LANG",           "LC_ALL",           "LD_BIND_NOW",
                                     "LD_LIBRARY_PATH", "LD_PRELOAD",     "MALLOC_ARENA_MAX", "MALLOC_CONF",
                                     "MALLOC_PERTURB_", "OMP_NUM_THREADS"};

std::string cpu_model(std::string_view cpuinfo) {
  if (auto name = keyed_value(cpuinfo, "model name")) return *name;
  const auto implementer = keyed_value(cpuinfo, "CPU implementer");
  const auto part = keyed_value(cpuinfo, "CPU part");
  return implementer && part ? fmt::format("implementer {} part {}", *implementer, *part) : "unknown";
}

std::optional<int> count_physical_cores(const fs::path& cpus) {
  std::set<std::string> cores;
  for (const auto& cpu : entries_of(cpus)) {
    if (auto threads = read_value(cpu / "topology/thread_siblings_list")) cores.insert(std::move(*threads));
  }
  if (cores.empty()) return std::nullopt;
  return static_cast<int>(cores.size());
}

// The kernel writes "32K" in /sys and "32 kB" in /proc.
std::optional<std::int64_t> bytes_of_kibibytes(const std::optional<std::string>& text) {
  if (!text) return std::nullopt;
  const auto count = parse_integer(text->substr(0, text->find_first_of("K ")));
  if (!count) return std::nullopt;
  return *count * 1024;
}

std::map<std::string, std::int64_t> cache_sizes(const fs::path& cpu) {
  std::map<std::string, std::int64_t> sizes;
  for (const auto& cache : entries_of(cpu / "cache")) {
    const auto level = read_value(cache / "level");
    const auto bytes = bytes_of_kibibytes(read_value(cache / "size"));
    if (!level || !bytes) continue;
    const auto type = read_value(cache / "type");
    sizes["L" + *level + (type == "Data" ? "d" : type == "Instruction" ? "i" : "")] = *bytes;
  }
  return sizes;
}

std::optional<std::string> hypervisor_named_in(std::string_view text) {
  constexpr std::array<std::pair<const char*, const char*>, 11> kNames{{{"KVM", "kvm"},
                                                                        {"Amazon EC2", "amazon"},
                                                                        {"Google", "google"},
                                                                        {"Microsoft", "hyper-v"},
                                                                        {"VMware", "vmware"},
                                                                        {"Xen", "xen"},
                                                                        {"QEMU", "qemu"},
                                                                        {"TCG", "qemu"},
                                                                        {"VBox", "virtualbox"},
                                                                        {"bhyve", "bhyve"},
                                                                        {"Apple Virt", "apple"}}};
  for (const auto& [sign, name] : kNames) {
    if (contains(text, sign)) return name;
  }
  return std::nullopt;
}

std::optional<std::string> detect_virtualisation([[maybe_unused]] const fs::path& root) {
#if defined(__x86_64__)
  const auto signature = hypervisor_signature();
  return signature ? hypervisor_named_in(*signature).value_or("unknown") : "none";
#else
  const fs::path firmware = root / "sys/class/dmi/id";
  return hypervisor_named_in(read_value(firmware / "sys_vendor").value_or("") + " " +
                             read_value(firmware / "product_name").value_or(""));
#endif
}

std::optional<std::string> detect_container(const fs::path& root) {
  if (is_present(root / "run/secrets/kubernetes.io")) return "kubernetes";
  if (is_present(root / ".dockerenv")) return "docker";
  if (is_present(root / "run/.containerenv")) return "podman";
  return read_value(root / "run/systemd/container");
}

std::optional<bool> detect_turbo(const fs::path& cpus) {
  if (const auto off = read_value(cpus / "intel_pstate/no_turbo")) return off == "0";
  if (const auto on = read_value(cpus / "cpufreq/boost")) return on == "1";
  return std::nullopt;
}

std::optional<bool> detect_address_randomisation(const fs::path& root) {
  const auto setting = read_value(root / "proc/sys/kernel/randomize_va_space");
  if (!setting) return std::nullopt;
  constexpr unsigned long kOnlyAsk = 0xffffffff;
  const int persona = ::personality(kOnlyAsk);
  return setting != "0" && (persona < 0 || (persona & ADDR_NO_RANDOMIZE) == 0);
}

void describe_processor(const fs::path& root, HostFacts& host) {
  const fs::path cpus = root / "sys/devices/system/cpu";
  const auto usable = usable_cpus();
  const fs::path first = cpus / fmt::format("cpu{}", usable.front());
  host.cpu = cpu_model(read_value(root / "proc/cpuinfo").value_or(""));
  host.physical_cores = count_physical_cores(cpus);
  host.logical_cores = static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN));
  host.usable_cores = static_cast<int>(usable.size());
  host.cache_bytes = cache_sizes(first);
  host.governor = read_value(first / "cpufreq/scaling_governor");
  host.turbo = detect_turbo(cpus);
}

void describe_system(const fs::path& root, HostFacts& host) {
  if (utsname system{}; ::uname(&system) == 0) {
    host.architecture = system.machine;
    host.kernel = std::string(system.sysname) + " " + system.release;
  }
  if (const auto name = keyed_value(read_value(root / "etc/os-release").value_or(""), "PRETTY_NAME")) {
    host.operating_system = replace_all(*name, "\"", "");
  }
  host.virtualisation = detect_virtualisation(root);
  host.container = detect_container(root);
  host.address_randomisation = detect_address_randomisation(root);
  for (const char* name : kSpeedVariables) {
    if (const auto value = environment_variable(name)) host.environment[name] = *value;
  }
}

void describe_limits(const fs::path& root, HostFacts& host) {
  const Cgroups cgroups(root);
  const std::string memory = read_value(root / "proc/meminfo").value_or("");
  host.quota_cores = cgroups.quota_cores();
  host.memory_bytes = bytes_of_kibibytes(keyed_value(memory, "MemTotal"));
  host.available_memory_bytes = bytes_of_kibibytes(keyed_value(memory, "MemAvailable"));
  if (const auto free = cgroups.free_memory_bytes(); free && host.available_memory_bytes) {
    host.available_memory_bytes = std::min(*free, *host.available_memory_bytes);
  }
}

}  // namespace

std::vector<int> usable_cpus() {
  cpu_set_t allowed;
  const bool known = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0;
  const long count = known ? CPU_SETSIZE : std::max(1L, ::sysconf(_SC_NPROCESSORS_ONLN));
  std::vector<int> cpus;
  for (int cpu = 0; cpu < count; ++cpu) {
    if (!known || CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

int usable_cores() {
  const auto cores = static_cast<double>(usable_cpus().size());
  return static_cast<int>(std::ceil(std::min(cores, Cgroups().quota_cores().value_or(cores))));
}

std::vector<int> one_cpu_per_core(const fs::path& root, const std::vector<int>& cpus) {
  std::set<std::string> cores;
  std::vector<int> chosen;
  for (const int cpu : cpus) {
    const auto threads =
        read_value(root / fmt::format("sys/devices/system/cpu/cpu{}/topology/thread_siblings_list", cpu));
    if (!threads || cores.insert(*threads).second) chosen.push_back(cpu);
  }
  return chosen;
}

int most_jobs(const fs::path& root, const std::vector<int>& cpus) {
  const auto cores = static_cast<double>(one_cpu_per_core(root, cpus).size());
  return std::max(1, static_cast<int>(std::min(cores, Cgroups(root).quota_cores().value_or(cores))));
}

HostFacts describe_host(const fs::path& root) {
  HostFacts host;
  describe_processor(root, host);
  describe_system(root, host);
  describe_limits(root, host);
  return host;
}

}  // namespace assay
