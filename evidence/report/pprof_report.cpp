// pprof's gzipped protocol buffer. The field numbers are those of its profile.proto.
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ostream>
#include <protozero/pbf_builder.hpp>
#include <set>

#include "evidence/base/error.hpp"
#include "evidence/base/text.hpp"
#include "evidence/report/stack_profile.hpp"

namespace assay {
namespace {

using Tag = protozero::pbf_tag_type;
using protozero::pbf_builder;

enum class PprofProfile : Tag {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  duration_nanos = 10,
  default_sample_type = 14,
};
enum class PprofValueType : Tag { type = 1, unit = 2 };
enum class PprofSample : Tag { location_id = 1, value = 2, label = 3 };
enum class PprofLabel : Tag { key = 1, str = 2 };
enum class PprofMapping : Tag {
  id = 1,
  filename = 5,
  build_id = 6,
  has_functions = 7,
  has_filenames = 8,
  has_line_numbers = 9,
  has_inline_frames = 10,
};
enum class PprofLocation : Tag { id = 1, mapping_id = 2, line = 4 };
enum class PprofLine : Tag { function_id = 1, line = 2 };
enum class PprofFunction : Tag { id = 1, name = 2, filename = 4 };

// pprof takes the first mapping for the program: that is the executable under the most weight.
std::vector<std::size_t> modules_with_program_first(const StackProfile& profile) {
  const CallStacks& named = profile.named;
  std::vector<double> weights(named.modules.size());
  for (const StackRow& row : profile.rows) {
    std::set<int> on_stack;
    for (const int frame : named.stacks[row.stack].frames) {
      if (const auto module = named.frames[frame].module) on_stack.insert(*module);
    }
    for (const int module : on_stack) weights[module] += static_cast<double>(row.values[profile.weight]);
  }
  const auto claim = [&](std::size_t module) {
    const std::string name = fs::path(named.modules[module].path).filename();
    const bool is_library = name.ends_with(".so") || contains(name, ".so.") || name.starts_with('[');
    return std::pair(!is_library, weights[module]);
  };
  std::vector<std::size_t> order(weights.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return claim(a) > claim(b); });
  return order;
}

class PprofWriter {
 public:
  explicit PprofWriter(const StackProfile& first) {
    string_id("");
    for (const StackQuantity& quantity : first.quantities) {
      const std::int64_t name = string_id(quantity.name);
      const std::int64_t unit = string_id(quantity.unit);
      pbf_builder<PprofValueType> type(profile_, PprofProfile::sample_type);
      type.add_int64(PprofValueType::type, name);
      type.add_int64(PprofValueType::unit, unit);
    }
    profile_.add_int64(PprofProfile::default_sample_type, string_id(first.quantities[first.weight].name));
  }

  void add(const StackProfile& profile) {
    locations_of_case_.clear();
    mappings_of_case_.resize(profile.named.modules.size());
    for (const std::size_t module : modules_with_program_first(profile))
      mappings_of_case_[module] = add_mapping(profile.named.modules[module]);
    for (const StackRow& row : profile.rows) add_sample(profile, row);
    duration_ns_ += profile.duration_ns;
  }

  std::string finish() {
    profile_.add_int64(PprofProfile::duration_nanos, duration_ns_);
    return std::move(bytes_);
  }

 private:
  // This and the other functions that return an id may append to the profile, so no inner message may be
  // open.
  std::int64_t string_id(const std::string& text) {
    const auto [entry, is_new] = strings_.try_emplace(text, strings_.size());
    if (is_new) profile_.add_string(PprofProfile::string_table, text);
    return entry->second;
  }

  // The flags tell pprof that there is nothing left for it to symbolise.
  std::uint64_t add_mapping(const ProfileModule& module) {
    const std::int64_t path = string_id(module.path);
    const std::int64_t build_id = string_id(module.build_id.value_or(""));
    pbf_builder<PprofMapping> mapping(profile_, PprofProfile::mapping);
    mapping.add_uint64(PprofMapping::id, ++mapping_count_);
    mapping.add_int64(PprofMapping::filename, path);
    mapping.add_int64(PprofMapping::build_id, build_id);
    for (const PprofMapping flag : {PprofMapping::has_functions, PprofMapping::has_filenames,
                                    PprofMapping::has_line_numbers, PprofMapping::has_inline_frames}) {
      mapping.add_bool(flag, true);
    }
    return mapping_count_;
  }

  std::uint64_t function_id(const ProfileFrame& frame) {
    const std::int64_t name = string_id(frame.function);
    const std::int64_t file = string_id(frame.file.value_or(""));
    const auto [entry, is_new] = functions_.try_emplace({name, file}, functions_.size() + 1);
    if (is_new) {
      pbf_builder<PprofFunction> function(profile_, PprofProfile::function);
      function.add_uint64(PprofFunction::id, entry->second);
      function.add_int64(PprofFunction::name, name);
      function.add_int64(PprofFunction::filename, file);
    }
    return entry->second;
  }

  // A location is a real frame with those that were inlined into it.
  std::uint64_t location_id(const CallStacks& named, const std::vector<int>& frames) {
    const auto [entry, is_new] = locations_of_case_.try_emplace(frames, location_count_ + 1);
    if (!is_new) return entry->second;
    std::vector<std::uint64_t> functions;
    functions.reserve(frames.size());
    for (const int frame : frames) functions.push_back(function_id(named.frames[frame]));

    pbf_builder<PprofLocation> location(profile_, PprofProfile::location);
    location.add_uint64(PprofLocation::id, ++location_count_);
    if (const auto module = named.frames[frames.back()].module) {
      location.add_uint64(PprofLocation::mapping_id, mappings_of_case_[*module]);
    }
    for (std::size_t i = 0; i < frames.size(); ++i) {
      pbf_builder<PprofLine> line(location, PprofLocation::line);
      line.add_uint64(PprofLine::function_id, functions[i]);
      line.add_int64(PprofLine::line, named.frames[frames[i]].line.value_or(0));
    }
    return location_count_;
  }

  void add_sample(const StackProfile& profile, const StackRow& row) {
    std::vector<std::uint64_t> locations;
    std::vector<int> group;
    for (const int frame : profile.named.stacks[row.stack].frames) {
      group.push_back(frame);
      if (profile.named.frames[frame].inlined) continue;
      locations.push_back(location_id(profile.named, group));
      group.clear();
    }
    std::vector<std::int64_t> values;  // the format has only whole numbers
    values.reserve(row.values.size());
    for (const std::int64_t sum : row.values) values.push_back(std::llround(sum / profile.divisor));
    const std::int64_t key = string_id("case");
    const std::int64_t name = string_id(profile.name);

    pbf_builder<PprofSample> sample(profile_, PprofProfile::sample);
    sample.add_packed_uint64(PprofSample::location_id, locations.begin(), locations.end());
    sample.add_packed_int64(PprofSample::value, values.begin(), values.end());
    pbf_builder<PprofLabel> label(sample, PprofSample::label);
    label.add_int64(PprofLabel::key, key);
    label.add_int64(PprofLabel::str, name);
  }

  std::string bytes_;
  pbf_builder<PprofProfile> profile_{bytes_};
  std::map<std::string, std::int64_t> strings_;
  std::map<std::pair<std::int64_t, std::int64_t>, std::uint64_t> functions_;
  std::map<std::vector<int>, std::uint64_t> locations_of_case_;
  std::vector<std::uint64_t> mappings_of_case_;
  std::uint64_t mapping_count_ = 0;
  std::uint64_t location_count_ = 0;
  std::int64_t duration_ns_ = 0;
};

std::string gzip_profile(std::string bytes) {
  constexpr int kGzipWindow = MAX_WBITS + 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindow, MAX_MEM_LEVEL,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw Error("cannot compress the profile: out of memory");
  }
  std::string packed(deflateBound(&stream, bytes.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_in = bytes.size();
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = packed.size();
  const bool is_whole = deflate(&stream, Z_FINISH) == Z_STREAM_END && stream.total_in == bytes.size();
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (!is_whole) throw Error("the profile is too large for the pprof format");
  return packed;
}

}  // namespace

void write_pprof_report(const Report& report, const ReportOptions& options, std::ostream& out) {
  const std::vector<StackProfile> profiles = stack_profiles(report, options);
  PprofWriter writer(profiles.front());
  for (const StackProfile& profile : profiles) writer.add(profile);
  out << gzip_profile(writer.finish());
}

}  // namespace assay
