#include "harness/profilers/attachment.hpp"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/guest/wire/trace_format.hpp"
#include "harness/os/preload.hpp"
#include "harness/profilers/symbols/object_file.hpp"

namespace assay {
namespace {

std::optional<std::string_view> segment_content(const ObjectFile& file, std::uint32_t type,
                                                std::string_view holding) {
  for (const GElf_Phdr& segment : file.segments()) {
    if (segment.p_type == type && contains(file.content_of(segment), holding))
      return file.content_of(segment);
  }
  return std::nullopt;
}

// The loader then ignores LD_PRELOAD.
bool gains_privilege(const fs::path& executable) {
  struct stat status {};
  if (stat(executable.c_str(), &status) != 0) return false;
  return ((status.st_mode & S_ISUID) != 0 && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) != 0 && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(executable.c_str(), "security.capability", nullptr, 0) > 0);
}

bool has_sanitiser_runtime(const ObjectFile& file) {
  const auto names = file.section(".dynstr");
  for (const char* name : {"__asan_init", "__hwasan_init", "__msan_init", "__tsan_init"}) {
    if (names && contains(names->bytes(), name)) return true;
  }
  return false;
}

bool is_for_another_machine(const ObjectFile& file) {
  const auto own = ObjectFile::open("/proc/self/exe");
  return own && (own->header().e_machine != file.header().e_machine ||
                 file.header().e_ident[EI_CLASS] != ELFCLASS64);
}

}  // namespace

Attachment attachment_for(const fs::path& executable) {
  const auto file = ObjectFile::open(executable);
  if (file &&
      segment_content(*file, PT_NOTE, {probe::kLinkedNoteName.data(), probe::kLinkedNoteName.size()})) {
    return Attachment::linked;
  }
  if (gains_privilege(executable) && !try_read_file(executable).value_or("").starts_with("#!")) {
    return Attachment::setuid_program;
  }
  if (!file) return Attachment::preloaded;
  const auto loader = segment_content(*file, PT_INTERP, "");
  if (!loader) return Attachment::static_program;
  if (is_for_another_machine(*file) || contains(*loader, "musl")) return Attachment::foreign_program;
  return has_sanitiser_runtime(*file) ? Attachment::sanitised_program : Attachment::preloaded;
}

void request_probe(const ProbeRequest& request, const fs::path& folder, Environment& environment) {
  environment[probe::kVersionVariable] = std::to_string(probe::kProtocolVersion);
  environment[probe::kToolVariable] = request.tool;
  environment[probe::kFolderVariable] = fs::absolute(folder).string();
  environment[probe::kTimedOnlyVariable] = request.timed_part_only ? "1" : "0";
  if (request.attachment == Attachment::sanitised_program ||
      request.attachment == Attachment::foreign_program)
    return;

  // Even a program that ignores the library passes it on to its children.
  add_preload(request.library, environment);
}

}  // namespace assay
