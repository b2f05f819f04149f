#include "harness/provenance/machine_code.hpp"

#include <algorithm>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "harness/os/tool.hpp"
#include "harness/profilers/symbols/function_name.hpp"

namespace assay {
namespace {

constexpr std::uint64_t kCacheLineBytes = 64;

std::string_view code_at(const std::vector<ElfSection>& sections, const ElfSymbol& symbol) {
  for (const auto& [name, header, bytes] : sections) {
    const std::uint64_t offset = symbol.address - header.sh_addr;
    if ((header.sh_flags & SHF_EXECINSTR) != 0 && offset < bytes.size())
      return bytes.substr(offset, symbol.size);
  }
  return {};
}

std::optional<std::string> disassemble(const fs::path& file, const FunctionCode::Part& part) {
  if (!find_program("objdump")) return std::nullopt;
  const ToolResult result = run_tool(
      {"objdump", "--disassemble", "--no-show-raw-insn", fmt::format("--start-address={}", part.address),
       fmt::format("--stop-address={}", part.address + part.bytes.size()), file});
  std::string listing;
  for (const auto& line : split_lines(result.out)) {
    if (contains(line, ":\t")) listing += without_addresses(line) + "\n";
  }
  if (!result.ok() || listing.empty()) return std::nullopt;
  return listing;
}

}  // namespace

MachineCode::MachineCode(const fs::path& file) : file_(ObjectFile::open(file)) {
  if (!file_) return;
  if (!file_->section(".symtab")) debug_file_ = file_->find_debug_file();
  const ObjectFile& named = debug_file_ ? *debug_file_ : *file_;
  const auto sections = sections_of(*file_);
  for (const auto& symbol : symbols_of(named, named.section(".symtab") ? ".symtab" : ".dynsym")) {
    const std::string_view bytes = symbol.is_function ? code_at(sections, symbol) : "";
    if (bytes.empty()) continue;
    FunctionCode& code = functions_[function_name(symbol.name)];
    code.file = file;
    code.parts.emplace(symbol.name, FunctionCode::Part{symbol.address, bytes});
  }
}

const FunctionCode* MachineCode::find(const std::string& function) const {
  const auto found = functions_.find(function);
  return found == functions_.end() ? nullptr : &found->second;
}

std::optional<bool> have_same_instructions(const FunctionCode& first, const FunctionCode& second,
                                           bool may_disassemble) {
  const auto same_size = [](const auto& a, const auto& b) {
    return a.second.bytes.size() == b.second.bytes.size();
  };
  if (!std::equal(first.parts.begin(), first.parts.end(), second.parts.begin(), second.parts.end(),
                  same_size)) {
    return false;
  }
  for (auto a = first.parts.begin(), b = second.parts.begin(); a != first.parts.end(); ++a, ++b) {
    if (a->second.bytes == b->second.bytes) continue;
    if (!may_disassemble) return std::nullopt;
    const auto listing = disassemble(first.file, a->second);
    const auto other_listing = disassemble(second.file, b->second);
    if (!listing || !other_listing) return std::nullopt;
    if (listing != other_listing) return false;
  }
  return true;
}

bool differ_in_alignment(const FunctionCode& first, const FunctionCode& second) {
  // The first part by name is the hot one: a cold part's name adds a suffix.
  return (first.parts.begin()->second.address - second.parts.begin()->second.address) % kCacheLineBytes != 0;
}

std::string without_addresses(std::string_view line) {
  constexpr std::string_view kNumber = "0123456789abcdefx-";
  std::string text(trim(line.substr(line.find(":\t") + 1)));
  const auto drop_number_before = [&](std::size_t end) {
    const std::size_t start = end == 0 ? 0 : text.find_last_not_of(kNumber, end - 1) + 1;
    text.erase(start, end - start);
  };
  // A comment names the nearest symbol, which for constants and literals is an unrelated one.
  if (const auto data = text.find("(%rip)"); data != std::string::npos) {
    text = trim(text.substr(0, text.find('#', data)));
    drop_number_before(data);
  }
  if (const auto target = text.find(" <"); target != std::string::npos) {
    if (text.starts_with("adr")) text.erase(target);
    drop_number_before(target);
  }
  return text;
}

}  // namespace assay
