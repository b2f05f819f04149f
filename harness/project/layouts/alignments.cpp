#include "harness/project/layouts/alignments.hpp"

#include <fcntl.h>

#include <algorithm>
#include <map>

#include "evidence/base/descriptor.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

using ElfHandle = std::unique_ptr<Elf, int (*)(Elf*)>;
using Alignments = std::map<std::pair<std::string, std::string>, std::uint64_t>;  // by member and section

void add_sections(Elf* object, const std::string& member, Alignments& alignments) {
  std::size_t names = 0;
  if (elf_kind(object) != ELF_K_ELF || elf_getshdrstrndx(object, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(object, section)) != nullptr;) {
    GElf_Shdr header{};
    if (gelf_getshdr(section, &header) == nullptr || (header.sh_flags & SHF_ALLOC) == 0) continue;
    const char* name = elf_strptr(object, names, header.sh_name);
    if (name == nullptr) continue;
    std::uint64_t& alignment = alignments[{member, name}];
    alignment = std::max({alignment, header.sh_addralign, std::uint64_t{1}});
  }
}

Alignments alignments_in(const fs::path& file) {
  elf_version(EV_CURRENT);
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor) return {};
  const ElfHandle whole(elf_begin(descriptor.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  Alignments alignments;
  add_sections(whole.get(), "", alignments);
  for (Elf_Cmd next = ELF_C_READ_MMAP; elf_kind(whole.get()) == ELF_K_AR && next != ELF_C_NULL;) {
    const ElfHandle member(elf_begin(descriptor.get(), next, whole.get()), elf_end);
    if (const Elf_Arhdr* header = elf_getarhdr(member.get()))
      add_sections(member.get(), header->ar_name, alignments);
    next = elf_next(member.get());
  }
  return alignments;
}

}  // namespace

void add_alignments(const fs::path& directory, std::vector<InputSection>& sections) {
  constexpr std::uint64_t kPage = 4096;
  std::map<std::string, Alignments> files;
  for (InputSection& section : sections) {
    if (section.alignment != 0 || section.size == 0) continue;
    auto [file, is_new] = files.try_emplace(section.file);
    if (is_new) file->second = alignments_in(directory / section.file);
    const auto known = file->second.find({section.member, section.name});
    const std::uint64_t bits = section.address | kPage;
    section.alignment = known != file->second.end() ? known->second : bits & (~bits + 1);
  }
}

bool holds_intermediate_code(const fs::path& object) {
  const auto file = ObjectFile::open(object);
  return file && std::ranges::any_of(sections_of(*file), [](const ElfSection& section) {
           return section.name.starts_with(".gnu.lto_");
         });
}

}  // namespace assay
