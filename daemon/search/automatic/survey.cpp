#include "search/automatic/survey.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "search/automatic/tuning.h"

namespace ijon {
namespace {

template <class Item>
void shuffle(std::vector<Item>& items, Random& random) {
  for (std::size_t count = items.size(); count > 1; count--) {
    std::swap(items[count - 1], items[random.below(count)]);
  }
}

Batch batch_of(const std::vector<SharedBytes>& inputs, std::size_t repeats) {
  Batch batch;
  for (std::size_t index = 0; index < inputs.size() + repeats; index++) {
    batch.add(*inputs[index % inputs.size()]);
  }
  return batch;
}

// Those that the probe is there for come first. What else is in scope matters little at a
// comparison, and the globals are the same there as at the loop or the exit that follows.
std::vector<Variable> variables_to_watch(const Probe& probe) {
  std::vector<Variable> variables = probe.variables();
  const bool is_comparison = !probe.subject(Role::outcome).empty();
  std::erase_if(variables, [&](const Variable& variable) {
    return variable.role == Role::none && is_comparison;
  });
  std::ranges::stable_partition(variables,
                                [](const Variable& it) { return it.role != Role::none; });
  variables.resize(std::min(variables.size(), tuning::most_variables_of_a_probe));
  return variables;
}

}  // namespace

Task Survey::find_places(Runner& runner, Random& random) {
  std::vector<const Probe*> probes;
  for (const Probe& probe : table_->probes()) probes.push_back(&probe);
  shuffle(probes, random);
  probes.resize(std::min(probes.size(), tuning::most_counted_probes));
  Watch watch(tuning::counted_hits);
  for (std::uint32_t number = 0; number < probes.size(); number++) {
    const Watch::Item item{{.operation = IJON_PUSH_NUMBER}, number};
    watch.add(*probes[number], {&item, 1});
  }

  std::map<std::tuple<std::uint32_t, std::uint32_t, Probe::Kind, std::string_view>, std::size_t>
      known;
  const auto see = [&](std::size_t index, const Run& run) {
    watch.each_value(run, [&](std::uint32_t number, std::uint64_t, std::uint32_t count) {
      const Probe& probe = *probes[number];
      const auto [entry, is_new] = known.try_emplace(
          {probe.line, probe.column, probe.kind, probe.file->path}, places_.size());
      SurveyedPlace& place = is_new ? places_.emplace_back() : places_[entry->second];
      if (std::ranges::count(place.copies, &probe) == 0) place.copies.push_back(&probe);
      if (place.inputs.empty() || place.inputs.back() != inputs_[index]) {
        place.inputs.push_back(inputs_[index]);
      }
      place.hits += count;
    });
  };
  const Batch batch = batch_of(inputs_, 0);
  const RunOptions options{.is_patient = true, .is_whole = true, .watch = watch.orders()};
  co_await runner.run_all(batch, see, options);
  shuffle(places_, random);
}

void Survey::watch_place(SurveyedPlace& place, Watch& watch) {
  const auto first = static_cast<std::uint32_t>(watched_.size());
  const auto name_of = [](const SurveyedPlace::Sighted& it) {
    return std::string_view(it.variable.name);
  };
  for (const Probe* probe : place.copies) {
    std::vector<Watch::Item> items;
    for (const Variable& variable : variables_to_watch(*probe)) {
      auto known = std::ranges::find(place.variables, variable.name, name_of);
      if (known == place.variables.end()) {
        known = place.variables.insert(known, {variable, Profile(variable.type())});
      }
      if (known->variable.type() != variable.type()) continue;
      items.push_back(
          {variable.step, first + static_cast<std::uint32_t>(known - place.variables.begin())});
    }
    watch.add(*probe, items);
  }
  for (SurveyedPlace::Sighted& sighted : place.variables) watched_.push_back({&sighted});
}

void Survey::see(const Watch& watch, const Run& run, std::size_t index) {
  std::vector<Watched*> reached;
  watch.each_value(run, [&](std::uint32_t number, std::uint64_t value, std::uint32_t count) {
    Profile::Sighting& sighting = watched_[number].sighting;
    if (sighting.values.empty()) reached.push_back(&watched_[number]);
    sighting.values.push_back(value);
    sighting.hits += count;
  });
  for (Watched* watched : reached) {
    Profile::Sighting& sighting = watched->sighting;
    if (index >= inputs_.size()) {
      watched->imbalance -= sighting.fingerprint();
    } else {
      if (index < tuning::repeated_inputs) watched->imbalance += sighting.fingerprint();
      watched->sighted->profile.add(sighting, *inputs_[index]);
    }
    sighting.values.clear();
    sighting.hits = 0;
  }
}

Task Survey::run(Runner& runner, Random& random) {
  if (inputs_.empty()) co_return;
  co_await find_places(runner, random);
  Watch watch(tuning::watched_hits);
  for (SurveyedPlace& place : places_) {
    if (watched_.size() < tuning::most_watched_variables) watch_place(place, watch);
  }
  const auto see_run = [&](std::size_t index, const Run& run) { see(watch, run, index); };
  const Batch batch = batch_of(inputs_, std::min(inputs_.size(), tuning::repeated_inputs));
  const RunOptions options{.is_patient = true, .is_whole = true, .watch = watch.orders()};
  co_await runner.run_all(batch, see_run, options);
  for (const Watched& watched : watched_) watched.sighted->is_stable = watched.imbalance == 0;
}

}  // namespace ijon
