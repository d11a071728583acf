#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "archive/reader.h"
#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

constexpr std::size_t block_bytes = std::size_t{64} * 1024;

using Handle = std::unique_ptr<archive, decltype(&archive_read_free)>;

std::string trouble_of(const Handle& handle) {
  const char* const text = archive_error_string(handle.get());
  return text == nullptr ? "it is damaged" : text;
}

Handle open_archive(const std::filesystem::path& path) {
  Handle handle{archive_read_new(), archive_read_free};
  // Not all that libarchive knows: for some of its filters it would start other programs.
  for (const auto support : {archive_read_support_format_zip, archive_read_support_format_tar,
                             archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(handle.get());
  }
  if (archive_read_open_filename(handle.get(), path.c_str(), block_bytes) != ARCHIVE_OK) {
    throw Failure{"cannot read " + path.string() + " as an archive: " + trouble_of(handle)};
  }
  return handle;
}

// Up to `most` bytes of the present member, or nothing if it is damaged. The size in its header is
// not used, since it may be missing or false.
std::optional<Bytes> read_member(const Handle& handle, std::size_t most, Bytes& block) {
  Bytes bytes;
  while (bytes.size() < most) {
    const la_ssize_t count =
        archive_read_data(handle.get(), block.data(), std::min(block.size(), most - bytes.size()));
    if (count < 0) return std::nullopt;
    if (count == 0) break;
    bytes.insert(bytes.end(), block.begin(), block.begin() + count);
  }
  return bytes;
}

}  // namespace

std::vector<ArchiveMember> read_archive(const std::filesystem::path& path,
                                        const ArchiveLimits& limits,
                                        const std::function<void(const std::string&)>& warn) {
  const Handle handle = open_archive(path);
  std::vector<ArchiveMember> members;
  const auto give_up = [&](const std::string& why) {
    warn("read only " + counted(members.size(), "file") + " of " + path.string() + ": " + why);
    return std::move(members);
  };
  Bytes block(block_bytes);
  for (std::size_t seen = 0, total_bytes = 0;; seen++) {
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(handle.get(), &entry);
    if (status == ARCHIVE_EOF) return members;
    // libarchive warns of a name that the locale cannot hold, but the content is still good.
    if (status != ARCHIVE_OK && status != ARCHIVE_WARN) return give_up(trouble_of(handle));
    if (seen == limits.members) {
      return give_up("it is past the limit of " + counted(limits.members, "member"));
    }
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr) {
      continue;
    }
    const char* const known_name = archive_entry_pathname(entry);
    std::string name = known_name != nullptr ? known_name : "member " + std::to_string(seen + 1);
    std::optional<Bytes> bytes = read_member(handle, limits.member_bytes + 1, block);
    if (!bytes) {
      warn("cannot read " + name + " in " + path.string() + ": " + trouble_of(handle));
      continue;
    }
    const bool is_cut = bytes->size() > limits.member_bytes;
    if (is_cut) bytes->pop_back();
    bytes->shrink_to_fit();
    total_bytes += bytes->size() + name.size();
    if (total_bytes > limits.total_bytes) {
      return give_up("unpacked, it is past the limit of " + byte_size(limits.total_bytes));
    }
    members.push_back({std::move(name), std::move(*bytes), is_cut});
  }
}

}  // namespace ijon
