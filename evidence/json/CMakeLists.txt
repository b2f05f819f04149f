assay_part(json
  SOURCES base64.cpp canonical.cpp parse.cpp value.cpp write.cpp
  LINKS assay_support nlohmann_json::nlohmann_json)
