# Evidence on disk: stores, verifies, packs, signs and prunes it. It trusts no file that it reads.
assay_part(archive LINKS assay_base assay_gate assay_observation assay_ranking assay_record assay_dep::libzip
                         OpenSSL::Crypto Threads::Threads)
