#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/checkpoint.h"
#include "support/time.h"

namespace ijon {

// Watches another fuzzer's folder: an AFL++ output folder, one instance in it, or a flat corpus.
// A file is offered when it appears, and again if it changes, as one that was half written does.
// Nothing is thrown: the folder is not ours, and may come and go.
class SyncFolder {
 public:
  // Instances inside `own_output` that are ours are passed over: groups are for those.
  SyncFolder(std::filesystem::path folder, std::filesystem::path own_output, std::size_t max_length,
             std::function<void(const std::string&)> warn);

  // The next portion of what is new. It looks again once a second, or less often where that costs
  // more than a hundredth of the time.
  [[nodiscard]] std::vector<Import> take(Instant now);

 private:
  [[nodiscard]] std::vector<std::filesystem::path> corpus_folders() const;
  void scan();

  std::filesystem::path folder_;
  std::filesystem::path own_output_;
  std::size_t max_length_;
  std::function<void(const std::string&)> warn_;
  std::unordered_set<std::uint64_t> seen_;  // hashes of path, size and time of change
  std::deque<std::filesystem::path> fresh_;
  Instant next_scan_;
};

}  // namespace ijon
