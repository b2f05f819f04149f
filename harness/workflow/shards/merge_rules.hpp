#pragma once

// Which shards make up a suite, and what they say together.

#include "evidence/record/suite.hpp"

namespace assay {

// A shard's suite.json. It has `sharding`, with one shard.
struct FoundShard {
  const Suite* suite = nullptr;
  std::string location;  // for messages

  const Sharding& sharding() const { return *suite->sharding; }
  const ShardRun& run() const { return sharding().shards.front(); }
  std::string title() const;  // "shard 2/4 (location)"
};

// The listing of the whole suite, which does not depend on the order of `shards`. Throws Error if one is
// missing, unfinished or repeated, or if they are not of one commit, one baseline and one list of cases.
SuiteListing join_shards(std::vector<FoundShard> shards);

}  // namespace assay
