#include "service/sync_folder.h"

#include <sys/stat.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "store/target_folder.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/limits.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// The pause after a scan is this many times as long as the scan took, within the bounds below.
constexpr int pause_per_scan_time = 100;
constexpr Seconds shortest_scan_pause{1};
constexpr Seconds longest_scan_pause{30};
// One batch ends at either limit, so that a large folder is never in memory all at once.
constexpr std::size_t batch_files = 4096;
constexpr std::size_t batch_bytes = 16 * limits::mebibyte;

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> entries;
  std::error_code error;
  for (fs::directory_iterator next{folder, error}; !error && next != fs::directory_iterator{};
       next.increment(error)) {
    if (!next->path().filename().native().starts_with('.')) entries.push_back(next->path());
  }
  return entries;
}

bool has_queue(const fs::path& instance) {
  std::error_code absent;
  return fs::is_directory(instance / "queue", absent);
}

}  // namespace

SyncFolder::SyncFolder(fs::path folder, fs::path own_output, std::size_t max_length,
                       std::function<void(const std::string&)> warn)
    : folder_(std::move(folder)),
      own_output_(std::move(own_output)),
      max_length_(max_length),
      warn_(std::move(warn)) {
  if (::access((folder_ / "").c_str(), R_OK | X_OK) != 0) {
    warn_(system_failure("cannot open the sync folder " + folder_.string()).what() +
          std::string{"; waiting for it"});
  }
}

std::vector<Import> SyncFolder::take(Instant now) {
  if (fresh_.empty() && unpacked_.empty() && now >= next_scan_) {
    const Instant start = right_now();
    scan();
    next_scan_ = after(now, std::clamp<Seconds>(pause_per_scan_time * (right_now() - start),
                                                shortest_scan_pause, longest_scan_pause));
  }
  std::vector<Import> imports;
  for (std::size_t bytes = 0;
       !fresh_.empty() && imports.size() < batch_files && bytes < batch_bytes; fresh_.pop_front()) {
    const fs::path& file = fresh_.front();
    try {
      imports.push_back({share(read_file_start(file, max_length_)), Origin::shared, file.string()});
      bytes += imports.back().bytes->size();
    } catch (const Failure& failure) {
      if (::access(file.c_str(), F_OK) == 0) warn_(failure.what());
    }
  }
  for (; fresh_.empty() && !unpacked_.empty() && imports.size() < batch_files;
       unpacked_.pop_front()) {
    imports.push_back(std::move(unpacked_.front()));
  }
  return imports;
}

// What may be an input in a folder, or hold some. In a fuzzer's own folder that is only its corpus,
// and not its crashes or statistics.
std::vector<fs::path> SyncFolder::candidates_in(const fs::path& folder) const {
  if (has_queue(folder))
    return {folder / "queue", folder / "max", folder / TargetFolder::packed_queue_file};
  std::vector<fs::path> entries = visible_entries(folder);
  std::error_code absent;
  const bool is_own = fs::equivalent(folder, own_output_, absent);
  if (is_own || fs::exists(folder / "ijon.format", absent)) {
    std::erase_if(entries, [&](const fs::path& entry) {
      return entry.filename().native().starts_with("ijon.") || !has_queue(entry) ||
             (is_own && TargetFolder{entry}.is_ours());
    });
  }
  return entries;
}

// The file only grows, unless its campaign has begun anew.
void SyncFolder::unpack(const fs::path& file) {
  try {
    const std::vector<SharedBytes> inputs = TargetFolder{file.parent_path()}.packed_queue().inputs;
    const std::size_t known = std::exchange(packed_counts_[file], inputs.size());
    for (const SharedBytes& input : std::span(inputs).subspan(known <= inputs.size() ? known : 0)) {
      const ByteView start = ByteView(*input).first(std::min(input->size(), max_length_));
      unpacked_.push_back({share(to_bytes(start)), Origin::shared, file.string()});
    }
  } catch (const std::exception& failure) {
    warn_(failure.what());
  }
}

void SyncFolder::scan() {
  std::unordered_set<std::uint64_t> present;  // forgetting what is gone keeps memory flat
  std::set<std::pair<dev_t, ino_t>> visited;  // a link can lead in a circle
  for (std::vector<fs::path> stack{folder_}; !stack.empty();) {
    fs::path path = std::move(stack.back());
    stack.pop_back();
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0) continue;
    if (S_ISDIR(status.st_mode) && visited.emplace(status.st_dev, status.st_ino).second) {
      std::ranges::move(candidates_in(path), std::back_inserter(stack));
    }
    if (!S_ISREG(status.st_mode) || status.st_size == 0) continue;
    std::uint64_t identity = 0;
    for (const auto fact : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}) {
      identity = content_hash(as_bytes(path.native()), identity + static_cast<std::uint64_t>(fact));
    }
    present.insert(identity);
    if (seen_.contains(identity)) continue;
    if (path.filename() == TargetFolder::packed_queue_file) {
      unpack(path);
    } else {
      fresh_.push_back(std::move(path));
    }
  }
  std::sort(fresh_.begin(), fresh_.end());
  seen_ = std::move(present);
}

}  // namespace ijon
