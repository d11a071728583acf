#include "service/target_registry.h"

#include <algorithm>

#include "config/libfuzzer/companions.h"
#include "model/target_name.h"
#include "support/error.h"
#include "support/exit_status.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

// The time between two saves of a target grows with the number of targets, between these bounds,
// so that the daemon's total work on saving stays small.
constexpr double save_interval_seconds_per_target = 0.02;
constexpr double shortest_save_interval_seconds = 0.25;
constexpr double longest_save_interval_seconds = 2.0;

}  // namespace

using TargetEnding = Target::Ending;

// A program's tests are about to take its place.
bool is_live(TargetEnding ending) {
  return ending == TargetEnding::none || ending == TargetEnding::has_tests;
}

TargetRegistry::TargetRegistry(const Plan& plan, const OutputFolder& output, Workers& workers,
                               FleetLink* fleet, Log& log, const Listeners& listeners)
    : plan_(plan),
      output_(output),
      fleet_(fleet),
      services_{workers,
                log,
                [this] {
                  return Seconds{
                      std::clamp(save_interval_seconds_per_target * static_cast<double>(size_),
                                 shortest_save_interval_seconds, longest_save_interval_seconds)};
                },
                listeners.target_ended,
                listeners.crash_saved,
                plan.redis ? plan.redis->public_url() : "",
                plan.diff ? &*plan.diff : nullptr} {
  for (const TargetPlan& target : plan.targets) place(target.name, {start(target)});
  bring_back_attached();
}

void TargetRegistry::bring_back_attached() {
  for (const std::string& name : output_.target_names()) {
    if (members_.contains(name)) continue;
    const auto warn = [&](const std::string& text) { services_.log.say(name + ": " + text); };
    try {
      const std::optional<TargetRecord> record = output_.target(name).record();
      if (!record || !record->attached) continue;
      if (members_.size() >= limits::targets) {
        throw Failure{"past the limit of " + counted(limits::targets, "target")};
      }
      const Command& command = record->command;
      TargetPlan target =
          plan_attached(plan_, {name, command.arguments, command.directory, *record->attached});
      try {
        libfuzzer::apply_companions(target, warn);
        load_named_files(target.settings, warn);
      } catch (const UsageError& missing) {
        warn(missing.what() + std::string{"; going on without it"});
      }
      place(name, {start(std::move(target))});
    } catch (const std::runtime_error& trouble) {
      warn(std::string{"not brought back: "} + trouble.what());
    }
  }
}

Group* TargetRegistry::group_of(const TargetPlan& plan) {
  const std::string& name = plan.settings.group;
  if (!name.empty()) {
    return &groups_.try_emplace(name, fleet_ == nullptr ? nullptr : &fleet_->group(name))
                .first->second;
  }
  if (fleet_ != nullptr) {
    services_.log.say(plan.name + ": it has no --group, so it shares nothing with the fleet");
  }
  return nullptr;
}

std::shared_ptr<Target> TargetRegistry::start(TargetPlan plan) {
  Group* const group = group_of(plan);
  TargetFolder folder = output_.target(plan.name);
  return std::make_shared<Target>(std::move(plan), std::move(folder), group, services_);
}

// Adds or replaces the member of that name. A member with no target removes the name.
void TargetRegistry::place(const std::string& name, Member member) {
  const std::scoped_lock lock{mutex_};
  std::swap(members_[name], member);
  if (!members_[name].target) members_.erase(name);
  size_ = members_.size();
}

std::map<std::string, TargetRegistry::Member> TargetRegistry::members() const {
  const std::scoped_lock lock{mutex_};
  return members_;
}

std::vector<TargetRecord> TargetRegistry::records() const {
  std::vector<TargetRecord> records;
  for (const auto& [name, member] : members()) records.push_back(member.target->record());
  return records;
}

std::shared_ptr<Target> TargetRegistry::find(const std::string& name) const {
  std::vector<std::string> names;
  for (const auto& [known, member] : members()) {
    if (known == name) return member.target;
    names.push_back(known);
  }
  throw Failure{no_such_target(name, names)};
}

void TargetRegistry::attach(const TargetEntry& entry) {
  TargetPlan plan = plan_attached(plan_, entry);
  const auto warn = [&](const std::string& text) { services_.log.say(entry.name + ": " + text); };
  libfuzzer::apply_companions(plan, warn);
  load_named_files(plan.settings, warn);
  admit(std::move(plan));
}

void TargetRegistry::admit(TargetPlan plan) {
  const std::string name = plan.name;
  std::unique_lock admission{admission_mutex_};
  if (closed_) throw Failure{"the daemon is stopping"};
  std::map<std::string, Member> present = members();
  const Member former = present.contains(name) ? present[name] : Member{};
  std::erase_if(present, [](const auto& member) {
    return member.second.target->ending() != TargetEnding::none;
  });
  if (present.contains(name)) {
    throw Failure{"there is already a target named " + name +
                  "; detach it, or choose another name"};
  }
  if (present.size() >= limits::targets) {
    throw Failure{"the daemon is at its limit of " + counted(limits::targets, "target")};
  }
  const std::shared_ptr<Target> target = start(std::move(plan));
  place(name, {target, false});
  admission.unlock();

  const auto settle = [&](const Member& member) {
    admission.lock();
    if (members()[name].target == target) place(name, member);
    services_.target_ended();  // it may have ended while it did not count
  };
  try {
    target->await_start();
  } catch (const Failure&) {
    // One that was attached before this attempt must still come back after a restart.
    const bool was_attached = former.target && former.counts && former.target->plan().attached;
    if (!was_attached) target->detach();
    settle(former);
    throw;
  }
  if (target->ending() != TargetEnding::has_tests) return settle({target});
  settle(former);
  admission.unlock();
  for (TargetPlan& test : target->plans_of_tests()) admit(std::move(test));
}

void TargetRegistry::split_into_tests() {
  const std::scoped_lock admission{admission_mutex_};
  for (const auto& [name, member] : members()) {
    if (!member.counts || member.target->ending() != TargetEnding::has_tests) continue;
    place(name, {});
    for (TargetPlan& test : member.target->plans_of_tests()) {
      if (members().contains(test.name)) test.name = name + "." + test.name;
      const std::string own_name = test.name;
      place(own_name, {start(std::move(test))});
    }
  }
}

void TargetRegistry::detach(const std::string& name) {
  std::unique_lock admission{admission_mutex_};
  const std::shared_ptr<Target> target = find(name);
  place(name, {target, false});
  admission.unlock();
  target->request_stop();
  target->await_end();
  admission.lock();
  if (members()[name].target == target) target->detach();
  services_.target_ended();
}

void TargetRegistry::resume(const std::string& name) {
  const std::shared_ptr<Target> target = find(name);
  if (target->ending() == TargetEnding::none) {
    target->set_paused(false);
  } else {
    admit(target->plan());
  }
}

bool TargetRegistry::is_done() const {
  bool some_ended = false;
  bool some_live = false;
  for (const auto& [name, member] : members()) {
    const TargetEnding ending = member.target->ending();
    if (ending == TargetEnding::crashed) return true;
    some_ended = some_ended || (member.counts && ending != TargetEnding::none);
    some_live = some_live || is_live(ending);
  }
  return some_ended && !some_live && !plan_.targets.empty();
}

bool TargetRegistry::run_out_of_time() {
  bool have_ended = true;
  for (const auto& [name, member] : members()) {
    member.target->run_out_of_time();
    have_ended = have_ended && !is_live(member.target->ending());
  }
  return have_ended;
}

int TargetRegistry::close() {
  const std::scoped_lock admission{admission_mutex_};
  closed_ = true;
  const std::map<std::string, Member> all = members();
  for (const auto& [name, member] : all) member.target->request_stop();
  std::map<TargetEnding, std::size_t> endings;
  for (const auto& [name, member] : all) {
    member.target->await_end();
    const TargetEnding ending = member.target->ending();
    if (member.counts && ending == TargetEnding::has_tests) {
      services_.log.say(name + ": stopped before its tests had started");
      ++endings[TargetEnding::failed];
    } else if (member.counts || ending != TargetEnding::failed) {
      ++endings[ending];
    }
  }
  if (endings[TargetEnding::crashed] > 0) return exit_status::crash_saved;
  return endings[TargetEnding::failed] + endings[TargetEnding::unsaved] > 0 ? exit_status::failed
                                                                            : exit_status::success;
}

}  // namespace ijon
