#include "harness/profilers/symbols/stack_namer.hpp"

#include <deque>
#include <set>
#include <tuple>
#include <unordered_map>

#include "evidence/base/text.hpp"
#include "harness/profilers/symbols/module_symbols.hpp"

namespace assay {
// Named, because members of StackNamer::Gathered have these types.
namespace naming {

std::size_t mix_hash(std::size_t hash, std::uint64_t value) {
  return (hash ^ (hash >> 29) ^ value) * 0x9e37'79b9'7f4a'7c15;
}

struct StackHash {
  std::size_t operator()(const RawStack& stack) const {
    std::size_t hash = 0;
    for (const CodeAddress& code : stack.addresses) hash = mix_hash(hash, code.address);
    return hash;
  }
  std::size_t operator()(const ProfileStack& stack) const {
    std::size_t hash = 0;
    for (const int frame : stack.frames) hash = mix_hash(hash, frame);
    return hash;
  }
};

struct FrameOrder {
  bool operator()(const ProfileFrame& a, const ProfileFrame& b) const {
    return std::tie(a.line, a.module, a.inlined, a.function, a.file, a.parameters, a.debug_gap) <
           std::tie(b.line, b.module, b.inlined, b.function, b.file, b.parameters, b.debug_gap);
  }
};

struct OpenModule {
  std::string path;
  std::string build_id;
  std::optional<ObjectFile> file;
  // Both are filled when names are first asked for, and kept for the next time.
  std::unique_ptr<ModuleSymbols> symbols;
  std::unordered_map<std::uint64_t, std::vector<ProfileFrame>> frames;

  const std::vector<ProfileFrame>& frames_at(std::uint64_t address) {
    const auto [entry, is_new] = frames.try_emplace(address);
    if (is_new) entry->second = symbols->frames_at(address);
    return entry->second;
  }
};

OpenModule open_module(const std::string& path, const std::string& build_id) {
  const bool is_vdso = path.starts_with("linux-vdso") || path.starts_with("linux-gate");
  OpenModule module{is_vdso ? "[vdso]" : path, build_id,
                    is_vdso ? ObjectFile::vdso() : ObjectFile::open(path)};
  if (module.file && module.file->build_id() != build_id) module.file.reset();
  return module;
}

class NamedStacksBuilder {
 public:
  NamedStacksBuilder(std::deque<OpenModule>& modules, CallStacks& named) : named_(named) {
    for (OpenModule& module : modules) {
      const std::string label = fs::path(module.path).filename().string();
      if (!module.symbols)
        module.symbols = std::make_unique<ModuleSymbols>(label, module.file ? &*module.file : nullptr);
      modules_.push_back({&module, {}});
      ProfileModule& row = named_.modules.emplace_back();
      row.path = valid_utf8(module.path);
      if (!module.build_id.empty()) row.build_id = module.build_id;
      row.symbols = module.symbols->source();
    }
  }

  int add(const RawStack& raw) {
    ProfileStack stack{.complete = raw.complete};
    if (!raw.state.empty()) stack.frames.push_back(index_of({.function = std::string(raw.state)}));
    for (const CodeAddress& code : raw.addresses) {
      if (code.module >= 0) {
        const std::vector<int>& frames = frames_at(code);
        stack.frames.insert(stack.frames.end(), frames.begin(), frames.end());
      } else {
        stack.frames.push_back(index_of({.function = "[generated code]", .named = false}));
      }
    }
    const auto [entry, is_new] = stack_indexes_.try_emplace(stack, named_.stacks.size());
    if (is_new) named_.stacks.push_back(std::move(stack));
    return entry->second;
  }

 private:
  struct ModuleFrames {
    OpenModule* open;
    std::unordered_map<std::uint64_t, std::vector<int>> by_address;
  };

  int index_of(const ProfileFrame& frame) {
    const auto [entry, is_new] = frame_indexes_.try_emplace(frame, named_.frames.size());
    if (is_new) named_.frames.push_back(frame);
    return entry->second;
  }

  const std::vector<int>& frames_at(const CodeAddress& code) {
    ModuleFrames& module = modules_[code.module];
    std::vector<int>& indexes = module.by_address[code.address];
    if (!indexes.empty()) return indexes;
    for (ProfileFrame frame : module.open->frames_at(code.address)) {
      frame.module = code.module;
      indexes.push_back(index_of(frame));
    }
    return indexes;
  }

  CallStacks& named_;
  std::vector<ModuleFrames> modules_;
  std::map<ProfileFrame, int, FrameOrder> frame_indexes_;
  std::unordered_map<ProfileStack, int, StackHash> stack_indexes_;
};

void keep_parameters_of_overloads_only(std::vector<ProfileFrame>& frames) {
  std::map<std::pair<std::string, std::optional<int>>, std::set<std::string>> overloads;
  for (const ProfileFrame& frame : frames) {
    if (frame.parameters) overloads[{frame.function, frame.module}].insert(*frame.parameters);
  }
  for (ProfileFrame& frame : frames) {
    if (frame.parameters && overloads[{frame.function, frame.module}].size() < 2) frame.parameters.reset();
  }
}

}  // namespace naming

struct StackNamer::Gathered {
  std::deque<naming::OpenModule> modules;  // their symbols point to their files
  std::map<std::pair<std::string, std::string>, int> module_numbers;
  std::vector<const RawStack*> stacks;  // the keys of stack_numbers
  std::unordered_map<RawStack, int, naming::StackHash> stack_numbers;
};

StackNamer::StackNamer() : gathered_(std::make_unique<Gathered>()) {}
StackNamer::~StackNamer() = default;

int StackNamer::add_module(const std::string& path, const std::string& build_id) {
  std::error_code error;
  const fs::path real = path.starts_with('/') ? fs::weakly_canonical(path, error) : fs::path(path);
  const std::string name = error ? path : real.string();
  const auto [entry, is_new] =
      gathered_->module_numbers.try_emplace({name, build_id}, gathered_->modules.size());
  if (is_new) gathered_->modules.push_back(naming::open_module(name, build_id));
  return entry->second;
}

int StackNamer::add_stack(const RawStack& stack) {
  const auto [entry, is_new] = gathered_->stack_numbers.try_emplace(stack, gathered_->stacks.size());
  if (is_new) gathered_->stacks.push_back(&entry->first);
  return entry->second;
}

std::vector<int> StackNamer::name_stacks(CallStacks& named) const {
  named = {};
  naming::NamedStacksBuilder builder(gathered_->modules, named);
  std::vector<int> indexes;
  indexes.reserve(gathered_->stacks.size());
  for (const RawStack* stack : gathered_->stacks) indexes.push_back(builder.add(*stack));
  naming::keep_parameters_of_overloads_only(named.frames);
  return indexes;
}

}  // namespace assay
