#include "harness/project/layouts/link_map.hpp"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

namespace assay {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

constexpr std::string_view kGnuMap = R"(Discarded input sections

 .text.unused   0x0000000000000000       0x10 a.o

Linker script and memory map

LOAD my dir/a.o
.text           0x0000000000001090      0x299
 *(.text .stub .text.*)
 .text._Z9very_long_namev
                0x00000000000010a0       0xc4 my dir/a.o
                0x00000000000010a0                very_long_name()
 *fill*         0x0000000000001164        0xc 
 .text          0x0000000000001170       0x22 lib/libz (1).a(b c.o)
.data.rel.ro.with.a.long.name
                0x0000000000003db0       0x10
 .data.rel.ro   0x0000000000003db0        0x0 a.o
)";

constexpr std::string_view kLldMap =
    R"(             VMA              LMA     Size Align Out     In      Symbol
           20930            20930      179    16 .text
           20930            20930       22    32         my dir/a.o:(.text.main)
           20930            20930       22     1                 odd:(name)
           20960            20960       b9    16         libz.a(b c.o):(.text)
)";

TEST(LinkMap, ReadsGnuLd) {
  const LinkMap map = parse_link_map(kGnuMap, Linker::gnu);
  EXPECT_THAT(map.loaded, ElementsAre("my dir/a.o"));
  EXPECT_THAT(
      map.sections,
      ElementsAre(FieldsAre(".text", "my dir/a.o", "", ".text._Z9very_long_namev", 0x10a0, 0xc4, 0),
                  FieldsAre(".text", "lib/libz (1).a", "b c.o", ".text", 0x1170, 0x22, 0),
                  FieldsAre(".data.rel.ro.with.a.long.name", "a.o", "", ".data.rel.ro", 0x3db0, 0, 0)));
}

TEST(LinkMap, ReadsLld) {
  EXPECT_THAT(parse_link_map(kLldMap, Linker::lld).sections,
              ElementsAre(FieldsAre(".text", "my dir/a.o", "", ".text.main", 0x20930, 0x22, 32),
                          FieldsAre(".text", "libz.a", "b c.o", ".text", 0x20960, 0xb9, 16)));
}

RC_GTEST_PROP(LinkMap, ADamagedLineCostsNoMoreThanItsOwnSections, ()) {
  for (const auto& [whole, linker] : {std::pair(kGnuMap, Linker::gnu), std::pair(kLldMap, Linker::lld)}) {
    std::string text(whole);
    const auto at = *rc::gen::inRange<std::size_t>(
        text.find(".text  ") == std::string::npos ? 0 : text.find("LOAD"), text.size());
    text[at] = *rc::gen::arbitrary<char>();
    RC_ASSERT(parse_link_map(text, linker).sections.size() + 2 >=
              parse_link_map(whole, linker).sections.size());
    RC_ASSERT(parse_link_map(whole.substr(0, at), linker).sections.size() <=
              parse_link_map(whole, linker).sections.size());
  }
}

}  // namespace
}  // namespace assay
