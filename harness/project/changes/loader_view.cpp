#include "harness/project/changes/loader_view.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/function_name.hpp"

namespace assay {

LoaderView::LoaderView(const ImageFile& file, const Fingerprints& code) : file_(&file) {
  const CodeGraph& graph = code.graph();
  std::multimap<std::uint64_t, std::size_t> by_address;
  for (std::size_t i = 0; i < graph.sections.size(); ++i) {
    if (graph.sections[i].is_root) by_address.emplace(graph.sections[i].address, i);
  }
  for (const auto& [address, i] : by_address) roots_.emplace_back(graph.sections[i].key, code.of(i));
  for (const auto& [name, symbol] : file.exports) {
    if (const auto global = graph.globals.find(name); global != graph.globals.end())
      exports_[name] = code.of(global->second);
  }
  // One name may be exported in several versions, each of which is a symbol of its own in an object.
  for (const auto& [name, global] : graph.globals) {
    if (contains(name, "@")) exports_[name] = code.of(global);
  }
}

Fingerprint LoaderView::fingerprint() const {
  std::string text = fmt::format("{} {};", join(file_->libraries, "\n"), file_->thread_local_bytes);
  for (const auto& [key, root] : roots_) text += fmt::format("{};", root);
  for (const auto& [name, value] : exports_) text += fmt::format("{} {};", name, value);
  return fingerprint_of(text);
}

// A new function that is called shows in a trace. Code may also just ask whether it is there.
bool LoaderView::matters_if_added(const std::string& name, std::span<const ImageFile* const> project) const {
  const auto symbol = file_->exports.find(name);
  if (symbol == file_->exports.end() || (!symbol->second.is_function && !symbol->second.is_weak)) return true;
  return std::ranges::any_of(project, [&](const ImageFile* image) {
    const auto import = image->imports.find(name);
    return (import != image->imports.end() && import->second) || image->mentions(name + '\0');
  });
}

std::optional<std::string> LoaderView::difference_from(const LoaderView& baseline,
                                                       std::span<const ImageFile* const> project) const {
  constexpr std::int64_t kNoticeableRelocations = 1000;  // they take some ten microseconds at each start
  if (const auto [old, now] = std::ranges::mismatch(baseline.roots_, roots_); now != roots_.end()) {
    return now->first;
  } else if (old != baseline.roots_.end()) {
    return old->first;
  }
  if (baseline.file_->thread_local_bytes != file_->thread_local_bytes)
    return "the size of thread-local storage";
  if (std::abs(baseline.file_->relocations - file_->relocations) >= kNoticeableRelocations)
    return "the number of relocations";
  for (const auto& [name, value] : exports_) {
    const auto old = baseline.exports_.find(name);
    if (old == baseline.exports_.end() ? matters_if_added(name, project) : old->second != value)
      return function_name(name);
  }
  for (const auto& entry : baseline.exports_) {
    const std::string& name = entry.first;
    if (exports_.contains(name)) continue;
    // Whoever needs an inline function has a copy, which this one may have stood in for.
    const auto symbol = baseline.file_->exports.find(name);
    if (symbol == baseline.file_->exports.end() || !symbol->second.is_weak ||
        std::ranges::any_of(project, [&](const ImageFile* image) {
          return image->exports.contains(name) || image->imports.contains(name) ||
                 image->mentions(name + '\0');
        }))
      return function_name(name);
  }
  return std::nullopt;
}

}  // namespace assay
