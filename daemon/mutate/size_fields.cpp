#include "mutate/size_fields.h"

#include <algorithm>

#include "mutate/numbers.h"

namespace ijon {
namespace {

// The field gets the difference, and not the length, so that an edit of it lasts.
void resize(SizeField& field, std::span<std::uint8_t> input, std::size_t length) {
  add_to_number(input.subspan(field.place.start, field.place.length), field.is_big_endian,
                length - field.stretch.length);
  field.stretch.length = length;
}

}  // namespace

void follow_insertion(SizeFields& size_fields, std::span<std::uint8_t> input, ByteRange inserted) {
  const std::size_t at = inserted.start;
  std::erase_if(size_fields, [&](const SizeField& field) {
    return (at > field.place.start && at < field.place.end()) ||
           field.place.end() + (at <= field.place.start ? inserted.length : 0) > input.size();
  });
  for (SizeField& field : size_fields) {
    // A length that counts itself moves along with its stretch.
    const bool is_before =
        at < field.stretch.start || (at == field.stretch.start && at == field.place.start);
    if (at <= field.place.start) field.place.start += inserted.length;
    if (is_before) {
      field.stretch.start += inserted.length;
    } else if (at <= field.stretch.end()) {
      resize(field, input, field.stretch.length + inserted.length);
    }
  }
}

void follow_removal(SizeFields& size_fields, std::span<std::uint8_t> input, ByteRange removed) {
  const auto moved = [&](std::size_t offset) {
    return offset - (std::clamp(offset, removed.start, removed.end()) - removed.start);
  };
  std::erase_if(size_fields, [&](const SizeField& field) {
    const std::size_t end = moved(field.place.end());
    return end - moved(field.place.start) != field.place.length || end > input.size();
  });
  for (SizeField& field : size_fields) {
    const std::size_t end = moved(field.stretch.end());
    field.place.start = moved(field.place.start);
    field.stretch.start = moved(field.stretch.start);
    resize(field, input, end - field.stretch.start);
  }
}

Bytes with_length(const MeasuredInput& input, ByteRange stretch, std::size_t length,
                  std::uint8_t filler) {
  Bytes bytes = *input.bytes;
  SizeFields size_fields = input.size_fields;
  const auto end = bytes.begin() + static_cast<std::ptrdiff_t>(stretch.end());
  if (length >= stretch.length) {
    bytes.insert(end, length - stretch.length, filler);
    follow_insertion(size_fields, bytes, {stretch.end(), length - stretch.length});
  } else {
    bytes.erase(end - static_cast<std::ptrdiff_t>(stretch.length - length), end);
    follow_removal(size_fields, bytes, {stretch.start + length, stretch.length - length});
  }
  return bytes;
}

}  // namespace ijon
