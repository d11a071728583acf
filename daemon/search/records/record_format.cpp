#include "search/records/record_format.h"

#include "search/records/tuning.h"

namespace ijon {

Units::Units(ByteView input, const RecordFormat& format, bool is_padded)
    : bytes_(to_bytes(input)), is_from_end_(format.is_from_end), are_words_(format.reads_words) {
  const std::optional<std::uint8_t> terminator = format.terminator;
  const auto ends_unit = [&](std::size_t at) {
    if (!are_words_) return !terminator || bytes_[at] == terminator;
    return is_white_space(bytes_[at]) &&
           (at + 1 == bytes_.size() || !is_white_space(bytes_[at + 1]));
  };
  const auto list_starts = [&] {
    for (std::size_t at = starts_.back(); at < bytes_.size(); at++) {
      if (ends_unit(at)) starts_.push_back(at + 1);
    }
  };
  if (is_from_end_) std::ranges::reverse(bytes_);
  if (terminator && !bytes_.empty() && bytes_.back() != terminator) bytes_.push_back(*terminator);
  list_starts();
  own_count_ = count();
  if (!is_padded) return;
  if (!terminator) bytes_.resize(bytes_.size() + tuning::padding_bytes);
  for (std::size_t line = 0; terminator && line < tuning::padding_lines; line++)
    bytes_.insert(bytes_.end(), {'1', *terminator});
  list_starts();
}

Record Units::record(std::size_t first, std::size_t end) const {
  const ByteView bytes = ByteView(bytes_).subspan(starts_[first], starts_[end] - starts_[first]);
  return {bytes, is_from_end_ ? static_cast<std::uint32_t>(bytes.size()) : 0};
}

void Units::end_line_at(std::size_t end) {
  if (are_words_ && end > 0) bytes_[starts_[end] - 1] = '\n';
}

Bytes Units::prefix(std::size_t end) const {
  Bytes input;
  join_records({record(0, end)}, SIZE_MAX, input);
  return input;
}

}  // namespace ijon
