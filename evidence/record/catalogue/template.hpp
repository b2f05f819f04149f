// The language that the catalogue's sentences are written in. FROZEN: released records are worded by it, so
// it may gain filters, and none may change.
//
//   {name}                     a figure: a text as it is, or a whole number
//   {name|filter|filter}       the figure after each filter; a filter of single values applies to each of a
//   list {name?then|otherwise}      `then` if the figure is there and not false; `|otherwise` may be left out
//   {name=a:this|b:that|*:…}   by the figure's text; nothing if no case fits
//   \{ \} \|                   the character itself
//
//   ns bytes count change      a number, in one of the NumberFormats
//   value                      the same by the figure `unit`, which may also be percent; + in front if
//   `signed` g .1f                      a number, as fmt would of NOUN                    "1 pair", "2 pairs"
//   printable, cut N, file     a text: safe for a terminal, at most N characters, without its folders
//   name N                     a function's name: like cut, unless the NumberFormats shorten names
//   say ID                     nested figures, in the template ID; without a name, the sentence's own figures
//   say                        the same, in the template that their `code` names
//   most N                     a list: N items, then "and 3 more"
//   first N                    a list as one text: N items, then " and others"
//   join SEPARATOR             a list as one text
#pragma once

#include <functional>

#include "evidence/base/figures.hpp"

namespace assay {

struct NumberFormats {
  std::string (*ns)(double);
  std::string (*bytes)(double);
  std::string (*count)(double);
  std::string (*change)(double ratio);
  std::string (*whole)(std::int64_t);
  std::string (*name)(std::string_view, std::size_t width) = nullptr;
};

// The template of that id. Throws Error if there is none.
using TemplateSource = std::function<std::string_view(std::string_view id)>;

// Throws Error if the template is malformed, or needs a figure that is missing or of another type. Figures
// are never read as templates, whatever they hold.
std::string fill_template(std::string_view text, const json::Value& figures, const NumberFormats& formats,
                          const TemplateSource& source);

}  // namespace assay
