assay_part(json HOT
  SOURCES base64.cpp canonical.cpp codec.cpp parse.cpp quick_parser.cpp value.cpp write.cpp
  LINKS assay_support nlohmann_json::nlohmann_json)
