#include "search/records/measurements.h"

#include "search/records/hit_counts.h"
#include "search/records/tuning.h"
#include "support/hash.h"

namespace ijon {

void RecordMeasurer::Length::note(std::size_t measured, std::uint64_t content) {
  varies |= agreements > 0 && measured != units;
  units = measured;
  // A record of one unit has no other content.
  if (std::exchange(last_content, content) != content || measured == 1) agreements++;
}

void RecordMeasurer::note_size(const Record& record) {
  sizes_.insert(record.bytes.size());
  for (std::size_t index = 0; index < fitting_sizes_.size(); index++) {
    if (tuning::length_fields.at(index).fits(record))
      fitting_sizes_.at(index).insert(record.bytes.size());
  }
}

std::optional<LengthField> RecordMeasurer::length_field() const {
  const auto* const best =
      std::ranges::max_element(fitting_sizes_, {}, &std::set<std::size_t>::size);
  if (best->size() < tuning::least_sizes_of_a_length || 2 * best->size() < sizes_.size())
    return std::nullopt;
  return tuning::length_fields.at(best - fitting_sizes_.begin());
}

class RecordMeasurer::Reading {
 public:
  Reading(RecordMeasurer& lengths, Runner& cmplog, const Units& units, RecordLoop loop,
          const RecordSyntax& syntax)
      : lengths_(lengths),
        cmplog_(cmplog),
        units_(units),
        loop_(loop),
        syntax_(syntax),
        counts_(units.count() + 1) {}

  // Whether the input gets to the loop at all, as one of a program's other formats does not.
  Task reach_loop(bool& is_reached) {
    co_await measure(0, 1);
    co_await measure(units_.count(), 1);
    is_reached = counts_.back() > counts_.front();
  }

  // Lists where the records start, and where the last whole one ends.
  Task divide(std::vector<std::size_t>& bounds) {
    std::size_t start = 0;
    if (loop_.has_head) co_await find_step(0, start);
    start -= std::min(start, loop_.lag);
    bounds.assign(1, start);
    co_await walk(bounds, true);
    if (!has_guessed_) co_return;
    // Wrong lengths, or a loop that has ended early, show in the number of records.
    const std::size_t last = bounds.back() + loop_.lag;
    co_await measure(start + loop_.lag, 1);
    co_await measure(last, 1);
    if (*counts_[last] - *counts_[start + loop_.lag] == std::ssize(bounds) - 1) co_return;
    bounds.resize(1);
    co_await walk(bounds, false);
  }

 private:
  Task measure(std::size_t first, std::size_t count) {
    Batch batch;
    std::vector<std::size_t> sizes;
    for (std::size_t size = first; size < std::min(first + count, counts_.size()); size++) {
      if (counts_[size]) continue;
      sizes.push_back(size);
      batch.add(units_.prefix(size));
    }
    std::vector<HitCounts> counts;
    co_await count_hits(cmplog_, batch, counts);
    for (std::size_t index = 0; index < sizes.size(); index++)
      counts_[sizes[index]] = counts[index][loop_.key];
    runs_ += sizes.size();
  }

  // The next prefix with a higher count than that of `from` units; 0 if there is none nearby.
  Task find_step(std::size_t from, std::size_t& step) {
    step = 0;
    for (std::size_t size = from;
         size < std::min(from + tuning::most_record_units, counts_.size()) && step == 0; size++) {
      if (!counts_[size]) co_await measure(size, tuning::prefixes_in_a_batch);
      if (counts_[size] > counts_[from]) step = size;
    }
  }

  [[nodiscard]] std::size_t known_length(std::uint64_t verb) const {
    const Length& own = lengths_.by_verb_.get(verb);
    if (!own.varies && own.agreements >= tuning::agreements_on_a_verb) return own.units;
    const Length& all = lengths_.of_all_;
    return !all.varies && all.agreements >= tuning::agreements_on_all_verbs ? all.units : 0;
  }

  Task walk(std::vector<std::size_t>& bounds, bool may_guess) {
    for (std::size_t start = 0;
         (start = bounds.back()) < units_.own_count() && runs_ < tuning::most_runs_of_a_reading;) {
      const std::uint64_t verb = content_hash(verb_of(units_.record(start, start + 1), syntax_));
      const std::size_t known = may_guess ? known_length(verb) : 0;
      if (known > 0 && start + known + std::max<std::size_t>(loop_.lag, 1) <= units_.count()) {
        has_guessed_ = true;
        bounds.push_back(start + known);
        continue;
      }
      std::size_t step = 0;
      co_await find_step(start + loop_.lag, step);
      if (step == 0) break;
      const std::size_t end = bounds.emplace_back(step - loop_.lag);
      const std::uint64_t content = content_hash(units_.record(start, end).bytes);
      lengths_.by_verb_[verb].note(end - start, content);
      lengths_.note_size(units_.record(start, end));
      lengths_.of_all_.note(end - start, content);
    }
  }

  RecordMeasurer& lengths_;
  Runner& cmplog_;
  const Units& units_;
  RecordLoop loop_;
  const RecordSyntax& syntax_;
  std::vector<std::optional<std::int64_t>> counts_;  // of the loop, by the units of the prefix
  std::size_t runs_ = 0;
  bool has_guessed_ = false;
};

Task RecordMeasurer::read(Runner& cmplog, Units& units, RecordLoop loop, const RecordSyntax& syntax,
                          StoredRecords& records) {
  Reading reading(*this, cmplog, units, loop, syntax);
  bool is_reached = syntax.is_text;
  if (!is_reached) co_await reading.reach_loop(is_reached);
  if (!is_reached) co_return;
  std::vector<std::size_t> bounds;
  co_await reading.divide(bounds);
  if (bounds.size() < 2 && !syntax.is_text) co_return;
  for (const std::size_t bound : bounds) units.end_line_at(bound);
  records.set_head(units.record(0, bounds[0]));
  for (std::size_t index = 1; index < bounds.size(); index++)
    records.add(units.record(bounds[index - 1], bounds[index]));
  if (bounds.back() >= units.own_count()) co_return;
  // Lines that the loop does not count are still lines.
  const std::size_t last = syntax.is_text ? units.own_count() - 1 : bounds.back();
  for (std::size_t line = bounds.back(); line < last; line++)
    records.add(units.record(line, line + 1));
  records.add_unfinished(units.record(last, units.own_count()));
}

}  // namespace ijon
