#include "search/state/fault_log.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "support/hash.h"

namespace ijon {
namespace {

std::uint64_t key_of(Outcome kind, ByteView input) {
  return content_hash(input, static_cast<std::uint64_t>(kind));
}

// A new bug may trip the same check as an old one, so the two are different faults.
std::string identity_of(const Diagnosis& fault, Blame blame) {
  return fault.identity() + (blame == Blame::change ? "\nof the change" : "");
}

// A line for each fault, sorted.
std::string summaries_of(const Diagnosis& diagnosis) {
  std::multiset<std::string> lines;
  for (const Diagnosis& fault : diagnosis.each_fault()) lines.insert(fault.lasting_identity());
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

// Each line stands for one fault only, so a second leak that looks like the first is still new.
bool was_seen_before(const Diagnosis& diagnosis, const std::string& summaries) {
  std::vector<std::string> lines;
  std::istringstream stream(summaries);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  for (const Diagnosis& fault : diagnosis.each_fault()) {
    const auto match =
        std::ranges::find_if(lines, [&](const std::string& line) { return fault.matches(line); });
    if (match == lines.end()) return false;
    lines.erase(match);
  }
  return true;
}

}  // namespace

bool FaultLog::knows(const Diagnosis& diagnosis, Blame blame) const {
  return std::ranges::all_of(diagnosis.each_fault(), [&](const Diagnosis& fault) {
    return known_.contains(identity_of(fault, blame));
  });
}

bool FaultLog::learn(const Diagnosis& diagnosis, bool is_alone, Blame blame) {
  bool has_learnt = false;
  for (const Diagnosis& fault : diagnosis.each_fault()) {
    const auto [known, is_new] = known_.emplace(identity_of(fault, blame), is_alone);
    has_learnt |= is_new || (is_alone && !std::exchange(known->second, true));
  }
  return has_learnt;
}

void FaultLog::remember_input(Outcome kind, ByteView input) { inputs_[key_of(kind, input)] = true; }

bool FaultLog::add(FaultFind find, const std::optional<Diagnosis>& diagnosis, Blame blame) {
  find.is_new = blame != Blame::base && (diagnosis ? !knows(*diagnosis, blame) : find.is_new);
  if (diagnosis) {
    find.summaries = summaries_of(*diagnosis);
    find.example = diagnosis->example;
    // Only its path can tell a vague crash from another, and the caller has found that to be new.
    // No path is compared for a leak or a modified input.
    const bool may_differ = diagnosis->is_vague() && !fault_kind(find.kind).needs_thorough_run;
    if (!learn(*diagnosis, find.alone, blame) && !may_differ) return false;
  }
  const bool is_saved = std::exchange(inputs_[key_of(find.kind, *find.bytes)], true);
  if (is_saved && !(diagnosis && find.is_new)) return false;
  must_stop_ |= find.is_new && settings_.stops_on(find.kind);
  unsaved_.push_back(std::move(find));
  has_news_ = true;
  return true;
}

void FaultLog::recheck(const SavedFault& saved, const std::optional<Diagnosis>& now, Blame blame) {
  FaultUpdate update{.name = saved.name, .is_hang = saved.is_hang};
  update.last_seen = now ? summaries_of(*now) : std::string(SavedFault::mended);
  if (now) {
    update.kind = now->outcome;
    update.is_new_again =
        !saved.last_seen.empty() && !was_seen_before(*now, saved.last_seen) && !knows(*now);
    for (const Diagnosis& fault : now->each_fault()) {
      if (saved.is_accepted && !update.is_new_again) accepted_.insert(fault.identity());
      update.stops |= settings_.stops_on(fault.outcome) && !accepted_.contains(fault.identity());
    }
    if (blame != Blame::not_asked) {
      update.is_new_again = false;
      update.stops = blame == Blame::change;
    }
    learn(*now, saved.earlier.empty(), blame);
    remember_input(now->outcome, *saved.bytes);
  }
  if (update.last_seen == saved.last_seen && !update.stops) return;
  must_stop_ |= update.stops && settings_.stops_on(update.kind);
  updates_.push_back(std::move(update));
  has_news_ = true;
}

void FaultLog::replace(Outcome kind, ShrunkFault shrunk) {
  remember_input(kind, *shrunk.after);
  shrunk_.push_back(std::move(shrunk));
  has_news_ = true;
}

void FaultLog::move_unsaved_to(Checkpoint& checkpoint) {
  checkpoint.shrunk_faults = std::exchange(shrunk_, {});
  checkpoint.faults = std::exchange(unsaved_, {});
  checkpoint.fault_updates = std::exchange(updates_, {});
}

}  // namespace ijon
