// The top of the output folder: its format version, its targets and the lock of its daemon.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/target_folder.h"
#include "support/descriptor.h"

namespace ijon {

constexpr unsigned output_format = 1;

class OutputFolder {
 public:
  static constexpr const char* socket_file = "ijon.socket";

  // Throws `Failure` unless `path` is an output folder of a format that we know.
  explicit OutputFolder(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // The targets that have been saved, sorted.
  [[nodiscard]] std::vector<std::string> target_names() const;

  // The folder need not exist. Throws `UsageError` if the name is not plain.
  [[nodiscard]] TargetFolder target(const std::string& name) const;

  // The daemon that holds the folder. Never call this in that daemon: it would drop the lock.
  [[nodiscard]] std::optional<pid_t> daemon() const;

 private:
  std::filesystem::path path_;
};

// Makes this process the one daemon of an output folder, until it ends in any way.
class OutputLock {
 public:
  // Creates the folder if it is missing; it may hold the files of others. Throws `Failure`, and
  // leaves the folder untouched, if it is of a newer format or has a daemon.
  explicit OutputLock(const std::filesystem::path& path);
  OutputLock(const OutputLock&) = delete;
  OutputLock& operator=(const OutputLock&) = delete;
  // Removes what the constructor created, if no target has saved anything.
  ~OutputLock();

  [[nodiscard]] const OutputFolder& folder() const { return folder_; }

 private:
  bool created_;
  Descriptor lock_;
  OutputFolder folder_;
};

}  // namespace ijon
