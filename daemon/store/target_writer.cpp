#include "store/target_writer.h"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>

#include "model/choices.h"
#include "store/best_export.h"
#include "store/input_pack.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// Past either size, queue/ takes only the entries that cannot be packed. Tools that list or sync it
// are still quick then.
constexpr std::uint32_t roomy_queue_files = 20'000;
constexpr std::uint64_t roomy_queue_bytes = 64 * limits::mebibyte;

std::string padded(std::uint64_t number, std::size_t digits) {
  const std::string text = std::to_string(number);
  return std::string(digits - std::min(digits, text.size()), '0') + text;
}

std::string id_label(std::uint64_t id) { return "id:" + padded(id, 6); }

std::optional<std::uint32_t> id_in(std::string_view name) {
  if (!name.starts_with("id:")) return std::nullopt;
  return parse_number<std::uint32_t>(name.substr(3, name.find(',') - 3));
}

std::string file_name(const QueueFind& find, std::uint32_t number,
                      std::optional<std::uint32_t> parent) {
  std::string name = id_label(number);
  if (parent) name += ",src:" + padded(*parent, 6);
  switch (find.origin) {
    case Origin::mutation: break;
    case Origin::seed: name += ",orig:seed"; break;
    case Origin::added: name += ",orig:added"; break;
    case Origin::shared: name += ",sync:shared"; break;
    case Origin::best: name += ",orig:max"; break;
  }
  return find.new_edges ? name + ",+cov" : name;
}

std::string file_name(const FaultFind& fault, std::uint64_t id) {
  std::string name = id_label(id);
  const FaultKind& kind = fault_kind(fault.kind);
  name += kind.cause.empty() ? ",sig:" + padded(static_cast<std::uint64_t>(fault.signal), 2)
                             : "," + std::string(kind.name);
  if (!fault.earlier.empty()) name += ",needs-earlier:" + std::to_string(fault.earlier.size());
  return fault.is_repeated ? name : name + ",not-repeated";
}

// Locks the folder against afl-fuzz, which empties an instance folder at its start unless it finds
// it locked with flock. The lock is a shared one, because a child process that has not yet called
// exec may still hold our previous lock.
Descriptor claim(const TargetFolder& folder) {
  const fs::path& path = folder.path();
  Descriptor lock{::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
  if (!lock) throw system_failure("cannot open " + path.string());
  const bool is_in_use = ::flock(lock.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (is_in_use || !(folder.is_ours() || fs::is_empty(path))) {
    throw Failure{path.string() +
                  " belongs to another program, and is left as it is; choose another folder with "
                  "-o, or another name for the target in a config file or with `ijonctl attach`"};
  }
  append_file(path / TargetFolder::mark_file, {});
  return lock;
}

}  // namespace

TargetWriter::TargetWriter(const TargetFolder& folder)
    : folder_(folder),
      disposable_(make_folder(folder.path())),
      claim_(claim(folder)),
      handle_(folder.path()) {
  for (const Subfolder subfolder :
       {Subfolder::queue, Subfolder::max, Subfolder::crashes, Subfolder::hangs}) {
    make_folder(folder.path(subfolder));
  }
  make_folder(scratch());
}

SavedCampaign TargetWriter::restore(const std::function<void(const std::string&)>& warn) {
  SavedCampaign saved;
  saved.queue = restore_queue(warn);
  restore_packed_queue(warn);
  saved.queue.insert(saved.queue.end(), packed_.begin(), packed_.end());
  for (StoredInput& input : folder_.inputs(Subfolder::max)) {
    saved.best.push_back({std::move(input.name), std::move(input.bytes)});
  }
  restore_faults(Subfolder::crashes, crashes_, saved.faults);
  restore_faults(Subfolder::hangs, hangs_, saved.faults);
  return saved;
}

std::vector<SharedBytes> TargetWriter::restore_queue(
    const std::function<void(const std::string&)>& warn) {
  std::vector<StoredInput> inputs = folder_.inputs(Subfolder::queue);
  std::vector<SharedBytes> queue(inputs.size());
  std::vector<std::string> names(inputs.size());
  std::vector<StoredInput> strays;
  for (StoredInput& input : inputs) {
    const auto id = id_in(input.name);
    if (id && *id < queue.size() && !queue[*id]) {
      queue[*id] = std::move(input.bytes);
      names[*id] = input.name;
    } else {
      strays.push_back(std::move(input));
    }
  }
  std::size_t gap = 0;
  for (StoredInput& stray : strays) {
    while (queue[gap]) ++gap;
    names[gap] = id_label(gap) + ",orig:renumbered";
    static_cast<void>(store_choices(folder_.path(Subfolder::queue) / names[gap], *stray.bytes));
    handle_.rename("queue/" + stray.name, "queue/" + names[gap]);
    queue[gap] = std::move(stray.bytes);
  }
  if (!strays.empty()) {
    warn("renumbered " + counted(strays.size(), "file") + " in queue/, whose ids had gaps");
  }
  census_ = {};
  whereabouts_.clear();
  for (queue_files_ = 0; queue_files_ < queue.size(); queue_files_++) {
    census_.add(names[queue_files_], queue[queue_files_]->size());
    whereabouts_.push_back({.file = queue_files_});
  }
  return queue;
}

void TargetWriter::restore_packed_queue(const std::function<void(const std::string&)>& warn) {
  PackedQueue queue = folder_.packed_queue();
  const fs::path file = folder_.path() / TargetFolder::packed_queue_file;
  if (fs::exists(file) && fs::file_size(file) > queue.whole_bytes) {
    // A kill leaves this, but so does a damaged length, which may have whole records behind it.
    const Bytes all = read_file(file, fs::file_size(file));
    const fs::path remnant = file.string() + ".cut";
    append_file(remnant, ByteView(all).subspan(queue.whole_bytes));
    warn("the last " + counted(all.size() - queue.whole_bytes, "byte") + " of " + file.string() +
         " are no whole input, and are moved to " + remnant.filename().string());
    fs::resize_file(file, queue.whole_bytes);
  }
  packed_ = std::move(queue.inputs);
  for (std::uint32_t index = 0; index < packed_.size(); index++) {
    whereabouts_.push_back({.record = index});
  }
}

void TargetWriter::restore_faults(Subfolder subfolder, Tally& tally,
                                  std::vector<SavedFault>& faults) {
  tally.count = 0;
  for (StoredInput& input : folder_.inputs(subfolder)) {
    const auto id = id_in(input.name);
    if (!id) continue;
    tally.next_id = std::max(tally.next_id, std::uint64_t{*id} + 1);
    ++tally.count;
    faults.push_back({input.name, std::move(input.bytes), folder_.earlier_inputs(input.name),
                      subfolder == Subfolder::hangs, folder_.last_seen(input.name),
                      folder_.is_accepted(input.name), folder_.is_unshrunk(input.name)});
    if (faults.back().is_unshrunk) unshrunk_[faults.back().bytes] = {subfolder, input.name};
  }
}

// An empty file is removed instead, since it may be left from a fault that had the same name.
void TargetWriter::put_beside(const std::string& folder, const std::string& name, ByteView bytes,
                              Durability durability) {
  if (bytes.empty()) {
    std::error_code ignored;
    fs::remove(folder_.path() / folder / name, ignored);
    return;
  }
  make_folder(folder_.path() / folder);
  put(folder + "/" + name, bytes, durability);
}

void TargetWriter::put_fault(Subfolder subfolder, const std::string& name, ByteView bytes) {
  make_folder(folder_.path(subfolder));  // people clear it out while the daemon runs
  put(name_of(subfolder) + "/" + name, store_choices(folder_.path(subfolder) / name, bytes),
      subfolder == Subfolder::hangs ? Durability::cached : Durability::synced);
}

fs::path TargetWriter::write(const FaultFind& fault) {
  const bool is_hang = fault_kind(fault.kind).is_hang;
  const Subfolder subfolder = is_hang ? Subfolder::hangs : Subfolder::crashes;
  const Durability durability = is_hang ? Durability::cached : Durability::synced;
  Tally& tally = is_hang ? hangs_ : crashes_;
  const std::string name = file_name(fault, tally.next_id);
  put_beside(TargetFolder::earlier_folder, name, pack_inputs(fault.earlier), durability);
  put_beside(TargetFolder::last_seen_folder, name, as_bytes(fault.summaries));
  put_beside(TargetFolder::accepted_folder, name, {});
  put_beside(TargetFolder::unshrunk_folder, name, as_bytes(fault.is_unshrunk ? "\n" : ""));
  put_fault(subfolder, name, *fault.bytes);
  if (fault.is_unshrunk) unshrunk_[fault.bytes] = {subfolder, name};
  ++tally.count;
  ++tally.next_id;
  return folder_.path(subfolder) / name;
}

fs::path TargetWriter::write(const FaultUpdate& update) {
  // What was accepted is the fault that it had before. The mark goes first, so that a kill between
  // the two writes accepts nothing.
  if (update.is_new_again) put_beside(TargetFolder::accepted_folder, update.name, {});
  put_beside(TargetFolder::last_seen_folder, update.name, as_bytes(update.last_seen));
  return folder_.path(update.is_hang ? Subfolder::hangs : Subfolder::crashes) / update.name;
}

fs::path TargetWriter::write(const ShrunkFault& shrunk) {
  const auto [subfolder, name] = unshrunk_.at(shrunk.before);
  put_fault(subfolder, name, *shrunk.after);
  if (shrunk.is_finished) put_beside(TargetFolder::unshrunk_folder, name, {});
  return folder_.path(subfolder) / name;
}

void TargetWriter::write(const QueueFind& find) {
  whereabouts_.resize(std::max<std::size_t>(whereabouts_.size(), find.id + 1));
  Whereabouts none;
  Whereabouts& parent = find.parent && *find.parent < find.id ? whereabouts_[*find.parent] : none;
  const bool has_room = queue_files_ < roomy_queue_files && census_.bytes() < roomy_queue_bytes;
  if (find.may_be_packed && !has_room) {
    append_file(folder_.path() / TargetFolder::packed_queue_file,
                encode_packed_input(*find.bytes, packed_, parent.record));
    whereabouts_[find.id].record = packed_.size();
    if (parent.file) parent.record = packed_.size();
    packed_.push_back(find.bytes);
    return;
  }
  const std::string name = file_name(find, queue_files_, parent.file);
  put("queue/" + name, store_choices(folder_.path(Subfolder::queue) / name, *find.bytes));
  census_.add(name, find.bytes->size());
  whereabouts_[find.id].file = queue_files_++;
}

void TargetWriter::write(const BestInput& best) {
  put("max/" + best.name, store_choices(folder_.path(Subfolder::max) / best.name, *best.bytes));
  has_unexported_bests_ = true;
}

void TargetWriter::export_bests() {
  if (has_unexported_bests_) export_best_inputs(folder_);
  has_unexported_bests_ = false;
}

void TargetWriter::retire_best(const std::string& name) {
  handle_.remove("max/" + name);
  handle_.remove(choices_file("max/" + name));
}

void TargetWriter::write(const TargetRecord& record) {
  put(TargetFolder::record_file, as_bytes(encode_record(record)));
}

void TargetWriter::write_stats(const TargetRecord& record, const DaemonFacts& daemon) {
  put("fuzzer_stats", as_bytes(fuzzer_stats(record, daemon, census_)));
}

void TargetWriter::append_history(const TargetRecord& record) {
  const fs::path plot_data = folder_.path() / "plot_data";
  if (!fs::exists(plot_data)) {
    // Later releases of afl-whatsup pass over a folder without this file.
    append_file(folder_.path() / "fuzzer_setup", {});
    put("plot_data", as_bytes(plot_data_heading));
  }
  append_file(plot_data, as_bytes(plot_data_line(record)));
  append_file(folder_.path() / TargetFolder::history_file,
              as_bytes(encode_sample(sample_of(record))));
}

void TargetWriter::clean_up() noexcept {
  std::error_code ignored;
  fs::remove_all(disposable_ ? folder_.path() : scratch(), ignored);
}

void TargetWriter::put(const std::string& name, ByteView bytes, Durability durability) {
  handle_.write(name, bytes, durability, ".draft");
  disposable_ = false;
}

}  // namespace ijon
