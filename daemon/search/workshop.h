#pragma once

#include <filesystem>
#include <map>

#include "mutate/mutator.h"
#include "mutate/tokens.h"
#include "search/running/evaluator.h"
#include "search/running/runner.h"
#include "support/random.h"

namespace ijon {

// What the stages of one fuzzer work with.
struct Workshop {
  Workshop(Campaign& shared, unsigned lane, std::filesystem::path file,
           const std::atomic<bool>* interrupt = nullptr)
      : campaign(shared),
        settings(shared.settings()),
        input_file(std::move(file)),
        random(ijon_simple_hash(settings.seed) + lane * 0x9e3779b9U),
        bench(shared, executor_options(""), interrupt),
        judge(shared, bench) {}

  // Each executor needs a file of its own, which `suffix` tells apart.
  [[nodiscard]] ExecutorOptions executor_options(const std::string& suffix) const {
    return {settings.command, input_file.string() + suffix, settings.memory_limit,
            settings.annotations};
  }

  Mutator& mutator_for(const std::optional<EntryId>& ticket) {
    const EntryId member = ticket.value_or(EntryId{});
    return mutators.try_emplace(member.source, settings.max_length, member.is_slot).first->second;
  }

  // A harness with its own mutator may rely on getting only what that makes.
  [[nodiscard]] bool may_edit_freely() { return !bench.executor().has_trait(IJON_TRAIT_MUTATOR); }

  Campaign& campaign;
  const SearchSettings& settings;
  std::filesystem::path input_file;
  Random random;
  Runner bench;
  Evaluator judge;
  std::map<SiteIndex, Mutator> mutators;
  Tokens operands{512};
};

}  // namespace ijon
