// ---- Shrinking ----------------------------------------------------------------------------------
// Passes over a failing input's bytes, run until none helps. They know the spans and no types. An
// attempt is kept only if it fails in the same way and is simpler, so a pass can waste time but
// never give a wrong result. ijond uses this part too.
#ifndef IJON_TEST_SHRINKING_H
#define IJON_TEST_SHRINKING_H

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <string>
#include <vector>

#ifndef IJON_COLD_
#define IJON_COLD_
#endif

namespace ijon::testing {

// Values of ijon_tests.is_present. The first is for a program without the shim.
constexpr uint32_t has_listed = 1, has_header = 2;

// Values of ijon_tests.wants_transcript.
constexpr uint32_t steps_that_ran = 1, all_steps = 2;

// Why an example does not fit, when that is no mistake.
constexpr char of_another_test[] = "this is an example of another test";

// A transcript, copied and checked, since a test with a memory bug may have written over it.
struct Case {
  Case() = default;

  IJON_COLD_ explicit Case(const ijon_transcript& transcript) {
    const uint32_t byte_count = transcript.byte_count, text_size = transcript.text_size;
    const uint32_t span_count = transcript.span_count;
    if (transcript.is_cut != 0 || byte_count > IJON_TRANSCRIPT_BYTES ||
        text_size > IJON_TRANSCRIPT_BYTES || span_count > IJON_MOST_TEST_SPANS) {
      return;
    }
    bytes.assign(reinterpret_cast<const char*>(transcript.bytes), byte_count);
    text.assign(transcript.text, text_size);
    spans.assign(transcript.spans, transcript.spans + span_count);
    for (ijon_test_span& span : spans) {
      if (span.end > byte_count) span.end = byte_count;
      if (span.start > span.end) return;
      const uint32_t size = span.end - span.start;
      const bool is_value = span.kind > IJON_SPAN_ELEMENT;
      if (is_value && (size == 0 || (span.kind != IJON_SPAN_TEXT && size > 8))) return;
      if (span.kind == IJON_SPAN_STEP) step_count++;
    }
    is_whole = true;
  }

  std::string bytes;
  std::string text;
  std::vector<ijon_test_span> spans;
  size_t step_count = 0;
  bool is_whole = false;
};

// An order's `edit` has the ijon_test_edit in these low bits. The others may limit the run's steps.
constexpr unsigned edit_bits = 8;

// `most_steps` is 0 for no limit.
IJON_COLD_ inline std::string with_order(std::string input, ijon_test_edit edit, uint32_t seed,
                                         size_t most_steps = 0) {
  const ijon_test_order order{seed, static_cast<uint32_t>(most_steps << edit_bits) | edit,
                              IJON_TEST_ORDER_MAGIC};
  input.append(reinterpret_cast<const char*>(&order), sizeof order);
  return input;
}

class Shrinker {
 public:
  virtual ~Shrinker() = default;

  // The costly passes come last, and only when the others are stuck. Those that rely on chance give
  // up after a count of runs, and after `search_seconds` unless that is 0.
  IJON_COLD_ Case shrink(const Case& failing, double search_seconds = 0) {
    best_ = failing;
    search_seconds_ = search_seconds;
    searches_left_ = searches;
    steps_at_vain_search_ = ~size_t{0};
    for (size_t before = ~gains_; before != gains_ && !is_spent();) {
      before = gains_;
      drop_items();
      if (before == gains_ && best_.step_count > long_case) search_anew();
      // Values are many, and none is worth lowering in a step that may yet go.
      if (before != gains_) continue;
      lower_values(true);
      lower_values(false);
      if (before == gains_) drop_contents();
      if (before == gains_) drop_pairs();
      if (before == gains_) drop_and_lower();
      if (before == gains_) drop_and_merge();
      if (before == gains_) drop_and_regenerate();
      if (before == gains_ && best_.step_count > long_case / 3) search_anew();
    }
    return best_;
  }

 protected:
  // Runs the input. Returns its transcript if it fails in the way that is sought, and else null.
  virtual const ijon_transcript* run(const std::string& input) = 0;
  [[nodiscard]] virtual bool is_spent() const = 0;

  [[nodiscard]] IJON_COLD_ static double seconds_now() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
  }

 private:
  // Runs of up to this many items are dropped at every place, and longer ones only end to end.
  static constexpr size_t short_run = 4;
  // The passes that try pairs of things leave a case with more spans than this alone.
  static constexpr size_t most_paired_spans = 400;
  static constexpr size_t most_content_bytes = 48;
  static constexpr size_t long_case = 24;  // steps
  static constexpr uint32_t regenerations = 1500;
  static constexpr uint32_t searches = 15000;  // in all; one pass takes at most half of those left

  [[nodiscard]] IJON_COLD_ static uint64_t number_in(const Case& in, const ijon_test_span& span) {
    const unsigned bits = 8 * (span.end - span.start);
    uint64_t word = 0;
    std::memcpy(&word, in.bytes.data() + span.start, bits / 8);
    const bool is_negative = span.kind == IJON_SPAN_SIGNED && (word >> (bits - 1)) != 0;
    return is_negative && bits < 64 ? word | ~uint64_t{0} << bits : word;
  }

  [[nodiscard]] IJON_COLD_ static bool is_below(uint64_t number, const ijon_test_span& span) {
    const uint64_t sign = span.kind == IJON_SPAN_SIGNED ? uint64_t{1} << 63 : 0;
    return (number ^ sign) < (span.simplest ^ sign);
  }

  [[nodiscard]] IJON_COLD_ static uint64_t distance_of(uint64_t number,
                                                       const ijon_test_span& span) {
    return is_below(number, span) ? span.simplest - number : number - span.simplest;
  }

  [[nodiscard]] IJON_COLD_ static double real_in(const Case& in, const ijon_test_span& span) {
    const uint64_t word = number_in(in, span);
    float narrow = 0;
    double wide = 0;
    std::memcpy(&narrow, &word, sizeof narrow);
    std::memcpy(&wide, &word, sizeof wide);
    return span.end - span.start == sizeof narrow ? static_cast<double>(narrow) : wide;
  }

  [[nodiscard]] IJON_COLD_ static double rounded(double real, int digits,
                                                 const ijon_test_span& span) {
    char text[40];
    std::snprintf(text, sizeof text, "%.*g", digits, real);
    return span.end - span.start == sizeof(float) ? static_cast<double>(std::strtof(text, nullptr))
                                                  : std::strtod(text, nullptr);
  }

  // Small whole numbers come first, and then those with few digits.
  [[nodiscard]] IJON_COLD_ static uint64_t rank_of_real(double real, const ijon_test_span& span) {
    const double size = __builtin_fabs(real);
    const uint64_t sign = __builtin_signbit(real) ? 1 : 0;
    if (size < 1e15 && static_cast<double>(static_cast<uint64_t>(size)) == size) {
      return 2 * static_cast<uint64_t>(size) + sign;
    }
    uint64_t digits = 1;
    while (digits < 18 && rounded(size, static_cast<int>(digits), span) != size) digits++;
    int exponent = 2000;
    if (__builtin_isfinite(size)) __builtin_frexp(size, &exponent);
    return digits << 56 | static_cast<uint64_t>(std::abs(exponent)) << 1 | sign;
  }

  [[nodiscard]] IJON_COLD_ static uint64_t rank_of(const Case& in, const ijon_test_span& span) {
    if (span.kind == IJON_SPAN_REAL) return rank_of_real(real_in(in, span), span);
    if (span.kind == IJON_SPAN_TEXT) {
      uint64_t sum = 0;
      for (uint32_t at = span.start; at < span.end; at++) {
        sum += 256U + static_cast<uint8_t>(in.bytes[at] - 'a');
      }
      return sum;
    }
    if (span.kind <= IJON_SPAN_ELEMENT) return 0;
    const uint64_t number = number_in(in, span), distance = distance_of(number, span);
    if (span.kind == IJON_SPAN_UNSIGNED || distance == 0) return distance;
    return distance >> 63 != 0 ? ~uint64_t{0} : 2 * distance - (is_below(number, span) ? 0 : 1);
  }

  [[nodiscard]] IJON_COLD_ bool is_simpler(const Case& tried) const {
    if (tried.step_count != best_.step_count) return tried.step_count < best_.step_count;
    if (tried.bytes.size() != best_.bytes.size()) return tried.bytes.size() < best_.bytes.size();
    if (tried.spans.size() != best_.spans.size()) return tried.spans.size() < best_.spans.size();
    for (size_t index = 0; index < tried.spans.size(); index++) {
      const uint64_t own = rank_of(tried, tried.spans[index]);
      const uint64_t other = rank_of(best_, best_.spans[index]);
      if (own != other) return own < other;
    }
    return false;
  }

  IJON_COLD_ bool attempt(const std::string& input) {
    const ijon_transcript* transcript = is_spent() || input == best_.bytes ? nullptr : run(input);
    if (transcript == nullptr) return false;
    const Case tried(*transcript);
    if (!tried.is_whole || !is_simpler(tried)) return false;
    best_ = tried;
    gains_++;
    return true;
  }

  // The end of `count` steps or elements in a row, from the span at `index` on. 0 if there are
  // none.
  [[nodiscard]] IJON_COLD_ size_t end_of_run(size_t index, size_t count) const {
    if (index >= best_.spans.size() || best_.spans[index].kind > IJON_SPAN_ELEMENT) return 0;
    const ijon_test_span first = best_.spans[index];
    size_t end = first.end;
    while (count > 1 && ++index < best_.spans.size()) {
      const ijon_test_span& span = best_.spans[index];
      if (span.depth > first.depth) continue;
      if (span.kind != first.kind || span.start != end) return 0;
      end = span.end;
      count--;
    }
    return count == 1 ? end : 0;
  }

  // `input` has the spans of the best case, at least up to the end of the run.
  [[nodiscard]] IJON_COLD_ std::string without(std::string input, size_t index, size_t end) const {
    input.erase(best_.spans[index].start, end - best_.spans[index].start);
    return input;
  }

  IJON_COLD_ bool drop(const std::string& input, size_t index, size_t count) {
    const size_t end = end_of_run(index, count);
    return end != 0 && attempt(without(input, index, end));
  }

  IJON_COLD_ void drop_items() {
    for (size_t count = best_.spans.size(); count > 0; count = count > 2 * short_run ? count / 2
                                                               : count > short_run   ? short_run
                                                                                     : count - 1) {
      for (size_t index = 0, resume = 0; index < best_.spans.size() && !is_spent(); index++) {
        if (best_.spans[index].start < resume) continue;
        while (drop(best_.bytes, index, count)) continue;
        if (count > short_run) resume = end_of_run(index, count);
      }
    }
  }

  [[nodiscard]] IJON_COLD_ std::string bytes_of(const ijon_test_span& span) const {
    return best_.bytes.substr(span.start, span.end - span.start);
  }

  [[nodiscard]] IJON_COLD_ bool are_equal(const ijon_test_span& one,
                                          const ijon_test_span& other) const {
    return one.kind == other.kind && one.end - one.start == other.end - other.start &&
           bytes_of(one) == bytes_of(other);
  }

  // The best input with `value` in the span at `index`, and perhaps in each later one that equals
  // it. A key that is put and then erased can only change in both places at once.
  [[nodiscard]] IJON_COLD_ std::string with_value(size_t index, const std::string& value,
                                                  bool with_equals) const {
    std::string input = best_.bytes;
    for (size_t other = with_equals ? best_.spans.size() : index + 1; other-- > index;) {
      const ijon_test_span& span = best_.spans[other];
      if (span.end <= input.size() && are_equal(span, best_.spans[index])) {
        input.replace(span.start, span.end - span.start, value);
      }
    }
    return input;
  }

  [[nodiscard]] IJON_COLD_ std::string with_number(size_t index, uint64_t number,
                                                   bool with_equals) const {
    const ijon_test_span& span = best_.spans[index];
    return with_value(index, {reinterpret_cast<const char*>(&number), span.end - span.start},
                      with_equals);
  }

  // A gain may change which spans there are, so each pass asks this before it uses an index again.
  [[nodiscard]] IJON_COLD_ bool is_still(size_t index, const ijon_test_span& span) const {
    return index < best_.spans.size() && best_.spans[index].kind == span.kind &&
           best_.spans[index].start == span.start && !is_spent();
  }

  IJON_COLD_ void lower_number(size_t index, bool with_equals) {
    const ijon_test_span span = best_.spans[index];
    const uint64_t number = number_in(best_, span);
    uint64_t direction = is_below(number, span) ? ~uint64_t{0} : 1;
    uint64_t enough = distance_of(number, span);
    if (direction != 1 && attempt(with_number(index, span.simplest + enough, with_equals))) {
      direction = 1;
    }
    // The first few distances are tried in turn, since a fault need not grow likelier with size.
    for (uint64_t least = 0; least < enough && is_still(index, span);) {
      const uint64_t middle = least < 4             ? least
                              : enough / 16 > least ? least * 4
                                                    : least + (enough - least) / 2;
      if (attempt(with_number(index, span.simplest + direction * middle, with_equals))) {
        enough = middle;
      } else {
        least = middle + 1;
      }
    }
    // Then powers of two and single bits, for a fault that depends on a length, a remainder or a
    // mask.
    for (uint64_t power = 4; power != 0 && power < enough && is_still(index, span); power <<= 1) {
      if (attempt(with_number(index, span.simplest + direction * power, with_equals)))
        enough = power;
    }
    for (uint64_t bit = uint64_t{1} << 63; bit != 0 && is_still(index, span); bit >>= 1) {
      if ((enough & bit) != 0 &&
          attempt(with_number(index, span.simplest + direction * (enough ^ bit), with_equals))) {
        enough ^= bit;
      }
    }
  }

  IJON_COLD_ bool put_real(size_t index, const ijon_test_span& span, double real,
                           bool with_equals) {
    if (!is_still(index, span)) return false;
    uint64_t word = 0;
    std::memcpy(&word, &real, sizeof real);
    if (span.end - span.start == sizeof(float)) {
      const auto narrow = static_cast<float>(real);
      std::memcpy(&word, &narrow, sizeof narrow);
    }
    return attempt(with_number(index, word, with_equals));
  }

  IJON_COLD_ void lower_real(size_t index, bool with_equals) {
    const ijon_test_span span = best_.spans[index];
    const double real = real_in(best_, span);
    double simplest = 0;
    std::memcpy(&simplest, &span.simplest, sizeof simplest);
    if (real == simplest && !__builtin_signbit(real)) return;
    for (const double simpler : {simplest, 1.0, -1.0, __builtin_fabs(real), __builtin_trunc(real),
                                 real / 1e16, real * 1e16, real / 10, real * 10}) {
      if (put_real(index, span, simpler, with_equals)) return;
    }
    for (int digits = 1; digits < 17 && rounded(real, digits, span) != real; digits++) {
      if (put_real(index, span, rounded(real, digits, span), with_equals)) return;
    }
    if (!(__builtin_fabs(real) < 1e15)) return;
    auto enough = static_cast<int64_t>(real);
    for (int64_t step = enough / 2; step != 0; step /= 2) {
      while (put_real(index, span, static_cast<double>(enough - step), with_equals)) enough -= step;
    }
  }

  IJON_COLD_ void lower_text(size_t index, bool with_equals) {
    const ijon_test_span span = best_.spans[index];
    const size_t size = span.end - span.start - 1;
    for (size_t count = size; count > 0; count = count > short_run ? count / 2 : count - 1) {
      for (size_t at = 0; is_still(index, span);) {
        std::string text = bytes_of(best_.spans[index]);
        if (at + count >= text.size()) break;
        if (!attempt(with_value(index, text.erase(at, count), with_equals))) {
          at += count > short_run ? count : 1;
        }
      }
    }
    // A letter changes everywhere at once, and then in one place, to one of the first few.
    for (size_t at = 0; is_still(index, span) && at + 1 < bytes_of(best_.spans[index]).size();
         at++) {
      const std::string text = bytes_of(best_.spans[index]);
      for (char letter = 'a'; letter <= 'c' && letter != text[at]; letter++) {
        std::string all = text, one = text;
        for (size_t other = at; other + 1 < text.size(); other++) {
          if (text[other] == text[at]) all[other] = letter;
        }
        one[at] = letter;
        if (attempt(with_value(index, all, with_equals))) break;
        if (one != all && attempt(with_value(index, one, with_equals))) break;
      }
    }
  }

  [[nodiscard]] IJON_COLD_ size_t count_equals(size_t index, size_t first, size_t end) const {
    size_t count = 0;
    for (; first < end; first++)
      count += are_equal(best_.spans[first], best_.spans[index]) ? 1U : 0U;
    return count;
  }

  IJON_COLD_ void lower_values(bool with_equals) {
    for (size_t index = 0; index < best_.spans.size() && !is_spent(); index++) {
      const uint32_t kind = best_.spans[index].kind;
      if (kind <= IJON_SPAN_ELEMENT || rank_of(best_, best_.spans[index]) == 0) continue;
      if (with_equals && count_equals(index, index + 1, best_.spans.size()) == 0) continue;
      if (kind == IJON_SPAN_TEXT) {
        lower_text(index, with_equals);
      } else if (kind == IJON_SPAN_REAL) {
        lower_real(index, with_equals);
      } else {
        lower_number(index, with_equals);
      }
    }
  }

  // A byte that says whether an optional has a value, or which type a variant holds, can only
  // become 0 if the value after it goes too. Spans do not tell where that ends, so each length is
  // tried.
  IJON_COLD_ void drop_contents() {
    if (best_.spans.size() > most_paired_spans) return;
    for (size_t index = 0; index < best_.spans.size(); index++) {
      const ijon_test_span span = best_.spans[index];
      if (span.kind != IJON_SPAN_UNSIGNED || span.end != span.start + 1 ||
          number_in(best_, span) == 0)
        continue;
      for (size_t size = 1; size <= most_content_bytes && span.end + size <= best_.bytes.size();
           size++) {
        if (attempt(with_number(index, 0, false).erase(span.end, size))) break;
      }
    }
  }

  // A push and a pop that lie apart can only go together.
  IJON_COLD_ void drop_pairs() {
    if (best_.spans.size() > most_paired_spans) return;
    for (size_t last = best_.spans.size(); last-- > 0;) {
      for (size_t first = 0; first < last && end_of_run(last, 1) != 0; first++) {
        if (best_.spans[first].end > best_.spans[last].start) continue;
        if (drop(without(best_.bytes, last, best_.spans[last].end), first, 1)) break;
      }
    }
  }

  // Drops items from `input`, which has the best case's spans, in any run up to that long.
  IJON_COLD_ bool drop_any(const std::string& input, size_t longest) {
    for (size_t index = 0; index < best_.spans.size() && !is_spent(); index++) {
      for (size_t count = 1; count <= longest; count++) {
        if (drop(input, index, count)) return true;
      }
    }
    return false;
  }

  // A smaller capacity is full after fewer steps, and a shorter list needs a smaller index.
  IJON_COLD_ void drop_and_lower() {
    for (size_t index = 0; index < best_.spans.size(); index++) {
      const ijon_test_span span = best_.spans[index];
      if (span.kind != IJON_SPAN_UNSIGNED && span.kind != IJON_SPAN_SIGNED) continue;
      if (span.depth > 0 && best_.spans.size() > most_paired_spans / 8) continue;
      while (is_still(index, span)) {
        const uint64_t number = number_in(best_, best_.spans[index]);
        if (number == span.simplest) break;
        const uint64_t lower = is_below(number, span) ? number + 1 : number - 1;
        if (!drop_any(with_number(index, lower, false), span.depth == 0 ? short_run : 1)) break;
      }
    }
  }

  // Two steps may do the work of one: one key can stand for two, and one amount for their sum.
  IJON_COLD_ void drop_and_merge() {
    if (best_.spans.size() > most_paired_spans / 4) return;
    for (size_t item = 0; item < best_.spans.size(); item++) {
      const size_t end = end_of_run(item, 1);
      for (size_t from = item + 1; from < best_.spans.size() && best_.spans[from].start < end;
           from++) {
        const ijon_test_span dropped = best_.spans[from];
        if (dropped.kind != IJON_SPAN_UNSIGNED && dropped.kind != IJON_SPAN_SIGNED) continue;
        const uint64_t number = number_in(best_, dropped);
        for (size_t to = 0; to < best_.spans.size() && number != 0; to++) {
          const ijon_test_span span = best_.spans[to];
          if (to == from || span.kind != dropped.kind || span.depth != dropped.depth) continue;
          const uint64_t own = number_in(best_, span);
          if (drop(with_number(to, own + number, false), item, 1)) return;
          if (own != number && drop(with_number(to, number, true), item, 1)) return;
        }
      }
    }
  }

  [[nodiscard]] IJON_COLD_ bool may_search(double start) const {
    return !is_spent() && (search_seconds_ == 0 || seconds_now() < start + search_seconds_);
  }

  // A long case may fail by a chain of accidents, from which nothing can be dropped. A new case, or
  // a new end for its start, often fails sooner. An attempt ends once it is too long to be a gain.
  IJON_COLD_ void search_anew() {
    if (best_.step_count > steps_at_vain_search_ - steps_at_vain_search_ / 4) return;
    const double start = seconds_now();
    for (const uint32_t spared = searches_left_ / 2;
         searches_left_ > spared && may_search(start);) {
      const size_t kept = --searches_left_ % 2 == 0 ? 0 : best_.bytes.size() / 4;
      if (attempt(with_order(best_.bytes.substr(0, kept), IJON_EDIT_EXTEND, searches_left_,
                             best_.step_count - 1)))
        return;
    }
    steps_at_vain_search_ = best_.step_count;
  }

  // The last resort is chance: drop a few items, and let the test change or add something.
  IJON_COLD_ void drop_and_regenerate() {
    const size_t before = gains_;
    const double start = seconds_now();
    for (uint32_t tries = 0; tries < regenerations && gains_ == before && may_search(start);
         tries++) {
      std::string input = best_.bytes;
      size_t index = best_.spans.size();
      for (uint32_t left = 1 + tries % 3; left > 0 && index > 0; left--) {
        random_ = random_ * 6364136223846793005U + 1442695040888963407U;
        size_t next = (random_ >> 33) % index;
        while (next > 0 && end_of_run(next, 1) == 0) next--;
        const size_t end = end_of_run(next, 1);
        if (end == 0 || (index < best_.spans.size() && end > best_.spans[index].start)) break;
        input = without(input, index = next, end);
      }
      if (input.size() == best_.bytes.size()) continue;
      const auto edit = static_cast<ijon_test_edit>(tries / 3 % IJON_EDIT_COUNT);
      attempt(with_order(input, edit, static_cast<uint32_t>(random_ >> 32), best_.step_count));
    }
  }

  Case best_;
  size_t gains_ = 0;
  uint64_t random_ = 1;
  double search_seconds_ = 0;
  uint32_t searches_left_ = 0;
  size_t steps_at_vain_search_ = 0;
};

}  // namespace ijon::testing

#endif
