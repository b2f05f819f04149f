# Text, files, hashes and JSON. It knows nothing of workloads or records.
assay_part(base HOT LINKS fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto)
