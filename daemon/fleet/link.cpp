#include "fleet/link.h"

#include "fleet/fleet_status.h"

namespace ijon {
namespace {

constexpr Seconds round_interval{0.25};
constexpr Seconds retry_interval{1};
constexpr Seconds report_interval{3};
constexpr Seconds shutdown_grace{0.25};
// Sharing counts as working again after this long without an error. It is longer than
// `report_interval`, so that an error that recurs with each report is logged only once.
constexpr Seconds recovery_time{4};

}  // namespace

FleetLink::Running::Running(FleetLink& link, Records records)
    : link_(link), thread_([&link, records = std::move(records)] { link.run(records); }) {}

FleetLink::Running::~Running() {
  std::unique_lock lock{link_.mutex_};
  link_.is_closing_ = true;
  link_.changed_.notify_all();
  link_.changed_.wait_for(lock, shutdown_grace,
                          [this] { return link_.has_ended_ || !link_.is_connected_; });
  link_.has_ended_ = true;
  link_.cancel_.ring();
}

FleetLink::FleetLink(RedisAddress address, std::filesystem::path output, Log& log)
    : address_(std::move(address)), output_(std::move(output)), log_(log) {}

FleetGroup& FleetLink::group(const std::string& name) {
  const std::uint64_t id = daemon_id(output_);
  const auto warn = [this, name](const std::string& text) { say("group " + name + ": " + text); };
  const std::scoped_lock lock{mutex_};
  return streams_.try_emplace(name, name, id, warn).first->second.group();
}

std::map<std::string, GroupStream*> FleetLink::streams() {
  std::map<std::string, GroupStream*> all;
  const std::scoped_lock lock{mutex_};
  for (auto& [name, stream] : streams_) all[name] = &stream;
  return all;
}

void FleetLink::run(const Records& records) {
  std::unique_lock lock{mutex_};
  while (!has_ended_) {
    const bool is_last = is_closing_;
    lock.unlock();
    const bool has_more = make_round(records, is_last);
    lock.lock();
    is_connected_ = session_.has_value();
    if (has_more) continue;
    if (is_last || (is_closing_ && !is_connected_)) break;
    changed_.wait_for(lock, is_connected_ ? round_interval : retry_interval,
                      [this] { return is_closing_; });
  }
  has_ended_ = true;
  changed_.notify_all();
}

// Returns whether more waits.
bool FleetLink::make_round(const Records& records, bool is_last) {
  bool has_more = false;
  try {
    RedisSession& session = session_ ? *session_ : session_.emplace(address_, cancel_);
    for (const auto& named : streams()) {
      attempt("group " + named.first, [&] { has_more = named.second->step(session) || has_more; });
    }
    if (is_last || right_now() >= next_report_) {
      next_report_ = after(right_now(), report_interval);
      attempt("status", [&] { report_status(session, output_, records(), is_last); });
    }
    // A replica refuses writes. Connect again, since after a failover the same address leads to the
    // new primary.
    if (is_on_replica_) disconnect();
  } catch (const std::exception& trouble) {
    disconnect();
    const bool is_refusal = dynamic_cast<const ServerRefusal*>(&trouble) != nullptr;
    note_trouble(is_refusal ? "login" : "connection", trouble.what());
    return false;
  }
  if (!troubles_.empty() && right_now() >= after(last_trouble_, recovery_time)) {
    troubles_.clear();
    say("sharing works again");
  }
  return has_more;
}

void FleetLink::disconnect() {
  session_.reset();
  is_on_replica_ = false;
  next_report_ = {};
  for (const auto& [name, stream] : streams()) stream->note_disconnection();
}

// Runs `work` and logs a refusal without ending the round, since the server may refuse one group
// and accept another.
void FleetLink::attempt(const std::string& subject, const std::function<void()>& work) {
  try {
    work();
  } catch (const ServerRefusal& refusal) {
    const std::string text = refusal.what();
    is_on_replica_ = is_on_replica_ || text.starts_with("READONLY");
    // Errors of many kinds have the code ERR, and one of them must not hide the next.
    const std::string code = text.substr(0, text.find(' '));
    note_trouble(code == "ERR" ? text : code, subject + ": " + text);
  }
}

void FleetLink::note_trouble(const std::string& kind, const std::string& message) {
  constexpr std::size_t most_kinds = 16;
  last_trouble_ = right_now();
  if (const std::scoped_lock lock{mutex_}; has_ended_) return;  // we cut it short ourselves
  if (troubles_.size() < most_kinds && troubles_.insert(kind).second) {
    say(message + " (fuzzing goes on, and finds are shared later)");
  }
}

void FleetLink::say(const std::string& message) const {
  log_.say(address_.public_url() + ": " + message);
}

}  // namespace ijon
