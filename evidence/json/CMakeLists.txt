assay_part(json
  SOURCES parse.cpp value.cpp write.cpp
  LINKS assay_support nlohmann_json::nlohmann_json)
