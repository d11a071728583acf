#pragma once

#include <cstdint>
#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <unordered_set>
#include <vector>

#include "model/checkpoint.h"
#include "support/time.h"

namespace ijon {

// Watches another fuzzer's folder: an AFL++ output folder, one instance in it, or a corpus with
// any subfolders. A file is imported when it appears, and again if it changes, since it may have
// been half written. Nothing is thrown, because the folder is not ours and may come and go.
class SyncFolder {
 public:
  // This daemon's own targets in `own_output` are skipped, since they share inputs through groups.
  SyncFolder(std::filesystem::path folder, std::filesystem::path own_output, std::size_t max_length,
             std::function<void(const std::string&)> warn);

  // The next batch of new files. The folder is scanned once a second, or less often if scanning
  // would take more than a hundredth of the time.
  [[nodiscard]] std::vector<Import> take(Instant now);

 private:
  [[nodiscard]] std::vector<std::filesystem::path> candidates_in(
      const std::filesystem::path& folder) const;
  void unpack(const std::filesystem::path& file);
  void scan();

  std::filesystem::path folder_;
  std::filesystem::path own_output_;
  std::size_t max_length_;
  std::function<void(const std::string&)> warn_;
  std::unordered_set<std::uint64_t> seen_;  // hashes of path, size and time of change
  std::deque<std::filesystem::path> fresh_;
  std::map<std::filesystem::path, std::size_t>
      packed_counts_;  // inputs read from each packed queue
  std::deque<Import> unpacked_;
  Instant next_scan_;
};

}  // namespace ijon
