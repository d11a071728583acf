#include "mutate/records/record_edits.h"

namespace ijon {

// An entry was trimmed to end with the record that earned it its place. So that one is the most
// worth taking.
Record RecordEditor::any_record() {
  if (material_.syntax.is_text && random_.one_in(8)) return fields_.new_line();
  if (material_.pool.verb_count() > 0 && !random_.one_in(3)) return material_.pool.draw(random_);
  const std::span<const Record> source =
      material_.partner.empty() || random_.one_in(3) ? records_ : material_.partner;
  return random_.one_in(2) ? source.back() : source[random_.below(source.size())];
}

Record RecordEditor::record_for(std::size_t position) {
  Record record = any_record();
  if (random_.one_in(4)) record = fields_.vary(record);
  if (random_.one_in(3)) return record;
  return fields_.reuse(record,
                       std::span(records_).first(random_.one_in(4) ? records_.size() : position));
}

// Where to add records. The last one often only shows a state that those before it have built.
std::size_t RecordEditor::position() {
  return random_.one_in(3) ? random_.below(records_.size() + 1)
                           : records_.size() - random_.below(2);
}

std::size_t RecordEditor::index() {
  return random_.one_in(2) ? random_.below(records_.size())
                           : records_.size() - 1 - random_.mostly_small(records_.size());
}

std::size_t RecordEditor::amount() { return 1 + random_.mostly_small(tuning::most_added_records); }

void RecordEditor::put(std::size_t position) {
  if (records_.size() < tuning::most_records) {
    records_.insert(records_.begin() + static_cast<std::ptrdiff_t>(position), added_.begin(),
                    added_.end());
  }
  added_.clear();
}

void RecordEditor::append() {
  for (std::size_t left = 1 + random_.mostly_small(4); left > 0; left--)
    records_.push_back(record_for(records_.size()));
}

void RecordEditor::insert() {
  const std::size_t at = index();
  for (std::size_t left = 1 + random_.mostly_small(3); left > 0; left--)
    added_.push_back(record_for(at));
  put(at);
}

void RecordEditor::replace() {
  const std::size_t at = index();
  records_[at] = record_for(at);
}

void RecordEditor::drop() {
  const std::size_t at = index();
  const std::size_t count =
      std::min(1 + random_.mostly_small(records_.size() - at), records_.size() - 1);
  const auto first = records_.begin() + static_cast<std::ptrdiff_t>(at);
  records_.erase(first, first + static_cast<std::ptrdiff_t>(count));
}

void RecordEditor::move() {
  const auto from = records_.begin() + static_cast<std::ptrdiff_t>(index());
  const auto to = records_.begin() + static_cast<std::ptrdiff_t>(random_.below(records_.size()));
  if (random_.one_in(2)) {
    std::iter_swap(from, to);
  } else if (from < to) {
    std::rotate(from, from + 1, to + 1);
  } else {
    std::rotate(to, from, from + 1);
  }
}

// Takes in the partner's last records, or all of them.
void RecordEditor::splice() {
  const std::span<const Record> partner = material_.partner;
  if (partner.empty()) return append();
  if (random_.one_in(4)) records_.resize(records_.size() - random_.mostly_small(records_.size()));
  const std::span<const Record> taken =
      random_.one_in(2) ? partner : partner.subspan(random_.below(partner.size()));
  added_.assign(taken.begin(), taken.end());
  put(position());
}

void RecordEditor::repeat() {
  const std::size_t end = index() + 1;
  const std::span<const Record> stretch =
      std::span(records_).first(end).last(1 + random_.mostly_small(end));
  for (const std::size_t wanted = amount(); added_.size() < wanted;)
    added_.insert(added_.end(), stretch.begin(), stretch.end());
  put(end);
}

void RecordEditor::count() {
  std::size_t end = index() + 1;
  std::size_t size = 1 + (random_.one_in(3) ? random_.below(std::min<std::size_t>(end, 3)) : 0);
  if (random_.one_in(3)) {
    end = position();
    added_.push_back(record_for(end));
    if (random_.one_in(3)) added_.push_back(fields_.with_arguments(any_record(), added_[0]));
    size = added_.size();
  } else {
    added_.assign(records_.begin() + static_cast<std::ptrdiff_t>(end - size),
                  records_.begin() + static_cast<std::ptrdiff_t>(end));
  }
  const std::size_t field = random_.one_in(2) ? 0 : random_.mostly_small(8);
  const std::int64_t step = random_.one_in(4) ? -1 : 1;
  const bool is_shuffled = random_.one_in(6);
  const std::size_t times = 1 + amount() / size;
  for (std::size_t done = 1; done <= times; done++) {
    const auto steps =
        static_cast<std::int64_t>(is_shuffled ? random_.below(UINT8_MAX) : done) * step;
    for (std::size_t each = 0; each < size; each++)
      added_.push_back(fields_.count(added_[each], field, steps));
  }
  put(end);
}

void RecordEditor::revisit() {
  const bool is_all = random_.one_in(4);
  const std::size_t end = is_all ? records_.size() : index() + 1;
  const std::size_t size = is_all              ? end
                           : random_.one_in(2) ? end - random_.mostly_small(end)
                                               : 1 + random_.mostly_small(end);
  const Record model = any_record();
  const std::size_t stride = random_.one_in(6) ? 2 : 1;
  for (std::size_t at = end - size; at < end && added_.size() < tuning::most_added_records;
       at += stride) {
    added_.push_back(fields_.with_arguments(model, records_[at]));
  }
  if (random_.one_in(4)) std::ranges::reverse(added_);
  put(std::max(end, position()));
}

void RecordEditor::reuse_field() {
  const std::size_t at = index();
  records_[at] = fields_.reuse(
      records_[at], std::span(records_).first(at > 0 && !random_.one_in(4) ? at : records_.size()));
}

// Now and then the records that are alike change with it, since together they may fill a table.
void RecordEditor::change_field() {
  Record& chosen = records_[index()];
  const Record before = std::exchange(chosen, fields_.vary(chosen));
  if (!random_.one_in(4)) return;
  for (Record& record : records_) {
    if (std::ranges::equal(record.bytes, before.bytes)) record = chosen;
  }
}

void RecordEditor::change_verb() {
  const std::size_t at = index();
  records_[at] = fields_.with_arguments(any_record(), records_[at]);
}

void RecordEditor::generate() {
  std::array<Record, tuning::most_generated_verbs> models;
  const std::size_t verbs = 2 + random_.mostly_small(models.size() - 1);
  for (Record& model : std::span(models).first(verbs)) model = any_record();
  if (random_.one_in(4)) records_.resize(1 + random_.mostly_small(records_.size()));
  const std::uint64_t theme = random_.next();
  const std::size_t way = random_.below(4);
  const bool is_skewed = random_.one_in(2);
  for (std::size_t left = verbs + amount(); left > 0 && records_.size() < tuning::most_records;
       left--) {
    const Record& model = models[is_skewed ? random_.mostly_small(verbs) : random_.below(verbs)];
    records_.push_back(way == 0   ? model
                       : way == 1 ? fields_.reuse(model, records_)
                                  : fields_.confine(model, theme, records_));
  }
}

void RecordEditor::split() {
  const std::size_t at = index();
  const ByteView whole = records_[at].bytes;
  if (!material_.are_messages || whole.size() < 2) return change_field();
  const std::size_t size = 1 + random_.below(whole.size() - 1);
  records_[at] = {whole.subspan(size)};
  added_.push_back({whole.first(size)});
  put(at);
}

std::span<const RecordEdit> all_record_edits() {
  static constexpr auto edits = std::to_array<RecordEdit>({
      {"record-append", 8, &RecordEditor::append},
      {"record-insert", 6, &RecordEditor::insert},
      {"record-replace", 2, &RecordEditor::replace},
      {"record-drop", 1, &RecordEditor::drop},
      {"record-move", 1, &RecordEditor::move},
      {"record-splice", 3, &RecordEditor::splice},
      {"record-repeat", 2, &RecordEditor::repeat},
      {"record-count", 3, &RecordEditor::count},
      {"record-revisit", 3, &RecordEditor::revisit},
      {"record-reuse-field", 2, &RecordEditor::reuse_field},
      {"record-change-field", 4, &RecordEditor::change_field},
      {"record-change-verb", 1, &RecordEditor::change_verb},
      {"record-generate", 4, &RecordEditor::generate},
      {"record-split", 1, &RecordEditor::split},
  });
  return edits;
}

}  // namespace ijon
