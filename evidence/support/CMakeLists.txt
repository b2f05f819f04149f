assay_part(support HOT
  SOURCES files.cpp remove_tree.cpp sha256.cpp shell_words.cpp suggestion.cpp text.cpp units.cpp
  LINKS fmt::fmt OpenSSL::Crypto)
