#include "service/target.h"

#include <sstream>

#include "execute/errors.h"
#include "execute/sanitizer_options.h"
#include "service/mutes.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

// `ijonctl add` waits up to this many time slices for its inputs to be run.
constexpr int most_slices_to_await_imports = 20;

using Condition = FuzzerPool::Condition;

TargetRecord opening_record(const TargetPlan& plan, const TargetFolder& folder, Log& log) {
  TargetRecord record;
  try {
    if (folder.is_ours()) record = folder.record().value_or(record);
  } catch (const std::exception& trouble) {
    log.say(plan.name + ": " + trouble.what() + "; its inputs are kept, its counters start anew");
  }
  record.name = plan.name;
  record.state = TargetState::running;
  record.trouble.clear();
  record.command = plan.settings.search.command;
  // A fault may depend on these, and a later shell may not have them.
  record.command.environment.merge(inherited_sanitizer_options());
  record.options = plan.values;
  record.attached = plan.attached;
  record.seed = plan.settings.search.seed;
  record.speed = 0;
  return record;
}

}  // namespace

Target::Target(TargetPlan plan, TargetFolder folder, Group* group, const TargetServices& services)
    : plan_(std::move(plan)),
      folder_(std::move(folder)),
      group_(group),
      services_(services),
      deadline_(plan_.settings.max_time ? after(right_now(), *plan_.settings.max_time)
                                        : Instant::max()),
      record_(opening_record(plan_, folder_, services.log)) {
  record_.fleet_server = services.fleet_server;
  requests_.mutes = record_.mutes;
  supervisor_ = std::jthread{[this] { supervise(); }};
}

Target::~Target() { request_stop(); }

TargetRecord Target::record() const {
  const std::scoped_lock lock{mutex_};
  TargetRecord record = record_;
  if (record.state != TargetState::running) record.speed = 0;
  return record;
}

Target::Ending Target::ending() const {
  const std::scoped_lock lock{mutex_};
  return ending_;
}

void Target::await_start() {
  std::unique_lock lock{mutex_};
  supervisor_answered_.wait(lock, [this] { return started_ || ending_ != Ending::none; });
  if (record_.state == TargetState::failed) throw Failure{plan_.name + ": " + record_.trouble};
  if (!started_) throw Failure{plan_.name + " was stopped while it was starting"};
}

void Target::set_paused(bool paused) {
  std::unique_lock lock{mutex_};
  require_running();
  requests_.paused = paused;
  await_save(lock);
}

void Target::change_mutes(
    const std::function<void(const TargetRecord&, std::vector<Mute>&)>& change) {
  std::unique_lock lock{mutex_};
  await_save(lock);  // so that every site that has run is known
  require_running();
  change(record_, requests_.mutes);
  await_save(lock);
  if (!record_.trouble.empty()) throw Failure{"the change is not yet saved: " + record_.trouble};
}

std::string Target::change_campaign(const std::function<std::string(Campaign&)>& change) {
  std::unique_lock lock{mutex_};
  await_save(lock);  // so that the program has started
  require_running();
  lock.unlock();
  std::string result;
  {
    const std::scoped_lock campaign_lock{campaign_mutex_};
    if (campaign_ == nullptr) throw Failure{plan_.name + " is starting anew; try again"};
    result = change(*campaign_);
  }
  lock.lock();
  await_save(lock);
  if (!record_.trouble.empty()) throw Failure{"the change is not yet saved: " + record_.trouble};
  return result;
}

void Target::add(const std::vector<std::string>& deposits) {
  std::vector<Import> imports;
  for (const std::string& deposit : deposits) {
    const auto file = folder_.path(Subfolder::added) / std::filesystem::path{deposit}.filename();
    imports.push_back({share(read_file(file, limits::input_bytes)), Origin::added, file});
  }
  std::unique_lock lock{mutex_};
  require_running();
  requests_.added.insert(requests_.added.end(), imports.begin(), imports.end());
  // The files are already on disk, so nothing can be lost. The short wait is only so that the
  // caller finds them in the queue when the command returns.
  await_save(lock);
  for (int round = 0; round < most_slices_to_await_imports && imports_waiting_ && !requests_.paused;
       ++round) {
    supervisor_answered_.wait_for(lock, FairShare::slice);
    await_save(lock);
  }
}

void Target::request_stop() {
  const std::scoped_lock lock{mutex_};
  requests_.stop = wake_requested_ = true;
  give_up_start_ = true;
  supervisor_needed_.notify_one();
}

void Target::await_end() {
  std::unique_lock lock{mutex_};
  supervisor_answered_.wait(lock, [this] { return ending_ != Ending::none; });
}

void Target::detach() {
  request_stop();
  await_end();
  std::optional<TargetRecord> saved = folder_.is_ours() ? folder_.record() : std::nullopt;
  if (saved && saved->attached) {
    saved->attached.reset();
    write_file(folder_.path() / TargetFolder::record_file, as_bytes(encode_record(*saved)));
  }
  const std::scoped_lock lock{mutex_};
  record_.state = TargetState::stopped;
}

void Target::await_save(std::unique_lock<std::mutex>& lock) {
  const std::uint64_t save_number = ++requests_.saves;
  wake_requested_ = true;
  supervisor_needed_.notify_one();
  supervisor_answered_.wait(
      lock, [&] { return saves_answered_ >= save_number || ending_ != Ending::none; });
}

void Target::require_running() const {
  if (ending_ == Ending::none) return;
  throw Failure{plan_.name + " has " + std::string{name_of(record_.state)} +
                "; start it again with `ijonctl resume " + plan_.name + "`"};
}

// The rest of this file runs on the supervisor thread, or wakes it.

void Target::announce(const CheckpointWriter::FaultNews& news) {
  using Kind = CheckpointWriter::FaultNews::Kind;
  const std::string noun = is_hang(news.outcome) ? "hang" : "crash";
  say(noun + (news.kind == Kind::back ? " is back: " : " saved as ") + news.file.string());
  std::istringstream summaries(news.summaries);
  for (std::string line; std::getline(summaries, line);) {
    say((news.kind == Kind::known ? "it is a known " : "it is a new ") +
        line.substr(0, line.find('\t')));
  }
  has_fault_to_stop_on_ |= news.kind != Kind::known && plan_.settings.search.stops_on(news.outcome);
  if (!is_hang(news.outcome) && services_.crash_saved) services_.crash_saved(plan_.name, news.file);
}

void Target::supervise() {
  std::string failure;
  bool all_saved = true;
  try {
    const auto fault_saved = [this](const CheckpointWriter::FaultNews& news) { announce(news); };
    CheckpointWriter checkpoint_writer{
        folder_, record(), group_, {[this](const std::string& text) { say(text); }, fault_saved}};
    const auto executions = [&] { return checkpoint_writer.record().summary.counters.executions; };
    const std::uint64_t executions_before = executions();
    FuzzerPool::Status status = fuzz_one_build(checkpoint_writer, plan_.settings.search, false);
    while (status.condition == Condition::program_changed) {
      say(status.failure + "; rebuilding its feedback by replay");
      SearchSettings settings = plan_.settings.search;
      if (settings.max_executions) *settings.max_executions -= executions() - executions_before;
      status = fuzz_one_build(checkpoint_writer, std::move(settings), true);
    }
    if (status.condition == Condition::failed) failure = status.failure;
    all_saved = checkpoint_writer.trouble().empty();
    if (!all_saved) say("not all finds were saved: " + checkpoint_writer.trouble());
  } catch (const std::exception& trouble) {
    failure = trouble.what();
  }
  if (!failure.empty()) say(failure);

  std::unique_lock lock{mutex_};
  record_.state = failure.empty() ? TargetState::stopped : TargetState::failed;
  if (!failure.empty()) record_.trouble = failure;
  if (has_fault_to_stop_on_) {
    ending_ = Ending::crashed;
  } else if (!all_saved) {
    ending_ = Ending::unsaved;
  } else {
    ending_ = failure.empty() ? Ending::stopped : Ending::failed;
  }
  supervisor_answered_.notify_all();
  lock.unlock();
  services_.target_ended();
}

// Returns when the target stops or fails, or when its program has changed and all is saved.
FuzzerPool::Status Target::fuzz_one_build(CheckpointWriter& checkpoint_writer,
                                          SearchSettings settings, bool has_worked) {
  const auto warn = [this](const std::string& text) { say(text); };
  const auto wake = [this] { wake_supervisor(); };
  sites_before_replay_ = checkpoint_writer.record().summary.sites;
  Campaign campaign{std::move(settings), checkpoint_writer.restore(), {warn, wake}};
  InputFeeder feeder{campaign, plan_, folder_, group_, checkpoint_writer.record().fleet_cursor,
                     warn};
  FuzzerPool pool{campaign, checkpoint_writer.scratch(), has_worked, {warn, wake}};
  if (!has_worked && !start_first_fuzzer(pool)) return {};
  const Exposure exposure{*this, campaign};
  std::optional<Workers::Registration> registration;
  for (std::vector<Mute> mutes;; wait_for_work()) {
    PendingRequests requests = take_requests();
    if (requests.mutes != mutes) campaign.set_mutes(mutes = requests.mutes);
    feeder.offer(std::move(requests.added));

    const bool must_stop = requests.stop || right_now() >= deadline_;
    const bool is_over = must_stop || pool.status().condition != Condition::healthy;
    if (is_over || requests.paused) {
      registration.reset();
    } else {
      feeder.feed();
      if (!registration) registration.emplace(services_.workers, pool, plan_.settings.weight);
    }

    FuzzerPool::Status status = pool.status();
    const bool has_failed = status.condition == Condition::failed;
    // A target that never ran saves nothing, so that the user can correct the command and start
    // again in the same folder.
    if (has_failed && !status.has_worked && is_over) return status;
    if (!is_over) {
      if (!status.has_worked && registration) continue;
      const TargetState state = registration ? TargetState::running : TargetState::paused;
      // A save fails when the disk is full, and so does writing the `@@` file. Such failures must
      // not make the pool give up on the target, or its unsaved finds would be lost.
      if (!save(checkpoint_writer, campaign, feeder, requests, {state})) pool.reset_failure_count();
    } else if (status.condition == Condition::program_changed && !must_stop) {
      campaign.keep_unverified_bests();
      if (!save(checkpoint_writer, campaign, feeder, requests, {.urgent = true})) continue;
      if (!has_fault_to_stop_on_) return status;
      request_stop();
    } else {
      if (!has_failed) pool.wind_up();
      campaign.keep_unverified_bests();
      if (!has_failed) status = {};
      save(checkpoint_writer, campaign, feeder, requests,
           {has_failed ? TargetState::failed : TargetState::stopped, status.failure});
      return status;
    }
  }
}

// Returns false if the target was asked to stop first.
bool Target::start_first_fuzzer(FuzzerPool& pool) {
  std::jthread alarm;
  if (plan_.settings.max_time) {
    alarm = std::jthread{[this](const std::stop_token& started) {
      std::unique_lock lock{mutex_};
      std::condition_variable_any{}.wait_until(lock, started, deadline_, [] { return false; });
      if (!started.stop_requested()) give_up_start_ = true;
    }};
  }
  try {
    pool.start_first(give_up_start_);
    return true;
  } catch (const TargetLost&) {
    if (!give_up_start_) throw;
  }
  // A script must not take a run that never began for one that found nothing.
  if (right_now() >= deadline_) {
    throw Failure{plan_.settings.search.command.arguments.front() +
                  " was still starting when --max-time ran out; allow more time, and check that "
                  "it was built with ijon-cc and, if it is a server, listens where --socket says"};
  }
  say("stopped while it was still starting");
  return false;
}

bool Target::save(CheckpointWriter& checkpoint_writer, Campaign& campaign, InputFeeder& feeder,
                  const PendingRequests& requests, CheckpointWriter::SaveContext context) {
  const bool imports_waiting = campaign.waiting_imports() > 0;
  context.fleet_cursor = feeder.settled_cursor();
  context.mutes = requests.mutes;
  context.urgent = context.urgent || requests.saves > saves_answered_;
  const auto take_checkpoint = [&] {
    Checkpoint checkpoint = campaign.take_checkpoint();
    if (checkpoint.summary.replay_left == 0 && !sites_before_replay_.empty()) {
      // The replay is over, so the new line of each site is known. Move the mutes now, so that
      // sites and mutes are saved in the same record.
      const std::scoped_lock lock{mutex_};
      follow_moved_sites(requests_.mutes, std::exchange(sites_before_replay_, {}),
                         checkpoint.summary.sites);
      context.mutes = requests_.mutes;
      context.urgent = wake_requested_ = true;
    }
    return checkpoint;
  };
  const bool saved = checkpoint_writer.save(take_checkpoint, context);
  TargetRecord record = checkpoint_writer.record();
  record.state = context.state;
  record.trouble = saved ? context.failure : checkpoint_writer.trouble();

  const std::scoped_lock lock{mutex_};
  std::swap(record_, record);
  saves_answered_ = requests.saves;
  imports_waiting_ = imports_waiting;
  started_ = true;
  supervisor_answered_.notify_all();
  return saved;
}

Target::PendingRequests Target::take_requests() {
  const std::scoped_lock lock{mutex_};
  wake_requested_ = false;
  PendingRequests requests = requests_;
  requests_.added.clear();
  return requests;
}

void Target::wait_for_work() {
  const Instant until = std::min(deadline_, after(right_now(), services_.save_interval()));
  std::unique_lock lock{mutex_};
  supervisor_needed_.wait_until(lock, until, [this] { return wake_requested_; });
}

void Target::wake_supervisor() {
  const std::scoped_lock lock{mutex_};
  wake_requested_ = true;
  supervisor_needed_.notify_one();
}

void Target::say(const std::string& message) const {
  services_.log.say(plan_.name + ": " + message);
}

}  // namespace ijon
