#include "store/output_folder.h"

#include <fcntl.h>

#include <algorithm>
#include <thread>

#include "model/target_name.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon {
namespace {

// A lock that another daemon holds is tried for a quarter of a second. See `take_lock`.
constexpr int most_lock_retries = 50;
constexpr std::chrono::milliseconds lock_retry_delay{5};

namespace fs = std::filesystem;

constexpr const char* format_file = "ijon.format";
constexpr const char* lock_file = "ijon.lock";
constexpr const char* draft_file = "ijon.draft";

bool holds_a_target(const fs::path& path) {
  std::error_code error;
  for (fs::directory_iterator next{path, error}; !error && next != fs::directory_iterator{};
       next.increment(error)) {
    if (TargetFolder{next->path()}.is_ours()) return true;
  }
  return static_cast<bool>(error);
}

void check_format(const fs::path& path) {
  const Bytes content = read_file_start(path / format_file, 32);
  const std::string_view text = as_text(content);
  const auto format = parse_number<unsigned>(text.substr(0, text.find_first_of("\r\n")));
  if (!format || *format == 0) {
    throw Failure{(path / format_file).string() +
                  " is damaged: it should hold a format version, such as 1"};
  }
  if (*format > output_format) {
    throw Failure{path.string() + " has format version " + std::to_string(*format) +
                  ", newer than this program's " + std::to_string(output_format) +
                  "; use a newer ijon, or choose another folder with -o"};
  }
}

// A record lock, unlike flock, names its holder, and no child inherits it.
struct flock whole_file() {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  return lock;
}

std::optional<pid_t> holder_of(const Descriptor& file) {
  struct flock lock = whole_file();
  if (::fcntl(file.get(), F_GETLK, &lock) != 0 || lock.l_type == F_UNLCK) return std::nullopt;
  return lock.l_pid;
}

Descriptor take_lock(const fs::path& path) {
  // Locking is retried for two reasons. A daemon that was just killed holds its lock until the
  // kernel has cleaned up after it. And a daemon that ends with nothing saved removes the lock
  // file, perhaps just after we opened it.
  for (int attempt = 0;; ++attempt) {
    Descriptor file{::open((path / lock_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)};
    if (!file) {
      throw Failure{system_failure("cannot write to the output folder " + path.string()).what() +
                    std::string{"; choose another with -o"}};
    }
    struct flock lock = whole_file();
    if (::fcntl(file.get(), F_SETLK, &lock) == 0) return file;
    if (errno != EAGAIN && errno != EACCES) throw system_failure("cannot lock " + path.string());
    if (const auto holder = holder_of(file); holder && attempt >= most_lock_retries) {
      throw Failure{path.string() + " is in use by another ijond, pid " + std::to_string(*holder) +
                    "; add a target to it with `ijonctl attach`, or choose another folder with -o"};
    }
    std::this_thread::sleep_for(lock_retry_delay);
  }
}

bool create(const fs::path& path) {
  try {
    return make_folder(path);
  } catch (const Failure& failure) {
    throw Failure{failure.what() + std::string{"; choose another output folder with -o"}};
  }
}

Descriptor claim(const fs::path& path) {
  const auto has_format = [&] { return ::access((path / format_file).c_str(), F_OK) == 0; };
  if (has_format()) check_format(path);
  Descriptor lock = take_lock(path);
  if (!has_format()) {
    Folder{path}.write(format_file, as_bytes(std::to_string(output_format) + "\n"),
                       Durability::cached, draft_file);
  }
  return lock;
}

}  // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  if (::access((path_ / format_file).c_str(), F_OK) != 0 && errno != EACCES) {
    throw Failure{path_.string() + " is not an output folder of ijond; name one with -o"};
  }
  check_format(path_);
}

std::vector<std::string> OutputFolder::target_names() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator{path_}) {
    std::string name = entry.path().filename();
    std::error_code unreadable;
    if (is_target_name(name) && TargetFolder{entry.path()}.is_ours() &&
        fs::exists(entry.path() / TargetFolder::record_file, unreadable)) {
      names.push_back(std::move(name));
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

TargetFolder OutputFolder::target(const std::string& name) const {
  if (!is_target_name(name)) throw UsageError{target_name_rule(name)};
  return TargetFolder{path_ / name};
}

std::optional<pid_t> OutputFolder::daemon() const {
  return holder_of(Descriptor{::open((path_ / lock_file).c_str(), O_RDONLY | O_CLOEXEC)});
}

OutputLock::OutputLock(const fs::path& path)
    : created_(create(path)), lock_(claim(path)), folder_(path) {}

OutputLock::~OutputLock() {
  const fs::path& path = folder_.path();
  if (holds_a_target(path)) return;
  std::error_code ignored;
  fs::remove(path / format_file, ignored);
  fs::remove(path / lock_file, ignored);
  if (created_) fs::remove(path, ignored);
}

}  // namespace ijon
