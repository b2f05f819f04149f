#include "harness/project/changes/input_object.hpp"

#include <fcntl.h>

#include "evidence/base/descriptor.hpp"
#include "evidence/base/error.hpp"

namespace assay {
namespace {

template <class Entry>
std::span<const Entry> table_in(Elf* elf, std::size_t section) {
  const Elf_Data* data = elf_getdata(elf_getscn(elf, section), nullptr);
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const Entry*>(data->d_buf), data->d_size / sizeof(Entry)};
}

std::string_view string_in(Elf* elf, std::size_t section, std::size_t offset) {
  const char* text = elf_strptr(elf, section, offset);
  return text != nullptr ? text : "";
}

void read_sections(Elf* elf, InputObject& object) {
  std::size_t count = 0;
  std::size_t names = 0;
  if (elf_getshdrnum(elf, &count) != 0 || elf_getshdrstrndx(elf, &names) != 0) throw Error("it is damaged");
  object.sections.resize(count);
  for (std::size_t i = 1; i < count; ++i) {
    InputObject::Section& section = object.sections[i];
    if (gelf_getshdr(elf_getscn(elf, i), &section.header) == nullptr) throw Error("it is damaged");
    section.name = string_in(elf, names, section.header.sh_name);
    if ((section.header.sh_flags & SHF_ALLOC) == 0 || section.header.sh_type == SHT_NOBITS) continue;
    const auto bytes = table_in<char>(elf, i);
    if (bytes.size() != section.header.sh_size) throw Error("its section {} is damaged", section.name);
    section.bytes = {bytes.data(), bytes.size()};
  }
}

void read_symbols(Elf* elf, InputObject& object) {
  std::span<const Elf32_Word> large_indices;
  std::size_t table = 0;
  for (std::size_t i = 1; i < object.sections.size(); ++i) {
    if (object.sections[i].header.sh_type == SHT_SYMTAB) table = i;
    if (object.sections[i].header.sh_type == SHT_SYMTAB_SHNDX) large_indices = table_in<Elf32_Word>(elf, i);
  }
  if (table == 0) return;
  for (const Elf64_Sym& entry : table_in<Elf64_Sym>(elf, table)) {
    std::size_t section = entry.st_shndx < SHN_LORESERVE ? entry.st_shndx : 0;
    if (entry.st_shndx == SHN_XINDEX && object.symbols.size() < large_indices.size())
      section = large_indices[object.symbols.size()];
    if (section >= object.sections.size()) throw Error("a symbol of it is damaged");
    object.symbols.push_back(
        {string_in(elf, object.sections[table].header.sh_link, entry.st_name), entry, section});
  }
}

void read_relocations_and_groups(Elf* elf, InputObject& object) {
  for (std::size_t i = 1; i < object.sections.size(); ++i) {
    const std::string_view name = object.sections[i].name;
    const Elf64_Shdr& header = object.sections[i].header;
    if (header.sh_type == SHT_REL || name.starts_with(".crel")) throw Error("its relocations are not RELA");
    if (header.sh_type == SHT_RELA) {
      InputObject::Section& target = object.sections.at(header.sh_info);
      if ((target.header.sh_flags & SHF_ALLOC) != 0) target.relocations = table_in<Elf64_Rela>(elf, i);
    }
    const auto words =
        header.sh_type == SHT_GROUP ? table_in<Elf32_Word>(elf, i) : std::span<const Elf32_Word>{};
    if (words.empty() || (words[0] & GRP_COMDAT) == 0) continue;
    const InputObject::Symbol& signature = object.symbols.at(header.sh_info);
    for (const Elf32_Word member : words.subspan(1)) {
      object.sections.at(member).group =
          signature.name.empty() ? object.sections[signature.section].name : signature.name;
    }
  }
}

InputObject read_object(std::shared_ptr<Elf> handle, std::string member) {
  Elf* elf = handle.get();
  const Elf64_Ehdr* header = elf64_getehdr(elf);
  if (header == nullptr || header->e_type != ET_REL) throw Error("it is no 64-bit object");
  InputObject object{.member = std::move(member), .machine = header->e_machine, .handle = std::move(handle)};
  read_sections(elf, object);
  read_symbols(elf, object);
  read_relocations_and_groups(elf, object);
  return object;
}

std::vector<InputObject> objects_in(const Descriptor& file) {
  elf_version(EV_CURRENT);
  const std::shared_ptr<Elf> whole(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr), elf_end);
  if (elf_kind(whole.get()) != ELF_K_AR) return {read_object(whole, "")};
  std::vector<InputObject> objects;
  for (Elf_Cmd next = ELF_C_READ_MMAP; next != ELF_C_NULL;) {
    const std::shared_ptr<Elf> member(elf_begin(file.get(), next, whole.get()),
                                      [whole](Elf* elf) { elf_end(elf); });
    const Elf_Arhdr* header = elf_getarhdr(member.get());
    if (header != nullptr && elf_kind(member.get()) == ELF_K_ELF)
      objects.push_back(read_object(member, header->ar_name));
    next = elf_next(member.get());
  }
  return objects;
}

}  // namespace

std::vector<InputObject> read_input_objects(const fs::path& file) {
  const Descriptor descriptor(::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  if (!descriptor) throw os_error("read " + file.string());
  try {
    return objects_in(descriptor);
  } catch (const std::exception& error) {
    throw Error("cannot read {}: {}", file.string(), error.what());
  }
}

}  // namespace assay
