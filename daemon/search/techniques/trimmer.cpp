#include "search/techniques/trimmer.h"

#include <algorithm>

#include "model/choices.h"

namespace ijon {

Trimmer::Trimmer(Worker& worker, Find& find, Test repeats, Test keeps, PrefixScores* known)
    : worker_(worker),
      find_(find),
      choices_(to_bytes(choices_of(*find.bytes))),
      repeats_(std::move(repeats)),
      keeps_(std::move(keeps)),
      known_(known),
      width_(static_cast<std::size_t>(
          std::clamp(tuning::round_trip_cost / find.cost, 1.0, tuning::most_trim_width))),
      block_rounds_(known == nullptr && find.provenance.parent ? tuning::block_rounds : 0) {
  find.bytes = without_choices(find.bytes);
  // A prefix that the parent shares cannot have brought anything new.
  if (find.provenance.parent) least_ = Difference(*find.provenance.parent, *find.bytes).start + 1;
  // A shared input stays as it is, or each daemon would publish its own cut of it.
  if (!worker.uses(Strategy::trimming) || worker.format->editable_parts(*find.bytes).empty() ||
      find.provenance.origin == Origin::shared || find.cost > tuning::time_of_an_entry) {
    is_trimmable_ = false;
    least_ = find.bytes->size();
    block_rounds_ = 0;
  }
}

void Trimmer::allow_slack() {
  if (width_ == 1)
    slack_ = std::min(find_.bytes->size() / tuning::slack_divisor, tuning::most_slack_bytes);
}

void Trimmer::hurry() {
  slack_ = find_.bytes->size() / tuning::hurried_slack_divisor / width_;
  time_to_gain_ = tuning::time_of_an_entry * tuning::minor_power;
}

// Lists ends to remove, evenly spread, the longest first. This is a bisection, but one that tries
// as many lengths at once as a round trip is worth.
void Trimmer::list_ends(std::size_t size, bool is_first) {
  if (least_ + slack_ >= size) return;
  const std::size_t open = size - least_;
  const std::size_t count = std::min(width_, open);
  for (std::size_t index = 1; index <= count; index++) {
    const std::size_t kept = least_ + open * index / (count + 1);
    removals_.push_back({kept, size - kept});
  }
  if (is_first && count < open && open <= tuning::short_change_bytes * width_) {
    removals_.push_back({size - 1, 1});
  }
}

// Lists a few bytes at the start, and then ever shorter blocks of what the mutation changed.
void Trimmer::list_blocks(ByteView whole) {
  const double yield = std::max(worker_.block_yield, tuning::least_block_yield);
  const double worth = std::min(yield * (time_to_gain_ / find_.cost), 1.0);
  const auto attempts = static_cast<std::size_t>(std::clamp(
      attempts_left_, 0.0, worth * tuning::block_attempts_per_width * tuning::most_trim_width));
  const std::size_t most = removals_.size() + attempts;
  for (std::size_t length = 1;
       length <= attempts / tuning::attempts_per_head_attempt && length < whole.size(); length++) {
    removals_.push_back({0, length});
  }
  const Difference changed(*find_.provenance.parent, whole);
  for (std::size_t length = (changed.end - changed.start) / 2; length > 0; length /= 2) {
    for (std::size_t start = changed.start; start + length < changed.end; start += length) {
      if (removals_.size() == most) return;
      removals_.push_back({start, length});
    }
  }
}

void Trimmer::plan_cuts(std::size_t first_prefix, std::size_t prefix_end, CostModel model) {
  // The frontier most often lies a little past the parent's end.
  const SharedBytes& parent = find_.provenance.parent;
  std::vector<std::size_t> offsets(first_prefix, parent ? parent->size() : 0);
  // Whether or not a prefix is long enough, the next one to try ends near it.
  for (std::size_t index = first_prefix; index < prefix_end; index++) {
    offsets.push_back(batch_[index].size());
  }
  cuts_ = worker_.format->cuts_before(batch_, offsets, model);
}

bool Trimmer::see(std::size_t index, const Run& run, std::size_t first_prefix,
                  std::size_t prefix_end) {
  const ByteView input = batch_[index].first(batch_[index].size() - choices_.size());
  const bool is_whole = index < first_prefix;
  if (!is_whole && (!has_repeated_ || input.size() >= find_.bytes->size())) return false;
  Runner& runner = worker_.runner;
  runner.observe(run, attempt_);
  if (known_ != nullptr) {
    known_->attempts.push_back({worker_.evaluator.find_of(run, input, {}), attempt_.scores});
  }
  if (is_whole) {
    has_repeated_ = repeats_(attempt_);
  } else if (keeps_(attempt_)) {
    // A block that goes moves the frontier back by its length.
    if (index >= prefix_end) least_ -= std::min(least_ - 1, find_.bytes->size() - input.size());
    find_.bytes = share(to_bytes(input));
  } else {
    if (index < prefix_end) least_ = removals_[index].start + 1;
    return false;
  }
  std::swap(observation_, attempt_);
  adopt(runner.cost_of(run, input.size()), run.nanoseconds, run.shortcut);
  return !is_whole;
}

void Trimmer::adopt(Cost cost, double nanoseconds, Shortcut shortcut) {
  find_.shortcut = shortcut;
  // The lowest measurement is the truest, since any run may have been held up.
  find_.cost = std::min(find_.cost, cost);
  find_.nanoseconds = std::min(find_.nanoseconds, nanoseconds);
}

bool Trimmer::recall() {
  if (known_ == nullptr) return false;
  if (known_->input != find_.bytes || known_->attempts.empty()) {
    *known_ = {find_.bytes};
    return false;
  }
  for (const auto& [find, scores] : known_->attempts) {
    const std::size_t size = find.bytes->size();
    const bool is_whole = &find == &known_->attempts.front().find;
    if (!is_whole && (!has_repeated_ || size < least_ || size >= find_.bytes->size())) continue;
    attempt_.scores = scores;
    if (is_whole) has_repeated_ = repeats_(attempt_);
    if (!is_whole && !keeps_(attempt_)) {
      least_ = size + 1;
      continue;
    }
    observation_.scores = scores;
    if (!is_whole) find_.bytes = find.bytes;
    adopt(find.cost, find.nanoseconds, find.shortcut);
  }
  return true;
}

template <class See>
Task Trimmer::run_batch(See see, std::span<const Cut> cuts) {
  batch_.append_to_each(choices_);
  const RunOptions options{.is_patient = find_.nanoseconds > tuning::slow_run_nanoseconds,
                           .cuts = cuts};
  co_await worker_.runner.run_all(batch_, see, options);
}

Task Trimmer::run() {
  co_await shorten();
  if (choices_.empty()) co_return;
  if (has_repeated_ && is_trimmable_) co_await remove_choices();
  find_.bytes = share(with_choices(*find_.bytes, read_choices(choices_)));
}

Task Trimmer::remove_choices() {
  for (std::size_t end = choices_.size(); end > 0; end -= sizeof(ijon_choice)) {
    Bytes before = choices_;
    const auto last = choices_.begin() + static_cast<std::ptrdiff_t>(end);
    choices_.erase(last - sizeof(ijon_choice), last);
    batch_.clear();
    batch_.add(*find_.bytes);
    const auto see_run = [&](std::size_t, const Run& run) {
      worker_.runner.observe(run, attempt_);
      keeps_(attempt_) ? std::swap(observation_, attempt_) : choices_.swap(before);
    };
    co_await run_batch(see_run);
  }
}

Task Trimmer::shorten() {
  // Whole records go first, since an attempt then removes more and spoils less.
  const bool has_records = worker_.records.format().has_records();
  const int later_rounds = has_records ? std::exchange(block_rounds_, 0) : 0;
  co_await remove_bytes(!recall());
  if (!has_repeated_ || known_ != nullptr || !find_.provenance.parent || !is_trimmable_) co_return;
  if (has_records) {
    co_await remove_records();
    block_rounds_ = later_rounds;
    co_await remove_bytes(false);
  }
  co_await remove_inner_parts();
}

Task Trimmer::remove_bytes(bool is_first) {
  const std::optional<CostModel> model =
      worker_.runner.auditor().cost_model_for(find_.bytes->size(), find_.cost);
  for (bool has_shrunk = true; is_first || has_repeated_; is_first = false) {
    const SharedBytes whole = find_.bytes;
    // The first input of all is the find itself, with nothing removed.
    removals_.assign(is_first ? 1 : 0, {});
    const std::size_t first_prefix = removals_.size();
    list_ends(whole->size(), is_first);
    const std::size_t prefix_end = removals_.size();
    if (least_ + width_ >= whole->size() && has_shrunk && block_rounds_ > 0) {
      block_rounds_--;
      has_shrunk = false;
      list_blocks(*whole);
    }
    if (removals_.empty()) break;
    batch_.clear();
    worker_.format->add_trimmed(*whole, removals_, batch_);
    const auto see_run = [&](std::size_t index, const Run& run) {
      see(index, run, first_prefix, prefix_end);
    };
    if (model) plan_cuts(first_prefix, prefix_end, *model);
    co_await run_batch(see_run, cuts_);
    has_shrunk |= find_.bytes != whole;
    if (const std::size_t attempts = removals_.size() - prefix_end; attempts > 0) {
      attempts_left_ -= static_cast<double>(attempts);
      const double removed =
          1 - static_cast<double>(find_.bytes->size()) / static_cast<double>(whole->size());
      worker_.block_yield += (removed / static_cast<double>(attempts) - worker_.block_yield) /
                             tuning::rounds_in_block_yield;
    }
  }
}

// Tries each stretch of that length alone, and then all that could go, or ever fewer of them,
// together.
Task Trimmer::remove_stretches(RecordSequence& sequence, std::size_t length) {
  const auto without = [&](std::span<const std::size_t> starts) {
    RecordSequence shorter = sequence;
    for (const std::size_t start : starts) {
      const auto first = shorter.records.begin() + static_cast<std::ptrdiff_t>(start);
      shorter.records.erase(first, first + static_cast<std::ptrdiff_t>(length));
    }
    return shorter;
  };
  std::vector<std::size_t> starts;  // the last first, so that one's removal does not move the next
  batch_.clear();
  for (std::size_t end = sequence.records.size(); end >= length && attempts_left_-- > 0;
       end -= length) {
    batch_.add(worker_.records.join(without({&starts.emplace_back(end - length), 1})));
  }
  worker_.format->restrict(batch_);
  std::vector<std::size_t> needless;
  const auto see_one = [&](std::size_t index, const Run& run) {
    worker_.runner.observe(run, attempt_);
    if (keeps_(attempt_)) needless.push_back(starts[index]);
  };
  co_await run_batch(see_one);

  batch_.clear();
  std::vector<std::size_t> counts;
  for (std::size_t count = needless.size(); count > 0; count /= 2) {
    batch_.add(
        worker_.records.join(without(std::span(needless).first(counts.emplace_back(count)))));
  }
  worker_.format->restrict(batch_);
  std::size_t removed = 0;
  const auto see_many = [&](std::size_t index, const Run& run) {
    if (see(index, run, 0, 0)) removed = counts[index];
  };
  co_await run_batch(see_many);
  sequence = without(std::span(needless).first(removed));
}

Task Trimmer::remove_records() {
  // A dialogue has many finds, and each gets only its part of the time.
  const Cost time_of_a_find = worker_.spent() / static_cast<double>(worker_.calibrations);
  const Cost time = time_to_gain_ * std::min(time_of_a_find / tuning::time_of_an_entry, 1.0);
  attempts_left_ =
      std::clamp(tuning::record_attempt_share * (time / find_.cost),
                 is_insistent_ ? tuning::least_record_attempts : 0.0, tuning::most_record_attempts);
  if (attempts_left_ < 1 || !worker_.uses(Strategy::records)) co_return;
  const SharedBytes input = find_.bytes;
  if (is_insistent_ || !worker_.records.format().terminator)
    co_await worker_.read_records(*input, is_insistent_);
  const SharedRecords records = worker_.records.records_or_lines_of(*input);
  if (!records) co_return;
  RecordSequence sequence = records->sequence();
  for (std::size_t length = sequence.records.size();
       sequence.records.size() > 1 && attempts_left_ > 0;) {
    const std::size_t before = sequence.records.size();
    length = before <= tuning::few_records ? 1 : std::clamp<std::size_t>(length / 2, 1, before / 2);
    co_await remove_stretches(sequence, length);
    if (length == 1 && sequence.records.size() == before) break;
  }
}

Task Trimmer::remove_inner_parts() {
  const auto see_run = [&](std::size_t index, const Run& run) { see(index, run, 0, 0); };
  const std::vector<ByteRange> removals = worker_.format->inner_removals(find_);
  for (const ByteRange& removal : removals) {
    batch_.clear();
    worker_.format->add_trimmed(*find_.bytes, {&removal, 1}, batch_);
    co_await run_batch(see_run);
  }
}

}  // namespace ijon
