#include "search/automatic/survey.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "protocol/variable_names.h"
#include "search/automatic/tuning.h"
#include "support/hash.h"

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

std::uint64_t hash_of_place(const Probe& probe) {
  return content_hash(as_bytes(probe.function), std::uint64_t{probe.line} << 32U | probe.column);
}

// The optimiser may give one copy of a branch the opposite condition, so the ways are numbered by
// the one of the two that has == or <.
bool is_inverted(const Probe& probe) {
  return probe.parts.size() == 1 && probe.parts[0].relation != "==" &&
         !probe.parts[0].relation.starts_with('<');
}

// A branch reports its outcome, and any other probe 0.
Watch::Item item_for(const Probe& probe, std::uint32_t number) {
  std::optional<Variable> outcome;
  if (probe.kind == Probe::Kind::branch) outcome = find_variable(probe, "$outcome");
  return {
      outcome ? std::move(outcome->steps) : std::vector<ijon_step>{{.operation = IJON_PUSH_NUMBER}},
      number};
}

}  // namespace

const ObservedVariable* SurveyedPlace::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      variables, [&](const ObservedVariable& each) { return each.variable.name == name; });
  return found == variables.end() ? nullptr : &*found;
}

// So that a roadblock which few inputs reach is watched too.
void Survey::add_witnesses(Random& random) {
  std::vector<SharedBytes> witnesses;
  for (const auto& [place, ways] : history_.by_place) {
    if (ways.taken[0] != ways.taken[1]) witnesses.push_back(ways.witness);
  }
  shuffle(witnesses, random);
  const std::size_t most = inputs_.size() + tuning::surveyed_witnesses;
  for (const SharedBytes& witness : witnesses) {
    if (inputs_.size() < most && std::ranges::count(inputs_, witness) == 0)
      inputs_.push_back(witness);
  }
}

Task Survey::find_places(Runner& runner, Random& random) {
  std::vector<const Probe*> probes;
  for (const Probe& probe : table_->probes()) {
    if (probe.kind != Probe::Kind::limit) probes.push_back(&probe);
  }
  shuffle(probes, random);
  probes.resize(std::min(probes.size(), tuning::most_counted_probes));
  Watch watch(tuning::counted_hits);
  for (std::uint32_t number = 0; number < probes.size(); number++) {
    const Watch::Item item = item_for(*probes[number], number);
    watch.add(*probes[number], {&item, 1});
  }
  const RunOptions options{.is_patient = true, .is_whole = true, .watch = watch.orders()};

  const auto note_way = [&](const Probe& probe, std::uint64_t outcome) -> BranchHistory::Ways& {
    BranchHistory::Ways& ways = history_.by_place[hash_of_place(probe)];
    ways.taken.at(((outcome != 0) == probe.outcome_of_parts) != is_inverted(probe) ? 1 : 0) = true;
    return ways;
  };
  const auto see_unseen = [&](std::size_t index, const Run& run) {
    watch.each_value(run, [&](std::uint32_t number, std::uint64_t outcome, std::uint32_t) {
      if (probes[number]->kind == Probe::Kind::branch)
        note_way(*probes[number], outcome).witness = unseen_[index];
    });
  };
  const Batch unseen = batch_of(unseen_, 0);
  co_await runner.run_all(unseen, see_unseen, options);
  add_witnesses(random);

  std::map<decltype(Probe{}.key()), std::size_t> known;
  const auto see = [&](std::size_t index, const Run& run) {
    watch.each_value(run, [&](std::uint32_t number, std::uint64_t outcome, std::uint32_t count) {
      const Probe& probe = *probes[number];
      if (probe.kind == Probe::Kind::branch) note_way(probe, outcome).witness = inputs_[index];
      const auto [entry, is_new] = known.try_emplace(probe.key(), places_.size());
      SurveyedPlace& place = is_new ? places_.emplace_back() : places_[entry->second];
      if (std::ranges::count(place.copies, &probe) == 0) place.copies.push_back(&probe);
      if (place.inputs.empty() || place.inputs.back() != inputs_[index])
        place.inputs.push_back(inputs_[index]);
      place.hits += count;
    });
  };
  const Batch batch = batch_of(inputs_, 0);
  co_await runner.run_all(batch, see, options);
  shuffle(places_, random);
}

void Survey::find_dependences(SurveyedPlace& roadblock) {
  std::multimap<double, std::string_view, std::greater<>> waiting;
  for (const Probe::Subject& subject : roadblock.probe().subjects) {
    if (subject.role == Role::tested) waiting.emplace(1, subject.name);
    if (subject.role == Role::guarding) waiting.emplace(tuning::weight_of_a_guard, subject.name);
  }
  while (!waiting.empty() && roadblock.dependences.size() < tuning::most_dependences) {
    const auto [weight, stem] = *waiting.begin();
    waiting.erase(waiting.begin());
    if (weight < tuning::least_dependence || !roadblock.dependences.emplace(stem, weight).second)
      continue;
    needed_stems_.insert(stem);
    for (const std::string_view source : table_->sources_of(stem))
      waiting.emplace(weight * tuning::weight_of_a_source, source);
  }
}

void Survey::keep_roadblocks() {
  for (SurveyedPlace& place : places_) {
    if (place.probe().kind != Probe::Kind::branch || place.probe().parts.empty()) continue;
    const std::array<bool, 2>& taken = history_.by_place[hash_of_place(place.probe())].taken;
    if (taken[0] == taken[1]) continue;
    place.has_held = taken[1] != is_inverted(place.probe());
    find_dependences(place);
  }
  std::erase_if(places_, [](const SurveyedPlace& place) {
    return place.probe().kind == Probe::Kind::branch && !place.has_held;
  });
}

// Those that the probe is there for come first, and then those that a roadblock depends on.
std::vector<Variable> Survey::variables_to_watch(const Probe& probe,
                                                 const SurveyedPlace& place) const {
  std::vector<Variable> variables = variables_of(probe);
  std::erase_if(variables, [](const Variable& variable) { return variable.role == Role::outcome; });
  std::array<std::vector<Variable>, 8> by_rank;
  for (Variable& variable : variables) {
    const std::string_view stem = stem_of(variable.name);
    const bool is_needed =
        place.has_held ? place.dependences.contains(stem) : needed_stems_.contains(stem);
    const bool is_element = variable.name.find('[') != std::string::npos;
    by_rank.at((variable.role == Role::none ? 4 : 0) + (is_needed ? 0 : 2) + (is_element ? 1 : 0))
        .push_back(std::move(variable));
  }
  variables.clear();
  for (std::vector<Variable>& ranked : by_rank)
    std::ranges::move(ranked, std::back_inserter(variables));
  variables.resize(std::min(variables.size(), place.has_held ? tuning::most_variables_of_a_branch
                                                             : tuning::most_variables_of_a_probe));
  return variables;
}

void Survey::watch_place(SurveyedPlace& place, Watch& watch) {
  const auto first = static_cast<std::uint32_t>(watched_.size());
  for (const Probe* probe : place.copies) {
    std::vector<Watch::Item> items;
    for (const Variable& variable : variables_to_watch(*probe, place)) {
      const ObservedVariable* known = place.find(variable.name);
      if (known == nullptr)
        known = &place.variables.emplace_back(ObservedVariable{variable, Profile(variable.type)});
      if (known->variable.type != variable.type) continue;
      items.push_back(
          {variable.steps, first + static_cast<std::uint32_t>(known - place.variables.data())});
    }
    watch.add(*probe, items);
  }
  for (ObservedVariable& observed : place.variables) watched_.push_back({&observed});
}

void Survey::see(const Watch& watch, const Run& run, std::size_t index) {
  std::vector<Watched*> reached;
  watch.each_value(run, [&](std::uint32_t number, std::uint64_t value, std::uint32_t count) {
    Profile::Course& course = watched_[number].course;
    if (course.values.empty()) reached.push_back(&watched_[number]);
    course.values.push_back(value);
    course.hits += count;
  });
  const Profile::Input input(*inputs_[index % inputs_.size()]);
  for (Watched* watched : reached) {
    Profile::Course& course = watched->course;
    if (index >= inputs_.size()) {
      watched->imbalance -= course.fingerprint();
    } else {
      if (index < tuning::repeated_inputs) watched->imbalance += course.fingerprint();
      watched->observed->profile.add(course, input);
    }
    course.values.clear();
    course.hits = 0;
  }
}

Task Survey::run(Runner& runner, Random& random) {
  if (inputs_.empty()) co_return;
  co_await find_places(runner, random);
  keep_roadblocks();
  Watch watch(tuning::watched_hits);
  for (SurveyedPlace& place : places_) {
    if (watched_.size() < tuning::most_watched_variables) watch_place(place, watch);
  }
  watch.leave_out_unwritten(*table_);
  const auto see_run = [&](std::size_t index, const Run& run) { see(watch, run, index); };
  const Batch batch = batch_of(inputs_, std::min(inputs_.size(), tuning::repeated_inputs));
  const RunOptions options{.is_patient = true, .is_whole = true, .watch = watch.orders()};
  co_await runner.run_all(batch, see_run, options);
  for (const Watched& watched : watched_) watched.observed->is_stable = watched.imbalance == 0;
}

}  // namespace ijon
