#include "harness/project/changes/image_file.hpp"

#include <algorithm>
#include <cstring>

#include "evidence/base/sha256.hpp"
#include "evidence/base/text.hpp"
#include "harness/provenance/elf_tables.hpp"

namespace assay {
namespace {

ObjectFile open_image(const fs::path& path) {
  auto file = ObjectFile::open(path);
  if (!file || sections_of(*file).empty()) throw Error("{} is no ELF file with sections", path.string());
  return std::move(*file);
}

// The others hold offsets into the table of strings, which has the search path in it.
void add_loaded_sections(const ArmFolders& folders, ImageFile& image, Sha256& digest) {
  constexpr std::array<GElf_Word, 6> kLeftOut{SHT_NOTE,   SHT_STRTAB,      SHT_DYNAMIC,
                                              SHT_DYNSYM, SHT_GNU_verneed, SHT_GNU_verdef};
  for (const auto& [name, header, bytes] : sections_of(image.elf)) {
    if ((header.sh_flags & SHF_ALLOC) == 0 || std::ranges::count(kLeftOut, header.sh_type) > 0) continue;
    const bool is_programs_own = header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS;
    digest.add(fmt::format("{} {} {};", name, is_programs_own ? header.sh_addr : 0, header.sh_size));
    digest.add(folders.without_entry_names(bytes));
    if (header.sh_type == SHT_RELA)
      image.relocations += static_cast<std::int64_t>(header.sh_size / sizeof(Elf64_Rela));
  }
}

void add_dynamic_symbols(ImageFile& image, Sha256& digest) {
  const auto table = image.elf.section(".dynsym");
  GElf_Sym symbol;
  for (int i = 1; table && gelf_getsym(table->data, i, &symbol) != nullptr; ++i) {
    const std::string name(image.elf.string_at(*table, symbol.st_name));
    digest.add(fmt::format("{} {} {};", name, symbol.st_value, symbol.st_info));
    const int binding = GELF_ST_BIND(symbol.st_info);
    if (symbol.st_shndx == SHN_UNDEF) {
      image.imports[name] = binding == STB_WEAK;
    } else {
      image.exports[name] = {GELF_ST_TYPE(symbol.st_info) == STT_FUNC, binding != STB_GLOBAL};
    }
  }
}

std::vector<std::string> libraries_of(const ObjectFile& elf, const ArmFolders& folders) {
  std::vector<std::string> libraries{loader_of(elf).value_or("")};
  const auto table = elf.section(".dynamic");
  GElf_Dyn entry;
  for (int i = 0; table && gelf_getdyn(table->data, i, &entry) != nullptr; ++i) {
    if (entry.d_tag == DT_FLAGS || entry.d_tag == DT_FLAGS_1)
      libraries.push_back(fmt::format("loader flags {:#x}", entry.d_un.d_val));
    if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_RUNPATH && entry.d_tag != DT_RPATH) continue;
    for (const std::string& part : split(elf.string_at(*table, entry.d_un.d_val), ':')) {
      if (!part.empty()) libraries.push_back(folders.neutral(part));  // CMake pads the path with colons
    }
  }
  return libraries;
}

}  // namespace

ImageFile::ImageFile(const fs::path& path, const ArmFolders& folders)
    : elf(open_image(path)), segments(elf.segments()), libraries(libraries_of(elf, folders)) {
  Sha256 digest;
  digest.add(fmt::format("{};", elf.header().e_entry));
  add_loaded_sections(folders, *this, digest);
  add_dynamic_symbols(*this, digest);
  code_sha256 = digest.finish();
  for (const GElf_Phdr& segment : segments) {
    if (segment.p_type == PT_TLS) thread_local_bytes = segment.p_memsz;
  }
}

bool ImageFile::mentions(std::string_view text) const {
  return std::ranges::any_of(std::array{".rodata", ".data"}, [&](const char* name) {
    const auto section = elf.section(name);
    const std::string_view bytes = section ? section->bytes() : "";
    return !bytes.empty() && ::memmem(bytes.data(), bytes.size(), text.data(), text.size()) != nullptr;
  });
}

std::uint64_t ImageFile::offset_of_code(std::uint64_t address) const {
  for (const GElf_Phdr& segment : segments) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 &&
        address - segment.p_vaddr < segment.p_filesz)
      return address - segment.p_vaddr + segment.p_offset;
  }
  throw Error("the linker's map has a function at {:#x}, where there is no code", address);
}

}  // namespace assay
