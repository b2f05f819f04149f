#include "harness/profilers/symbols/object_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <zlib.h>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/text.hpp"

namespace assay {
namespace {

std::uint32_t crc_of(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace

std::string_view ObjectSection::bytes() const {
  if (data->d_buf == nullptr) return {};
  return {static_cast<const char*>(data->d_buf), data->d_size};
}

std::optional<ObjectFile> ObjectFile::open(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return std::nullopt;
  const Descriptor descriptor(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor) return std::nullopt;
  elf_version(EV_CURRENT);
  ObjectFile file(elf_begin(descriptor.get(), ELF_C_READ_MMAP, nullptr), path);
  if (elf_kind(file.handle()) != ELF_K_ELF || elf_cntl(file.handle(), ELF_C_FDREAD) != 0) return std::nullopt;
  return file;
}

std::optional<ObjectFile> ObjectFile::vdso() {
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return std::nullopt;
  const auto* start = reinterpret_cast<const char*>(header);
  std::vector<char> image(start, start + header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  elf_version(EV_CURRENT);
  ObjectFile file(elf_memory(image.data(), image.size()), "[vdso]");
  file.image_ = std::move(image);
  if (elf_kind(file.handle()) != ELF_K_ELF) return std::nullopt;
  return file;
}

GElf_Ehdr ObjectFile::header() const {
  GElf_Ehdr header{};
  gelf_getehdr(handle(), &header);
  return header;
}

std::vector<GElf_Phdr> ObjectFile::segments() const {
  std::vector<GElf_Phdr> segments;
  GElf_Phdr segment{};
  for (int index = 0; gelf_getphdr(handle(), index, &segment) != nullptr; ++index)
    segments.push_back(segment);
  return segments;
}

std::string_view ObjectFile::content() const {
  std::size_t size = 0;
  const char* bytes = elf_rawfile(handle(), &size);
  return {bytes, bytes == nullptr ? 0 : size};
}

std::string_view ObjectFile::content_of(const GElf_Phdr& segment) const {
  const std::string_view file = content();
  return segment.p_offset <= file.size() ? file.substr(segment.p_offset, segment.p_filesz)
                                         : std::string_view();
}

std::optional<ObjectSection> ObjectFile::section(std::string_view name) const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(handle(), &names) != 0) return std::nullopt;
  for (Elf_Scn* scn = elf_nextscn(handle(), nullptr); scn != nullptr; scn = elf_nextscn(handle(), scn)) {
    ObjectSection section;
    if (gelf_getshdr(scn, &section.header) == nullptr || section.header.sh_type == SHT_NOBITS) continue;
    const char* own_name = elf_strptr(handle(), names, section.header.sh_name);
    if (own_name == nullptr || own_name != name) continue;
    section.data = elf_getdata(scn, nullptr);
    if (section.data != nullptr) return section;
  }
  return std::nullopt;
}

std::string_view ObjectFile::string_at(const ObjectSection& section, std::size_t offset) const {
  const char* text = elf_strptr(handle(), section.header.sh_link, offset);
  return text != nullptr ? text : "";
}

std::string build_id_of(Elf* elf) {
  const void* bytes = nullptr;
  const ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);
  return size > 0 ? to_hex({static_cast<const char*>(bytes), static_cast<std::size_t>(size)}) : "";
}

std::optional<ObjectFile> ObjectFile::find_debug_file(const fs::path& debug_root) const {
  const std::string id = build_id();
  std::vector<fs::path> candidates;
  if (id.size() > 2)
    candidates.push_back(debug_root / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug"));
  GElf_Word crc = 0;
  if (const char* name = dwelf_elf_gnu_debuglink(handle(), &crc)) {
    const fs::path folder = path_.parent_path();
    candidates.insert(candidates.end(),
                      {folder / name, folder / ".debug" / name, debug_root / folder.relative_path() / name});
  }
  for (const fs::path& candidate : candidates) {
    std::optional<ObjectFile> file = candidate != path_ ? open(candidate) : std::nullopt;
    if (file && (id.empty() ? crc_of(file->content()) == crc : file->build_id() == id)) return file;
  }
  return std::nullopt;
}

}  // namespace assay
