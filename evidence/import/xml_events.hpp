#pragma once

// An XML document as a series of events, by Expat.

#include <optional>
#include <string>
#include <string_view>

namespace assay {

inline constexpr int kMaxXmlDepth = 256;

// Valid only while it is being handled.
struct XmlElement {
  std::string_view name;
  const char** attributes;  // names and values in turn, then null
  int depth;                // 1 for the root

  std::optional<std::string_view> attribute(std::string_view wanted) const;
};

// Each function may throw Error, which ends the reading.
class XmlHandler {
 public:
  virtual ~XmlHandler() = default;
  virtual void open(const XmlElement& element) = 0;
  virtual void text(std::string_view piece) = 0;
  virtual void close(std::string_view name, int depth) = 0;
};

struct XmlEnding {
  enum Kind { whole, cut_short, malformed, refused };

  Kind kind = whole;
  std::size_t offset = 0;  // of the problem, or of the root's end tag
  std::string problem;     // Expat's words if it is malformed; the handler's if it was refused
};

// Reads up to the end of the root element. `text` is UTF-8, under 2 GiB, and has no document type
// declaration, so that it can define no entity.
XmlEnding read_xml(std::string_view text, XmlHandler& handler);

}  // namespace assay
