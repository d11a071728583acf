#include "service/target.h"

#include <sstream>

#include "execute/errors.h"
#include "execute/sanitizer_options.h"
#include "inspect/changes/changes.h"
#include "inspect/changes/directions.h"
#include "model/target_name.h"
#include "replay/base_build.h"
#include "search/state/shared_state.h"
#include "service/mutes.h"
#include "support/error.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

// `ijonctl add` waits up to this many time slices for its inputs to be run.
constexpr int most_slices_to_await_imports = 20;

// The part of its weight that a target keeps if a diff does not affect it. A change to a macro or a
// table has no line of code, so such a target still runs its corpus, and fuzzes while no other
// does.
constexpr double weight_when_unaffected = 0.01;

using Condition = FuzzerPool::Condition;

TargetState state_in(CampaignHost::Phase phase) {
  using Phase = CampaignHost::Phase;
  if (phase == Phase::paused) return TargetState::paused;
  if (phase == Phase::stopped) return TargetState::stopped;
  return phase == Phase::failed ? TargetState::failed : TargetState::running;
}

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
      record_(opening_record(plan_, folder_, services.log)) {
  record_.fleet_server = services.fleet_server;
  requests_.mutes = record_.mutes;
  if (plan_.settings.max_time) loop_.set_deadline(after(right_now(), *plan_.settings.max_time));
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

std::vector<TargetPlan> Target::plans_of_tests() const {
  const std::scoped_lock lock{mutex_};
  std::vector<TargetPlan> plans;
  for (const std::string& test : listing_.tests) {
    TargetPlan& plan = plans.emplace_back(plan_);
    plan.name = plan_.name == "default" ? test : plan_.name + "." + test;
    Command& command = plan.settings.search.command;
    command.environment[IJON_TEST_VARIABLE] = test;
    const std::string setting = IJON_TEST_VARIABLE "=" + test;
    plan.values["env"].push_back(setting);
    if (plan.attached) (*plan.attached)["env"].push_back(setting);
    for (const std::string& path : listing_.example_paths) {
      plan.settings.seeds.push_back(command.directory / path);
      if (plan.attached) (*plan.attached)["seeds"].push_back(command.directory / path);
    }
  }
  return plans;
}

std::set<std::filesystem::path> Target::new_faults() const {
  const std::scoped_lock lock{mutex_};
  return new_faults_;
}

void Target::await_start() {
  std::unique_lock lock{mutex_};
  supervisor_answered_.wait(lock, [this] { return started_ || ending_ != Ending::none; });
  if (record_.state == TargetState::failed) throw Failure{plan_.name + ": " + record_.trouble};
  if (!started_ && ending_ != Ending::has_tests)
    throw Failure{plan_.name + " was stopped while it was starting"};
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
  requests_.stop = true;
  give_up_start_ = true;
  loop_.wake();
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
  loop_.wake();
  supervisor_answered_.wait(
      lock, [&] { return saves_answered_ >= save_number || ending_ != Ending::none; });
}

void Target::require_running() const {
  if (ending_ == Ending::none) return;
  throw Failure{plan_.name + " has " + std::string{name_of(record_.state)} +
                "; start it again with `ijonctl resume " + plan_.name + "`"};
}

// The rest of this file runs on the supervisor thread.

void Target::announce(const CheckpointWriter::FaultNews& news) {
  using Kind = CheckpointWriter::FaultNews::Kind;
  const std::string noun = is_hang(news.outcome) ? "hang" : "crash";
  const char* const verb = news.kind == Kind::back    ? " is back: "
                           : news.kind == Kind::still ? " still happens: "
                                                      : " saved as ";
  say(noun + verb + news.file.string());
  const bool is_known = news.kind == Kind::known || news.kind == Kind::still;
  const bool has_base = !plan_.settings.base.empty();
  std::istringstream summaries(news.summaries);
  for (std::string line; std::getline(summaries, line);) {
    say((is_known ? "it is a known " : "it is a new ") + line.substr(0, line.find('\t')));
  }
  if (!news.is_unshrunk) {
    for (const std::string& line : news.example) say("    " + line);
  }
  if (!news.is_repeated) say("it did not happen again when its input was run once more");
  if (news.kind != Kind::known) {
    if (has_base) say("the base does not fail in that way, so it is the change's");
    const std::scoped_lock lock{mutex_};
    new_faults_.insert(news.file);
  }
  if (news.kind == Kind::still && !has_base)
    say("mend it, or go on without that after `ijonctl accept " + plan_.name + "`");
  has_fault_to_stop_on_ |= news.kind != Kind::known && plan_.settings.search.stops_on(news.outcome);
  if (!news.is_unshrunk) pass_to_triage(news.file);
}

void Target::announce(const std::filesystem::path& file, const ShrunkFault& shrunk) {
  const std::string name = file.filename();
  if (!shrunk.is_finished) {
    say(name + " is not fully shrunk; the next start or `ijonctl examples` does the rest");
  } else if (!shrunk.example.empty()) {
    say(name + " is shrunk to:");
    for (const std::string& line : shrunk.example) say("    " + line);
  } else {
    for (const std::string& choice : shrunk.choices) say(name + " happens after " + choice);
  }
  pass_to_triage(file);
}

void Target::pass_to_triage(const std::filesystem::path& fault) const {
  if (fault.parent_path() == folder_.path(Subfolder::crashes) && services_.crash_saved)
    services_.crash_saved(plan_.name, fault);
}

void Target::supervise() {
  std::string failure;
  bool all_saved = true;
  typed::Listing listing;
  try {
    const auto tell = [this](const auto&... news) { announce(news...); };
    const CheckpointWriter& checkpoint_writer = checkpoint_writer_.emplace(
        folder_, record(), group_,
        CheckpointWriter::Listeners{[this](const std::string& text) { say(text); }, tell, tell});
    const auto executions = [&] { return checkpoint_writer.record().summary.counters.executions; };
    const std::uint64_t executions_before = executions();
    CampaignLoop::Ending ending = fuzz_one_build(plan_.settings.search, false);
    while (ending.condition == Condition::program_changed) {
      say(ending.reason + "; rebuilding its feedback by replay");
      SearchSettings settings = plan_.settings.search;
      if (settings.max_executions) *settings.max_executions -= executions() - executions_before;
      ending = fuzz_one_build(std::move(settings), true);
    }
    failure = ending.reason;
    all_saved = checkpoint_writer.trouble().empty();
    if (!all_saved) say("not all finds were saved: " + checkpoint_writer.trouble());
  } catch (const typed::HasTests& found) {
    listing = found.listing;
  } catch (const std::exception& trouble) {
    failure = trouble.what();
  }
  for (const std::string& test : listing.tests) {
    if (!is_target_name(test)) failure = "the test " + target_name_rule(test);
  }
  if (listing.tests.size() > limits::targets) {
    failure = "its tests are past the limit of " + counted(limits::targets, "target") +
              "; name some after the program";
  }
  feeder_.reset();
  checkpoint_writer_.reset();
  if (!failure.empty()) say(failure);

  std::unique_lock lock{mutex_};
  record_.state = failure.empty() ? TargetState::stopped : TargetState::failed;
  if (!failure.empty()) record_.trouble = failure;
  if (has_fault_to_stop_on_) {
    ending_ = Ending::crashed;
  } else if (failure.empty() && !listing.tests.empty()) {
    ending_ = Ending::has_tests;
    listing_ = std::move(listing);
  } else if (!all_saved) {
    ending_ = Ending::unsaved;
  } else {
    ending_ = failure.empty() ? Ending::stopped : Ending::failed;
  }
  supervisor_answered_.notify_all();
  lock.unlock();
  services_.target_ended();
}

double Target::prepare_for_change(Campaign& campaign) {
  if (const auto& base = plan_.settings.base; !base.empty()) {
    // The tests that count are those of the changed program, so it must be the first to list them.
    Replayer changed(campaign.settings(), {.interrupt = &give_up_start_});
    std::vector<Module> shared;
    try {
      BaseBuild trial(campaign.settings(), base);
      shared = trial.modules_shared_with(changed);
      campaign.lock()->faults().set_base(base);
    } catch (const typed::HasTests&) {
      throw Failure{"--base has typed tests, and the target has none"};
    } catch (const Failure& failure) {
      const std::string reason = std::string("--base: ") + failure.what();
      if (!typed::test_of(campaign.settings().command)) throw Failure{reason};
      say(reason + "; the test is taken to be new, and so is each of its faults");
    }
    // The change's faults would then fail the base too, and pass for old ones.
    for (const Module& module : shared) {
      if (services_.diff != nullptr && !may_change(services_.diff->files, module)) continue;
      throw Failure{"--base runs the target's own " + module.path +
                    "; give it the one from before the change" +
                    (services_.diff == nullptr ? ", or show with --diff that there is none" : "")};
    }
  }
  if (services_.diff == nullptr) return plan_.settings.weight;
  const Directions directions =
      find_directions(campaign.settings(), services_.diff->files, &give_up_start_);
  for (const std::string& remark : directions.remarks) say(remark);
  if (directions.distances) campaign.lock()->steer(directions.distances);
  store_diff(folder_, services_.diff->text);
  return plan_.settings.weight * (directions.is_unaffected ? weight_when_unaffected : 1);
}

// Returns when the target stops or fails, or when its program has changed and all is saved.
CampaignLoop::Ending Target::fuzz_one_build(SearchSettings settings, bool has_worked) {
  sites_before_replay_ = checkpoint_writer_->record().summary.sites;
  taken_.mutes.clear();
  settings.command.is_split_into_tests = !has_worked && !typed::test_of(settings.command);
  Campaign campaign{std::move(settings), checkpoint_writer_->restore(), loop_.listeners()};
  feeder_.emplace(campaign, plan_, folder_, group_, checkpoint_writer_->record().fleet_cursor,
                  loop_.listeners().warn);
  const Exposure exposure{*this, campaign};
  try {
    const double weight = prepare_for_change(campaign);
    return loop_.run(campaign, {checkpoint_writer_->scratch(), weight, has_worked}, give_up_start_);
  } catch (const TargetLost&) {
    if (!give_up_start_ && !loop_.is_time_up()) throw;
  }
  // A script must not take a run that never began for one that found nothing.
  if (loop_.is_time_up()) {
    throw Failure{plan_.settings.search.command.arguments.front() +
                  " was still starting when --max-time ran out; allow more time, and check that "
                  "it was built with ijon-cc and, if it is a server, listens where --socket says"};
  }
  const std::string unjudged = campaign.unjudged();
  if (!unjudged.empty()) throw Failure{"stopped while it was still starting, so " + unjudged};
  say("stopped while it was still starting");
  return {};
}

CampaignHost::Wish Target::tend(Campaign& campaign) {
  const std::vector<Mute> mutes = std::move(taken_.mutes);
  {
    const std::scoped_lock lock{mutex_};
    taken_ = requests_;
    requests_.added.clear();
  }
  if (taken_.mutes != mutes) campaign.set_mutes(taken_.mutes);
  feeder_->offer(std::move(taken_.added));
  if (taken_.stop ||
      (has_fault_to_stop_on_ && campaign.owed_inputs() == 0 && !campaign.is_shrinking()))
    return Wish::stop;
  if (taken_.paused) return Wish::pause;
  if (!loop_.is_time_up()) feeder_->feed();
  return Wish::run;
}

bool Target::save(Campaign& campaign, Phase phase, const std::string& failure) {
  const bool imports_waiting = campaign.waiting_imports() > 0;
  CheckpointWriter::SaveContext context{
      .state = state_in(phase),
      .failure = failure,
      .mutes = taken_.mutes,
      .urgent = phase == Phase::rebuilt || taken_.saves > saves_answered_,
      .fleet_cursor = feeder_->settled_cursor()};
  const auto take_checkpoint = [&] {
    Checkpoint checkpoint = campaign.take_checkpoint();
    if (checkpoint.summary.replay_left == 0 && !sites_before_replay_.empty()) {
      // The replay is over, so the new line of each site is known. Move the mutes now, so that
      // sites and mutes are saved in the same record.
      const std::scoped_lock lock{mutex_};
      follow_moved_sites(requests_.mutes, std::exchange(sites_before_replay_, {}),
                         checkpoint.summary.sites);
      context.mutes = requests_.mutes;
      context.urgent = true;
      loop_.wake();
    }
    return checkpoint;
  };
  const bool saved = checkpoint_writer_->save(take_checkpoint, context);
  TargetRecord record = checkpoint_writer_->record();
  record.state = context.state;
  record.trouble = saved ? context.failure : checkpoint_writer_->trouble();

  const std::scoped_lock lock{mutex_};
  std::swap(record_, record);
  saves_answered_ = taken_.saves;
  imports_waiting_ = imports_waiting;
  started_ = true;
  supervisor_answered_.notify_all();
  return saved;
}

void Target::say(const std::string& message) const {
  services_.log.say(plan_.name + ": " + message);
}

}  // namespace ijon
