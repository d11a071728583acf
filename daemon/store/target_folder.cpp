#include "store/target_folder.h"

#include <unistd.h>

#include <array>

#include "model/choices.h"
#include "store/input_pack.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/limits.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t own_file_limit = 4096 * limits::mebibyte;

}  // namespace

std::string name_of(Subfolder subfolder) {
  constexpr std::array names = {"queue", "max", "crashes", "hangs", "added"};
  return names.at(static_cast<std::size_t>(subfolder));
}

bool TargetFolder::is_ours() const {
  const auto has = [this](const char* name) { return ::access((path_ / name).c_str(), F_OK) == 0; };
  if (has("cmdline")) return false;  // afl-fuzz writes it
  // The mark is hidden, so a copy may lack it.
  return has(mark_file) || (has(record_file) && (has(history_file) || has("queue")));
}

std::optional<TargetRecord> TargetFolder::record() const {
  const fs::path file = path_ / record_file;
  if (!fs::exists(file)) return std::nullopt;
  const Bytes text = read_file(file, own_file_limit);
  try {
    TargetRecord record = decode_record(as_text(text));
    record.name = path_.filename();  // the folder may have been renamed
    return record;
  } catch (const Failure& failure) {
    throw Failure{file.string() + " is damaged: " + failure.what()};
  }
}

std::vector<HistorySample> TargetFolder::history() const {
  const fs::path file = path_ / history_file;
  if (!fs::exists(file)) return {};
  return decode_history(as_text(read_file(file, own_file_limit)));
}

std::vector<std::string> TargetFolder::names(Subfolder subfolder) const {
  if (!fs::exists(path(subfolder))) return {};
  return Folder{path(subfolder)}.files();
}

std::vector<StoredInput> TargetFolder::inputs(Subfolder subfolder) const {
  if (!fs::exists(path(subfolder))) return {};
  const Folder folder{path(subfolder)};
  const bool has_choices = fs::exists(choices_file(folder.path() / "").parent_path());
  std::vector<StoredInput> inputs;
  for (const std::string& name : folder.files()) {
    try {
      Bytes bytes = folder.read(name, limits::input_bytes);
      if (has_choices) bytes = with_stored_choices(std::move(bytes), folder.path() / name);
      inputs.push_back({name, share(std::move(bytes))});
    } catch (const Failure&) {
      // A running daemon deletes best inputs that it no longer needs, so a file that has vanished
      // since the listing is no error.
      if (fs::exists(folder.path() / name)) throw;
    }
  }
  return inputs;
}

PackedQueue TargetFolder::packed_queue() const {
  const fs::path file = path_ / packed_queue_file;
  if (!fs::exists(file)) return {};
  const Bytes records = read_file(file, own_file_limit);
  try {
    return decode_packed_queue(records);
  } catch (const Failure& failure) {
    throw Failure{file.string() + " is damaged: " + failure.what() +
                  "; cut it there with `truncate -s`, or move it away"};
  }
}

std::vector<Bytes> TargetFolder::earlier_inputs(const std::string& fault) const {
  const fs::path file = earlier_file(fault);
  if (!fs::exists(file)) return {};
  return unpack_inputs(read_file(file, own_file_limit));
}

void TargetFolder::accept(const std::string& fault) const {
  make_folder(path_ / accepted_folder);
  write_file(path_ / accepted_folder / fault, {});
}

bool TargetFolder::is_accepted(const std::string& fault) const {
  return fs::exists(path_ / accepted_folder / fault);
}

bool TargetFolder::is_unshrunk(const std::string& fault) const {
  return fs::exists(path_ / unshrunk_folder / fault);
}

std::string TargetFolder::last_seen(const std::string& fault) const {
  const fs::path file = path_ / last_seen_folder / fault;
  if (!fs::exists(file)) return {};
  return std::string(as_text(read_file(file, own_file_limit)));
}

std::string TargetFolder::deposit(ByteView input) const {
  std::string name = std::to_string(content_hash(input));
  make_folder(path(Subfolder::added));
  write_file(path(Subfolder::added) / name, input);
  return name;
}

}  // namespace ijon
