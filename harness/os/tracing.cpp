#include "harness/os/tracing.hpp"

#include <algorithm>

#include "evidence/base/text.hpp"
#include "harness/os/installation.hpp"
#include "harness/os/tracer/format.hpp"

namespace assay {
namespace {

// What a run finds in a file that it has made, or that was missing, is its own doing.
class FileUses {
 public:
  void add(tracer::Event event, const std::string& path) {
    using tracer::Event;
    if (own_.contains(path)) return;
    const auto known = uses_.find(path);
    const bool is_first = known == uses_.end();
    if (event == Event::missing || event == Event::replaced) own_.insert(path);
    if (event == Event::missing && is_first) uses_[path] = FileUse::missing;
    if (event == Event::written) written_.insert(path);
    if (event == Event::looked_at) raise(path, FileUse::looked_at);
    if (event == Event::listed) raise(path, FileUse::listed);
    if (event == Event::read)
      raise(path, written_.contains(path) ? FileUse::read_and_changed : FileUse::read);
    if ((event == Event::written || event == Event::replaced) && !is_first && known->second >= FileUse::read)
      known->second = FileUse::read_and_changed;
  }

  void raise(const std::string& path, FileUse use) { uses_[path] = std::max(uses_[path], use); }
  std::map<std::string, FileUse> take() { return std::move(uses_); }

 private:
  std::map<std::string, FileUse> uses_;
  std::set<std::string> own_;
  std::set<std::string> written_;
};

std::optional<std::size_t> index_below(std::size_t size, std::string_view text) {
  const auto index = static_cast<std::size_t>(parse_integer(text).value_or(-1));
  return index < size ? std::optional(index) : std::nullopt;
}

}  // namespace

TrapPlan::TrapPlan(std::vector<TrappedImage> images, fs::path file)
    : images_(std::move(images)), file_(std::move(file)), tracer_(companion_file("assay-tracer")) {
  std::string content;
  for (const auto& [image, offsets] : images_) {
    const std::uint64_t count = offsets.size();
    content.append(image.native()).push_back('\0');
    content.append(reinterpret_cast<const char*>(&count), sizeof count);
    if (count > 0) content.append(reinterpret_cast<const char*>(offsets.data()), count * sizeof count);
  }
  write_file_atomically(file_, content);
}

void TrapPlan::trace(Launch& launch, const fs::path& log) const {
  launch.arguments.insert(launch.arguments.begin(), {tracer_, file_, log, launch.program});
  launch.program = tracer_;
  Environment hidden;
  for (auto& [name, value] : launch.environment) hidden[tracer::kVariablePrefix + name] = std::move(value);
  launch.environment = std::move(hidden);
}

TracedRun TrapPlan::read(const fs::path& log) const {
  using tracer::Event;
  TracedRun damaged{.failure = "its log is missing or damaged"};
  const std::string content = try_read_file(log).value_or("");
  if (!content.ends_with('\0')) return damaged;
  TracedRun run;
  FileUses files;
  std::vector<int> unexplained_opens(images_.size());
  for (const std::string& entry : split(std::string_view(content).substr(0, content.size() - 1), '\0')) {
    if (entry.empty()) return damaged;
    const auto event = static_cast<Event>(entry[0]);
    const std::string text = entry.substr(1);
    if (event == Event::failed) return {.failure = text};
    if (event == Event::many_file_calls) {
      run.has_many_file_calls = true;
    } else if (text.starts_with('/')) {
      files.add(event, text);
      if (event == Event::written || event == Event::replaced) run.written.insert(text);
    } else if (const auto image = index_below(images_.size(), text.substr(0, text.find(' '))); !image) {
      return damaged;
    } else if (event == Event::opened) {
      ++unexplained_opens[*image];
    } else if (event == Event::reached) {
      const auto trap = index_below(images_[*image].offsets.size(), text.substr(text.find(' ') + 1));
      if (!trap) return damaged;
      run.reached[*image].insert(*trap);
    } else {
      run.reached.try_emplace(*image);
      if (event == Event::mapped) unexplained_opens[*image] = std::max(unexplained_opens[*image] - 1, 0);
    }
  }
  for (std::size_t i = 0; i < images_.size(); ++i) {
    if (unexplained_opens[i] > 0) files.raise(images_[i].file, FileUse::read);
  }
  run.files = files.take();
  return run;
}

}  // namespace assay
