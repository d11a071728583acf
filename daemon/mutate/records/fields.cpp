#include "mutate/records/fields.h"

#include <charconv>

namespace ijon {
namespace {

constexpr std::size_t letters = 'z' - 'a' + 1;
// The longest word that is made up. Buffers for a name mostly hold up to 256 bytes.
constexpr std::size_t most_word_bytes = 300;

Record with_bytes(const Record& record, ByteView bytes) {
  if (bytes.empty()) return record;
  return {bytes, std::min<std::uint32_t>(record.from_end, bytes.size()), record.verb_size};
}

}  // namespace

std::span<std::uint8_t> FieldEditor::write(std::initializer_list<ByteView> parts) {
  std::size_t size = 0;
  for (const ByteView part : parts) size += part.size();
  if (size > room_.size()) return {};
  const std::span<std::uint8_t> written = room_.first(size);
  auto next = written.begin();
  for (const ByteView part : parts) next = std::ranges::copy(part, next).out;
  room_ = room_.subspan(size);
  return written;
}

std::optional<LengthField> FieldEditor::length_field_of(const Record& record) const {
  return syntax_.length && syntax_.length->fits(record) ? syntax_.length : std::nullopt;
}

std::size_t FieldEditor::argument_bytes(const Record& record) const {
  const std::optional<LengthField> length = length_field_of(record);
  return record.bytes.size() -
         std::min<std::size_t>(record.bytes.size(), length ? length->end : record.verb_size);
}

Record FieldEditor::resize(const Record& record, LengthField field) {
  const std::size_t size = random_.mostly_small(UINT8_MAX + 1);
  if (field.end + size > room_.size()) return record;
  const std::span<std::uint8_t> bytes = room_.first(field.end + size);
  room_ = room_.subspan(bytes.size());
  for (std::size_t at = 0; at < bytes.size(); at++)
    bytes[at] = at < record.bytes.size() ? record.bytes[at] : 'a' + random_.below(letters);
  bytes[field.low_byte] = size;
  return with_bytes(record, bytes);
}

Record FieldEditor::replace(const Record& record, ByteView part, ByteView replacement) {
  const auto start = static_cast<std::size_t>(part.data() - record.bytes.data());
  return with_bytes(record, write({record.bytes.first(start), replacement,
                                   record.bytes.subspan(start + part.size())}));
}

ByteView FieldEditor::decimal(std::int64_t number) {
  std::array<char, 24> digits{};
  return write(
      {as_bytes({digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr})});
}

ByteView FieldEditor::any_number() {
  switch (random_.below(8)) {
    case 0:
      return decimal(static_cast<std::int64_t>((std::uint64_t{1} << random_.below(34)) +
                                               random_.below(3) - 1));
    case 1: return decimal(-1 - static_cast<std::int64_t>(random_.mostly_small(256)));
    case 2: return decimal(static_cast<std::int64_t>(random_.mostly_small(100'000)));
    case 3: return decimal(static_cast<std::int64_t>(random_.below(128)));
    default: return decimal(static_cast<std::int64_t>(random_.mostly_small(16)));
  }
}

ByteView FieldEditor::any_word() {
  const std::array lists{material_.dictionary, material_.operands, material_.keywords,
                         material_.keywords, material_.printed};
  const std::size_t choice = random_.below(lists.size() + 3);
  if (choice < lists.size() && !lists[choice].empty())
    return lists[choice][random_.below(lists[choice].size())];
  if (choice <= lists.size() && material_.pool.verb_count() > 0) {
    const Words words(material_.pool.draw(random_).bytes, syntax_);
    if (words.size() > 0) return words[random_.below(words.size())];
  }
  if (random_.one_in(2)) return any_number();
  const std::size_t size =
      1 + (random_.one_in(4) ? random_.mostly_small(most_word_bytes) : random_.below(6));
  const std::span<std::uint8_t> word = room_.first(std::min(size, room_.size()));
  room_ = room_.subspan(word.size());
  for (std::uint8_t& letter : word) letter = 'a' + random_.below(letters);
  return word;
}

// A name keeps its length, unless it is too short to have that many forms.
ByteView FieldEditor::numbered(ByteView word, std::int64_t steps) {
  if (const std::optional<std::int64_t> number = number_in(word)) {
    return decimal(static_cast<std::int64_t>(static_cast<std::uint64_t>(*number) + steps));
  }
  const auto count = static_cast<std::size_t>(std::abs(steps));
  if (count == 0) return word;
  const bool needs_letter = word.size() == 1 && count >= letters;
  const std::span<std::uint8_t> name = write({word, word.first(needs_letter ? 1 : 0)});
  std::size_t left = count;
  for (std::size_t at = name.size(); at-- > 0 && left > 0; left /= letters) {
    const bool is_capital = name[at] >= 'A' && name[at] <= 'Z';
    const std::uint8_t first = is_capital ? 'A' : 'a';
    name[at] = first + (static_cast<std::uint8_t>(name[at] - first) + left) % letters;
  }
  return name;
}

ByteView FieldEditor::earlier_word(ByteView like, std::span<const Record> others) {
  constexpr int tries = 4;
  ByteView word = like;
  for (int done = 0; done < tries && !others.empty(); done++) {
    const std::size_t age =
        random_.one_in(2) ? random_.mostly_small(others.size()) : random_.below(others.size());
    const Words words(others[others.size() - 1 - age].bytes, syntax_);
    if (words.size() == 0 || (words.size() == 1 && !random_.one_in(4))) continue;
    word = words.size() == 1 ? words[0] : words[1 + random_.below(words.size() - 1)];
    if (number_in(word).has_value() == number_in(like).has_value()) break;
  }
  return word;
}

Record FieldEditor::new_line() {
  const ByteView verb = any_word();
  const Record line{write({verb, syntax_.ending})};
  if (random_.one_in(2)) return line;
  return with_bytes(line, write({verb, separator(), any_word(), syntax_.ending}));
}

Record FieldEditor::vary_text(const Record& record) {
  const Words words(record.bytes, syntax_);
  const ByteView content = without_ending(record.bytes, syntax_);
  if (words.size() == 0 || random_.one_in(words.size() == 1 ? 2 : 5)) {
    return replace(record, content.last(0), write({separator(), any_word()}));
  }
  const std::size_t index =
      words.size() == 1 || random_.one_in(8) ? 0 : 1 + random_.below(words.size() - 1);
  const ByteView word = words[index];
  if (index > 0 && random_.one_in(12))
    return replace(record, {word.data() - 1, word.size() + 1}, {});
  if (random_.one_in(4)) return replace(record, word, numbered(word, random_.one_in(2) ? 1 : -1));
  return replace(record, word, number_in(word) && !random_.one_in(4) ? any_number() : any_word());
}

Record FieldEditor::vary_bytes(const Record& record) {
  if (const std::optional<LengthField> length = length_field_of(record);
      length && random_.one_in(4))
    return resize(record, *length);
  const std::span<std::uint8_t> bytes = write({record.bytes});
  if (bytes.empty()) return record;
  const std::size_t arguments = argument_bytes(record);
  const std::size_t reach = arguments == 0 || random_.one_in(8) ? bytes.size() : arguments;
  const std::span<std::uint8_t> field = bytes.last(1 + random_.below(reach));
  switch (random_.below(6)) {
    case 0: field[0] += random_.one_in(2) ? 1 : -1; break;
    case 1: field[0] = random_.mostly_small(32); break;
    case 2:
      std::ranges::fill(field.first(1 + random_.mostly_small(field.size())),
                        random_.one_in(2) ? 0 : UINT8_MAX);
      break;
    case 3:
      if (const std::span<const Bytes> tokens = material_.operands; !tokens.empty()) {
        const Bytes& token = tokens[random_.below(tokens.size())];
        std::copy_n(token.begin(), std::min(token.size(), field.size()), field.begin());
        break;
      }
      [[fallthrough]];
    default: field[0] = random_.next();
  }
  return with_bytes(record, bytes);
}

Record FieldEditor::vary(const Record& record) {
  return syntax_.is_text ? vary_text(record) : vary_bytes(record);
}

Record FieldEditor::reuse_bytes(const Record& record, const Record& source) {
  const std::size_t own = argument_bytes(record);
  const std::size_t other = argument_bytes(source);
  if (own == 0 || other == 0) return record;
  if (random_.one_in(2)) return with_arguments(record, source);
  const std::size_t width = std::min({std::size_t{1} << random_.mostly_small(4), own, other});
  const auto field_of = [&](ByteView arguments) {
    return arguments.subspan(random_.one_in(2) ? 0 : random_.below(arguments.size() - width + 1),
                             width);
  };
  const ByteView field = field_of(record.bytes.last(own));
  return replace(record, field, field_of(source.bytes.last(other)));
}

Record FieldEditor::reuse(const Record& record, std::span<const Record> others) {
  if (others.empty()) return record;
  const std::size_t age =
      random_.one_in(2) ? random_.mostly_small(others.size()) : random_.below(others.size());
  const Record& source = others[others.size() - 1 - age];
  if (!syntax_.is_text) return reuse_bytes(record, source);
  const Words words(record.bytes, syntax_);
  if (words.size() < 2) return record;
  // From the last word on, so that each still lies where it did.
  Record changed = record;
  const std::size_t chosen = 1 + random_.below(words.size() - 1);
  for (std::size_t index = words.size(); --index > 0;) {
    if (index != chosen && random_.one_in(2)) continue;
    const ByteView word =
        changed.bytes.subspan(words[index].data() - record.bytes.data(), words[index].size());
    changed = replace(changed, word, earlier_word(word, others));
  }
  return changed;
}

Record FieldEditor::with_arguments(const Record& record, const Record& source) {
  if (syntax_.is_text) {
    const Words words(record.bytes, syntax_);
    const Words given(source.bytes, syntax_);
    if (words.size() == 1 && given.size() > 1) return replace(source, given[0], words[0]);
    Record changed = record;
    for (std::size_t index = std::min(words.size(), given.size()); index-- > 1;) {
      changed = replace(
          changed,
          changed.bytes.subspan(words[index].data() - record.bytes.data(), words[index].size()),
          given[index]);
    }
    return changed;
  }
  if (length_field_of(source) && length_field_of(record) && syntax_.length->low_byte > 0) {
    return replace(record, record.bytes.subspan(1), source.bytes.subspan(1));
  }
  const ByteView own = record.bytes.last(argument_bytes(record));
  const ByteView given = source.bytes.last(argument_bytes(source));
  if (record.from_end < record.verb_size || source.from_end < source.verb_size) {
    const std::size_t common = std::min(own.size(), given.size());
    return replace(record, own.first(common), given.first(common));
  }
  // Numbers from the end go on numbers. Bytes from the start, such as a string, go as a whole.
  const std::size_t common =
      std::min(record.from_end - record.verb_size, source.from_end - source.verb_size);
  const Record changed = replace(record, own.first(common), given.first(common));
  const ByteView string = changed.bytes.subspan(changed.from_end);
  const ByteView given_string = source.bytes.subspan(source.from_end);
  return string.empty() || given_string.empty() ? changed : replace(changed, string, given_string);
}

Record FieldEditor::count(const Record& record, std::size_t field, std::int64_t steps) {
  if (syntax_.is_text) {
    const Words words(record.bytes, syntax_);
    if (words.size() == 0 || (words.size() == 1 && field % 2 == 0)) return record;
    const ByteView word = words.size() == 1 ? words[0] : words[1 + field % (words.size() - 1)];
    return replace(record, word, numbered(word, steps));
  }
  const std::size_t arguments = argument_bytes(record);
  const std::span<std::uint8_t> bytes = write({record.bytes});
  if (arguments > 0 && !bytes.empty()) bytes.last(arguments)[field % arguments] += steps;
  return with_bytes(record, bytes);
}

Record FieldEditor::confine(const Record& record, std::uint64_t theme,
                            std::span<const Record> others) {
  // Each position has the same rule in every record, since a key mostly has the same position.
  const auto values_at = [&](std::size_t position) -> std::size_t {
    Random rule(theme + position);
    return rule.one_in(4) ? 0 : 1 + rule.mostly_small(tuning::most_generated_values);
  };
  if (!syntax_.is_text) {
    const std::span<std::uint8_t> bytes = write({record.bytes});
    const std::span<std::uint8_t> arguments =
        bytes.last(std::min(argument_bytes(record), bytes.size()));
    for (std::size_t at = 0; at < arguments.size(); at++) {
      const std::size_t values = values_at(at);
      if (values > 0) {
        arguments[at] = random_.below(values);
      } else if (theme % 2 == 0) {
        arguments[at] = random_.next();
      }
    }
    return with_bytes(record, bytes);
  }
  const Words words(record.bytes, syntax_);
  Record changed = record;
  for (std::size_t index = words.size(); index-- > 1;) {
    const std::size_t values = values_at(index);
    if (values == 0) continue;
    const ByteView word =
        changed.bytes.subspan(words[index].data() - record.bytes.data(), words[index].size());
    const auto value = static_cast<std::int64_t>(random_.below(values));
    const ByteView name = theme % 2 == 0
                              ? earlier_word(word, others)
                              : numbered(as_bytes("aaaaa").first(1 + theme / 2 % 5), value);
    changed = replace(changed, word, number_in(word) ? decimal(value) : name);
  }
  return changed;
}

}  // namespace ijon
