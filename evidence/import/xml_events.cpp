#include "evidence/import/xml_events.hpp"

#include <expat.h>

#include <algorithm>
#include <exception>
#include <memory>

#include "evidence/base/error.hpp"

namespace assay {
namespace {

class XmlReading {
 public:
  explicit XmlReading(XmlHandler& handler) : handler_(handler) {
    if (!parser_) throw std::bad_alloc();
    ::XML_SetUserData(parser_.get(), this);
    ::XML_SetElementHandler(parser_.get(), on_open, on_close);
    ::XML_SetCharacterDataHandler(parser_.get(), on_text);
  }

  XmlEnding read(std::string_view text) {
    ::XML_Parse(parser_.get(), text.data(), static_cast<int>(text.size()), XML_TRUE);
    if (thrown_) std::rethrow_exception(thrown_);
    if (ending_) return *ending_;
    const XML_Error code = ::XML_GetErrorCode(parser_.get());
    if (code == XML_ERROR_NO_ELEMENTS || code == XML_ERROR_UNCLOSED_TOKEN || code == XML_ERROR_PARTIAL_CHAR) {
      return {XmlEnding::cut_short, text.size()};
    }
    return {XmlEnding::malformed, offset(), ::XML_ErrorString(code)};
  }

 private:
  static void on_open(void* reading, const char* name, const char** attributes) {
    guarded(reading, [&](XmlReading& self) {
      if (++self.depth_ > kMaxXmlDepth) throw Error("it nests deeper than the limit of {}", kMaxXmlDepth);
      self.handler_.open({name, attributes, self.depth_});
    });
  }

  static void on_text(void* reading, const char* text, int length) {
    guarded(reading, [&](XmlReading& self) { self.handler_.text(std::string_view(text, length)); });
  }

  static void on_close(void* reading, const char* name) {
    guarded(reading, [&](XmlReading& self) {
      self.handler_.close(name, self.depth_);
      if (--self.depth_ == 0) self.ending_ = {XmlEnding::whole, self.offset()};
    });
  }

  // No exception may pass through Expat, which is C. It may still call back after it was told to stop.
  template <class Action>
  static void guarded(void* reading, Action action) {
    auto& self = *static_cast<XmlReading*>(reading);
    if (self.has_ended()) return;
    try {
      action(self);
    } catch (const Error& error) {
      self.ending_ = {XmlEnding::refused, self.offset(), error.what()};
    } catch (...) {
      self.thrown_ = std::current_exception();
    }
    if (self.has_ended()) ::XML_StopParser(self.parser_.get(), XML_FALSE);
  }

  bool has_ended() const { return ending_ || thrown_; }
  std::size_t offset() const { return std::max<XML_Index>(::XML_GetCurrentByteIndex(parser_.get()), 0); }

  XmlHandler& handler_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{::XML_ParserCreate("UTF-8"),
                                                                  ::XML_ParserFree};
  int depth_ = 0;
  std::optional<XmlEnding> ending_;
  std::exception_ptr thrown_;
};

}  // namespace

std::optional<std::string_view> XmlElement::attribute(std::string_view wanted) const {
  for (const char** entry = attributes; *entry != nullptr; entry += 2) {
    if (entry[0] == wanted) return entry[1];
  }
  return std::nullopt;
}

XmlEnding read_xml(std::string_view text, XmlHandler& handler) { return XmlReading(handler).read(text); }

}  // namespace assay
