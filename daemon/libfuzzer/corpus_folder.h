// A corpus as libFuzzer keeps it: one folder, in which each input is named by its SHA-1.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/checkpoint.h"

namespace ijon::libfuzzer {

[[nodiscard]] std::string sha1_name(ByteView input);

// Other processes may use the folder at the same time. Throws `Failure`.
class CorpusFolder {
 public:
  // Without a path, nothing is written or read.
  explicit CorpusFolder(std::optional<std::filesystem::path> path);

  // Writes the inputs that the search has made. A slot's new best input replaces the one that this
  // object wrote for it before, or a long climb would leave a file for each step.
  void save(const Checkpoint& checkpoint);

  // The files that others have added since the last call, or since this object was made.
  [[nodiscard]] std::vector<Import> take_news(std::size_t max_length);

  // How many inputs `save` has added, less those that it has replaced.
  [[nodiscard]] std::size_t added() const { return holders_.size(); }

 private:
  // Returns the input's name if its file is one of ours.
  std::optional<std::string> hold(ByteView input);
  void release(const std::string& name);

  std::optional<std::filesystem::path> path_;
  std::set<std::string> known_;  // the names of the files that were seen or written
  // For each file that we wrote, how many slots and queue entries have that input.
  std::map<std::string, std::size_t> holders_;
  std::map<std::string, std::optional<std::string>> best_;  // each slot's file, if it is ours
};

}  // namespace ijon::libfuzzer
