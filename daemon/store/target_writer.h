#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "model/checkpoint.h"
#include "store/afl_files.h"
#include "store/target_folder.h"
#include "support/descriptor.h"
#include "support/files.h"

namespace ijon {

// Writes a target's folder, OUT/NAME. Only one thread may use it at a time. A kill at any moment
// leaves only whole files. Every method throws `Failure`, and a write that failed can be tried
// again.
class TargetWriter {
 public:
  // Creates what is missing. Refuses, untouched, a folder that holds files and is not ours.
  explicit TargetWriter(const TargetFolder& folder);

  // Reads the inputs that earlier starts left; call it before writing any. If files were taken
  // from the queue or put there by hand, the fewest are renamed so that the ids have no gaps.
  [[nodiscard]] SavedCampaign restore(const std::function<void(const std::string&)>& warn);

  // Returns the file's path. A crash has reached the disk by then.
  std::filesystem::path write(const FaultFind& fault);
  std::filesystem::path write(const FaultUpdate& update);
  // The fault must have been written or restored as unshrunk.
  std::filesystem::path write(const ShrunkFault& shrunk);
  // Once queue/ is large, an entry that `may_be_packed` goes to the packed queue instead.
  void write(const QueueFind& find);
  void write(const BestInput& best);
  void retire_best(const std::string& name);
  void write(const TargetRecord& record);
  void write_stats(const TargetRecord& record, const DaemonFacts& daemon);
  void append_history(const TargetRecord& record);
  // See best_export.h. It costs nothing unless max/ has changed.
  void export_bests();

  // All the entries, and those of them that are packed.
  [[nodiscard]] std::uint64_t queue_size() const { return queue_files_ + packed_.size(); }
  [[nodiscard]] std::uint64_t packed_size() const { return packed_.size(); }
  [[nodiscard]] std::uint64_t crashes() const { return crashes_.count; }
  [[nodiscard]] std::uint64_t hangs() const { return hangs_.count; }

  // A folder for the files that `@@` names.
  [[nodiscard]] std::filesystem::path scratch() const {
    return folder_.path() / TargetFolder::scratch_folder;
  }

  // Removes the scratch folder, and the whole folder if we made it and never wrote to it.
  void clean_up() noexcept;

 private:
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t next_id = 0;
  };

  // Where an entry of the queue is.
  struct Whereabouts {
    std::optional<std::uint32_t> file;
    std::optional<std::uint32_t> record;  // its own, or else that of its latest packed child
  };

  void restore_packed_queue(const std::function<void(const std::string&)>& warn);
  [[nodiscard]] std::vector<SharedBytes> restore_queue(
      const std::function<void(const std::string&)>& warn);
  void restore_faults(Subfolder subfolder, Tally& tally, std::vector<SavedFault>& faults);
  void put_fault(Subfolder subfolder, const std::string& name, ByteView bytes);
  void put_beside(const std::string& folder, const std::string& name, ByteView bytes,
                  Durability durability = Durability::cached);
  void put(const std::string& name, ByteView bytes, Durability durability = Durability::cached);

  TargetFolder folder_;
  bool disposable_;
  Descriptor claim_;
  Folder handle_;
  std::uint32_t queue_files_ = 0;
  std::vector<SharedBytes> packed_;
  std::vector<Whereabouts> whereabouts_;  // by QueueFind::id
  QueueCensus census_;
  bool has_unexported_bests_ = true;
  Tally crashes_;
  Tally hangs_;
  std::map<SharedBytes, std::pair<Subfolder, std::string>> unshrunk_;  // the file of each
};

}  // namespace ijon
