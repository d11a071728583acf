#include "libfuzzer/corpus_folder.h"

#include <boost/uuid/detail/sha1.hpp>
#include <iomanip>
#include <sstream>
#include <utility>

#include "support/error.h"
#include "support/files.h"

namespace ijon::libfuzzer {

std::string sha1_name(ByteView input) {
  boost::uuids::detail::sha1 hash;
  hash.process_bytes(input.data(), input.size());
  boost::uuids::detail::sha1::digest_type digest{};
  hash.get_digest(digest);
  std::ostringstream text;
  text << std::hex << std::setfill('0');
  for (const auto part : digest) text << std::setw(2 * sizeof part) << +part;
  return text.str();
}

CorpusFolder::CorpusFolder(std::optional<std::filesystem::path> path) : path_(std::move(path)) {
  if (!path_) return;
  const std::vector<std::string> names = Folder{*path_}.files();
  known_.insert(names.begin(), names.end());
}

void CorpusFolder::save(const Checkpoint& checkpoint) {
  for (const QueueFind& find : checkpoint.queue) {
    if (find.origin == Origin::mutation || find.origin == Origin::best) hold(*find.bytes);
  }
  for (const BestInput& best : checkpoint.best) {
    if (const auto former = std::exchange(best_[best.name], hold(*best.bytes))) release(*former);
  }
}

std::vector<Import> CorpusFolder::take_news(std::size_t max_length) {
  std::vector<Import> news;
  if (!path_) return news;
  for (const std::string& name : Folder{*path_}.files()) {
    if (!known_.insert(name).second) continue;
    const std::filesystem::path file = *path_ / name;
    try {
      news.push_back({share(read_file_start(file, max_length)), Origin::shared, file});
    } catch (const Failure&) {
      // The process that wrote the file may have replaced it by a better input.
      if (std::filesystem::exists(file)) throw;
    }
  }
  return news;
}

std::optional<std::string> CorpusFolder::hold(ByteView input) {
  std::string name = sha1_name(input);
  if (!holders_.contains(name)) {
    if (!known_.insert(name).second) return std::nullopt;
    if (path_) write_file(*path_ / name, input);
  }
  holders_[name]++;
  return name;
}

void CorpusFolder::release(const std::string& name) {
  if (--holders_.at(name) > 0) return;
  holders_.erase(name);
  known_.erase(name);
  if (path_) Folder{*path_}.remove(name);
}

}  // namespace ijon::libfuzzer
