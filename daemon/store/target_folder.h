#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "store/packed_queue.h"
#include "store/record.h"
#include "support/bytes.h"

namespace ijon {

// The subfolders that hold one input per file.
enum class Subfolder : std::uint8_t { queue, max, crashes, hangs, added };

[[nodiscard]] std::string name_of(Subfolder subfolder);

struct StoredInput {
  std::string name;  // of its file
  SharedBytes bytes;
};

// Reads OUT/NAME, whether or not a daemon is writing it. Throws `Failure`.
class TargetFolder {
 public:
  static constexpr const char* mark_file = ".ijon";
  static constexpr const char* record_file = "state.json";
  static constexpr const char* history_file = "history.jsonl";
  static constexpr const char* packed_queue_file = "queue.packed";
  static constexpr const char* earlier_folder = "earlier";
  static constexpr const char* last_seen_folder = "last_seen";
  static constexpr const char* accepted_folder = "accepted";
  static constexpr const char* unshrunk_folder = "unshrunk";
  static constexpr const char* scratch_folder = ".scratch";

  explicit TargetFolder(std::filesystem::path path) : path_(std::move(path)) {}

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] std::filesystem::path path(Subfolder subfolder) const {
    return path_ / name_of(subfolder);
  }

  // Whether ijond made this folder, and no other fuzzer has taken it over.
  [[nodiscard]] bool is_ours() const;

  // Unset until the target is first saved.
  [[nodiscard]] std::optional<TargetRecord> record() const;
  [[nodiscard]] std::vector<HistorySample> history() const;

  // Both in the order of the names.
  [[nodiscard]] std::vector<std::string> names(Subfolder subfolder) const;
  [[nodiscard]] std::vector<StoredInput> inputs(Subfolder subfolder) const;

  [[nodiscard]] PackedQueue packed_queue() const;

  // The inputs that must run first, in the same process, for the crash or hang of this file name to
  // happen. For most faults there are none.
  [[nodiscard]] std::vector<Bytes> earlier_inputs(const std::string& fault) const;

  [[nodiscard]] std::filesystem::path earlier_file(const std::string& fault) const {
    return path_ / earlier_folder / fault;
  }

  // See SavedFault::is_accepted. A daemon reads the mark at the target's next start.
  void accept(const std::string& fault) const;
  [[nodiscard]] bool is_accepted(const std::string& fault) const;

  // See SavedFault::is_unshrunk.
  [[nodiscard]] bool is_unshrunk(const std::string& fault) const;

  // As SavedFault::last_seen, for the crash or hang of this file name.
  [[nodiscard]] std::string last_seen(const std::string& fault) const;

  // Writes an input to added/, where each start of the target finds it. Returns its file's name.
  [[nodiscard]] std::string deposit(ByteView input) const;

 private:
  std::filesystem::path path_;
};

}  // namespace ijon
