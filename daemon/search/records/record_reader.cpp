#include "search/records/record_reader.h"

#include "mutate/stretches.h"
#include "search/records/terminators.h"
#include "search/records/tuning.h"
#include "session/directive.h"
#include "session/messages.h"

namespace ijon {

void RecordReader::start_anew() {
  generation_++;
  remembered_.clear();
  remembered_bytes_ = 0;
  pool_ = {};
  is_pooled_.clear();
}

bool RecordReader::is_instructive(ByteView input) const {
  if (format_.are_messages || format_.are_drawn) return false;
  const std::size_t units =
      format_.terminator ? std::ranges::count(input, *format_.terminator) : input.size() / 2;
  return lessons_ < tuning::first_lessons || units > tuning::least_sampled_records;
}

Task RecordReader::learn_draws(Runner& cmplog, Random& random) {
  // Odd bytes keep a loop going that asks ConsumeBool whether to.
  Bytes input(std::min(tuning::most_sampled_units, max_length_));
  for (std::uint8_t& byte : input) byte = random.next() | (random.one_in(4) ? 0 : 1);
  StoredRecords records;
  co_await draws_.read(cmplog, input, records);
  const std::span<const Record> found = records.finished();
  const bool has_arguments =
      std::ranges::any_of(found, [](const Record& record) { return record.bytes.size() > 1; });
  format_.are_drawn = draws_.reports_records() || (found.size() >= 2 && has_arguments);
  // If one helper makes all the draws, they look alike, and the records have to be measured.
  format_.is_from_end |= !found.empty() && found[0].from_end > 0;
}

// An entry has been trimmed to a few kinds of record. This starts as it does, and goes on with a
// mix.
Bytes RecordReader::made_up_input(ByteView entry, Random& random) const {
  const Units units(entry, format_, false);
  Bytes input = units.prefix(std::min(units.count(), tuning::most_sampled_units / 4));
  const bool takes_any_byte = entry.size() < tuning::least_sampled_records || random.one_in(2);
  for (std::size_t count = 0; count < tuning::most_sampled_units; count++) {
    if (!format_.terminator) {
      input.push_back(takes_any_byte ? random.next() : entry[random.below(entry.size())]);
    } else if (pool_.verb_count() > 0) {
      const ByteView line = pool_.draw(random).bytes;
      input.insert(input.end(), line.begin(), line.end());
    }
  }
  return input;
}

Task RecordReader::learn(Runner& cmplog, ByteView input, Random& random) {
  const bool is_first = lessons_++ == 0;
  constexpr int tries_of_draws = 8;
  for (int done = 0;
       done < tries_of_draws && !format_.are_drawn && (done == 0 || draws_.has_seen_draws());
       done++) {
    co_await learn_draws(cmplog, random);
  }
  if (format_.are_drawn) {
    format_.terminator.reset();
    start_anew();
    co_return;
  }
  // Behind an entry the program may be anywhere, as within a string, so there only a line feed
  // counts.
  if (!format_.terminator && !format_.is_from_end &&
      (is_first || (!format_.is_measured() && looks_like_text(input)))) {
    const ByteView start =
        input.first(is_first ? 0 : std::min(input.size(), tuning::most_sampled_units));
    RecordFormat found{.is_only_for_text = !is_first};
    co_await find_terminator(cmplog, start, found);
    // One entry may have ended within a comment.
    const bool is_repeated = std::exchange(has_just_seen_lines_, found.terminator == '\n');
    if (found.terminator && (is_first || (found.terminator == '\n' && is_repeated))) {
      co_await find_separator(cmplog, start, found);
      format_ = found;
      loops_ = {};
      start_anew();
    }
  }
  const std::optional<RecordLoop> before = format_.loop;
  const Bytes made_up = made_up_input(input, random);
  co_await loops_.examine(cmplog, made_up, format_);
  if (input.size() > tuning::most_sampled_units / 4)
    co_await loops_.examine(cmplog, input, format_);
  if (format_.loop == before) co_return;
  start_anew();
  measurer_ = {};
}

SharedRecords RecordReader::remember(ByteView input, SharedRecords records) {
  constexpr std::size_t overhead_of_a_record = 96;
  remembered_bytes_ +=
      input.size() + overhead_of_a_record * (records->sequence().records.size() + 1);
  if (remembered_bytes_ > tuning::most_remembered_bytes) {
    remembered_.clear();
    remembered_bytes_ = 0;
  }
  return remembered_[content_hash(input)] = std::move(records);
}

bool RecordReader::may_have_records(ByteView input) const {
  return format_.has_records() && (!format_.is_only_for_text || looks_like_text(input));
}

SharedRecords RecordReader::records_of(ByteView input) {
  if (!may_have_records(input)) return nullptr;
  if (const auto known = remembered_.find(content_hash(input)); known != remembered_.end())
    return known->second;
  if (format_.are_drawn || format_.is_measured()) return nullptr;
  if (!format_.are_messages) return remember(input, lines_of(input));
  const auto records = std::make_shared<StoredRecords>();
  for (const ByteView message : messages_of(input)) records->add({message});
  return remember(input, records);
}

SharedRecords RecordReader::lines_of(ByteView input) const {
  if (!format_.terminator || !may_have_records(input)) return nullptr;
  const auto records = std::make_shared<StoredRecords>();
  const Units lines(input, {.terminator = format_.terminator}, false);
  for (std::size_t line = 0; line < lines.count(); line++)
    records->add(lines.record(line, line + 1));
  return records;
}

SharedRecords RecordReader::records_or_lines_of(ByteView input) {
  SharedRecords records = records_of(input);
  if (!records) records = lines_of(input);
  return records && !records->sequence().records.empty() ? records : nullptr;
}

SharedRecords RecordReader::ask_for(const SharedBytes& input) {
  SharedRecords records = records_of(*input);
  if (records || !may_have_records(*input)) return records;
  if (waiting_.size() == tuning::most_waiting_inputs) waiting_.pop_front();
  waiting_.push_back(input);
  return nullptr;
}

SharedBytes RecordReader::take_waiting() {
  if (waiting_.empty()) return nullptr;
  SharedBytes input = std::move(waiting_.back());
  waiting_.pop_back();
  return input;
}

bool RecordReader::has_time(Cost spent) const {
  return spent_ < tuning::reading_allowance + tuning::reading_share * spent;
}

Task RecordReader::read(Runner& cmplog, ByteView input) {
  if (!may_have_records(input) || records_of(input)) co_return;
  const Cost before = cmplog.spent();
  const std::size_t generation = generation_;
  const auto records = std::make_shared<StoredRecords>();
  if (format_.are_drawn) {
    co_await draws_.read(cmplog, input, *records);
  } else {
    Units units(input, format_, true);
    const RecordSyntax syntax = syntax_of({});
    co_await measurer_.read(cmplog, units, *format_.loop, syntax, *records);
  }
  const bool has_paid = !records->finished().empty();
  spent_ += (cmplog.spent() - before) * (has_paid ? 1 : tuning::weight_of_a_vain_reading);
  if (generation == generation_) remember(input, records);
}

ByteView RecordReader::join(const RecordSequence& sequence) {
  if (format_.are_messages) {
    std::vector<ByteView> messages;
    messages.reserve(sequence.records.size());
    for (const Record& record : sequence.records) {
      // An edit of its fields may have spoilt a directive.
      if (!is_directive(record.bytes) || read_directive(record.bytes))
        messages.push_back(record.bytes);
    }
    joined_ = session_of(messages, max_length_);
  } else {
    join_records(sequence, max_length_, joined_);
  }
  return joined_;
}

RecordSyntax RecordReader::syntax_of(const RecordSequence& sequence) const {
  if (format_.terminator)
    return {true,
            {*format_.terminator},
            format_.reads_words && format_.is_measured(),
            format_.separator};
  const auto sent = std::find_if(sequence.records.rbegin(), sequence.records.rend(),
                                 [](const Record& record) { return !is_directive(record.bytes); });
  if (!format_.are_messages || sent == sequence.records.rend())
    return {.length = measurer_.length_field()};
  const ByteView last = sent->bytes;
  return {!line_ending_of(last).empty() || looks_like_text(last), to_bytes(line_ending_of(last))};
}

void RecordReader::add_to_pool(ByteView input, const StoredRecords& records) {
  if (std::exchange(is_pooled_[content_hash(input)], true)) return;
  const RecordSyntax syntax = syntax_of(records.sequence());
  const std::span<const Record> usable =
      syntax.is_text ? records.sequence().records : records.finished();
  for (const Record& record : usable.last(std::min(usable.size(), tuning::most_pooled_records)))
    pool_.add(record, syntax);
}

}  // namespace ijon
