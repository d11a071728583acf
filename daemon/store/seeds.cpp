#include "store/seeds.h"

#include <algorithm>
#include <set>

#include "archive/reader.h"
#include "model/choices.h"
#include "store/target_folder.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// Whether a member of an archive lies in a hidden folder, or is one of the files of attributes
// that macOS packs beside each real file.
bool is_clutter(const fs::path& name) {
  const auto is_hidden = [](const std::string& folder) {
    return folder == "__MACOSX" || (folder.starts_with('.') && folder != "." && folder != "..");
  };
  const fs::path folders = name.parent_path();
  return name.filename().string().starts_with("._") ||
         std::any_of(folders.begin(), folders.end(), is_hidden);
}

class SeedReader {
 public:
  SeedReader(std::size_t max_length, const std::function<void(const std::string&)>& warn,
             fs::path own_output, const FlagNames& flag_names)
      : max_length_(max_length),
        limit_text_(flag_names.max_length + ", " + byte_size(max_length)),
        warn_(warn),
        own_output_(std::move(own_output)) {}

  std::vector<Import> read(const fs::path& root) {
    for (std::vector<fs::path> stack{root}; !stack.empty();) {
      const fs::path path = std::move(stack.back());
      stack.pop_back();
      try {
        const fs::file_status status = fs::status(path);
        if (fs::is_regular_file(status) && path == root && has_archive_name(path)) {
          unpack(path);
        } else if (path.filename() == TargetFolder::packed_queue_file) {
          take_packed(path);
        } else if (fs::is_regular_file(status)) {
          take(path);
        } else if (!fs::is_directory(status)) {
          remark("seed " + path.string() + " is no regular file; skipped");
        } else if (path == root || !path.filename().string().starts_with('.')) {
          descend(path, stack);
        }
      } catch (const fs::filesystem_error& error) {
        unreadable_++;
        remark("cannot read " + path.string() + ": " + error.code().message() + "; skipped");
      } catch (const Failure& failure) {
        unreadable_++;
        remark(failure.what() + std::string{"; skipped"});
      }
    }
    if (remarks_ > most_remarks) {
      warn_("and " + counted(remarks_ - most_remarks, "more seed") + " like these");
    }
    if (seeds_.empty()) warn_("no seed in " + root.string());
    return std::move(seeds_);
  }

  [[nodiscard]] std::size_t unreadable() const { return unreadable_; }

 private:
  static constexpr std::size_t most_remarks = 10;

  void descend(const fs::path& folder, std::vector<fs::path>& stack) {
    if (!visited_.insert(fs::canonical(folder)).second) return;  // a link can lead in a circle
    std::vector<fs::path> entries{fs::directory_iterator{folder}, {}};
    if (std::error_code absent; fs::equivalent(folder, own_output_, absent)) {
      std::erase_if(entries, [](const fs::path& entry) {
        return entry.filename().string().starts_with("ijon.") || TargetFolder{entry}.is_ours();
      });
    }
    std::sort(entries.begin(), entries.end());
    stack.insert(stack.end(), entries.rbegin(), entries.rend());
  }

  void take(const fs::path& file) {
    const std::uintmax_t size = fs::file_size(file);
    if (size > max_length_) {
      unreadable_++;
      remark("seed " + file.string() + " has " + counted(size, "byte") + "; cut to " + limit_text_);
    } else if (size == 0) {
      remark("seed " + file.string() + " is empty");
    }
    // An empty file stays unopened: it may be our own lock, which closing it would drop.
    Bytes bytes = size == 0 ? Bytes{} : read_file_start(file, max_length_);
    seeds_.push_back(
        {share(with_stored_choices(std::move(bytes), file)), Origin::seed, file.string()});
  }

  // They are kept only if they are new here, or each would get a file after all.
  void take_packed(const fs::path& file) {
    for (const SharedBytes& input : TargetFolder{file.parent_path()}.packed_queue().inputs) {
      const ByteView start = ByteView(*input).first(std::min(input->size(), max_length_));
      seeds_.push_back({share(to_bytes(start)), Origin::shared, file.string(), true});
    }
  }

  void unpack(const fs::path& archive) {
    const auto note_damage = [&](const std::string& text) {
      unreadable_++;
      remark(text);
    };
    std::vector<ArchiveMember> members =
        read_archive(archive, {.member_bytes = max_length_}, note_damage);
    std::erase_if(members, [](const ArchiveMember& member) { return is_clutter(member.name); });
    std::ranges::stable_sort(members, {}, &ArchiveMember::name);
    // These come after the remarks on damage, which matter more and must not be crowded out.
    for (ArchiveMember& member : members) {
      std::string label = member.name + " in " + archive.string();
      if (member.is_cut) note_damage("seed " + label + " is cut to " + limit_text_);
      seeds_.push_back({share(std::move(member.bytes)), Origin::seed, std::move(label)});
    }
  }

  void remark(const std::string& text) {
    if (++remarks_ <= most_remarks) warn_(text);
  }

  std::size_t max_length_;
  std::string limit_text_;
  const std::function<void(const std::string&)>& warn_;
  fs::path own_output_;
  std::vector<Import> seeds_;
  std::set<fs::path> visited_;
  std::size_t remarks_ = 0;
  std::size_t unreadable_ = 0;
};

}  // namespace

std::vector<Import> read_seeds(const fs::path& path, std::size_t max_length,
                               const std::function<void(const std::string&)>& warn,
                               const fs::path& own_output, const FlagNames& flag_names,
                               std::size_t* unreadable) {
  SeedReader reader{max_length, warn, own_output, flag_names};
  std::vector<Import> seeds = reader.read(path);
  if (unreadable != nullptr) *unreadable += reader.unreadable();
  return seeds;
}

}  // namespace ijon
