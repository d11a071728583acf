#include "service/input_feeder.h"

#include <sys/stat.h>

#include "search/state/shared_state.h"
#include "store/seeds.h"
#include "support/hash.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

// Identifies the program and the options that decide which inputs are kept. When it changes, the
// fleet's stream is read again, since the new build may keep inputs that the old one dropped.
std::uint64_t build_stamp(const SearchSettings& settings) {
  std::vector<std::string> facts = settings.command.arguments;
  struct stat status{};
  ::stat(facts.front().c_str(), &status);
  for (const auto fact : {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec}) {
    facts.push_back(std::to_string(fact));
  }
  for (const auto& [name, value] : settings.command.environment) {
    facts.insert(facts.end(), {name, value});
  }
  for (const std::size_t limit : {settings.max_length, settings.memory_limit, settings.slots}) {
    facts.push_back(std::to_string(limit));
  }
  facts.insert(facts.end(),
               {settings.command.directory,
                settings.timeout ? std::to_string(settings.timeout->count()) : "",
                settings.annotations ? "1" : "0", settings.explore_crashes ? "1" : "0"});
  return content_hash(as_bytes(shell_command(facts)));
}

}  // namespace

InputFeeder::InputFeeder(Campaign& campaign, const TargetPlan& plan, const TargetFolder& folder,
                         const Group* group, const std::optional<FleetCursor>& saved,
                         const std::function<void(const std::string&)>& warn)
    : campaign_(campaign), name_(plan.name), group_(group) {
  const std::size_t max_length = plan.settings.search.max_length;
  const std::filesystem::path output = folder.path().parent_path();
  std::size_t unreadable = 0;
  for (const auto& seeds : plan.settings.seeds)
    offer(read_seeds(seeds, limits::input_bytes, warn, output,
                     {.max_length = "the limit of an input"}, &unreadable));
  if (unreadable > 0)
    campaign_.lock()->note_unjudged(counted(unreadable, "seed") +
                                    " could not be read whole, so the status will not be 0");
  for (StoredInput& input : folder.inputs(Subfolder::added)) {
    campaign_.offer({std::move(input.bytes), Origin::added, "added/" + input.name});
  }
  for (const auto& sync : plan.settings.sync) {
    sync_folders_.emplace_back(sync, output, max_length, warn);
  }
  if (group != nullptr && group->fleet() != nullptr) {
    const std::uint64_t build = build_stamp(plan.settings.search);
    subscription_ = group->fleet()->subscribe(
        saved && saved->build == build ? *saved : FleetCursor{.build = build});
  }
}

void InputFeeder::feed() {
  constexpr std::size_t group_batch_inputs = 16384;
  if (!std::exchange(first_batch_, false) && campaign_.waiting_imports() > 0) return;
  if (subscription_) {
    if (campaign_.waiting_imports() == 0) settled_ = imported_;
    Subscription::Batch batch = subscription_->take();
    for (SharedBytes& input : batch.inputs) {
      campaign_.offer({std::move(input), Origin::shared, "a find of the fleet"});
    }
    imported_ = std::move(batch.end);
  }
  if (group_ != nullptr) offer(group_->read(name_, cursor_, group_batch_inputs));
  for (SyncFolder& folder : sync_folders_) offer(folder.take(right_now()));
}

const std::optional<FleetCursor>& InputFeeder::settled_cursor() {
  if (campaign_.waiting_imports() == 0) settled_ = imported_;
  return settled_;
}

void InputFeeder::offer(std::vector<Import> imports) {
  for (Import& input : imports) campaign_.offer(std::move(input));
}

}  // namespace ijon
