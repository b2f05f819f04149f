#include "harness/profilers/symbols/module_symbols.hpp"

#include <fmt/format.h>

#include "evidence/base/text.hpp"
#include "harness/os/user_cache.hpp"
#include "harness/profilers/symbols/function_name.hpp"

namespace assay {
namespace {

void note_parameters(std::string_view symbol, ProfileFrame& frame) {
  const std::string parameters = function_parameters(symbol);
  if (!parameters.empty()) frame.parameters = valid_utf8(parameters);
}

}  // namespace

ModuleSymbols::ModuleSymbols(std::string label, const ObjectFile* file) : label_(std::move(label)) {
  if (file == nullptr) return;
  // Assay builds one only for a file that lacks some of its own.
  if (const auto folder = user_debug_folder()) debug_file_ = file->find_debug_file(*folder);
  if (!debug_file_) debug_info_ = DebugInfo::open(*file);
  if (!debug_file_ && !debug_info_) debug_file_ = file->find_debug_file();
  if (debug_file_) debug_info_ = DebugInfo::open(*debug_file_);
  if (has_unreadable_compression(debug_file_ ? *debug_file_ : *file)) gap_ = DebugGap::compression;
  symbols_.emplace(*file, debug_file_ ? &*debug_file_ : nullptr);
}

NameSource ModuleSymbols::source() const {
  if (!symbols_) return NameSource::none;
  if (debug_info_) return NameSource::debug_info;
  return symbols_->is_full() ? NameSource::symbol_table : NameSource::exported_names;
}

std::vector<ProfileFrame> ModuleSymbols::frames_at(std::uint64_t address) {
  std::vector<ProfileFrame> frames;
  for (const SourceFrame& source :
       debug_info_ ? debug_info_->frames_at(address) : std::vector<SourceFrame>()) {
    ProfileFrame& frame = frames.emplace_back(ProfileFrame{.function = source.function, .inlined = true});
    note_parameters(source.symbol, frame);
    frame.debug_gap = source.gap;
    if (!source.file.empty()) frame.file = valid_utf8(source.file);
    if (!source.file.empty() && source.line > 0) frame.line = source.line;
  }
  if (frames.empty()) frames.emplace_back();
  frames.back().inlined = false;
  if (gap_) frames.back().debug_gap = gap_;
  name_outermost(frames.back(), address);
  for (ProfileFrame& frame : frames)
    frame.function = frame.function.empty() ? "[inlined]" : valid_utf8(frame.function);
  return frames;
}

void ModuleSymbols::name_outermost(ProfileFrame& frame, std::uint64_t address) const {
  const SymbolTable::Symbol* symbol = symbols_ ? symbols_->find(address) : nullptr;
  if (symbol != nullptr && symbol->is_plt_stub) {
    frame.function = (symbol->name.empty() ? label_ : function_name(symbol->name)) + "@plt";
  } else if (symbol != nullptr && (frame.function.empty() || !symbol->name.starts_with("_Z"))) {
    // A C function goes by its public alias: malloc, not __libc_malloc.
    frame.function = function_name(symbol->name);
  } else if (frame.function.empty()) {
    frame.function = fmt::format("{}+{:#x}", label_, symbols_ ? symbols_->function_start(address) : address);
    frame.named = false;
  }
  if (symbol != nullptr && !symbol->is_plt_stub && !frame.parameters) note_parameters(symbol->name, frame);
}

}  // namespace assay
