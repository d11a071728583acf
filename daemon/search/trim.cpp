#include "search/trim.h"

#include <algorithm>

#include "search/snapshots/cut_planner.h"

namespace ijon {
namespace {

constexpr double exchange_cost = 30'000;
// Beyond this a run might meet the ordinary timeout.
constexpr double slow_nanoseconds = 5e6;
constexpr std::size_t most_slack = 12;

}  // namespace

Trimmer::Trimmer(Workshop& workshop, Find& find, Test repeats, Test keeps, PrefixScores* known)
    : workshop_(workshop),
      find_(find),
      repeats_(std::move(repeats)),
      keeps_(std::move(keeps)),
      known_(known),
      width_(static_cast<std::size_t>(std::clamp(exchange_cost / find.cost, 1.0, 16.0))),
      block_rounds_(known == nullptr && width_ > 1 && find.provenance.parent ? 4 : 0) {
  // No prefix that the parent has too can have earned anything.
  if (find.provenance.parent) least_ = Difference(*find.provenance.parent, *find.bytes).start + 1;
  // A shared input stays as it is, or each daemon would publish its own cut of it.
  if (!workshop.may_edit_freely() || find.provenance.origin == Origin::shared) {
    least_ = find.bytes->size();
    block_rounds_ = 0;
  }
}

void Trimmer::allow_slack() {
  if (width_ == 1) slack_ = std::min(find_.bytes->size() / 32, most_slack);
}

// Evenly spread, shortest first: a bisection, but as wide as an exchange allows.
void Trimmer::add_prefixes(ByteView whole, bool is_first) {
  if (least_ + slack_ >= whole.size()) return;
  const std::size_t open = whole.size() - least_;
  const std::size_t count = std::min(width_, open);
  for (std::size_t index = 1; index <= count; index++) {
    batch_.add(whole.first(least_ + open * index / (count + 1)));
  }
  // Often nothing of a short change can go, which this shows at once.
  if (is_first && count < open && open <= 32 * width_) batch_.add(whole.first(whole.size() - 1));
}

void Trimmer::add_without_blocks(ByteView whole) {
  const std::size_t most = batch_.size() + 2 * width_;
  const auto add_without = [&](std::size_t start, std::size_t length) {
    const auto room = batch_.open(whole.size() - length);
    std::copy_n(whole.begin(), start, room.begin());
    std::ranges::copy(whole.subspan(start + length), room.subspan(start).begin());
    batch_.close(room.size());
  };
  for (std::size_t length = 1; length <= width_ / 4 && length < whole.size(); length++) {
    add_without(0, length);
  }
  const Difference changed(*find_.provenance.parent, whole);
  for (std::size_t length = (changed.end - changed.start) / 2; length > 0; length /= 2) {
    for (std::size_t start = changed.start; start + length < changed.end; start += length) {
      if (batch_.size() == most) return;
      add_without(start, length);
    }
  }
}

void Trimmer::see(std::size_t index, const Run& run, std::size_t first_prefix,
                  std::size_t prefix_end) {
  const ByteView input = batch_[index];
  const bool is_whole = index < first_prefix;
  if (!is_whole && (!has_repeated_ || input.size() >= find_.bytes->size())) return;
  Runner& bench = workshop_.bench;
  bench.observer().observe(bench.is_usable(run) ? run : Run{}, trial_);
  if (known_ != nullptr) {
    known_->trials.push_back({workshop_.judge.find_of(run, input, {}), trial_.scores});
  }
  if (is_whole) {
    has_repeated_ = repeats_(trial_);
  } else if (keeps_(trial_)) {
    // A block that goes moves the frontier back by its length.
    if (index >= prefix_end) least_ -= std::min(least_ - 1, find_.bytes->size() - input.size());
    find_.bytes = share(to_bytes(input));
  } else {
    if (index < prefix_end) least_ = input.size() + 1;
    return;
  }
  std::swap(observation_, trial_);
  adopt(bench.cost_of(run, input.size()), run.nanoseconds, run.is_whole);
}

void Trimmer::adopt(double cost, double nanoseconds, bool is_whole) {
  find_.is_whole = is_whole;
  // The least, since any run may have been held up.
  find_.cost = std::min(find_.cost, cost);
  find_.nanoseconds = std::min(find_.nanoseconds, nanoseconds);
}

bool Trimmer::recall() {
  if (known_ == nullptr) return false;
  if (known_->input != find_.bytes || known_->trials.empty()) {
    *known_ = {find_.bytes};
    return false;
  }
  for (const auto& [find, scores] : known_->trials) {
    const std::size_t size = find.bytes->size();
    const bool is_whole = &find == &known_->trials.front().find;
    if (!is_whole && (!has_repeated_ || size < least_ || size >= find_.bytes->size())) continue;
    trial_.scores = scores;
    if (is_whole) has_repeated_ = repeats_(trial_);
    if (!is_whole && !keeps_(trial_)) {
      least_ = size + 1;
      continue;
    }
    observation_.scores = scores;
    if (!is_whole) find_.bytes = find.bytes;
    adopt(find.cost, find.nanoseconds, find.is_whole);
  }
  return true;
}

Task Trimmer::run() {
  const std::optional<CostModel> model =
      workshop_.bench.auditor().cost_model_for(find_.bytes->size(), find_.cost);
  for (bool is_first = !recall(), has_shrunk = true; is_first || has_repeated_; is_first = false) {
    const SharedBytes whole = find_.bytes;
    batch_.clear();
    if (is_first) batch_.add(*whole);
    const std::size_t first_prefix = batch_.size();
    add_prefixes(*whole, is_first);
    const std::size_t prefix_end = batch_.size();
    if (least_ + width_ >= whole->size() && has_shrunk && block_rounds_ > 0) {
      block_rounds_--;
      has_shrunk = false;
      add_without_blocks(*whole);
    }
    if (batch_.empty()) break;
    const auto see_run = [&](std::size_t index, const Run& run) {
      see(index, run, first_prefix, prefix_end);
    };
    // The frontier most often lies a little past the parent's.
    const std::size_t guess = find_.provenance.parent ? find_.provenance.parent->size() : 0;
    cuts_.assign(first_prefix, model ? cut_before(guess, 0, *model) : Cut{});
    // Whichever way a prefix turns out, what runs next starts near its end.
    for (std::size_t index = first_prefix; index < prefix_end && model; index++) {
      cuts_.push_back(cut_before(batch_[index].size(), 0, *model));
    }
    const RunOptions care{.is_patient = find_.nanoseconds > slow_nanoseconds, .cuts = cuts_};
    co_await workshop_.bench.run_all(batch_, see_run, care);
    has_shrunk |= find_.bytes != whole;
  }
}

}  // namespace ijon
