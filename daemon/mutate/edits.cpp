#include "mutate/edits.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "mutate/numbers.h"

namespace ijon {
namespace {

using Room = std::span<std::uint8_t>;

// The ways to make room for up to `length` new bytes.

Room inserted(Draft& draft, std::size_t at, std::size_t length) {
  length = std::min(length, draft.buffer.size() - draft.size);
  std::uint8_t* const start = draft.buffer.data() + at;
  if (at < draft.size) std::memmove(start + length, start, draft.size - at);
  draft.size += length;
  if (draft.size_fields != nullptr)
    follow_insertion(*draft.size_fields, draft.buffer.first(draft.size), {at, length});
  return {start, length};
}

Room overwritten(Draft& draft, std::size_t at, std::size_t length) {
  length = std::min(length, draft.buffer.size() - at);
  draft.size = std::max(draft.size, at + length);
  return draft.buffer.subspan(at, length);
}

Room as_new_ending(Draft& draft, std::size_t at, std::size_t length) {
  draft.size = at;
  return overwritten(draft, at, length);
}

void remove(Draft& draft, ByteRange range) {
  std::uint8_t* const start = draft.buffer.data() + range.start;
  std::memmove(start, start + range.length, draft.size - range.end());
  draft.size -= range.length;
  if (draft.size_fields != nullptr)
    follow_removal(*draft.size_fields, draft.buffer.first(draft.size), range);
}

using MakeRoom = Room (*)(Draft&, std::size_t, std::size_t);

// Bytes that are already there, as near to `at` as they fit.
Room existing(Draft& draft, std::size_t at, std::size_t length) {
  length = std::min(length, draft.size);
  return draft.buffer.subspan(std::min(at, draft.size - length), length);
}

void copy_into(Room room, ByteView from) {
  if (!room.empty()) std::memmove(room.data(), from.data(), room.size());
}

std::uint8_t random_byte(Random& random) { return static_cast<std::uint8_t>(random.next()); }

std::uint8_t learnt_byte(const Material& material, Random& random) {
  return material.bytes->draw(random_byte(random));
}

// An edit's signature, with its parameters named once.
#define IJON_EDIT(name)                                                        \
  void name(Draft& draft, std::size_t at, [[maybe_unused]] std::size_t length, \
            [[maybe_unused]] const Material& material, [[maybe_unused]] Random& random)

IJON_EDIT(flip_bit) {
  for (std::uint8_t& byte : existing(draft, at, 1)) byte ^= 1U << random.below(8);
}

IJON_EDIT(set_random_byte) {
  for (std::uint8_t& byte : overwritten(draft, at, 1)) byte = random_byte(random);
}

IJON_EDIT(set_learnt_byte) {
  for (std::uint8_t& byte : overwritten(draft, at, 1)) byte = learnt_byte(material, random);
}

IJON_EDIT(add_step) {
  const Room number = existing(draft, at, std::size_t{1} << random.below(1 + random.below(4)));
  const std::uint64_t step = 1 + random.mostly_small(35);
  add_to_number(number, random.one_in(2), random.one_in(2) ? step : -step);
}

// Bounds are mostly a power of two or next to one, small, or the length of what follows.
IJON_EDIT(set_boundary_number) {
  const Room number = overwritten(draft, at, std::size_t{1} << random.below(2 + random.below(3)));
  if (number.empty()) return;
  std::uint64_t value = 0;
  switch (random.below(6)) {
    case 0: value = random.below(3) - 1; break;
    case 1: value = random.mostly_small(128); break;
    case 2: value = draft.size - (random.one_in(2) ? at + number.size() : 0); break;
    case 3: value = (std::uint64_t{1} << (8 * number.size() - 1)) - random.below(2); break;
    default: value = (std::uint64_t{1} << random.below(8 * number.size())) + random.below(3) - 1;
  }
  store_number(number, random.one_in(2), random.one_in(8) ? -value : value);
}

IJON_EDIT(change_decimal) {
  const auto is_digit = [](std::uint8_t byte) { return byte >= '0' && byte <= '9'; };
  const Room text = draft.buffer.first(std::min(draft.size, at + 64));
  std::size_t start = at;
  while (start < text.size() && !is_digit(text[start])) start++;
  if (start == text.size()) start = at;
  std::size_t end = start;
  std::uint64_t value = 0;
  for (; end < text.size() && is_digit(text[end]); end++) value = value * 10 + text[end] - '0';
  switch (random.below(5)) {
    case 0: value += random.below(33) - 16; break;
    case 1: value = random.one_in(2) ? value * 2 : value / 2; break;
    case 2: value = (std::uint64_t{1} << random.below(64)) + random.below(3) - 1; break;
    default: value = random.next() >> (63 - random.mostly_small(64));
  }
  std::array<char, 20> digits{};
  const std::string_view written(digits.data(),
                                 std::to_chars(digits.begin(), digits.end(), value).ptr);
  remove(draft, {start, end - start});
  const Room room = inserted(draft, start, written.size());
  std::copy_n(written.begin(), room.size(), room.begin());
}

IJON_EDIT(erase_block) {
  length = std::min(length, draft.size);
  remove(draft, {std::min(at, draft.size - length), length});
}

// Buffers mostly hold a power of two, so a known stretch grows to one, or next to one. A byte of it
// is repeated, which lengthens whatever that is part of.
void fill_a_buffer(Draft& draft, Random& random) {
  const ByteRange stretch = (*draft.size_fields)[random.below(draft.size_fields->size())].stretch;
  if (stretch.end() > draft.size) return;
  const std::size_t length =
      (std::bit_ceil(stretch.length + 2) << random.mostly_small(8)) + random.below(3) - 1;
  const std::size_t at = stretch.end() - (random.one_in(2) ? 0 : random.below(stretch.length + 1));
  const std::uint8_t filler =
      at == 0 || random.one_in(4) ? random_byte(random) : draft.buffer[at - 1];
  std::ranges::fill(inserted(draft, at, length - stretch.length), filler);
}

// Grows or shrinks a record together with the bytes that seem to give its length: all that count
// exactly to the input's end, where the frontier is, or else the nearest that reaches `at`.
IJON_EDIT(resize_record) {
  if (draft.size_fields != nullptr && !draft.size_fields->empty() && random.one_in(2))
    return fill_a_buffer(draft, random);
  const bool shrinks = random.one_in(4);
  length = std::min({1 + random.mostly_small(std::min<std::size_t>(4 * length, 32)),
                     shrinks ? draft.size - at : draft.buffer.size() - draft.size});
  const std::size_t reach = shrinks ? at + length : at;
  std::uint8_t* nearest = nullptr;
  bool has_counted = false;
  const auto change = static_cast<std::uint8_t>(shrinks ? -length : length);
  const std::size_t guessed =
      draft.size_fields != nullptr ? 0 : std::min<std::size_t>(at, UINT8_MAX);
  for (std::size_t place = at; place-- > at - guessed;) {
    std::uint8_t& count = draft.buffer[place];
    const std::size_t end = place + 1 + count;
    if (end == draft.size && !random.one_in(4)) {
      count += change;
      has_counted = true;
    } else if (nearest == nullptr && end >= reach && end < draft.size) {
      nearest = &count;
    }
  }
  if (!has_counted && nearest != nullptr) *nearest += change;
  if (shrinks) {
    erase_block(draft, at, length, material, random);
  } else {
    const bool is_blank = random.one_in(2);
    for (std::uint8_t& byte : inserted(draft, at, length)) {
      byte = is_blank ? 0 : learnt_byte(material, random);
    }
  }
}

IJON_EDIT(swap_bytes) {
  const Room block = existing(draft, at, length + 1);
  if (!block.empty()) std::swap(block.front(), block.back());
}

// Doubles what lies just before `at`, now and then many times over.
IJON_EDIT(repeat_block) {
  const std::size_t period = std::min(at, random.one_in(2) ? length : 1 + random.below(4));
  if (period == 0) return;
  const Room room = inserted(draft, at, std::max(period, length / period * period));
  for (std::uint8_t& byte : room) byte = *(&byte - period);
}

template <MakeRoom make_room>
IJON_EDIT(put_random_bytes) {
  std::uint64_t luck = 0;
  std::size_t index = 0;
  for (std::uint8_t& byte : make_room(draft, at, length)) {
    luck = index++ % 8 == 0 ? random.next() : luck >> 8;
    byte = static_cast<std::uint8_t>(luck);
  }
}

template <MakeRoom make_room>
IJON_EDIT(put_learnt_bytes) {
  for (std::uint8_t& byte : make_room(draft, at, length)) byte = learnt_byte(material, random);
}

// One value over and over, or a few in turn, as a held button or padding is.
template <MakeRoom make_room>
IJON_EDIT(put_runs) {
  for (Room room = make_room(draft, at, length); !room.empty();) {
    const std::size_t count = random.one_in(2) ? room.size() : 1 + random.mostly_small(room.size());
    const std::size_t kind = random.below(8);
    std::fill_n(room.begin(), count,
                kind < 4   ? learnt_byte(material, random)
                : kind < 7 ? random_byte(random)
                           : 0);
    room = room.subspan(count);
  }
}

template <MakeRoom make_room>
IJON_EDIT(put_own_block) {
  length = std::min(length, draft.size);
  const ByteView block = draft.buffer.subspan(random.below(draft.size - length + 1), length);
  copy_into(make_room(draft, at, length), block);
}

template <MakeRoom make_room>
IJON_EDIT(put_partner_block) {
  const ByteView partner = material.partner;
  length = std::min(length, partner.size());
  // Its two ends are where a record is sure to start and to finish.
  const std::size_t last = partner.size() - length;
  const std::size_t start = random.one_in(2) ? random.below(last + 1) : random.below(2) * last;
  copy_into(make_room(draft, at, length), partner.subspan(start));
}

// As a tail it joins two lists of records, each of them whole, however long their records are.
IJON_EDIT(insert_partner) {
  copy_into(inserted(draft, at, material.partner.size()), material.partner);
}

// What the partner has at the same offset, where fields of a fixed layout line up.
IJON_EDIT(take_partner_field) {
  const ByteView rest = material.partner.subspan(std::min(at, material.partner.size()));
  copy_into(overwritten(draft, at, std::min(length, rest.size())), rest);
}

IJON_EDIT(splice) {
  const ByteView partner = material.partner;
  const bool lines_up = at < partner.size() && random.one_in(2);
  const ByteView rest = partner.subspan(lines_up ? at : random.below(partner.size()));
  copy_into(as_new_ending(draft, at, rest.size()), rest);
}

template <MakeRoom make_room, std::span<const Bytes> Material::* list>
IJON_EDIT(put_token) {
  const std::span<const Bytes> tokens = material.*list;
  if (tokens.empty()) {
    put_random_bytes<make_room>(draft, at, length, material, random);
    return;
  }
  const Bytes& token = tokens[random.below(tokens.size())];
  copy_into(make_room(draft, at, token.size()), token);
}

#undef IJON_EDIT

constexpr auto edits = std::to_array<Edit>({
    {"flip-bit", 8, 0, flip_bit},
    {"set-random-byte", 8, 4, set_random_byte},
    {"set-learnt-byte", 4, 0, set_learnt_byte},
    {"add-step", 6, 0, add_step},
    {"set-boundary-number", 6, 2, set_boundary_number},
    {"change-decimal", 2, 1, change_decimal},
    {"erase-block", 6, 0, erase_block},
    {"resize-record", 4, 2, resize_record},
    {"swap-bytes", 1, 0, swap_bytes},
    {"repeat-block", 3, 2, repeat_block},
    {"insert-random-bytes", 3, 6, put_random_bytes<inserted>},
    {"overwrite-with-random-bytes", 2, 0, put_random_bytes<overwritten>},
    {"end-with-random-bytes", 1, 0, put_random_bytes<as_new_ending>},
    {"insert-learnt-bytes", 3, 6, put_learnt_bytes<inserted>},
    {"overwrite-with-learnt-bytes", 2, 0, put_learnt_bytes<overwritten>},
    {"end-with-learnt-bytes", 2, 0, put_learnt_bytes<as_new_ending>},
    {"insert-runs", 2, 4, put_runs<inserted>},
    {"overwrite-with-runs", 2, 0, put_runs<overwritten>},
    {"end-with-runs", 2, 0, put_runs<as_new_ending>},
    {"insert-own-block", 3, 2, put_own_block<inserted>},
    {"overwrite-with-own-block", 3, 0, put_own_block<overwritten>},
    {"insert-partner-block", 4, 4, put_partner_block<inserted>},
    {"overwrite-with-partner-block", 2, 0, put_partner_block<overwritten>},
    {"insert-partner", 1, 3, insert_partner},
    {"take-partner-field", 2, 0, take_partner_field},
    {"splice", 3, 3, splice},
    {"insert-dictionary-token", 3, 3, put_token<inserted, &Material::dictionary>},
    {"overwrite-with-dictionary-token", 3, 0, put_token<overwritten, &Material::dictionary>},
    {"insert-operand", 2, 2, put_token<inserted, &Material::operands>},
    {"overwrite-with-operand", 3, 0, put_token<overwritten, &Material::operands>},
    {"insert-snippet", 3, 4, put_token<inserted, &Material::snippets>},
    {"overwrite-with-snippet", 2, 0, put_token<overwritten, &Material::snippets>},
});

}  // namespace

std::span<const Edit> all_edits() { return edits; }

}  // namespace ijon
