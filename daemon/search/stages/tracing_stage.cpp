#include "search/stages/tracing_stage.h"

#include <algorithm>
#include <array>

#include "search/state/shared_state.h"

namespace ijon {
namespace {

// The same for two runs that took the same path.
std::uint64_t path_of(const Run& run, const Observer& observer) {
  std::uint64_t path = static_cast<std::uint64_t>(run.outcome);
  for (const std::uint32_t item : run.edges) path += ijon_simple_hash(item);
  observer.each_record(run, [&](const ijon_record& record, const Observer::SiteView& site) {
    if (site.counts_hits && !site.is_ignored) path += record.key * record.count;
  });
  return path;
}

}  // namespace

bool TracingStage::wants(const Entry& entry, const Site& /*site*/) {
  return entry.mutants > tuning::mutants_before_tracing &&
         worker_.runner.executor().facts().has_shim;
}

// Redqueen's colourisation: fills with random bytes every block that does not change the path. An
// operand of 0 could have come from any zero in the input, but a random one is found in one place.
Task TracingStage::colour() {
  Bytes noise = coloured_;
  for (std::uint8_t& byte : noise) byte ^= 1 + worker_.random.below(255);
  const std::size_t blocks =
      std::clamp<std::size_t>(tuning::solver_batch_bytes / (noise.size() + 1), 1,
                              std::clamp<std::size_t>(noise.size(), 1, tuning::most_colour_blocks));
  const auto paint = [&](std::span<std::uint8_t> input, std::size_t block) {
    for (std::size_t at = block * noise.size() / blocks; at < (block + 1) * noise.size() / blocks;
         at++) {
      input[at] = noise[at];
    }
  };
  std::vector<std::uint64_t> paths;
  const auto see = [&](std::size_t, const Run& run, ByteView whole) {
    paths.push_back(path_of(run, worker_.runner.observer()));
    worker_.consider(run, whole, turn_);
  };
  batch_.clear();
  batch_.add(coloured_);
  for (std::size_t block = 0; block < blocks; block++) paint(batch_.add(coloured_), block);
  co_await part_->run_all(worker_.runner, batch_, see);

  const std::uint64_t path = paths[0];
  std::vector<std::size_t> free_blocks;
  for (std::size_t block = 0; block < blocks; block++) {
    if (paths[block + 1] == path) free_blocks.push_back(block);
  }
  // Two blocks that can each change alone may still change the path together, so ever fewer of them
  // are tried at once.
  batch_.clear();
  paths.clear();
  for (std::size_t count = free_blocks.size(); count > 0; count /= 2) {
    const auto input = batch_.add(coloured_);
    for (const std::size_t block : std::span(free_blocks).last(count)) paint(input, block);
  }
  co_await part_->run_all(worker_.runner, batch_, see);
  const auto same = std::ranges::find(paths, path);
  if (same != paths.end()) coloured_ = to_bytes(batch_[same - paths.begin()]);
}

// An entry was trimmed to end where its progress ends. The comparisons that the program would make
// next show only if there are more bytes to read. They go at the end, unless the entry then loses
// what it was kept for and keeps that with them at the start. FuzzedDataProvider takes its numbers
// from the end.
Task TracingStage::lengthen() {
  longer_ = coloured_;
  while (longer_.size() < std::min(coloured_.size() + tuning::solver_tail_bytes,
                                   part_->room(worker_.settings.max_length))) {
    longer_.push_back(static_cast<std::uint8_t>(worker_.random.next()));
  }
  batch_.clear();
  batch_.add(longer_);
  const auto headed = batch_.add(longer_);
  std::ranges::rotate(headed, headed.begin() + std::ssize(coloured_));
  std::array<bool, 2> keeps{};
  Observation observation;
  const auto see = [&](std::size_t index, const Run& run, ByteView whole) {
    worker_.consider(run, whole, turn_);
    worker_.runner.observe(run, observation);
    keeps.at(index) =
        std::ranges::count(observation.features, turn_.entry.earned, &Feature::key) != 0;
  };
  co_await part_->run_all(worker_.runner, batch_, see);
  is_read_from_end_ = !keeps[0] && keeps[1];
  if (is_read_from_end_) longer_ = to_bytes(batch_[1]);
}

void TracingStage::note_comparisons(const Run& run) {
  comparisons_.clear();
  for (const ijon_comparison& record : run.comparisons) {
    const Comparison& comparison = comparisons_.emplace_back(record);
    if (comparison.is_equal()) worker_.answered_questions[comparison.question()] = true;
  }
}

Task TracingStage::trace(ByteView input) {
  batch_.clear();
  batch_.add(input);
  part_->watch(0);
  const auto see = [&](std::size_t, const Run& run, ByteView) { note_comparisons(run); };
  co_await part_->run_all(*worker_.cmplog, batch_, see);
}

bool TracingStage::is_near_change(const Comparison& comparison) const {
  return distances_ != nullptr &&
         std::ranges::any_of(worker_.cmplog->executor().modules(), [&](const Module& module) {
           return distances_->is_near(module.id, comparison.place() - 1 - module.base);
         });
}

Task TracingStage::work_on(Turn turn) {
  co_await worker_.start_cmplog();
  turn_ = std::move(turn);
  distances_ =
      turn_.steered ? &worker_.campaign.lock()->scheduler().steering()->distances() : nullptr;
  std::vector<InputPart> parts = editable_parts(turn_);
  if (parts.empty()) {
    batch_.clear();
    batch_.add(*turn_.entry.bytes);
    const auto see = [&](std::size_t, const Run& run) { note_comparisons(run); };
    co_await worker_.cmplog->run_all(batch_, see);
    use_trace_of_fixed_input();
  }
  for (InputPart& part : parts) {
    part_ = &part;
    coloured_ = to_bytes(part.bytes());
    co_await worker_.apply(Strategy::colouring, colour());
    co_await lengthen();
    co_await trace(longer_);
    co_await use_trace(longer_, true);
    co_await trace(coloured_);
    co_await use_trace(coloured_, false);
  }
}

}  // namespace ijon
