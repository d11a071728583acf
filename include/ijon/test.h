// ijon/test.h: typed tests. State the operations, and get back a failing example that can be read.
//
//     IJON_TEST(decodes_what_it_encodes, std::string text, std::vector<int> sizes) {
//       IJON_CHECK(decode(encode(text, sizes)) == text);
//     }
//
//     IJON_TEST(cache_matches_a_map) {
//       Cache cache(ijon::draw<int>("capacity", 1, 64));
//       std::map<int, int> model;
//       ijon::steps(ijon::step("put", [&](int key, int n) { cache.put(key, model[key] = n); }),
//                   ijon::step("erase", [&](int key) { cache.erase(key), model.erase(key); }),
//                   ijon::invariant([&] { IJON_CHECK(cache.size() <= model.size()); }));
//     }
//
// It needs C++17, gcc or clang, and Linux, and has nothing to link. `ijond -- ./tests` fuzzes each
// test. `./tests DIR` replays the folder's examples, and then tries random cases.
//
//     IJON_TEST(name, parameters...)     a test, whose parameters are drawn
//     IJON_CHECK(condition)              fails the test, and shows both sides of a comparison
//     ijon::draw<T>(name[, least, most]) a value; the bounds are on a number or on a size
//     ijon::choose(name, {a, b, c})      one of a list or of a container
//     ijon::in<least, most>              an integer with bounds, as a parameter or a member
//     ijon::sized<T, least, most>        the same for the size of a string or a container
//     ijon::steps(parts...)              runs any sequence of the steps
//     ijon::step(name, f).when(ready)    a step, with an optional precondition
//     ijon::invariant(f)                 runs before the first step and after each
//     ijon::earlier<T>, ijon::taken<T>   a parameter: what a step returned; `taken` uses it up
//     ijon::maker<T>                     specialise it with a static `make` to add a type
//     ijon::run_tests([folder])          for a program that has its own `main`
//
// In ijon's repository, `./dev header` assembles this file from include/parts/typed/. Edit it
// there.
//
// Copyright (c) The ijon authors. SPDX-License-Identifier: MIT
#ifndef IJON_TEST_H
#define IJON_TEST_H

#if !defined(__cplusplus) || __cplusplus < 201703L
#error "ijon/test.h needs C++17 or later"
#endif

#if __INCLUDE_LEVEL__ > 0 && !defined(IJON_SHOW_WARNINGS)
#pragma GCC system_header
#endif

// A copy of this file works without ijon.h too, but not under ijond.
#if __has_include(<ijon.h>)
#include <ijon.h>
#endif

#include <dirent.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iosfwd>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

// The branches of this file are not the test's, so they stay out of its coverage.
#if defined(__clang__)
#define IJON_UNCOVERED_ __attribute__((no_sanitize("coverage")))
#elif __GNUC__ >= 12
#define IJON_UNCOVERED_ __attribute__((no_sanitize_coverage))
#else
#define IJON_UNCOVERED_
#endif

// For what a test's own code calls. If it were inlined there, it would be covered after all.
#define IJON_ENTRY_ IJON_UNCOVERED_ __attribute__((noinline))

// For code that no ordinary run reaches. Optimising it would only make tests slow to compile.
#ifdef __clang__
#define IJON_COLD_ IJON_UNCOVERED_ __attribute__((noinline, optnone))
#else
#define IJON_COLD_ IJON_UNCOVERED_ __attribute__((cold, optimize("O0")))
#endif

/* ---- Layout ------------------------------------------------------------------------------------
 * What a typed test shares with whoever runs it. Under ijond it follows ijon_log in the segment. It
 * is C, since the shim lays out the segment too.
 *
 * Any bytes are an input, and those past its end read as zeros:
 *
 *   number    its bytes, the lowest first; one that is out of range is folded into it
 *   text      its bytes, and IJON_TEXT_END; IJON_TEXT_ESCAPE goes before either of those two
 *   list      a 1 before each element, and a 0 at the end
 *   steps     each is its index and its arguments; IJON_STEPS_END, or the input's end, ends them
 *
 * An input may also be the text of an example, or end in an ijon_test_order. */
#ifndef IJON_TEST_LAYOUT_H
#define IJON_TEST_LAYOUT_H

#include <stdint.h>

/* Names the one test that a program is to run. */
#define IJON_TEST_VARIABLE "IJON_TEST"

#define IJON_TEST_ORDER_MAGIC 0xd1c9a7e3b58f92c4U

enum {
  IJON_TEXT_END = 0xf8,
  IJON_TEXT_ESCAPE = 0xf9,
  IJON_STEPS_END = 0xff,
  IJON_MOST_STEP_NAMES = 255,
  IJON_MOST_TEST_SPANS = 1 << 15,
  IJON_TEST_MESSAGE_BYTES = 512,
  IJON_TEST_LIST_BYTES = 1 << 15,
  IJON_TRANSCRIPT_BYTES = 1 << 19
};

enum ijon_test_edit {
  IJON_EDIT_EXTEND, /* keep some or all of the input, and generate the rest */
  IJON_EDIT_INSERT, /* generate steps or elements somewhere in it */
  IJON_EDIT_REDRAW, /* change a few of its values */
  IJON_EDIT_COUNT
};

/* Has the test edit the bytes before it while it draws from them. Only the test knows the type and
 * the range of the next value, and which steps there are. */
struct ijon_test_order {
  uint32_t seed;
  uint32_t edit;
  uint64_t magic;
};

enum ijon_span_kind {
  IJON_SPAN_STEP,
  IJON_SPAN_ELEMENT,
  IJON_SPAN_UNSIGNED,
  IJON_SPAN_SIGNED,
  IJON_SPAN_REAL,
  IJON_SPAN_TEXT
};

/* The stretch of ijon_transcript.bytes that a step or a draw took. One that a fault has cut short
 * ends past the last byte. */
struct ijon_test_span {
  uint32_t start;
  uint32_t end;
  uint32_t kind;
  uint32_t depth;    /* the number of steps and elements that it lies in */
  uint64_t simplest; /* of a number's range; for a real, the bits of a double */
};

/* What a run has drawn. It is written as the run goes, so it outlasts a crash. */
struct ijon_transcript {
  uint32_t byte_count;
  uint32_t span_count;
  uint32_t text_size;
  uint32_t is_cut;                      /* there was no room for all of it */
  char check[IJON_TEST_MESSAGE_BYTES];  /* the place of the IJON_CHECK that failed */
  char misfit[IJON_TEST_MESSAGE_BYTES]; /* why an example does not fit, as "LINE: reason" */
  uint8_t bytes[IJON_TRANSCRIPT_BYTES]; /* an input for the same run, with no order in it */
  char text[IJON_TRANSCRIPT_BYTES];     /* the lines of the example */
  struct ijon_test_span spans[IJON_MOST_TEST_SPANS];
};

struct ijon_step_count {
  char name[64];
  uint64_t ran;
  uint64_t refused;
};

struct ijon_tests {
  uint32_t is_present;       /* the program has started its typed tests */
  uint32_t wants_transcript; /* from whoever runs them */
  uint32_t has_finished;     /* a child of the plain runner has come to its end */
  uint32_t step_count;
  struct ijon_step_count steps[IJON_MOST_STEP_NAMES];
  /* A line for each test that the command line chooses, and for each path of examples in it. */
  char names[IJON_TEST_LIST_BYTES];
  char example_paths[IJON_TEST_LIST_BYTES];
  struct ijon_transcript transcript;
};

#endif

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

// ---- Spelling -----------------------------------------------------------------------------------
// How plain values are written in an example. The result is printable ASCII whatever the value is.
namespace ijon::testing {

IJON_COLD_ inline std::string spell_number(uint64_t number, bool is_signed) {
  char text[24];
  std::snprintf(text, sizeof text, is_signed ? "%lld" : "%llu",
                static_cast<unsigned long long>(number));
  return text;
}

// An example must mean the same whichever locale the program has set.
class PlainLocale {
 public:
  IJON_COLD_ PlainLocale()
      : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), own_(uselocale(plain_)) {}
  PlainLocale(const PlainLocale&) = delete;
  IJON_COLD_ ~PlainLocale() {
    uselocale(own_);
    freelocale(plain_);
  }

 private:
  locale_t plain_;
  locale_t own_;
};

IJON_COLD_ inline double parse_real(const char* text, char** end, bool is_narrow) {
  const PlainLocale locale;
  return is_narrow ? static_cast<double>(std::strtof(text, end)) : std::strtod(text, end);
}

// The fewest digits that read back exactly.
IJON_COLD_ inline std::string spell_real(double real, bool is_narrow) {
  const PlainLocale locale;
  char text[40];
  for (int digits = 6; digits <= 17; digits++) {
    std::snprintf(text, sizeof text, "%.*g", digits, real);
    if (parse_real(text, nullptr, is_narrow) == real) break;
  }
  return text;
}

// Pairs of a character and the letter that stands for it after a backslash.
constexpr char escapes[] = "\nn\rr\tt\\\\\"\"''";

IJON_COLD_ inline std::string spell_text(const char* text, size_t size, char quote = '"') {
  std::string spelt(1, quote);
  for (size_t at = 0; at < size; at++) {
    const char letter = text[at];
    char word[8] = {letter};
    if (letter < ' ' || letter > '~') {
      std::snprintf(word, sizeof word, "\\x%02x", static_cast<unsigned char>(letter));
    }
    for (const char* pair = escapes; *pair != 0; pair += 2) {
      if (letter == pair[0] && (letter == quote || (letter != '"' && letter != '\''))) {
        std::snprintf(word, sizeof word, "\\%c", pair[1]);
      }
    }
    spelt += word;
  }
  spelt += quote;
  return spelt;
}

IJON_UNCOVERED_ inline bool is_name_letter(char letter) {
  return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
         (letter >= '0' && letter <= '9') || letter == '_';
}

// The name of a step or a draw, as one word.
IJON_COLD_ inline std::string spell_name(std::string name) {
  for (char& letter : name) letter = is_name_letter(letter) ? letter : '_';
  if (name.empty()) name += '_';
  return name;
}

// For a mistake in how a test uses this header.
[[noreturn]] IJON_COLD_ inline void refuse_use(const char* name, const char* reason) {
  std::fflush(stdout);
  std::fprintf(stderr, "ijon: \"%s\" %s\n", name, reason);
  std::abort();
}

}  // namespace ijon::testing

// ---- Reading an example -------------------------------------------------------------------------
//
//     # A comment.
//     test cache_matches_a_map
//     capacity = 1
//     v1 = put(3, "a")
//
// The test asks for each value as it draws it. The first thing that does not fit is remembered, and
// from then on the text seems to be at its end.
namespace ijon::testing {

class ExampleReader {
 public:
  // Whether the input begins as an example does. This is asked of every input, so most must be
  // dismissed by their first byte.
  IJON_UNCOVERED_ bool open(const char* text, size_t size, ijon_transcript& transcript) {
    if (size < 6) return false;
    misfit_ = transcript.misfit;
    const char first = text[0];
    return (first == 't' || first == '#' || first == '\xef' || first == ' ' || first == '\t' ||
            first == '\n' || first == '\r') &&
           find_title(text, size);
  }

  [[nodiscard]] IJON_UNCOVERED_ bool fits() const { return misfit_[0] == 0; }
  [[nodiscard]] IJON_COLD_ unsigned line() const { return line_; }

  IJON_COLD_ void reject(const std::string& reason) {
    if (fits()) std::snprintf(misfit_, IJON_TEST_MESSAGE_BYTES, "%u: %s", line_, reason.c_str());
    at_ = end_;
  }

  IJON_COLD_ void reject_unexpected(const std::string& wanted) {
    skip_blanks();
    size_t size = 0;
    while (size < 24 && !is_line_end(at_ + size)) size++;
    reject("expected " + wanted + ", but found " +
           (size > 0      ? spell_text(at_, size)
            : at_ == end_ ? "the file's end"
                          : "the line's end"));
  }

  IJON_COLD_ bool sees(char mark) {
    skip_blanks();
    return at_ < end_ && *at_ == mark;
  }

  // Takes the text if it is next, and no letter of a longer word follows.
  IJON_COLD_ bool take(const std::string& text) {
    skip_blanks();
    const size_t size = text.size(), left = static_cast<size_t>(end_ - at_);
    if (size == 0 || size > left || text.compare(0, size, at_, size) != 0) return false;
    if (size < left && is_name_letter(text.back()) &&
        (is_name_letter(at_[size]) || at_[size] == '.')) {
      return false;
    }
    at_ += size;
    return true;
  }

  IJON_COLD_ void expect(const std::string& text) {
    if (!take(text)) reject_unexpected('"' + text + '"');
  }

  IJON_COLD_ std::string word() {
    skip_blanks();
    const char* const start = at_;
    while (at_ < end_ && is_name_letter(*at_)) at_++;
    return {start, static_cast<size_t>(at_ - start)};
  }

  IJON_COLD_ bool sees_line_end() { return sees('#') || is_line_end(at_); }

  // Goes to the next line that has something in it.
  IJON_COLD_ void end_line() {
    if (!sees_line_end()) reject_unexpected("the line's end");
    skip_empty_lines();
  }

  [[nodiscard]] IJON_COLD_ bool is_at_end() const { return at_ == end_; }

  // Whether only closing brackets are left.
  [[nodiscard]] IJON_COLD_ bool has_no_more_values() const {
    ExampleReader ahead = *this;
    while (ahead.take(")") || ahead.take("}")) continue;
    ahead.skip_empty_lines();
    return ahead.is_at_end();
  }

  [[nodiscard]] IJON_COLD_ bool sees_step() const {
    ExampleReader ahead = *this;
    if (ahead.word().empty()) return false;
    return ahead.sees('(') || (ahead.take("=") && !ahead.word().empty() && ahead.sees('('));
  }

  // Leaves a step that did not run, with any values that it would have drawn.
  IJON_COLD_ void skip_line() {
    while (!is_line_end(at_)) at_++;
    skip_empty_lines();
  }

  // Decimal, or hexadecimal after 0x. The bounds are signed numbers if `is_signed`.
  IJON_COLD_ uint64_t number(uint64_t least, uint64_t most, bool is_signed) {
    const char* const start = at_;
    const bool has_minus = take("-");
    const std::string digits = word();
    const bool is_hexadecimal = digits.size() > 2 && (digits[1] == 'x' || digits[1] == 'X');
    char* end = nullptr;
    errno = 0;
    const uint64_t size = std::strtoull(digits.c_str(), &end, is_hexadecimal ? 16 : 10);
    const uint64_t number = has_minus ? 0 - size : size;
    const bool is_negative = is_signed && number >> 63 != 0;
    if (!digits.empty() && *end == 0 && errno == 0 && is_negative == (has_minus && size != 0) &&
        number - least <= most - least) {
      return number;
    }
    at_ = start;
    reject_unexpected("a number from " + spell_number(least, is_signed) + " to " +
                      spell_number(most, is_signed));
    return least;
  }

  IJON_COLD_ double real(bool is_narrow) {
    skip_blanks();
    std::string digits;
    while (at_ < end_ && (is_name_letter(*at_) || *at_ == '.' || *at_ == '-' || *at_ == '+')) {
      digits += *at_++;
    }
    char* end = nullptr;
    const double real = parse_real(digits.c_str(), &end, is_narrow);
    if (!digits.empty() && *end == 0) return real;
    at_ -= digits.size();
    reject_unexpected("a number");
    return 0;
  }

  IJON_COLD_ std::string text(char quote) {
    std::string text;
    if (!sees(quote))
      reject_unexpected(quote == '"' ? "a text in quotes" : "a character in quotes");
    for (at_ += fits() ? 1 : 0; !is_line_end(at_) && *at_ != quote;) {
      const char letter = *at_++;
      text += letter == '\\' ? escaped() : letter;
    }
    expect({quote});
    return text;
  }

 private:
  IJON_ENTRY_ bool find_title(const char* text, size_t size) {
    at_ = text, end_ = text + size, line_ = 1, misfit_[0] = 0;
    if (text[0] == '\xef' && text[1] == '\xbb' && text[2] == '\xbf') at_ += 3;
    skip_empty_lines();
    for (const char* letter = "test"; *letter != 0; letter++) {
      if (at_ == end_ || *at_++ != *letter) return false;
    }
    return at_ < end_ && (*at_ == ' ' || *at_ == '\t');
  }

  IJON_COLD_ char escaped() {
    if (end_ - at_ >= 3 && *at_ == 'x') {
      const char digits[] = {at_[1], at_[2], 0};
      if (std::strspn(digits, "0123456789abcdefABCDEF") == 2) {
        at_ += 3;
        return static_cast<char>(std::strtol(digits, nullptr, 16));
      }
    }
    for (const char* pair = escapes; *pair != 0 && at_ < end_; pair += 2) {
      if (*at_ != pair[1]) continue;
      at_++;
      return pair[0];
    }
    reject_unexpected("n, r, t, a quote, a backslash, or x and two digits after the backslash");
    return 0;
  }

  [[nodiscard]] IJON_UNCOVERED_ bool is_line_end(const char* at) const {
    return at == end_ || *at == '\n' || *at == '\r';
  }

  IJON_UNCOVERED_ void skip_blanks() {
    while (at_ < end_ && (*at_ == ' ' || *at_ == '\t')) at_++;
  }

  IJON_UNCOVERED_ void skip_empty_lines() {
    for (skip_blanks(); at_ < end_ && (*at_ == '#' || is_line_end(at_)); skip_blanks()) {
      while (!is_line_end(at_)) at_++;
      if (end_ - at_ >= 2 && at_[0] == '\r' && at_[1] == '\n') at_++;
      if (at_ < end_ && ++at_ < end_) line_++;
    }
  }

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  unsigned line_ = 0;
  char* misfit_ = nullptr;
};

}  // namespace ijon::testing

// ---- Writing the transcript ---------------------------------------------------------------------
// The run may crash at any moment, so the text is always complete: brackets that are open are
// closed for now, and written over by whatever comes next.
namespace ijon::testing {

// No value nests deeper than this, which also ends the drawing of a recursive type.
constexpr unsigned most_depth = 48;

class Transcriber {
 public:
  // Enough to take back a step that did not run.
  struct Mark {
    uint32_t byte_count, span_count, text_size;
  };

  IJON_COLD_ void start(ijon_transcript& transcript) {
    *this = Transcriber();
    to_ = &transcript;
    to_->byte_count = to_->span_count = to_->text_size = to_->is_cut = 0;
    to_->check[0] = to_->misfit[0] = 0;
  }

  [[nodiscard]] IJON_COLD_ Mark mark() const {
    return {to_->byte_count, to_->span_count, written_};
  }

  IJON_COLD_ void go_back(Mark mark) {
    to_->byte_count = mark.byte_count;
    to_->span_count = mark.span_count;
    to_->text_size = written_ = mark.text_size;
  }

  IJON_COLD_ void write(const std::string& text) {
    if (text.size() + most_brackets + 1 > IJON_TRANSCRIPT_BYTES - written_) {
      to_->is_cut = 1;
      return;
    }
    std::memcpy(to_->text + written_, text.data(), text.size());
    uint32_t end = written_ += static_cast<uint32_t>(text.size());
    for (unsigned index = bracket_count_; index-- > 0;) to_->text[end++] = brackets_[index];
    if (end > 0 && to_->text[end - 1] != '\n') to_->text[end++] = '\n';
    to_->text_size = end;
  }

  IJON_COLD_ void open_bracket(char opening, char closing) {
    if (bracket_count_ < most_brackets) {
      brackets_[bracket_count_++] = closing;
    } else {
      to_->is_cut = 1;
    }
    write({opening});
  }

  IJON_COLD_ void close_bracket() {
    if (bracket_count_ > 0) write({brackets_[--bracket_count_]});
  }

  IJON_COLD_ void put(uint64_t word, unsigned size) {
    // The end of the steps is written only if something follows, so that more can be appended.
    if (std::exchange(owes_steps_end_, false)) put(IJON_STEPS_END, 1);
    if (size > IJON_TRANSCRIPT_BYTES - to_->byte_count) {
      to_->is_cut = 1;
      return;
    }
    std::memcpy(to_->bytes + to_->byte_count, &word, size);
    to_->byte_count += size;
  }

  IJON_COLD_ void end_steps() {
    put(0, 0);
    owes_steps_end_ = true;
  }

  IJON_COLD_ void open_span(ijon_span_kind kind, uint64_t simplest = 0) {
    put(0, 0);
    if (to_->span_count == IJON_MOST_TEST_SPANS) to_->is_cut = 1;
    if (to_->is_cut != 0) return;
    to_->spans[to_->span_count] = {to_->byte_count, ~uint32_t{0}, kind, depth_, simplest};
    open_spans_[depth_++] = to_->span_count++;
  }

  IJON_COLD_ void close_span() {
    if (to_->is_cut == 0) to_->spans[open_spans_[--depth_]].end = to_->byte_count;
  }

  IJON_COLD_ void put_value(ijon_span_kind kind, uint64_t word, unsigned size, uint64_t simplest) {
    open_span(kind, simplest);
    put(word, size);
    close_span();
  }

  IJON_COLD_ void put_text(const char* text, size_t size) {
    open_span(IJON_SPAN_TEXT);
    for (size_t at = 0; at < size; at++) {
      const auto byte = static_cast<uint8_t>(text[at]);
      if (byte == IJON_TEXT_END || byte == IJON_TEXT_ESCAPE) put(IJON_TEXT_ESCAPE, 1);
      put(byte, 1);
    }
    put(IJON_TEXT_END, 1);
    close_span();
  }

 private:
  static constexpr unsigned most_brackets = 2 * most_depth;

  ijon_transcript* to_ = nullptr;
  uint32_t written_ = 0;
  uint32_t depth_ = 0;
  uint32_t open_spans_[most_brackets] = {};
  unsigned bracket_count_ = 0;
  char brackets_[most_brackets] = {};
  bool owes_steps_end_ = false;
};

}  // namespace ijon::testing

// ---- Generating values --------------------------------------------------------------------------
// Uniform values would never name one key twice, and a uniform mix of steps would never fill a
// container. So each run first draws its own biases: how small its numbers are, how often it uses a
// value again, and which steps it favours or leaves out.
namespace ijon::testing {

// The bounds are signed numbers if `is_signed`. `size` is the bytes that one takes in an input.
struct Range {
  uint64_t least, most;
  unsigned size;
  bool is_signed;

  [[nodiscard]] IJON_UNCOVERED_ bool has(uint64_t number) const {
    return number - least <= most - least;
  }

  [[nodiscard]] IJON_UNCOVERED_ uint64_t simplest() const {
    return has(0) ? 0 : is_signed && most >> 63 != 0 ? most : least;
  }

  [[nodiscard]] IJON_UNCOVERED_ uint64_t fold(uint64_t number) const {
    if (has(number)) return number;
    return number == 0 ? simplest() : least + number % (most - least + 1);
  }
};

// A text that is being drawn. Its memory is kept from run to run.
struct Letters {
  char* data = nullptr;
  size_t size = 0, capacity = 0;

  IJON_UNCOVERED_ void add(char letter) {
    if (size == capacity) grow();
    data[size++] = letter;
  }

  IJON_ENTRY_ void grow() {
    data = static_cast<char*>(std::realloc(data, capacity = 2 * capacity + 4096));
    if (data == nullptr) std::abort();
  }
};

class Generator {
 public:
  IJON_ENTRY_ void start(uint32_t seed) {
    state_ = seed;
    small_ = uint64_t{2} << below(one_in(4) ? 12 : 6);
    reuse_odds_ = below(12);
    wild_odds_ = one_in(2) ? 0 : 1U << below(5);
    counting_odds_ = one_in(4) ? 4 + below(13) : 0;
    has_negatives_ = one_in(4);
    spreads_ = one_in(2);
    counter_ = one_in(2) ? 0 : below(1000);
    stride_ = one_in(2) ? 1 : one_in(2) ? ~uint64_t{0} : uint64_t{1} << below(9);
    mean_length_ = 1U << below(one_in(4) ? 9 : 4);
    alphabet_ = next();
    phase_length_ = 4U << below(8);
    phase_ = next();
    elements_left_ = most_elements;
    number_count_ = text_count_ = 0;
  }

  IJON_UNCOVERED_ uint64_t next() { return mix(state_ += 0x9e3779b97f4a7c15U); }
  IJON_ENTRY_ uint32_t below(uint64_t bound) {
    return static_cast<uint32_t>((next() >> 32) * bound >> 32);
  }
  IJON_UNCOVERED_ bool one_in(uint64_t count) { return below(count) == 0; }

  // From 1 to 2 to the power of `bits`. Each doubling is as likely as the last.
  IJON_UNCOVERED_ uint32_t count(unsigned bits) {
    return 1 + below(uint64_t{1} << below(bits + 1));
  }

  IJON_UNCOVERED_ void remember(uint64_t number) {
    numbers_[number_count_++ % remembered] = number;
  }

  IJON_ENTRY_ uint64_t number(const Range& range) {
    const uint64_t width = range.most - range.least;
    if (width < 3) return range.least + below(width + 1);
    if (number_count_ > 0 && below(16) < reuse_odds_) {
      const uint64_t known = numbers_[recent(number_count_)];
      if (range.has(known)) return one_in(8) ? near(known, range) : known;
    }
    if (below(16) < counting_odds_) return range.fold(counter_ += stride_);
    if (below(16) < wild_odds_) return wild(range);
    if (width < 4096 && spreads_) return one_in(8) ? range.most : range.least + below(width + 1);
    const uint64_t distance = below(small_), simplest = range.simplest();
    const bool goes_down = simplest == range.most || (has_negatives_ && one_in(2));
    return range.fold(goes_down && range.has(simplest - distance) ? simplest - distance
                                                                  : simplest + distance);
  }

  IJON_ENTRY_ uint64_t near(uint64_t number, const Range& range) {
    const uint64_t distance = one_in(2) ? 1 : count(4);
    const uint64_t moved = one_in(2) ? number + distance : number - distance;
    return range.has(moved) ? moved : number;
  }

  // Any bits at all, or a number that people would write. The caller folds it into its range.
  IJON_ENTRY_ double real() {
    if (below(16) < wild_odds_) {
      using Limits = std::numeric_limits<double>;
      static constexpr double edges[] = {-0.0,
                                         Limits::infinity(),
                                         -Limits::infinity(),
                                         Limits::quiet_NaN(),
                                         Limits::max(),
                                         Limits::lowest(),
                                         Limits::min(),
                                         Limits::denorm_min(),
                                         Limits::epsilon(),
                                         9007199254740992.0,
                                         3.4028234663852886e38,
                                         1e-30,
                                         1e30};
      if (one_in(2)) return edges[below(sizeof edges / sizeof *edges)];
      const uint64_t word = next();
      double real = 0;
      __builtin_memcpy(&real, &word, sizeof real);
      return real;
    }
    const uint64_t whole = number({uint64_t{1} << 63, ~uint64_t{0} >> 1, 8, true});
    remember(whole);
    static constexpr double divisors[] = {1, 1, 1, 2, 4, 10, 100, 3};
    return static_cast<double>(static_cast<int64_t>(whole)) / divisors[below(8)];
  }

  IJON_ENTRY_ void remember(const Letters& text) {
    if (text.size > sizeof texts_[0].letters) return;
    Text& known = texts_[text_count_++ % remembered];
    known.size = text.size;
    if (text.size > 0) __builtin_memcpy(known.letters, text.data, text.size);
  }

  // Adds to the text.
  IJON_ENTRY_ void text(Letters& text) {
    if (text_count_ > 0 && below(16) < reuse_odds_ + 2) {
      const Text& known = texts_[recent(text_count_)];
      const size_t size = one_in(8) ? below(known.size + 1) : known.size;
      for (size_t at = 0; at < size; at++) text.add(known.letters[at]);
      if (!one_in(4)) return;
    }
    const bool has_runs = (alphabet_ >> 8 & 3) == 0;
    while (has_more(0)) {
      if (has_runs && text.size > 0 && one_in(2)) {
        const size_t distance = one_in(2) ? 1 : 1 + below(text.size);
        for (uint32_t left = count(mean_length_ > 2 ? 9 : 3); left > 0 && spend(); left--) {
          text.add(text.data[text.size - distance]);
        }
      } else {
        text.add(letter());
      }
    }
  }

  IJON_ENTRY_ char letter() {
    static constexpr char marks[] = "\0\n\r\t \"'\\/.,:;=%&+-_*?#<>[]{}()019\x7f\x80\xff";
    const uint64_t kind = one_in(32) && wild_odds_ > 0 ? below(8) : alphabet_ & 7;
    if (kind < 2) return static_cast<char>('a' + below(small_ < 26 ? small_ : 26));
    if (kind == 2) return static_cast<char>(' ' + below(95));
    if (kind == 3) return static_cast<char>(next());
    if (kind == 4) return static_cast<char>(mix(alphabet_ + below(small_)));
    if (kind == 5) return static_cast<char>(number({0, 255, 1, false}));
    return one_in(3) ? static_cast<char>('a' + below(2))
                     : marks[mix(alphabet_ + below(small_)) % (sizeof marks - 1)];
  }

  // Whether a list gets another element. Inner lists are shorter, or trees would have no end.
  IJON_UNCOVERED_ bool has_more(unsigned depth) {
    return (depth > 2 ? one_in(depth - 1) : !one_in((mean_length_ >> 2 * depth) + 2)) && spend();
  }

  // The weights change now and then, so that a container may be filled and then drained.
  IJON_ENTRY_ unsigned step(unsigned count) {
    static constexpr uint8_t weights[] = {0, 1, 1, 2, 4, 4, 16, 32};
    if (one_in(phase_length_)) phase_ = next();
    elements_left_ += elements_for_a_step;
    unsigned total = 0;
    for (unsigned index = 0; index < count; index++) total += weights[phase_ >> index % 21 * 3 & 7];
    if (total == 0) return below(count);
    unsigned index = 0;
    for (unsigned left = below(total), weight = 0;
         left >= (weight = weights[phase_ >> index % 21 * 3 & 7]); index++) {
      left -= weight;
    }
    return index;
  }

 private:
  static constexpr uint32_t remembered = 64;
  // These bound the elements and letters of one run.
  static constexpr uint32_t most_elements = 2048, elements_for_a_step = 8;

  struct Text {
    size_t size;
    char letters[120];
  };

  IJON_UNCOVERED_ static uint64_t mix(uint64_t word) {
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    word = (word ^ word >> 32) * 0xd6e8feb86659fd93U;
    return word ^ word >> 32;
  }

  IJON_UNCOVERED_ bool spend() { return elements_left_ > 0 && elements_left_-- > 0; }

  IJON_UNCOVERED_ uint32_t recent(uint32_t total) {
    const uint32_t reach = one_in(3) ? 3 : remembered;
    return (total - 1 - below(total < reach ? total : reach)) % remembered;
  }

  IJON_UNCOVERED_ uint64_t wild(const Range& range) {
    const unsigned bits = 8 * range.size;
    uint64_t number = 0;
    switch (below(6)) {
      case 0: number = range.least; break;
      case 1: number = range.most; break;
      case 2: number = uint64_t{1} << below(bits); break;
      case 3:
        for (number = 10; !one_in(4) && range.has(number * 10);) number *= 10;
        break;
      case 4: number = next() >> (63 - below(bits)); break;
      default: return range.fold(next());
    }
    number = range.fold(range.is_signed && one_in(4) ? 0 - number : number);
    return one_in(2) ? near(number, range) : number;
  }

  uint64_t state_ = 0;
  uint64_t small_ = 0;                                           // most numbers are below this
  uint32_t reuse_odds_ = 0, wild_odds_ = 0, counting_odds_ = 0;  // in sixteenths
  bool has_negatives_ = false;
  bool spreads_ = false;  // a narrow range is used evenly
  uint64_t counter_ = 0, stride_ = 0;
  uint32_t mean_length_ = 0;
  uint64_t alphabet_ = 0;
  uint64_t phase_ = 0;  // three bits for the weight of each step
  uint32_t phase_length_ = 0;
  uint32_t elements_left_ = 0;
  uint32_t number_count_ = 0, text_count_ = 0;
  uint64_t numbers_[remembered] = {};
  Text texts_[remembered] = {};
};

}  // namespace ijon::testing

// ---- The source of values -----------------------------------------------------------------------
// Every value comes through here. It is taken from the input's bytes, from an example's text or
// from the generator, and goes into the transcript if one is wanted. So a type says only once what
// it is made of, and needs no printer, parser, mutator or shrinker.
extern "C" __attribute__((weak, visibility("default"))) void ijon_shim_note_record(uint32_t start,
                                                                                   uint32_t end);

namespace ijon::testing {

// Writes an option of a choice, or gives nothing if it cannot be written.
using SpellOption = std::string (*)(const void* options, size_t index);

struct StepName {
  const char* name;
  bool is_kept;  // what it returns may be taken by a later step
  ijon_step_count* count;
};

class Source {
 public:
  ijon_tests* shared = nullptr;
  bool is_running = false;
  // There is nobody else to show the example when a check fails.
  bool shows_example = false;
  const char* example_file = "example";  // for messages

  IJON_UNCOVERED_ void start(const char* test, const uint8_t* input, size_t size) {
    start_ = at_ = input, end_ = input + size;
    depth_ = inserting_depth_ = label_count_ = noted_end_ = 0;
    steps_left_ = no_limit;
    is_running = true;
    is_ordered_ = is_in_steps_ = has_had_steps_ = false;
    is_transcribed_ = shared->wants_transcript != 0;
    if (is_transcribed_) transcriber_.start(shared->transcript);
    ijon_test_order order;
    if (size >= sizeof order) {
      __builtin_memcpy(&order, end_ - sizeof order, sizeof order);
      if (order.magic == IJON_TEST_ORDER_MAGIC) follow(order);
    }
    has_title_ = is_example_ = !is_ordered_ && reader_.open(reinterpret_cast<const char*>(input),
                                                            size, shared->transcript);
    has_text_ = is_example_ || is_transcribed_;
    if (has_text_) start_text(test);
  }

  // Returns false if the input is an example that does not fit the test.
  IJON_UNCOVERED_ bool finish() {
    if (is_example_) finish_example();
    is_running = false;
    return fits();
  }

  [[nodiscard]] IJON_UNCOVERED_ bool fits() const { return !has_title_ || reader_.fits(); }

  // ---- Names and brackets ----

  // A failing run may not have come to all of its draws. So an example may end before one that is
  // optional, which then gets its simplest value.
  IJON_ENTRY_ void open_name(const char* name, bool is_optional) {
    if (!is_running) refuse_use(name, "is drawn outside an IJON_TEST");
    if (has_text_) pass_name(name, is_optional);
  }

  IJON_ENTRY_ void close_name() {
    if (has_text_ && depth_ == 0) pass_line_end();
  }

  IJON_ENTRY_ void open() {
    depth_++;
    if (has_text_) pass_opening('{', '}');
  }

  IJON_ENTRY_ void close() {
    depth_--;
    if (has_text_) pass_closing('}');
  }

  // ---- Values ----

  IJON_ENTRY_ uint64_t number(const Range& range, bool is_letter = false) {
    const uint64_t number =
        is_example_ ? read_number(range, is_letter) : next_number(range, is_letter);
    if (is_transcribed_) write_number(number, range, is_letter);
    return number;
  }

  // With no bounds, which are then infinite, it may also be infinite or NaN.
  IJON_ENTRY_ double real(double least, double most, bool is_narrow) {
    double real = 0;
    if (is_example_) {
      real = read_real(least, most, is_narrow);
    } else {
      const unsigned size = is_narrow ? sizeof(float) : sizeof(double);
      const bool is_generated = generates(size);
      if (!is_generated) real = real_of(take(size), is_narrow);
      if (is_generated || redraws()) real = generate_real(least, most, is_narrow);
    }
    real = fold_real(real, least, most, is_narrow);
    if (is_transcribed_) write_real(real, fold_real(0, least, most, is_narrow), is_narrow);
    return real;
  }

  // The result holds until the next text is drawn.
  IJON_ENTRY_ const Letters& text(size_t least, size_t most) {
    letters_.size = 0;
    if (letters_.data == nullptr) letters_.grow();
    if (is_example_) {
      read_text(least, most);
    } else {
      next_text();
    }
    if (letters_.size > most) letters_.size = most;
    while (letters_.size < least) letters_.add(generates(1) ? generator_.letter() : 'a');
    if (is_ordered_) generator_.remember(letters_);
    if (is_transcribed_) write_text();
    return letters_;
  }

  IJON_ENTRY_ size_t choice(size_t count, unsigned size, const void* options, SpellOption spell) {
    const Range range{0, count - 1, size, false};
    size_t index = 0;
    if (is_example_) {
      index = read_choice(count, options, spell);
    } else {
      const bool is_generated = generates(size);
      if (!is_generated) index = static_cast<size_t>(range.fold(take(size)));
      if (is_generated || redraws()) {
        index = generator_.one_in(4) ? static_cast<size_t>(generator_.number(range))
                                     : generator_.below(count);
      }
    }
    if (is_transcribed_) write_choice(index, range, options, spell);
    return index;
  }

  // Whether an optional or a pointer has a value, which then follows. `nothing` stands for none.
  IJON_ENTRY_ bool is_present(const char* nothing) {
    bool is_present = false;
    if (is_example_) {
      is_present = read_presence(nothing);
    } else {
      is_present = generates(1) ? generator_.below(depth_ + 3) < 3 && !generator_.one_in(8)
                                : (take(1) & 1) != 0;
    }
    is_present = is_present && depth_ < most_depth;
    if (is_transcribed_) write_presence(is_present, nothing);
    return is_present;
  }

  // Which of a variant's types follows.
  IJON_ENTRY_ size_t alternative(size_t count) {
    const size_t index = is_example_    ? read_alternative(count)
                         : generates(1) ? generator_.below(count)
                                        : static_cast<size_t>(take(1) % count);
    if (is_transcribed_) write_alternative(index);
    return index;
  }

  // Whether the list that was opened last, and has `count` elements, gets another. `start` is for
  // this function's own use between its calls.
  IJON_ENTRY_ bool has_more(size_t count, size_t least, size_t most, uint32_t& start) {
    if (count > 0 && !has_had_steps_ && depth_ <= 2) note_element(start);
    start = offset();
    bool has_more = false;
    if (is_example_) {
      has_more = read_more(count, least, most);
    } else if (is_ordered_ && inserts_item(count < most)) {
      has_more = true;
    } else {
      has_more = generates(1) ? generator_.has_more(depth_ / 2) : (take(1) & 7) != 0;
    }
    has_more = count < least || (has_more && count < most && depth_ < most_depth);
    if (is_transcribed_) write_more(count, has_more);
    return has_more;
  }

  // ---- Steps ----

  IJON_ENTRY_ void start_steps(StepName* steps, unsigned count) {
    if (!is_running) refuse_use(steps[0].name, "is a step outside an IJON_TEST");
    if (is_in_steps_) refuse_use(steps[0].name, "is a step within a step");
    for (unsigned index = 0; index < count; index++)
      steps[index].count = count_of(steps[index].name);
    if (has_text_) start_steps_in_text(steps, count);
    is_in_steps_ = has_had_steps_ = true;
    if (is_ordered_ && edit_ == IJON_EDIT_EXTEND) {
      items_left_ = generator_.count(generator_.one_in(16) ? 11 : 8);
      // A short limit is used up, though some steps may be refused.
      if (steps_left_ < short_limit) items_left_ = 4 * steps_left_;
    }
  }

  // Returns the index of the next step, whose arguments follow, or `count` if there is none.
  IJON_ENTRY_ unsigned open_step(const StepName* steps, unsigned count) {
    step_start_ = offset();
    has_run_out_ = lacks_value_ = false;
    depth_++;
    const unsigned index = is_example_ ? read_step(steps, count) : next_step(steps, count);
    if (index == count) {
      depth_--;
      is_in_steps_ = false;
      if (is_transcribed_) transcriber_.end_steps();
    } else if (has_text_) {
      open_step_in_text(steps[index], index);
    }
    return index;
  }

  // A step that the input's end cuts short does not run, so that every input ends where a further
  // step could be appended.
  [[nodiscard]] IJON_ENTRY_ bool has_arguments() const {
    return !has_run_out_ && !lacks_value_ && fits();
  }

  IJON_ENTRY_ void admit_step(const StepName& step) {
    step.count->ran++;
    steps_left_--;
    label_count_ += step.is_kept ? 1 : 0;
  }

  IJON_ENTRY_ void close_step(const StepName& step, bool has_run) {
    depth_--;
    if (!has_run && !has_run_out_) step.count->refused++;
    if (has_text_) close_step_in_text(step, has_run);
    if (ijon_shim_note_record != nullptr && !is_ordered_ && !has_title_ && !has_run_out_) {
      ijon_shim_note_record(step_start_, offset());
    }
  }

  // What the running step returns is known by two numbers. The label is the input's, and stays when
  // other steps are dropped. The serial number is the transcript's.
  [[nodiscard]] IJON_UNCOVERED_ uint32_t label() const { return label_; }
  [[nodiscard]] IJON_UNCOVERED_ uint32_t serial() const { return label_count_; }

  // An argument is one of `count` values that earlier steps returned. This gives the label that the
  // input asks for. If no value has it, `fallback` says which to take, or is `count` for none.
  IJON_UNCOVERED_ uint32_t wanted_label(uint32_t count, uint32_t& fallback) {
    fallback = count;
    if (is_example_) return read_label();
    const bool is_generated = generates(label_size);
    const auto label = is_generated ? 0 : static_cast<uint32_t>(take(label_size));
    if (count > 0) fallback = label % count;
    if (!is_generated && !redraws()) return label;
    fallback = generator_.below(count > 2 && generator_.one_in(2) ? 2 : count);
    return ~uint32_t{0};
  }

  // The serial number of the value that was found, or 0.
  IJON_UNCOVERED_ void settle_label(uint32_t serial) {
    lacks_value_ |= serial == 0;
    if (is_transcribed_) write_label(serial);
  }

 private:
  static constexpr unsigned label_size = 2;
  static constexpr uint32_t no_limit = ~uint32_t{0}, short_limit = 32;  // of a run's steps

  // ---- Bytes and the generator ----

  [[nodiscard]] IJON_UNCOVERED_ uint32_t offset() const {
    return static_cast<uint32_t>(at_ - start_);
  }

  IJON_UNCOVERED_ uint64_t take(unsigned size) {
    if (end_ - at_ < 8) return take_last(size);
    uint64_t word = 0;
    __builtin_memcpy(&word, at_, sizeof word);
    at_ += size;
    return word & ~uint64_t{0} >> (64 - 8 * size);
  }

  IJON_ENTRY_ uint64_t take_last(unsigned size) {
    uint64_t word = 0;
    unsigned taken = 0;
    for (; taken < size && at_ < end_; taken++) word |= uint64_t{*at_++} << 8 * taken;
    has_run_out_ |= taken < size;
    return word;
  }

  IJON_ENTRY_ void follow(const ijon_test_order& order) {
    end_ -= sizeof order;
    generator_.start(order.seed);
    is_ordered_ = true;
    edit_ = order.edit % (1U << edit_bits);
    if (order.edit >> edit_bits != 0) steps_left_ = order.edit >> edit_bits;
    const auto size = static_cast<size_t>(end_ - start_);
    edit_at_ = start_ + generator_.below(size + 1);
    items_left_ = generator_.count(edit_ == IJON_EDIT_INSERT && generator_.one_in(4) ? 7 : 2);
    if (edit_ == IJON_EDIT_EXTEND && generator_.one_in(2)) end_ = edit_at_;
  }

  [[nodiscard]] IJON_UNCOVERED_ bool generates(size_t size) const {
    return is_ordered_ && (inserting_depth_ != 0 || static_cast<size_t>(end_ - at_) < size);
  }

  // Whether the value that was just taken is to be replaced.
  IJON_UNCOVERED_ bool redraws() {
    if (!is_ordered_ || edit_ != IJON_EDIT_REDRAW || at_ <= edit_at_ || items_left_ == 0)
      return false;
    if (generator_.one_in(2))
      edit_at_ = at_ + generator_.below(static_cast<size_t>(end_ - at_) + 1);
    items_left_--;
    return true;
  }

  // Whether a generated step or element goes in here.
  IJON_UNCOVERED_ bool inserts_item(bool has_room) {
    if (edit_ != IJON_EDIT_INSERT || at_ < edit_at_) return false;
    if (inserting_depth_ != 0 && inserting_depth_ != depth_) return false;
    inserting_depth_ = has_room && items_left_ > 0 ? depth_ : 0;
    items_left_ -= inserting_depth_ != 0 ? 1 : 0;
    return inserting_depth_ != 0;
  }

  IJON_UNCOVERED_ uint64_t next_number(const Range& range, bool is_letter) {
    uint64_t number = 0;
    const bool is_generated = generates(range.size);
    if (!is_generated) {
      const unsigned spare = 64 - 8 * range.size;
      number = take(range.size);
      if (range.is_signed)
        number = static_cast<uint64_t>(static_cast<int64_t>(number << spare) >> spare);
      number = range.fold(number);
      if (!is_ordered_) return number;
    }
    if (is_generated || redraws()) {
      number = !is_generated && generator_.one_in(3) ? generator_.near(number, range)
               : is_letter ? range.fold(static_cast<uint64_t>(generator_.letter()))
                           : generator_.number(range);
    }
    generator_.remember(number);
    return number;
  }

  IJON_UNCOVERED_ static double real_of(uint64_t word, bool is_narrow) {
    float narrow = 0;
    double wide = 0;
    __builtin_memcpy(&narrow, &word, sizeof narrow);
    __builtin_memcpy(&wide, &word, sizeof wide);
    return is_narrow ? static_cast<double>(narrow) : wide;
  }

  IJON_UNCOVERED_ static uint64_t word_of(double real, bool is_narrow) {
    const auto narrow = static_cast<float>(real);
    uint64_t word = 0;
    __builtin_memcpy(&word, is_narrow ? static_cast<const void*>(&narrow) : &real,
                     is_narrow ? sizeof narrow : sizeof real);
    return word;
  }

  IJON_UNCOVERED_ static double fold_real(double real, double least, double most, bool is_narrow) {
    if (real >= least && real <= most) return real;
    // There is only one NaN, since an example could not tell two apart.
    if (__builtin_isinf(least) && __builtin_isinf(most)) return __builtin_nan("");
    if (real == 0 || __builtin_isinf(most - least))
      return real < least || __builtin_isinf(most) ? least : most;
    const uint64_t mixed = word_of(real, false) * 0x9e3779b97f4a7c15U;
    real = least + (most - least) * (static_cast<double>(mixed >> 11) * 0x1p-53);
    real = is_narrow ? static_cast<double>(static_cast<float>(real)) : real;
    return real <= most ? real : most;
  }

  IJON_UNCOVERED_ double generate_real(double least, double most, bool is_narrow) {
    if (!__builtin_isinf(most - least) && generator_.one_in(8))
      return generator_.one_in(2) ? least : most;
    return real_of(word_of(generator_.real(), is_narrow), is_narrow);
  }

  IJON_UNCOVERED_ void next_text() {
    if (inserting_depth_ != 0) return generator_.text(letters_);
    for (; at_ < end_ && *at_ != IJON_TEXT_END; at_++) {
      if (*at_ == IJON_TEXT_ESCAPE && end_ - at_ > 1 && (at_[1] | 1) == IJON_TEXT_ESCAPE) at_++;
      letters_.add(static_cast<char>(*at_));
    }
    if (generates(1)) return generator_.text(letters_);
    take(1);
    if (!redraws()) return;
    letters_.size =
        generator_.one_in(2) ? 0 : letters_.size - generator_.below(letters_.size + 1) / 2;
    generator_.text(letters_);
  }

  // In a test with no steps, the elements of the outer lists are the records.
  IJON_UNCOVERED_ void note_element(uint32_t start) {
    if (ijon_shim_note_record == nullptr || shared->step_count > 0 || is_ordered_ || has_title_)
      return;
    if (start >= noted_end_) ijon_shim_note_record(start, noted_end_ = offset());
  }

  IJON_UNCOVERED_ unsigned next_step(const StepName* steps, unsigned count) {
    if (steps_left_ == 0) return count;
    unsigned index = 0;
    const bool is_inserted = is_ordered_ && inserts_item(true);
    if (!is_inserted && at_ < end_) {
      index = *at_++;
      if (index == IJON_STEPS_END) return count;
      if (index >= count) index %= count;
    } else {
      if (!is_inserted && (!is_ordered_ || edit_ != IJON_EDIT_EXTEND || items_left_-- == 0))
        return count;
      index = generator_.step(count);
    }
    if (steps[index].is_kept) {
      label_ = generates(label_size) ? 0x10000 : static_cast<uint32_t>(take(label_size));
    }
    return index;
  }

  // A name's address is looked up in this process first, to spare each run the comparing of texts.
  IJON_UNCOVERED_ ijon_step_count* count_of(const char* name) {
    KnownStep& known = known_steps_[reinterpret_cast<uintptr_t>(name) % 509];
    if (known.name != name) known = {name, find_count(name)};
    return known.count;
  }

  IJON_ENTRY_ ijon_step_count* find_count(const char* name) {
    for (uint32_t index = 0;; index++) {
      if (index == IJON_MOST_STEP_NAMES) return &spare_count_;
      ijon_step_count& step = shared->steps[index];
      const bool is_new = index >= shared->step_count;
      size_t at = 0;
      for (; at + 1 < sizeof step.name && name[at] != 0; at++) {
        if (is_new) step.name[at] = name[at];
        if (step.name[at] != name[at]) break;
      }
      if (is_new) shared->step_count = index + 1;
      if (step.name[at] == 0 && (name[at] == 0 || at + 1 == sizeof step.name)) return &step;
    }
  }

  // ---- Text: what is both read and written ----

  IJON_COLD_ void start_text(const char* test) {
    has_read_value_ = has_written_value_ = false;
    if (!is_example_) return;
    std::memset(is_defined_, 0, sizeof is_defined_);
    if (reader_.word() != test) reader_.reject(of_another_test);
    reader_.end_line();
  }

  IJON_COLD_ void finish_example() {
    if (!reader_.is_at_end()) reader_.reject_unexpected("the file's end");
  }

  IJON_COLD_ void start_reading_value() {
    if (std::exchange(has_read_value_, true)) reader_.expect(",");
  }

  IJON_COLD_ void write_value(const std::string& text) {
    transcriber_.write(std::exchange(has_written_value_, true) ? ", " + text : text);
  }

  IJON_COLD_ void pass_name(const char* name, bool is_optional) {
    const std::string word = spell_name(name);
    if (is_example_ && is_optional && reader_.has_no_more_values()) is_example_ = false, at_ = end_;
    if (is_example_) {
      start_reading_value();
      reader_.expect(word);
      reader_.expect("=");
    }
    if (is_transcribed_) write_value(word + " = ");
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_line_end() {
    if (is_example_) reader_.end_line();
    if (is_transcribed_) transcriber_.write("\n");
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_opening(char opening, char closing) {
    if (is_example_) start_reading_value(), reader_.expect({opening});
    if (is_transcribed_) write_value(""), transcriber_.open_bracket(opening, closing);
    has_read_value_ = has_written_value_ = false;
  }

  IJON_COLD_ void pass_closing(char closing) {
    if (is_example_) reader_.expect({closing});
    if (is_transcribed_) transcriber_.close_bracket();
    has_read_value_ = has_written_value_ = true;
  }

  // A line of two dashes parts two lists of steps.
  IJON_COLD_ void start_steps_in_text(const StepName* steps, unsigned count) {
    for (unsigned index = 0; index < count; index++) {
      for (unsigned other = 0; other < index; other++) {
        if (spell_name(steps[index].name) != spell_name(steps[other].name)) continue;
        refuse_use(steps[index].name, "is the name of two steps");
      }
    }
    if (!has_had_steps_) return;
    if (is_example_ && reader_.take("--")) reader_.end_line();
    if (is_transcribed_) transcriber_.write("--\n");
  }

  IJON_COLD_ void open_step_in_text(const StepName& step, unsigned index) {
    if (is_transcribed_) {
      step_mark_ = transcriber_.mark();
      transcriber_.open_span(IJON_SPAN_STEP);
      transcriber_.put(index, 1);
      if (step.is_kept) {
        transcriber_.put(label_count_ + 1, label_size);
        transcriber_.write("v" + spell_number(label_count_ + 1, false) + " = ");
      }
      transcriber_.write(spell_name(step.name));
    }
    pass_opening('(', ')');
  }

  IJON_COLD_ void close_step_in_text(const StepName& step, bool has_run) {
    const bool is_skipped = is_example_ && !has_run;
    if (is_skipped && reader_.fits()) {
      std::fprintf(stderr, "%s:%u: this line is skipped, since %s is refused there\n", example_file,
                   reader_.line(), step.name);
    }
    if (is_skipped) reader_.skip_line(), is_example_ = false;
    pass_closing(')');
    pass_line_end();
    is_example_ |= is_skipped;
    if (!is_transcribed_) return;
    transcriber_.close_span();
    if (!has_run && (shared->wants_transcript != all_steps || has_run_out_ || is_skipped))
      transcriber_.go_back(step_mark_);
  }

  // ---- Text: reading ----

  IJON_COLD_ uint64_t read_number(const Range& range, bool is_letter) {
    start_reading_value();
    if (!is_letter || !reader_.sees('\''))
      return reader_.number(range.least, range.most, range.is_signed);
    const std::string text = reader_.text('\'');
    const auto number = static_cast<uint64_t>(text[0]);
    if (text.size() != 1 || !range.has(number))
      reader_.reject("expected one character that is in range");
    return range.fold(number);
  }

  IJON_COLD_ double read_real(double least, double most, bool is_narrow) {
    start_reading_value();
    const double real = reader_.real(is_narrow);
    const double folded = fold_real(real, least, most, is_narrow);
    if (folded != real && !__builtin_isnan(folded)) {
      reader_.reject("expected a number from " + spell_real(least, is_narrow) + " to " +
                     spell_real(most, is_narrow));
    }
    return real;
  }

  IJON_COLD_ void reject_size(size_t least, size_t most, const char* unit) {
    reader_.reject("expected " + spell_number(least, false) + " to " + spell_number(most, false) +
                   unit);
  }

  IJON_COLD_ void read_text(size_t least, size_t most) {
    start_reading_value();
    for (const char letter : reader_.text('"')) letters_.add(letter);
    if (letters_.size < least || letters_.size > most) reject_size(least, most, " bytes of text");
  }

  IJON_COLD_ size_t read_index(size_t count) {
    reader_.expect("<");
    const uint64_t index = reader_.number(0, count - 1, false);
    reader_.expect(">");
    return static_cast<size_t>(index);
  }

  IJON_COLD_ size_t read_choice(size_t count, const void* options, SpellOption spell) {
    start_reading_value();
    if (reader_.sees('<')) return read_index(count);
    std::string known;
    for (size_t index = 0; index < count; index++) {
      const std::string option = spell(options, index);
      ExampleReader ahead = reader_;
      if (ahead.take(option) &&
          (ahead.sees(',') || ahead.sees(')') || ahead.sees('}') || ahead.sees_line_end())) {
        reader_ = ahead;
        return index;
      }
      if (known.size() < 200) known += (index == 0 ? "" : ", ") + option;
    }
    reader_.reject_unexpected("one of " + known);
    return 0;
  }

  IJON_COLD_ bool read_presence(const char* nothing) {
    start_reading_value();
    has_read_value_ = reader_.take(nothing) || !reader_.fits();
    return !has_read_value_;
  }

  IJON_COLD_ size_t read_alternative(size_t count) {
    start_reading_value();
    has_read_value_ = false;
    return read_index(count);
  }

  IJON_COLD_ bool read_more(size_t count, size_t least, size_t most) {
    const bool has_more = !reader_.sees('}');
    if (has_more ? count == most : count < least) reject_size(least, most, " elements");
    return has_more && reader_.fits();
  }

  IJON_COLD_ uint32_t label_in(const std::string& word) {
    const unsigned long label = std::strtoul(word.c_str() + (word.empty() ? 0 : 1), nullptr, 10);
    if (word == "v" + spell_number(label, false) && label < sizeof is_defined_) {
      return static_cast<uint32_t>(label);
    }
    reader_.reject("expected a name such as v1, but found " + spell_text(word.data(), word.size()));
    return 0;
  }

  IJON_COLD_ uint32_t read_label() {
    start_reading_value();
    const std::string word = reader_.word();
    const uint32_t label = label_in(word);
    if (!is_defined_[label]) reader_.reject("no earlier step returns " + word);
    return label;
  }

  IJON_COLD_ unsigned read_step(const StepName* steps, unsigned count) {
    if (!reader_.sees_step()) return count;
    std::string name = reader_.word();
    label_ = 0x10000;
    if (reader_.take("=")) {
      is_defined_[label_ = label_in(name)] = true;
      name = reader_.word();
    }
    std::string known;
    for (unsigned index = 0; index < count; index++) {
      if (name == spell_name(steps[index].name)) return index;
      known += (index == 0 ? "" : ", ") + spell_name(steps[index].name);
    }
    reader_.reject("there is no step " + name + "; the test has " + known);
    return count;
  }

  // ---- Text: writing ----

  IJON_COLD_ void write_number(uint64_t number, const Range& range, bool is_letter) {
    const auto letter = static_cast<char>(number);
    transcriber_.put_value(range.is_signed ? IJON_SPAN_SIGNED : IJON_SPAN_UNSIGNED, number,
                           range.size, is_letter && range.has('a') ? 'a' : range.simplest());
    write_value(is_letter ? spell_text(&letter, 1, '\'') : spell_number(number, range.is_signed));
  }

  IJON_COLD_ void write_real(double real, double simplest, bool is_narrow) {
    transcriber_.put_value(IJON_SPAN_REAL, word_of(real, is_narrow), is_narrow ? 4 : 8,
                           word_of(simplest, false));
    write_value(spell_real(real, is_narrow));
  }

  IJON_COLD_ void write_text() {
    transcriber_.put_text(letters_.data, letters_.size);
    write_value(spell_text(letters_.data, letters_.size));
  }

  // An option goes by its index if its text would not read back as it.
  IJON_COLD_ void write_choice(size_t index, const Range& range, const void* options,
                               SpellOption spell) {
    std::string text = spell(options, index);
    for (size_t other = 0; other < index && !text.empty(); other++) {
      if (spell(options, other) == text) text.clear();
    }
    if (text.empty() || text[0] == '<' || text[0] == ' ')
      text = "<" + spell_number(index, false) + ">";
    transcriber_.put_value(IJON_SPAN_UNSIGNED, index, range.size, 0);
    write_value(text);
  }

  IJON_COLD_ void write_presence(bool is_present, const char* nothing) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, is_present ? 1 : 0, 1, 0);
    write_value(is_present ? "" : nothing);
    has_written_value_ = !is_present;
  }

  IJON_COLD_ void write_alternative(size_t index) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, index, 1, 0);
    write_value("<" + spell_number(index, false) + ">");
    has_written_value_ = false;
  }

  IJON_COLD_ void write_more(size_t count, bool has_more) {
    if (count > 0) transcriber_.close_span();
    if (has_more) transcriber_.open_span(IJON_SPAN_ELEMENT);
    transcriber_.put(has_more ? 1 : 0, 1);
  }

  IJON_COLD_ void write_label(uint32_t serial) {
    transcriber_.put_value(IJON_SPAN_UNSIGNED, serial, label_size, 1);
    write_value("v" + spell_number(serial, false));
  }

  struct KnownStep {
    const char* name;
    ijon_step_count* count;
  };

  const uint8_t* start_ = nullptr;
  const uint8_t* at_ = nullptr;
  const uint8_t* end_ = nullptr;
  unsigned depth_ = 0;  // of brackets, a step's included

  bool is_ordered_ = false;  // the input ends in an ijon_test_order
  bool has_title_ = false;   // it is an example
  bool is_example_ = false;  // and values still come from its text
  bool is_transcribed_ = false;
  bool has_text_ = false;        // it is an example, or is transcribed
  bool has_read_value_ = false;  // so a comma comes before the next one
  bool has_written_value_ = false;

  uint32_t edit_ = 0;
  const uint8_t* edit_at_ = nullptr;
  uint32_t items_left_ = 0;       // that the edit will generate or change
  unsigned inserting_depth_ = 0;  // of the list that is getting generated items, or 0

  uint32_t steps_left_ = 0;
  bool is_in_steps_ = false;
  bool has_had_steps_ = false;
  bool has_run_out_ = false;  // of bytes, in this step
  bool lacks_value_ = false;  // that an earlier step should have returned
  uint32_t step_start_ = 0;
  uint32_t noted_end_ = 0;
  uint32_t label_ = 0;
  uint32_t label_count_ = 0;
  Transcriber::Mark step_mark_ = {};

  Letters letters_;
  Generator generator_;
  ExampleReader reader_;
  Transcriber transcriber_;
  KnownStep known_steps_[509] = {};
  ijon_step_count spare_count_ = {};
  bool is_defined_[1 << 8 * label_size] = {};
};

// A check in a shared library must find the program's one.
__attribute__((visibility("default"))) inline Source source;

}  // namespace ijon::testing

// ---- Shapes -------------------------------------------------------------------------------------
// What a type is made of, for drawing it and for showing it.
namespace ijon::testing {

template <class... Types>
struct TypeList {};

template <class Type>
using Plain = std::remove_cv_t<std::remove_reference_t<Type>>;

template <template <class> class Expression, class Type, class = void>
constexpr bool has = false;
template <template <class> class Expression, class Type>
constexpr bool has<Expression, Type, std::void_t<Expression<Type>>> = true;

template <template <class...> class Template, class Type>
constexpr bool is_a = false;
template <template <class...> class Template, class... Arguments>
constexpr bool is_a<Template, Template<Arguments...>> = true;

template <class Type>
using TupleSize = decltype(std::tuple_size<Type>::value);
template <class Type>
using Elements = decltype(std::declval<const Type&>().begin() != std::declval<const Type&>().end(),
                          std::declval<typename Type::value_type*>());
template <class Type>
using Pointee = decltype(std::declval<Type&>().reset(
    new typename Type::element_type(std::declval<typename Type::element_type>())));

template <class Type>
constexpr bool is_byte = std::is_same_v<Type, char> || std::is_same_v<Type, unsigned char> ||
                         std::is_same_v<Type, std::byte>;

// A string or a vector of bytes.
template <class Type>
using Bytes = std::enable_if_t<is_byte<typename Type::value_type> && !has<TupleSize, Type>,
                               decltype(std::declval<const Type&>().data())>;

// ---- The parameters of a function or a lambda ----

template <class Function>
struct Signature : Signature<decltype(&Function::operator())> {};

template <class Returned, class... Types>
struct Signature<Returned (*)(Types...)> {
  using Result = Returned;
  using Parameters = TypeList<Types...>;
};

template <class Result, class... Types>
struct Signature<Result (*)(Types...) noexcept> : Signature<Result (*)(Types...)> {};
template <class Result, class Class, class... Types, bool is_noexcept>
struct Signature<Result (Class::*)(Types...) noexcept(is_noexcept)>
    : Signature<Result (*)(Types...)> {};
template <class Result, class Class, class... Types, bool is_noexcept>
struct Signature<Result (Class::*)(Types...) const noexcept(is_noexcept)>
    : Signature<Result (*)(Types...)> {};

// ---- The members of a plain struct ----

constexpr size_t most_members = 24;

template <size_t>
struct AnyMember {
  template <class Type>
  operator Type() const;
};

template <class Struct>
struct AnyBase {
  template <class Type, class = std::enable_if_t<std::is_base_of_v<Type, Struct> &&
                                                 !std::is_same_v<Type, Struct>>>
  operator Type() const;
};

template <class Struct, size_t... index>
constexpr auto takes_members(std::index_sequence<index...>, int)
    -> decltype(Struct{AnyMember<index>()...}, true) {
  return true;
}

template <class Struct>
constexpr bool takes_members(...) {
  return false;
}

template <class Struct, size_t count = most_members + 1>
constexpr size_t count_members() {
  if constexpr (count == 0 || takes_members<Struct>(std::make_index_sequence<count>(), 0)) {
    return count;
  } else {
    return count_members<Struct, count - 1>();
  }
}

// `visit` calls a function with the members of a struct that has `count` of them. `Braced` is valid
// only if none is an array, each of whose elements would have been counted as a member.
template <size_t count>
struct Members;

template <>
struct Members<0> {
  template <class Struct>
  using Braced = std::enable_if_t<std::is_empty_v<Struct>>;
  template <class Struct, class Visit>
  static auto visit(const Struct&, Visit visit) {
    return visit();
  }
};

#define IJON_LIST_(...) __VA_ARGS__
#define IJON_MEMBERS_(count, names, braces)               \
  template <>                                             \
  struct Members<count> {                                 \
    template <class Struct>                               \
    using Braced = decltype(Struct{IJON_LIST_ braces});   \
    template <class Struct, class Visit>                  \
    static auto visit(const Struct& whole, Visit visit) { \
      const auto& [IJON_LIST_ names] = whole;             \
      return visit names;                                 \
    }                                                     \
  };
#define IJON_FOUR_MEMBERS_(before, names, braces, a, b, c, d)                          \
  IJON_MEMBERS_(before + 1, (IJON_LIST_ names a), (IJON_LIST_ braces{}))               \
  IJON_MEMBERS_(before + 2, (IJON_LIST_ names a, b), (IJON_LIST_ braces{}, {}))        \
  IJON_MEMBERS_(before + 3, (IJON_LIST_ names a, b, c), (IJON_LIST_ braces{}, {}, {})) \
  IJON_MEMBERS_(before + 4, (IJON_LIST_ names a, b, c, d), (IJON_LIST_ braces{}, {}, {}, {}))
#define IJON_BRACES_ {}, {}, {}, {},

// clang-format off
IJON_FOUR_MEMBERS_(0, (), (), a, b, c, d)
IJON_FOUR_MEMBERS_(4, (a, b, c, d,), (IJON_BRACES_), e, f, g, h)
IJON_FOUR_MEMBERS_(8, (a, b, c, d, e, f, g, h,), (IJON_BRACES_ IJON_BRACES_), i, j, k, l)
IJON_FOUR_MEMBERS_(12, (a, b, c, d, e, f, g, h, i, j, k, l,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), m, n, o, p)
IJON_FOUR_MEMBERS_(16, (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), q, r, s, t)
IJON_FOUR_MEMBERS_(20, (a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t,),
                   (IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_ IJON_BRACES_), u, v, w, x)
// clang-format on

template <class Struct>
using Base = decltype(Struct{AnyBase<Struct>()});

template <class Type>
constexpr bool is_plain_struct() {
  if constexpr (std::is_aggregate_v<Type> && std::is_class_v<Type>) {
    if constexpr (!has<Base, Type>) return count_members<Type>() <= most_members;
  }
  return false;
}

// ---- The enumerators of an enumeration ----

// The compiler writes a template's arguments into the function's name, and gives those that have
// one by their own names. These are the values that are looked at: 0 to 1023, -1 to -128, and the
// greater powers of two.
constexpr size_t enumerator_candidates = 1024 + 128 + 54;

// `bits` has those that a value of the enumeration may use: its highest for a negative one.
IJON_UNCOVERED_ constexpr uint64_t enumerator_candidate(size_t index, uint64_t bits) {
  const uint64_t value = index < 1024   ? index
                         : index < 1152 ? 1023 - uint64_t{index}
                                        : uint64_t{1} << (index - 1142);
  const bool is_negative = index >= 1024 && index < 1152;
  return ((is_negative ? ~value | uint64_t{1} << 63 : value) & ~bits) == 0 ? value : 0;
}

// An enumeration with no fixed type has only the values that fit its enumerators' bits. From
// version 20 on, clang refuses others; before that it warns of them.
#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ < 20
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wenum-constexpr-conversion"
#endif

template <class Enumeration>
using Underlying = std::underlying_type_t<Enumeration>;
template <class Enumeration>
using Fixed = decltype(Enumeration{Underlying<Enumeration>()});

template <class Enumeration, uint64_t value, class = void>
constexpr bool can_hold = false;
template <class Enumeration, uint64_t value>
constexpr bool can_hold<
    Enumeration, value,
    std::void_t<std::integral_constant<
        Enumeration, static_cast<Enumeration>(static_cast<Underlying<Enumeration>>(value))>>> =
    true;

template <class Enumeration, size_t... bit>
constexpr uint64_t bits_of(std::index_sequence<bit...>) {
  if constexpr (has<Fixed, Enumeration>) {
    return ~uint64_t{0};
  } else {
    return ((uint64_t{can_hold<Enumeration, uint64_t{1} << bit>} << bit) | ...) |
           uint64_t{can_hold<Enumeration, ~uint64_t{0}>} << 63;
  }
}

template <auto... ijon_values>
IJON_UNCOVERED_ const char* name_values() {
  return __PRETTY_FUNCTION__;
}

template <class Enumeration, uint64_t bits, size_t... index>
IJON_UNCOVERED_ const char* name_candidates(std::index_sequence<index...>) {
  using Integer = Underlying<Enumeration>;
  return name_values<static_cast<Enumeration>(
      static_cast<Integer>(enumerator_candidate(index, bits)))...>();
}

#if defined(__clang__) && __clang_major__ >= 16 && __clang_major__ < 20
#pragma clang diagnostic pop
#endif

struct Enumerators {
  struct Enumerator {
    uint64_t value;
    const char* name;
    size_t size;
  };

  // One that has a name ends in "Type::name", and one that has none in "(Type)5" or "5".
  IJON_ENTRY_ Enumerators(const char* text, uint64_t bits, uint64_t mask) {
    while (text[0] != 's' || text[1] != ' ' || text[2] != '=') text++;
    text += 5;
    for (size_t index = 0; index < enumerator_candidates && *text != 0; index++) {
      for (int depth = 0;
           *text != 0 && (depth > 0 || (*text != ',' && *text != '>' && *text != '}')); text++) {
        depth += (*text == '<' || *text == '(' || *text == '{') -
                 (*text == '>' || *text == ')' || *text == '}');
      }
      const char* name = text;
      while (is_name_letter(name[-1])) name--;
      const uint64_t value = enumerator_candidate(index, bits) & mask;
      if (*name > '9' && find(value) == nullptr)
        all[count++] = {value, name, static_cast<size_t>(text - name)};
      if (*text != 0) text++;
    }
  }

  [[nodiscard]] IJON_UNCOVERED_ const Enumerator* find(uint64_t value) const {
    for (size_t index = 0; index < count; index++) {
      if (all[index].value == value) return &all[index];
    }
    return nullptr;
  }

  size_t count = 0;
  Enumerator all[enumerator_candidates];
};

template <class Enumeration>
constexpr uint64_t mask_of = ~uint64_t{0} >> (64 - 8 * sizeof(Enumeration));

template <class Enumeration>
IJON_ENTRY_ const Enumerators& enumerators_of() {
  constexpr uint64_t bits =
      bits_of<Enumeration>(std::make_index_sequence<8 * sizeof(Enumeration)>());
  static const Enumerators enumerators(
      name_candidates<Enumeration, bits>(std::make_index_sequence<enumerator_candidates>()), bits,
      mask_of<Enumeration>);
  return enumerators;
}

}  // namespace ijon::testing

// ---- Checks -------------------------------------------------------------------------------------
// IJON_CHECK takes the left operand with an operator that binds more tightly than == and no less
// tightly than <, and so gets to see both sides of a comparison.

// clang-format off
#define IJON_CHECK(...)                                                                        \
  (__extension__({                                                                             \
    _Pragma("GCC diagnostic push")                                                             \
    _Pragma("GCC diagnostic ignored \"-Wparentheses\"")                                        \
    ::ijon::testing::check([] {}, __FILE__, __LINE__, #__VA_ARGS__,                            \
                           ::ijon::testing::Capture() <= __VA_ARGS__);                         \
    _Pragma("GCC diagnostic pop")                                                              \
  }))
// clang-format on

namespace ijon::testing {

// These name the stream's classes through `Letter`, so that only a program that has an operator<<,
// and so has included <ostream>, pays for that header.
template <class Type, class Letter = std::conditional_t<true, char, Type>>
auto stream_of(int)
    -> decltype(std::declval<std::basic_ostream<Letter>&>() << std::declval<const Type&>(),
                sizeof(std::basic_ostream<Letter>));
template <class Type>
using Streamed = decltype(stream_of<Type>(0));

template <class Type, class Letter = char>
IJON_COLD_ std::string streamed(const Type& value) {
  struct Buffer : std::basic_streambuf<Letter> {
    int overflow(int letter) override {
      text += static_cast<char>(letter);
      return 0;
    }
    std::string text;
  } buffer;
  std::basic_ostream<Letter> stream(&buffer);
  stream << value;
  for (const char letter : buffer.text) {
    if (letter < ' ' || letter > '~') return spell_text(buffer.text.data(), buffer.text.size());
  }
  return buffer.text;
}

IJON_COLD_ inline void add_item(std::string& list, const std::string& item) {
  if (list.size() > 1) list += ", ";
  list += item.empty() ? "?" : item.c_str();
}

template <class Type>
constexpr bool has_visible_members() {
  if constexpr (is_plain_struct<Type>())
    return has<Members<count_members<Type>()>::template Braced, Type>;
  return false;
}

// The value as an example would have it. Empty if there is no way to show it.
template <class Type>
IJON_COLD_ std::string show(const Type& value);

struct ShowAll {
  template <class... Types>
  IJON_COLD_ std::string operator()(const Types&... values) const {
    std::string list = "{";
    (add_item(list, testing::show(values)), ...);
    return list += '}';
  }
};

struct ShowOne {
  template <class Type>
  IJON_COLD_ std::string operator()(const Type& value) const {
    return testing::show(value);
  }
};

template <class Type>
IJON_COLD_ std::string show(const Type& value) {
  if constexpr (std::is_same_v<Type, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_same_v<Type, char>) {
    return spell_text(&value, 1, '\'');
  } else if constexpr (std::is_integral_v<Type> && sizeof(Type) <= 8) {
    return spell_number(static_cast<uint64_t>(value), std::is_signed_v<Type>);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return spell_real(static_cast<double>(value), sizeof value == sizeof(float));
  } else if constexpr (std::is_enum_v<Type>) {
    const auto* known = enumerators_of<Type>().find(static_cast<uint64_t>(value) & mask_of<Type>);
    return known != nullptr ? std::string(known->name, known->size)
                            : testing::show(static_cast<std::underlying_type_t<Type>>(value) + 0);
  } else if constexpr (std::is_null_pointer_v<Type>) {
    return "nullptr";
  } else if constexpr (std::is_same_v<Type, std::nullopt_t>) {
    return "nullopt";
  } else if constexpr (std::is_array_v<Type> &&
                       std::is_same_v<Plain<std::remove_extent_t<Type>>, char>) {
    return spell_text(value, strnlen(value, sizeof value));
  } else if constexpr (std::is_pointer_v<std::decay_t<Type>>) {
    char text[24];
    std::snprintf(text, sizeof text, "%p",
                  reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(value)));
    return reinterpret_cast<uintptr_t>(value) == 0 ? "nullptr" : text;
  } else if constexpr (has<Bytes, Type>) {
    return spell_text(reinterpret_cast<const char*>(value.data()),
                      static_cast<size_t>(value.size()));
  } else if constexpr (is_a<std::optional, Type>) {
    return value ? testing::show(*value) : "nullopt";
  } else if constexpr (is_a<std::variant, Type>) {
    return "<" + spell_number(value.index(), false) + ">" + std::visit(ShowOne(), value);
  } else if constexpr (has<Streamed, Type>) {
    return streamed(value);
  } else if constexpr (has<Elements, Type>) {
    std::string list = "{";
    for (const auto& element : value) {
      add_item(list, testing::show(static_cast<const typename Type::value_type&>(element)));
    }
    return list += '}';
  } else if constexpr (is_a<std::pair, Type> || is_a<std::tuple, Type>) {
    return std::apply(ShowAll(), value);
  } else if constexpr (has_visible_members<Type>()) {
    return Members<count_members<Type>()>::visit(value, ShowAll());
  } else {
    return "";
  }
}

IJON_COLD_ inline void print_example(const std::string& text) {
  for (size_t at = 0; at < text.size();) {
    const size_t size = std::strcspn(text.c_str() + at, "\n");
    std::fprintf(stderr, "    %.*s\n", static_cast<int>(size), text.c_str() + at);
    at += size + 1;
  }
}

// Tells whoever runs the test which check has failed.
IJON_COLD_ inline void note_check(const char* file, int line, const char* condition) {
  if (source.shared == nullptr) return;
  ijon_transcript& transcript = source.shared->transcript;
  std::snprintf(transcript.check, sizeof transcript.check, "%d:%s:%s", line, file, condition);
  if (source.shows_example) print_example(Case(transcript).text);
}

IJON_COLD_ inline void report_check(const char* file, int line, const char* condition,
                                    const std::string& left, const char* relation,
                                    const std::string& right) {
  constexpr size_t most_shown = 2000;
  std::fprintf(stderr, "%s:%d: IJON_CHECK(%s) failed\n", file, line, condition);
  if (relation != nullptr) {
    std::fprintf(stderr, "  with %.*s%s %s %.*s%s\n", int{most_shown},
                 left.empty() ? "?" : left.c_str(), left.size() > most_shown ? "..." : "", relation,
                 int{most_shown}, right.empty() ? "?" : right.c_str(),
                 right.size() > most_shown ? "..." : "");
  }
  note_check(file, line, condition);
}

template <class Left, class Right>
struct Comparison {
  bool holds;
  const Left& left;
  const char* relation;
  const Right& right;

  __attribute__((always_inline)) explicit operator bool() const { return holds; }
};

template <class Left>
struct Operand {
  const Left& left;

  __attribute__((always_inline)) explicit operator bool() const { return static_cast<bool>(left); }

// NULL and 0 are no longer null pointers once they have been passed as arguments.
#define IJON_RELATION_(relation)                                                                \
  template <class Right>                                                                        \
  __attribute__((always_inline)) Comparison<Left, Right> operator relation(const Right & right) \
      const {                                                                                   \
    if constexpr (std::is_pointer_v<Left> && std::is_integral_v<Right>) {                       \
      return {reinterpret_cast<uintptr_t>(left) relation static_cast<uintptr_t>(right), left,   \
              #relation, right};                                                                \
    } else if constexpr (std::is_integral_v<Left> && std::is_pointer_v<Right>) {                \
      return {static_cast<uintptr_t>(left) relation reinterpret_cast<uintptr_t>(right), left,   \
              #relation, right};                                                                \
    } else {                                                                                    \
      return {static_cast<bool>(left relation right), left, #relation, right};                  \
    }                                                                                           \
  }
  IJON_RELATION_(==)
  IJON_RELATION_(!=)
  IJON_RELATION_(<)
  IJON_RELATION_(<=)
  IJON_RELATION_(>)
  IJON_RELATION_(>=)

#define IJON_BITWISE_(operation)                                                     \
  template <class Right>                                                             \
  __attribute__((always_inline)) auto operator operation(const Right& right) const { \
    return left operation right;                                                     \
  }
  IJON_BITWISE_(&)
  IJON_BITWISE_(|)
  IJON_BITWISE_(^)
};

struct Capture {
  template <class Left>
  __attribute__((always_inline)) Operand<Left> operator<=(const Left& left) const {
    return {left};
  }
};

template <class Left, class Right>
IJON_COLD_ void report_check(const char* file, int line, const char* condition,
                             const Comparison<Left, Right>& failed) {
  report_check(file, line, condition, testing::show(failed.left), failed.relation,
               testing::show(failed.right));
}

// `Site` is a type of this check's own. So each check fails in a function of its own, which the
// compiler cannot merge with another's, and is a fault of its own.
template <class Site, class Condition>
[[noreturn]] IJON_COLD_ __attribute__((noinline)) void fail_check(const char* file, int line,
                                                                  const char* condition,
                                                                  const Condition& failed) {
  if constexpr (is_a<Comparison, Condition>) {
    report_check(file, line, condition, failed);
  } else {
    report_check(file, line, condition, "", nullptr, "");
  }
  std::abort();
}

template <class Site, class Condition>
__attribute__((always_inline)) inline void check(Site, const char* file, int line, const char* text,
                                                 const Condition& condition) {
  if (__builtin_expect(!static_cast<bool>(condition), 0))
    fail_check<Site>(file, line, text, condition);
}

}  // namespace ijon::testing

// ---- Values -------------------------------------------------------------------------------------
namespace ijon {

// To add a type, or to draw one in another way, specialise this with a static function `make`. Its
// parameters are drawn, and are what an example shows.
template <class Type>
struct maker {};

// An integer from `least` to `most`, which converts to the type of those.
template <auto least, auto most>
struct in {
  using type = std::common_type_t<decltype(least), decltype(most)>;
  static_assert(std::is_integral_v<type> && type{least} <= type{most},
                "ijon::in needs two integers, the lesser first");

  __attribute__((always_inline)) constexpr operator type() const { return value; }

  type value = least;
};

// A string or a container for which `least` to `most` elements are drawn.
template <class Container, size_t least, size_t most>
struct sized : Container {
  static_assert(least <= most, "ijon::sized needs the lesser size first");
};

namespace testing {

template <class Type>
using Make = decltype(&maker<Type>::make);
template <class Type>
using Insert = decltype(std::declval<Type&>().insert(std::declval<Type&>().end(),
                                                     std::declval<typename Type::value_type>()));
template <class Type>
using Push = decltype(std::declval<Type&>().push(std::declval<typename Type::value_type>()));
template <class Type>
using PushFront =
    decltype(std::declval<Type&>().push_front(std::declval<typename Type::value_type>()));
template <class Type>
constexpr bool is_container = has<Insert, Type> || has<Push, Type> || has<PushFront, Type>;

// What holds the value for a parameter of this type.
template <class Type>
using Held =
    std::conditional_t<std::is_same_v<Plain<Type>, std::string_view>, std::string, Plain<Type>>;

template <class Type>
struct Tag {};

template <class Type>
Type value_of(Tag<Type>);

template <auto least, auto most>
in<least, most> value_of(Tag<in<least, most>>);

template <class Container, size_t least, size_t most>
sized<Container, least, most> value_of(Tag<sized<Container, least, most>>);

template <class Integer>
__attribute__((always_inline)) inline Integer integer_in(Integer least, Integer most,
                                                         unsigned size = sizeof(Integer)) {
  static_assert(sizeof(Integer) <= 8, "ijon draws integers of up to 64 bits");
  return static_cast<Integer>(source.number(
      {static_cast<uint64_t>(least), static_cast<uint64_t>(most), size, std::is_signed_v<Integer>},
      std::is_same_v<Integer, char>));
}

template <class Container>
Container container_of(size_t least, size_t most) {
  using Element = typename Container::value_type;
  if constexpr (has<Bytes, Container>) {
    const Letters& text = source.text(least, most);
    const auto* first = reinterpret_cast<const Element*>(text.data);
    return Container(first, first + text.size);
  } else {
    Container container;
    uint32_t start = 0;
    source.open();
    for (size_t count = 0; source.has_more(count, least, most, start); count++) {
      if constexpr (has<Insert, Container>) {
        container.insert(container.end(), testing::value_of(Tag<Element>()));
      } else if constexpr (has<Push, Container>) {
        container.push(testing::value_of(Tag<Element>()));
      } else {
        container.push_front(testing::value_of(Tag<Element>()));
      }
    }
    if constexpr (!has<Insert, Container> && !has<Push, Container>) container.reverse();
    source.close();
    return container;
  }
}

// Braces, unlike parentheses, draw their values from left to right.
template <class Whole, class... Types>
Whole whole_of(TypeList<Types...>) {
  source.open();
  Whole whole{testing::value_of(Tag<Plain<Types>>())...};
  source.close();
  return whole;
}

template <class Tuple, size_t... index>
Tuple tuple_of(std::index_sequence<index...>) {
  return whole_of<Tuple>(TypeList<std::tuple_element_t<index, Tuple>...>());
}

struct ListTypes {
  template <class... Types>
  TypeList<Types...> operator()(const Types&...) const {
    return {};
  }
};

// The values for a function's parameters. std::tuple would take longer to compile.
template <size_t index, class Type>
struct Argument {
  Held<Type> value;
};

template <class Indices, class... Types>
struct ArgumentsAt;

template <size_t... index, class... Types>
struct ArgumentsAt<std::index_sequence<index...>, Types...> : Argument<index, Types>... {
  template <class Function>
  __attribute__((always_inline)) decltype(auto) pass_to(Function&& function) {
    return function(
        static_cast<std::conditional_t<std::is_reference_v<Types>, Types, Held<Types>&&>>(
            Argument<index, Types>::value)...);
  }

  template <class Function>
  __attribute__((always_inline)) decltype(auto) lend_to(Function&& function) {
    return function(Argument<index, Types>::value...);
  }
};

template <class... Types>
using Arguments = ArgumentsAt<std::index_sequence_for<Types...>, Types...>;

template <class Type, class... Types>
Type made_of(TypeList<Types...>) {
  struct Brackets {
    Brackets() { source.open(); }
    ~Brackets() { source.close(); }
  } const brackets;
  return Arguments<Types...>{{testing::value_of(Tag<Held<Types>>())}...}.pass_to(maker<Type>::make);
}

template <class Variant, size_t index = 0>
Variant variant_of(size_t wanted) {
  if constexpr (index + 1 < std::variant_size_v<Variant>) {
    if (wanted != index) return variant_of<Variant, index + 1>(wanted);
  }
  return Variant(std::in_place_index<index>,
                 testing::value_of(Tag<Plain<std::variant_alternative_t<index, Variant>>>()));
}

// Braces keep an outer value that holds an empty one apart from an empty outer one.
template <class Type>
Type inner_value_of() {
  if constexpr (is_a<std::optional, Type> || has<Pointee, Type>) {
    return std::move(whole_of<Argument<0, Type>>(TypeList<Type>()).value);
  } else {
    return testing::value_of(Tag<Type>());
  }
}

IJON_COLD_ inline std::string spell_truth(const void*, size_t index) { return show(index != 0); }

IJON_COLD_ inline std::string spell_enumerator(const void* options, size_t index) {
  const auto& enumerator = static_cast<const Enumerators*>(options)->all[index];
  return {enumerator.name, enumerator.size};
}

IJON_ENTRY_ inline uint64_t enumerator_of(const Enumerators& options) {
  if (options.count == 0)
    refuse_use("enum", "has no enumerator that can be found; add an ijon::maker");
  return options
      .all[source.choice(options.count, options.count > 256 ? 2 : 1, &options, spell_enumerator)]
      .value;
}

template <class Type>
Type value_of(Tag<Type>) {
  using Limits = std::numeric_limits<std::conditional_t<std::is_arithmetic_v<Type>, Type, int>>;
  if constexpr (has<Make, Type>) {
    return made_of<Type>(typename Signature<Make<Type>>::Parameters());
  } else if constexpr (std::is_same_v<Type, bool>) {
    return source.choice(2, 1, nullptr, spell_truth) != 0;
  } else if constexpr (std::is_integral_v<Type>) {
    return integer_in(Limits::min(), Limits::max());
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<Type>(
        source.real(-__builtin_inf(), __builtin_inf(), sizeof(Type) == sizeof(float)));
  } else if constexpr (std::is_same_v<Type, std::byte>) {
    return static_cast<Type>(integer_in<unsigned char>(0, 255));
  } else if constexpr (std::is_enum_v<Type>) {
    return static_cast<Type>(enumerator_of(enumerators_of<Type>()));
  } else if constexpr (is_a<std::optional, Type>) {
    if (!source.is_present("nullopt")) return std::nullopt;
    return Type(std::in_place, inner_value_of<Plain<typename Type::value_type>>());
  } else if constexpr (is_a<std::variant, Type>) {
    return variant_of<Type>(source.alternative(std::variant_size_v<Type>));
  } else if constexpr (has<TupleSize, Type>) {
    return tuple_of<Type>(std::make_index_sequence<std::tuple_size_v<Type>>());
  } else if constexpr (is_container<Type>) {
    return container_of<Type>(0, ~size_t{0});
  } else if constexpr (has<Pointee, Type>) {
    using Element = Plain<typename Type::element_type>;
    return source.is_present("nullptr") ? Type(new Element(inner_value_of<Element>())) : Type();
  } else {
    static_assert(
        is_plain_struct<Type>(),
        "ijon cannot draw this type; specialise ijon::maker for it, with a static `make`");
    return whole_of<Type>(
        decltype(Members<count_members<Type>()>::visit(std::declval<Type>(), ListTypes()))());
  }
}

// It takes the fewest bytes that hold its range, so that most changes to them keep it in range.
template <auto least, auto most>
in<least, most> value_of(Tag<in<least, most>>) {
  using Integer = typename in<least, most>::type;
  constexpr auto low = static_cast<uint64_t>(Integer{least}),
                 high = static_cast<uint64_t>(Integer{most});
  constexpr uint64_t bits = !std::is_signed_v<Integer>
                                ? high
                                : ((low >> 63 != 0 ? ~low : low) | (high >> 63 != 0 ? ~high : high))
                                      << 1;
  return {integer_in<Integer>(least, most,
                              bits >> 8 == 0    ? 1
                              : bits >> 16 == 0 ? 2
                              : bits >> 32 == 0 ? 4
                                                : 8)};
}

template <class Container, size_t least, size_t most>
sized<Container, least, most> value_of(Tag<sized<Container, least, most>>) {
  return {container_of<Container>(least, most)};
}

// Puts a name before the value that is drawn in its scope.
struct Named {
  __attribute__((always_inline)) explicit Named(const char* name, bool is_optional = true) {
    source.open_name(name, is_optional);
  }
  Named(const Named&) = delete;
  __attribute__((always_inline)) ~Named() { source.close_name(); }
};

IJON_ENTRY_ inline void require_order(const char* name, bool is_in_order) {
  if (!is_in_order) refuse_use(name, "is drawn from nothing: its range or its list is empty");
}

template <class Options>
IJON_COLD_ std::string spell_option(const void* options, size_t index) {
  const auto& option =
      *std::next(std::begin(*static_cast<const Options*>(options)), static_cast<ptrdiff_t>(index));
  using Option = Plain<decltype(option)>;
  // An address would differ from one run to the next.
  if constexpr (std::is_same_v<Option, const char*>) {
    return option == nullptr ? "nullptr" : spell_text(option, std::strlen(option));
  } else if constexpr (std::is_pointer_v<Option> || has<Pointee, Option>) {
    return "";
  } else {
    return testing::show(option);
  }
}

}  // namespace testing

// Any value of the type. The name is the value's in an example.
template <class Type>
Type draw(const char* name) {
  const testing::Named named(name);
  return testing::value_of(testing::Tag<Type>());
}

// A number from `least` to `most`, or a string or container for which so many elements are drawn.
template <class Type, class Bound = std::conditional_t<std::is_arithmetic_v<Type>, Type, size_t>>
Type draw(const char* name, std::common_type_t<Bound> least, std::common_type_t<Bound> most) {
  testing::require_order(name, least <= most);
  const testing::Named named(name);
  if constexpr (std::is_integral_v<Type>) {
    return testing::integer_in<Type>(least, most);
  } else if constexpr (std::is_floating_point_v<Type>) {
    return static_cast<Type>(testing::source.real(
        static_cast<double>(least), static_cast<double>(most), sizeof(Type) == sizeof(float)));
  } else {
    static_assert(testing::is_container<Type>, "only numbers, strings and containers have bounds");
    return testing::container_of<Type>(least, most);
  }
}

// A copy of one element of an array or a container, which must not be empty.
template <class Options>
auto choose(const char* name, const Options& options) {
  const auto count = static_cast<size_t>(std::distance(std::begin(options), std::end(options)));
  testing::require_order(name, count > 0);
  const testing::Named named(name);
  return *std::next(std::begin(options), static_cast<ptrdiff_t>(testing::source.choice(
                                             count, 4, &options, testing::spell_option<Options>)));
}

template <class Type>
Type choose(const char* name, std::initializer_list<Type> options) {
  return choose<std::initializer_list<Type>>(name, options);
}

}  // namespace ijon

// ---- Steps --------------------------------------------------------------------------------------
namespace ijon {

// As a step's parameter: a value that an earlier step returned, alone or in a std::optional. The
// step is refused while there is none. The values last until ijon::steps returns.
template <class Type>
struct earlier {
  __attribute__((always_inline)) operator Type&() const { return *value; }
  __attribute__((always_inline)) Type& operator*() const { return *value; }
  __attribute__((always_inline)) Type* operator->() const { return value; }

  Type* value;
};

// The same, but the value is destroyed after the step. No later step gets it, and nor does another
// parameter of this one.
template <class Type>
struct taken : earlier<Type> {};

namespace testing {

// The values that steps have returned, the newest first.
class Results {
 public:
  Results() = default;
  Results(const Results&) = delete;
  IJON_ENTRY_ ~Results() {
    while (first_ != nullptr) remove(&first_);
  }

  template <class Type, class Value>
  void add(Value&& value) {
    auto* result = new Of<Type>{{}, std::forward<Value>(value)};
    link(result, &result->value, &identity<Type>,
         [](Result* old) { delete static_cast<Of<Type>*>(old); });
  }

  template <class Type>
  __attribute__((always_inline)) Type* pick(bool takes) {
    return static_cast<Type*>(pick(&identity<Type>, takes));
  }

  // Values that were picked to be taken are destroyed if the step has run, and otherwise stay.
  IJON_ENTRY_ void settle(bool has_run) {
    step_++;
    for (Result** place = &first_; taken_count_ > 0;) {
      if (std::exchange((*place)->is_taken, false) && (taken_count_--, has_run)) {
        remove(place);
      } else {
        place = &(*place)->next;
      }
    }
  }

 private:
  struct Result {
    Result* next;
    void* address;
    const char* type;
    void (*destroy)(Result*);
    uint32_t label, serial;
    uint32_t last_step;  // that has picked it
    bool is_taken;
  };

  template <class Type>
  struct Of : Result {
    Type value;
  };

  template <class Type>
  static inline char identity = 0;

  IJON_ENTRY_ void link(Result* result, void* address, const char* type, void (*destroy)(Result*)) {
    *result = {first_, address, type, destroy, source.label(), source.serial(), 0, false};
    first_ = result;
  }

  IJON_UNCOVERED_ static void remove(Result** place) {
    Result* const old = *place;
    *place = old->next;
    old->destroy(old);
  }

  IJON_UNCOVERED_ bool is_free(const Result& result, const char* type, bool takes) const {
    return result.type == type && !result.is_taken && !(takes && result.last_step == step_);
  }

  IJON_ENTRY_ void* pick(const char* type, bool takes) {
    uint32_t count = 0, fallback = 0;
    for (Result* result = first_; result != nullptr; result = result->next) {
      count += is_free(*result, type, takes) ? 1 : 0;
    }
    const uint32_t label = source.wanted_label(count, fallback);
    Result* picked = nullptr;
    for (Result* result = first_; result != nullptr; result = result->next) {
      if (!is_free(*result, type, takes)) continue;
      if (fallback-- == 0 || result->label == label) picked = result;
      if (result->label == label) break;
    }
    source.settle_label(picked == nullptr ? 0 : picked->serial);
    if (picked == nullptr) return nullptr;
    picked->is_taken = takes;
    picked->last_step = step_;
    taken_count_ += takes ? 1 : 0;
    return picked->address;
  }

  Result* first_ = nullptr;
  unsigned taken_count_ = 0;
  uint32_t step_ = 1;
};

template <class Type>
Type argument_of(Tag<Type> tag, Results&) {
  return testing::value_of(tag);
}

template <class Type>
earlier<Type> argument_of(Tag<earlier<Type>>, Results& results) {
  return {results.pick<Type>(false)};
}

template <class Type>
taken<Type> argument_of(Tag<taken<Type>>, Results& results) {
  return {{results.pick<Type>(true)}};
}

template <class Type, class... Types>
constexpr bool is_among(TypeList<Types...>) {
  return (
      (std::is_same_v<Plain<Types>, earlier<Type>> || std::is_same_v<Plain<Types>, taken<Type>>) ||
      ...);
}

template <class Type>
struct Unwrapped {
  using type = Type;
};

template <class Type>
struct Unwrapped<std::optional<Type>> {
  using type = Type;
};

struct Always {
  __attribute__((always_inline)) bool operator()() const { return true; }
};

template <class Function, class Precondition = Always>
struct Step {
  using Parameters = typename Signature<Function>::Parameters;
  using Returned = Plain<typename Signature<Function>::Result>;
  using Result = typename Unwrapped<Returned>::type;
  static constexpr bool is_step = true;

  // The step is refused unless this holds. It takes no arguments, or the same ones as the step.
  template <class Condition>
  Step<Function, Condition> when(Condition condition) const {
    static_assert(std::is_same_v<Precondition, Always>,
                  "a step has one precondition; join them with &&");
    return {name, function, condition};
  }

  // Returns whether the step ran.
  template <bool is_kept, class... Types>
  bool run(const StepName& step, Results& results, TypeList<Types...>) {
    Arguments<Types...> arguments{{testing::argument_of(Tag<Held<Types>>(), results)}...};
    if (!source.has_arguments()) return false;
    if constexpr (std::is_invocable_v<Precondition&>) {
      if (!precondition()) return false;
    } else {
      if (!arguments.lend_to(precondition)) return false;
    }
    source.admit_step(step);
    if constexpr (!is_kept) {
      static_cast<void>(arguments.pass_to(function));
    } else if constexpr (std::is_same_v<Result, Returned>) {
      results.add<Result>(arguments.pass_to(function));
    } else if (Returned returned = arguments.pass_to(function)) {
      results.add<Result>(std::move(*returned));
    }
    return true;
  }

  const char* name;
  Function function;
  Precondition precondition;
};

template <class Function>
struct Invariant {
  static_assert(std::is_void_v<std::invoke_result_t<Function&>>,
                "an invariant returns nothing; state it with IJON_CHECK");
  using Parameters = TypeList<>;
  using Result = void;
  static constexpr bool is_step = false;

  Function function;
};

template <class... Parts>
struct Machine {
  template <class Type>
  static constexpr bool is_wanted = (is_among<Type>(typename Parts::Parameters()) || ...);

  template <class... Types>
  static constexpr bool are_returned(TypeList<Types...>) {
    return (is_returned(Tag<Plain<Types>>()) && ...);
  }

  template <class Type>
  static constexpr bool is_returned(Tag<Type>) {
    if constexpr (is_a<earlier, Type> || is_a<taken, Type>) {
      return (std::is_same_v<typename Parts::Result*, decltype(Type::value)> || ...);
    }
    return true;
  }

  template <class Part>
  __attribute__((always_inline)) static void list(Part& part, StepName*& next) {
    if constexpr (Part::is_step) *next++ = {part.name, is_wanted<typename Part::Result>, nullptr};
  }

  template <class Part>
  __attribute__((always_inline)) static void verify(Part& part) {
    if constexpr (!Part::is_step) part.function();
  }

  // Runs the part if it is the step that `left` counts down to.
  template <class Part>
  __attribute__((always_inline)) static bool offer(Part& part, unsigned& left, const StepName& step,
                                                   Results& results) {
    if constexpr (Part::is_step) {
      if (left-- == 0) {
        return part.template run<is_wanted<typename Part::Result>>(step, results,
                                                                   typename Part::Parameters());
      }
    }
    return false;
  }
};

}  // namespace testing

// `name` is a string literal. The function's parameters are drawn each time that it runs.
template <class Function>
testing::Step<Function> step(const char* name, Function function) {
  return {name, std::move(function), {}};
}

// The function runs before the first step, and after each.
template <class Function>
testing::Invariant<Function> invariant(Function function) {
  return {std::move(function)};
}

// Runs any sequence of the steps among `parts`.
template <class... Parts>
void steps(Parts... parts) {
  using Machine = testing::Machine<Parts...>;
  constexpr unsigned count = (0U + ... + unsigned{Parts::is_step});
  static_assert(count > 0 && count <= IJON_MOST_STEP_NAMES, "ijon::steps takes 1 to 255 steps");
  static_assert((Machine::are_returned(typename Parts::Parameters()) && ...),
                "no step returns the type that an ijon::earlier or ijon::taken asks for");
  testing::StepName names[count];
  testing::StepName* next = names;
  (Machine::list(parts, next), ...);
  testing::Results results;
  testing::source.start_steps(names, count);
  for (bool has_run = true;;) {
    if (has_run) (Machine::verify(parts), ...);
    unsigned left = testing::source.open_step(names, count);
    if (left == count) return;
    const testing::StepName& step = names[left];
    has_run = (Machine::offer(parts, left, step, results) || ...);
    testing::source.close_step(step, has_run);
    results.settle(has_run);
  }
}

}  // namespace ijon

// ---- Test frameworks ----------------------------------------------------------------------------
// A framework only notes a failed CHECK or EXPECT, in a process whose notes nobody would read. So
// while a typed test runs, each failed assertion ends it as a failed IJON_CHECK does. One file that
// includes both headers sets this up for the whole program.
#ifdef GTEST_NAME_
#define IJON_HAS_GOOGLETEST_
#endif
#if defined(DOCTEST_VERSION_MAJOR) && !defined(DOCTEST_CONFIG_DISABLE)
#define IJON_HAS_DOCTEST_
#endif
#if defined(INTERNAL_CATCH_TRY) && defined(TWOBLUECUBES_SINGLE_INCLUDE_CATCH_HPP_INCLUDED)
#define IJON_HAS_CATCH_2_
#elif defined(INTERNAL_CATCH_TRY)
#define IJON_HAS_CATCH_3_
#ifndef CATCH_AMALGAMATED_HPP_INCLUDED
#include <catch2/catch_assertion_result.hpp>
#include <catch2/reporters/catch_reporter_event_listener.hpp>
#include <catch2/reporters/catch_reporter_registrars.hpp>
#endif
#endif

// The text of one macro of each framework. It changes when a framework's header is included.
#define IJON_QUOTE_(...) IJON_QUOTE_NOW_(__VA_ARGS__)
#define IJON_QUOTE_NOW_(...) #__VA_ARGS__
#define IJON_FRAMEWORKS_ IJON_QUOTE_(GTEST_NAME_ DOCTEST_VERSION_MAJOR INTERNAL_CATCH_TRY)

namespace ijon::testing {

constexpr std::string_view frameworks_seen = IJON_FRAMEWORKS_;

// The program calls ijon::run_tests somewhere.
__attribute__((visibility("default"))) inline bool has_own_call = false;
// It has come to its typed tests, in any way.
__attribute__((visibility("default"))) inline bool has_started = false;
// Is called with true before each run, and with false after it.
__attribute__((visibility("default"))) inline void (*divert_assertions)(bool) = nullptr;

#if defined(IJON_HAS_GOOGLETEST_) || defined(IJON_HAS_DOCTEST_) || defined(IJON_HAS_CATCH_2_) || \
    defined(IJON_HAS_CATCH_3_)
#define IJON_HAS_FRAMEWORK_

// `condition` is as in the source, and is empty if the framework does not tell it.
IJON_COLD_ inline void fail_assertion(const char* file, size_t line, const std::string& condition,
                                      const std::string& details) {
  if (!source.is_running) return;
  file = file != nullptr ? file : "?";
  std::fflush(stdout);
  std::fprintf(stderr, "%s:%zu: %s%s failed\n", file, line,
               condition.empty() ? "an assertion" : "Assertion ", condition.c_str());
  if (!details.empty()) print_example(details);
  note_check(file, static_cast<int>(line), condition.c_str());
  std::abort();
}
#endif

#ifdef IJON_HAS_GOOGLETEST_
struct GoogleTestListener : ::testing::EmptyTestEventListener {
  IJON_COLD_ void OnTestPartResult(const ::testing::TestPartResult& result) override {
    if (!result.failed()) return;
    fail_assertion(result.file_name(), static_cast<size_t>(result.line_number()), "",
                   result.summary());
  }
};

inline const bool hears_googletest =
    (::testing::UnitTest::GetInstance()->listeners().Append(new GoogleTestListener), true);
#endif

#ifdef IJON_HAS_DOCTEST_
struct DoctestListener : doctest::IReporter {
  explicit DoctestListener(const doctest::ContextOptions&) {}

  IJON_UNCOVERED_ void log_assert(const doctest::AssertData& data) override {
    if (!data.m_failed || (data.m_at & doctest::assertType::is_warn) != 0) return;
    fail_assertion(data.m_file, static_cast<size_t>(data.m_line),
                   std::string(doctest::assertString(data.m_at)) + "(" + data.m_expr + ")",
                   (data.m_threw ? data.m_exception : data.m_decomp).c_str());
  }

  IJON_COLD_ void log_message(const doctest::MessageData& data) override {
    if ((data.m_severity & doctest::assertType::is_warn) != 0) return;
    fail_assertion(data.m_file, static_cast<size_t>(data.m_line), "", data.m_string.c_str());
  }

  void report_query(const doctest::QueryData&) override {}
  void test_run_start() override {}
  void test_run_end(const doctest::TestRunStats&) override {}
  void test_case_start(const doctest::TestCaseData&) override {}
  void test_case_reenter(const doctest::TestCaseData&) override {}
  void test_case_end(const doctest::CurrentTestCaseStats&) override {}
  void test_case_exception(const doctest::TestCaseException&) override {}
  void test_case_skipped(const doctest::TestCaseData&) override {}
  void subcase_start(const doctest::SubcaseSignature&) override {}
  void subcase_end() override {}
};

inline const int hears_doctest = doctest::registerReporter<DoctestListener>("ijon", 0, false);
#endif

#ifdef IJON_HAS_CATCH_3_
struct CatchListener : Catch::EventListenerBase {
  using EventListenerBase::EventListenerBase;

  IJON_COLD_ void assertionEnded(const Catch::AssertionStats& stats) override {
    const Catch::AssertionResult& result = stats.assertionResult;
    if (result.isOk()) return;
    fail_assertion(
        result.getSourceInfo().file, result.getSourceInfo().line, result.getExpressionInMacro(),
        result.hasMessage() ? std::string(result.getMessage()) : result.getExpandedExpression());
  }
};

inline const Catch::ListenerRegistrar<CatchListener> hears_catch("ijon");
#endif

#ifdef IJON_HAS_CATCH_2_
// Version 2 declares its listeners only in the file that has its `main`. So this takes the place of
// the part that its assertions report to.
class CatchCapture : public Catch::IResultCapture {
  using Info = const Catch::AssertionInfo&;
  using Reaction = Catch::AssertionReaction&;
  using Result = Catch::ResultWas::OfType;

 public:
  IJON_UNCOVERED_ static void divert(bool is_starting) {
    static CatchCapture ours;
    static Catch::IResultCapture* theirs = nullptr;
    Catch::IMutableContext& context = Catch::getCurrentMutableContext();
    if (is_starting) theirs = context.getResultCapture();
    context.setResultCapture(is_starting ? &ours : theirs);
  }

  IJON_UNCOVERED_ void handleExpr(Info info, const Catch::ITransientExpression& expression,
                                  Reaction) override {
    has_passed_ = expression.getResult() != Catch::isFalseTest(info.resultDisposition);
    if (has_passed_) return;
    Catch::ReusableStringStream values;
    expression.streamReconstructedExpression(values.get());
    fail(info, values.str());
  }

  IJON_UNCOVERED_ void handleMessage(Info info, Result result, const Catch::StringRef& message,
                                     Reaction) override {
    if (!(has_passed_ = Catch::isOk(result))) fail(info, static_cast<std::string>(message));
  }

  void handleNonExpr(Info info, Result result, Reaction reaction) override {
    handleMessage(info, result, "", reaction);
  }
  void handleUnexpectedExceptionNotThrown(Info info, Reaction) override {
    fail(info, "nothing was thrown");
  }
  void handleUnexpectedInflightException(Info info, const std::string& message, Reaction) override {
    fail(info, "an exception was thrown: " + message);
  }
  void handleIncomplete(Info info) override { fail(info, "an exception was thrown"); }
  void handleFatalErrorCondition(Catch::StringRef) override { std::abort(); }
  bool lastAssertionPassed() override { return has_passed_; }
  void assertionPassed() override { has_passed_ = true; }

  bool sectionStarted(const Catch::SectionInfo&, Catch::Counts&) override {
    refuse_use("SECTION", "does not work in an IJON_TEST; use ijon::choose");
  }
  Catch::IGeneratorTracker& acquireGeneratorTracker(Catch::StringRef,
                                                    const Catch::SourceLineInfo&) override {
    refuse_use("GENERATE", "does not work in an IJON_TEST; use ijon::choose");
  }

  void sectionEnded(const Catch::SectionEndInfo&) override {}
  void sectionEndedEarly(const Catch::SectionEndInfo&) override {}
  void pushScopedMessage(const Catch::MessageInfo&) override {}
  void popScopedMessage(const Catch::MessageInfo&) override {}
  void emplaceUnscopedMessage(const Catch::MessageBuilder&) override {}
  void exceptionEarlyReported() override {}
  std::string getCurrentTestName() const override { return ""; }
  const Catch::AssertionResult* getLastResult() const override { return nullptr; }
#ifdef CATCH_CONFIG_ENABLE_BENCHMARKING
  void benchmarkPreparing(const std::string&) override {}
  void benchmarkStarting(const Catch::BenchmarkInfo&) override {}
  void benchmarkEnded(const Catch::BenchmarkStats<>&) override {}
  void benchmarkFailed(const std::string&) override {}
#endif

 private:
  IJON_COLD_ void fail(Info info, const std::string& details) {
    has_passed_ = false;
    if (Catch::shouldSuppressFailure(info.resultDisposition)) return;
    fail_assertion(info.lineInfo.file, info.lineInfo.line,
                   static_cast<std::string>(info.macroName) + "(" +
                       static_cast<std::string>(info.capturedExpression) + ")",
                   details);
  }

  bool has_passed_ = true;
};

inline const bool hears_catch = (divert_assertions = CatchCapture::divert, true);
#endif

}  // namespace ijon::testing

// ---- Tests --------------------------------------------------------------------------------------

// IJON_TEST(name) or IJON_TEST(name, parameters...), and then the body. Each test gets a last
// parameter of ours, because a variadic macro must have an argument before C++20.
#define IJON_TEST(...) IJON_DEFINE_TEST_(#__VA_ARGS__, __VA_ARGS__, ::ijon::testing::Last)
#define IJON_DEFINE_TEST_(text, name, ...)                                                  \
  static_assert(::ijon::testing::frameworks_seen == IJON_FRAMEWORKS_,                       \
                "include the test framework's header before ijon/test.h");                  \
  static void ijon_test_##name(__VA_ARGS__);                                                \
  static ::ijon::testing::Test ijon_entry_##name(#name, text,                               \
                                                 ::ijon::testing::call<ijon_test_##name>,   \
                                                 ::ijon::testing::provide_entries<void>()); \
  static void ijon_test_##name(__VA_ARGS__)

namespace ijon::testing {

struct Test;
struct Last {};

// In the order of their names.
__attribute__((visibility("default"))) inline Test* first_test = nullptr;

// UBSan goes on after a report unless it was built not to.
__attribute__((visibility("default"))) inline bool has_undefined_behaviour = false;

struct Test {
  static constexpr size_t most_parameters = 32;

  // `declaration` is the test's name and its parameters, as the source has them.
  IJON_COLD_ Test(const char* own_name, const char* declaration, void (*own_body)(const Test&), int)
      : name(own_name), body(own_body), words_(declaration) {
    Test** place = &first_test;
    while (*place != nullptr && std::string_view((*place)->name) < name) place = &(*place)->next;
    if (*place != nullptr && std::string_view((*place)->name) == name)
      refuse_use(name, "is the name of two tests");
    next = std::exchange(*place, this);
    name_parameters();
  }

  Test(const Test&) = delete;

  // Returns false if the input is an example that does not fit. An exception is a fault, even if a
  // test framework would catch it.
  IJON_UNCOVERED_ bool run(const uint8_t* input, size_t size) const noexcept {
    source.start(name, input, size);
    has_undefined_behaviour = false;
    if (divert_assertions != nullptr) divert_assertions(true);
    body(*this);
    if (divert_assertions != nullptr) divert_assertions(false);
    if (has_undefined_behaviour) refuse_use(name, "has undefined behaviour");
    return source.finish();
  }

  const char* name;
  void (*body)(const Test&);
  Test* next = nullptr;
  const char* parameters[most_parameters] = {};
  bool is_chosen = false;

 private:
  // A parameter's name is its last word.
  IJON_COLD_ void name_parameters() {
    size_t count = 0;
    int depth = 0;
    words_ += ',';
    for (size_t at = std::strlen(name) + 1; at < words_.size() && count < most_parameters; at++) {
      const char letter = words_[at];
      if (letter == words_[at + 1] && letter == '<')
        at++;
      else
        depth += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
      if (letter != ',' || depth > 0) continue;
      size_t end = at;
      while (words_[end - 1] == ' ') end--;
      size_t start = end;
      while (is_name_letter(words_[start - 1])) start--;
      words_[end] = 0;
      parameters[count++] = &words_[start];
      depth = 0;
    }
    while (count < most_parameters) parameters[count++] = "argument";
  }

  std::string words_;
};

template <class Type>
Type parameter_of(const char* name) {
  const Named named(name, false);
  return testing::value_of(Tag<Type>());
}

template <>
__attribute__((always_inline)) inline Last parameter_of<Last>(const char*) {
  return {};
}

template <auto function, class... Types>
__attribute__((always_inline)) inline void call_with(const Test& test, TypeList<Types...>) {
  static_assert(sizeof...(Types) <= Test::most_parameters, "a test has at most 31 parameters");
  [[maybe_unused]] const char* const* name = test.parameters;
  Arguments<Types...>{{parameter_of<Held<Types>>(*name++)}...}.pass_to(function);
}

template <auto function>
void call(const Test& test) {
  call_with<function>(test, typename Signature<decltype(function)>::Parameters());
}

IJON_COLD_ inline Test* find_test(const std::string& name) {
  Test* test = first_test;
  while (test != nullptr && name != test->name) test = test->next;
  return test;
}

// The tests that a raw input is for. If there are several, its first byte picks one, since an
// engine such as libFuzzer knows of only one target in a program.
struct Choice {
  IJON_COLD_ void gather() {
    for (const Test* test = first_test; test != nullptr; test = test->next) {
      if (test->is_chosen && count < 256) tests[count++] = test;
    }
  }

  IJON_UNCOVERED_ const Test& pick(const uint8_t*& input, size_t& size) const {
    if (count == 1 || size == 0) return *tests[0];
    size--;
    return *tests[*input++ % count];
  }

  size_t count = 0;
  const Test* tests[256] = {};
};

}  // namespace ijon::testing

// ---- Running as a unit test ---------------------------------------------------------------------
// With no fuzzer: examples, and then random cases. Each runs in a child process, so that a crash is
// reported like a failed check, can be shrunk, and does not stop the other tests.
extern "C" __attribute__((weak)) int __lsan_do_recoverable_leak_check();

namespace ijon::testing {

struct Options {
  std::vector<std::string> paths;
  uint32_t cases = 300;
  uint32_t seed = 1;
  uint32_t timeout = 10;
  bool forks = true;
  bool lists = false;
  bool has_named_tests = false;
  bool owns_process = false;  // no test framework shares it
};

IJON_COLD_ inline bool is_folder(const std::string& path) {
  struct stat status;
  return stat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode);
}

IJON_COLD_ inline bool read_all(std::FILE* file, std::string& content) {
  char block[4096];
  for (size_t size = 0; (size = std::fread(block, 1, sizeof block, file)) > 0;)
    content.append(block, size);
  return std::ferror(file) == 0;
}

// A test framework's handlers would report the signal as its own test's failure.
IJON_COLD_ inline void drop_signal_handlers() {
  for (const int number : {SIGABRT, SIGSEGV, SIGBUS, SIGFPE, SIGILL}) {
    if (number == SIGABRT || __lsan_do_recoverable_leak_check == nullptr)
      std::signal(number, SIG_DFL);
  }
}

class UnitRunner final : Shrinker {
 public:
  IJON_COLD_ UnitRunner(const Options& options, const Choice& choice)
      : options_(options), choice_(choice) {}

  // Returns the number of failures.
  IJON_COLD_ int run_all() {
    source.shared->wants_transcript = steps_that_ran;
    source.shows_example = !options_.forks;
    bool has_only_files = !options_.paths.empty();
    for (const std::string& path : options_.paths) {
      has_only_files = has_only_files && !is_folder(path);
      replay_path(path, true);
    }
    uint32_t tried = 0;
    for (const Test* test = first_test; test != nullptr && !has_only_files; test = test->next) {
      if (!test->is_chosen ||
          failed_.find(std::string(" ") + test->name + " ") != std::string::npos)
        continue;
      try_random_cases(*test);
      tried++;
    }
    std::fprintf(stderr,
                 "ijon: %u example(s), %u test(s) on up to %u random cases each, %d failure(s)\n",
                 replayed_, tried, options_.cases, failures_);
    return failures_;
  }

 private:
  static constexpr uint32_t most_attempts = 100000, most_failing_attempts = 2000;

  // Returns 0 in the child, as fork does.
  IJON_COLD_ pid_t start_child(bool is_quiet) const {
    source.shared->has_finished = 0;
    source.shared->transcript.check[0] = 0;
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child != 0) return child;
    if (!options_.owns_process) drop_signal_handlers();
    std::signal(SIGALRM, SIG_DFL);
    const int nowhere = is_quiet ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0) dup2(nowhere, STDOUT_FILENO), dup2(nowhere, STDERR_FILENO), close(nowhere);
    return 0;
  }

  // Returns how it has failed, or nothing.
  IJON_COLD_ static std::string await_child(pid_t child) {
    if (child < 0) return "no process could be started for it";
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
    const ijon_tests& shared = *source.shared;
    if (shared.transcript.check[0] != 0) return shared.transcript.check;
    if (WIFSIGNALED(status))
      return WTERMSIG(status) == SIGALRM ? "timeout" : strsignal(WTERMSIG(status));
    if (shared.has_finished != 0 && status == 0) return "";
    return "exit status " + spell_number(static_cast<uint64_t>(WEXITSTATUS(status)), false);
  }

  // Runs the input, or the random cases if it is null. Returns as `await_child` does.
  IJON_COLD_ std::string run_child(const std::string* input, bool is_quiet) const {
    if (!options_.forks) return run_here(input), "";
    if (const pid_t child = start_child(is_quiet)) return await_child(child);
    run_here(input);
    source.shared->has_finished = 1;
    // The handlers of exit write out coverage, but a framework's must run only once.
    if (options_.owns_process && !is_quiet) std::exit(0);
    std::fflush(nullptr);
    _exit(__lsan_do_recoverable_leak_check != nullptr && !is_quiet
              ? __lsan_do_recoverable_leak_check()
              : 0);
  }

  IJON_COLD_ static bool receive(int channel, void* data, size_t size) {
    ssize_t got = 0;
    while (size > 0 && (got = recv(channel, data, size, MSG_WAITALL)) < 0 && errno == EINTR)
      continue;
    return static_cast<size_t>(got) == size;
  }

  // Most of the shrinker's attempts pass, so one child runs them until one ends it.
  IJON_COLD_ std::string run_attempt(const std::string& input) {
    size_t size = input.size();
    if (attempt_child_ == 0) {
      int ends[2];
      if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return run_child(&input, true);
      attempt_child_ = start_child(true);
      channel_ = ends[attempt_child_ == 0 ? 1 : 0];
      close(ends[attempt_child_ == 0 ? 0 : 1]);
      while (attempt_child_ == 0) {
        if (!receive(channel_, &size, sizeof size)) _exit(0);
        std::string next(size, 0);
        if (receive(channel_, next.data(), size)) run_here(&next);
        send(channel_, &size, sizeof size, MSG_NOSIGNAL);
      }
    }
    std::string message(reinterpret_cast<const char*>(&size), sizeof size);
    message += input;
    if (send(channel_, message.data(), message.size(), MSG_NOSIGNAL) ==
            static_cast<ssize_t>(message.size()) &&
        receive(channel_, &size, sizeof size)) {
      return "";
    }
    return end_attempts();
  }

  IJON_COLD_ std::string end_attempts() {
    if (attempt_child_ == 0) return "";
    close(channel_);
    return await_child(std::exchange(attempt_child_, 0));
  }

  IJON_COLD_ void run_here(const std::string* input) const {
    for (uint32_t index = 0; index < (input != nullptr ? 1 : options_.cases); index++) {
      const std::string bytes =
          input != nullptr ? *input
          : index == 0     ? ""
                           : with_order("", IJON_EDIT_EXTEND, options_.seed * 0x9e3779b1U + index);
      if (options_.forks) alarm(timeout_);
      test_->run(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
    }
  }

  IJON_COLD_ const ijon_transcript* run(const std::string& input) override {
    const std::string fault = run_attempt(input);
    attempts_ += fault == "timeout" ? most_attempts / 10 * timeout_ : 1;
    if (fault != fault_) return nullptr;
    failing_attempts_++;
    return &source.shared->transcript;
  }

  [[nodiscard]] IJON_COLD_ bool is_spent() const override {
    return attempts_ >= most_attempts || failing_attempts_ >= most_failing_attempts;
  }

  // Shrinks the case that has just failed with `fault_`, and shows it. Returns false if it does not
  // fail alone.
  IJON_COLD_ bool shrink_and_show() {
    Case failing(source.shared->transcript);
    attempts_ = failing_attempts_ = 0;
    const double start = seconds_now();
    if (!failing.is_whole || run_child(&failing.bytes, true) != fault_) return false;
    if (fault_ != "timeout") {
      // A simpler case that takes ten times as long is taken to hang.
      timeout_ = 1 + static_cast<uint32_t>(10 * (seconds_now() - start));
      const Case shrunk = shrink(failing);
      end_attempts();
      timeout_ = options_.timeout;
      // The attempts shared a process, and the result must also fail in one of its own.
      if (run_child(&shrunk.bytes, false) == fault_) {
        failing = shrunk;
      } else {
        run_child(&failing.bytes, false);
      }
    }
    show_failure("", failing.text);
    return true;
  }

  IJON_COLD_ void show_failure(const std::string& path, const std::string& text) {
    const bool is_check = fault_ == source.shared->transcript.check;
    std::fprintf(stderr, "%s%s%s failed%s%s%s\n", path.c_str(), path.empty() ? "" : ": ",
                 test_->name, is_check ? "" : " (", is_check ? "" : fault_.c_str(),
                 is_check ? " on:" : ") on:");
    print_example(std::string("test ") + test_->name + "\n" + text);
    failed_ += std::string(" ") + test_->name + " ";
    failures_++;
  }

  // What the first failure printed would be of the case before it was shrunk, so it is run quietly.
  IJON_COLD_ void try_and_shrink(const std::string* input) {
    if (!(fault_ = run_child(input, true)).empty() && shrink_and_show()) return;
    const std::string first = fault_;
    if (first == "timeout" || !(fault_ = run_child(input, false)).empty() ||
        !(fault_ = first).empty()) {
      show_failure("", Case(source.shared->transcript).text);
      std::fputs("  This is the last case that ran. The failure may need the cases before it.\n",
                 stderr);
    }
  }

  IJON_COLD_ void try_random_cases(const Test& test) {
    test_ = &test;
    for (ijon_step_count& step : source.shared->steps) step.ran = step.refused = 0;
    const int failures = failures_;
    try_and_shrink(nullptr);
    if (failures == failures_ && options_.cases >= Options().cases) report_idle_steps();
  }

  // Random cases may not get as far as some step. But a test in which none runs has tested nothing.
  IJON_COLD_ void report_idle_steps() {
    bool has_run = false, has_idle = false;
    for (const ijon_step_count& step : source.shared->steps) {
      has_run |= step.ran > 0;
      if (step.ran > 0 || step.refused == 0) continue;
      std::fprintf(stderr, "%s: the step %.63s was always refused\n", test_->name, step.name);
      has_idle = true;
    }
    if (has_idle && !has_run) refuse(test_->name, "none of its steps has run");
  }

  IJON_COLD_ void refuse(const std::string& place, const std::string& reason) {
    std::fprintf(stderr, "%s: %s\n", place.c_str(), reason.c_str());
    failures_++;
  }

  IJON_COLD_ void replay_path(const std::string& path, bool is_named) {
    dirent** entries = nullptr;
    const int count = scandir(path.c_str(), &entries, nullptr, alphasort);
    for (int index = 0; index < count; index++) {
      const std::string name = entries[index]->d_name;
      std::free(entries[index]);
      const bool is_clutter = name[0] == '.' || name.back() == '~' || name.rfind("README", 0) == 0;
      if (!is_clutter) replay_path(path + (path.back() == '/' ? "" : "/") + name, false);
    }
    std::free(entries);
    if (count >= 0) return;
    std::string content;
    std::FILE* const file = std::fopen(path.c_str(), "rb");
    if (file != nullptr && read_all(file, content)) {
      replay(path, content, is_named);
    } else {
      refuse(path, std::strerror(errno));
    }
    if (file != nullptr) std::fclose(file);
  }

  IJON_COLD_ void replay(const std::string& path, const std::string& content, bool is_named) {
    ijon_transcript& transcript = source.shared->transcript;
    ExampleReader reader;
    if (!reader.open(content.data(), content.size(), transcript))
      return replay_raw(path, content, is_named);
    const std::string name = reader.word();
    if ((test_ = find_test(name)) == nullptr) {
      return refuse(path + ":" + spell_number(reader.line(), false),
                    "this program has no test " + name);
    }
    if (!test_->is_chosen) return;
    replayed_++;
    source.example_file = path.c_str();
    fault_ = run_child(&content, false);
    source.example_file = "example";
    if (transcript.misfit[0] != 0) {
      std::fprintf(stderr, "%s:%s\n", path.c_str(), transcript.misfit);
      failures_++;
    } else if (!fault_.empty()) {
      show_failure(path, Case(transcript).text);
    }
  }

  // A fuzzer's input. Any bytes are one, so an example with a damaged title must not pass for it.
  IJON_COLD_ void replay_raw(const std::string& path, const std::string& content, bool is_named) {
    const std::string name = path.substr(path.rfind('/') + 1);
    const bool is_from_fuzzer =
        name.rfind("id:", 0) == 0 || (is_named && name.find('.') == std::string::npos);
    if (!is_from_fuzzer)
      return refuse(path + ":1",
                    "an example is UTF-8 text that begins with the line \"test NAME\"");
    const auto* input = reinterpret_cast<const uint8_t*>(content.data());
    size_t size = content.size();
    if (choice_.count > 1 && name.rfind("id:", 0) == 0)
      return refuse(path, "name the test that this input is for");
    test_ = &choice_.pick(input, size);
    replayed_++;
    const std::string bytes = content.substr(content.size() - size);
    try_and_shrink(&bytes);
  }

  const Options& options_;
  const Choice& choice_;
  uint32_t timeout_ = options_.timeout;  // in seconds, for the next case
  const Test* test_ = nullptr;
  std::string fault_;
  std::string failed_;  // the names of the tests that have, each between spaces
  uint32_t attempts_ = 0, failing_attempts_ = 0;
  pid_t attempt_child_ = 0;
  int channel_ = -1;  // to that child
  uint32_t replayed_ = 0;
  int failures_ = 0;
};

}  // namespace ijon::testing

// ---- Ways in ------------------------------------------------------------------------------------
// `main`, ijon::run_tests, and libFuzzer's function. Each chooses tests, and then runs them for
// ijond, for another engine, or as a unit test.
#ifdef IJON_COMPILER
extern "C" int LLVMFuzzerRunDriver(int*, char***, int (*)(const uint8_t*, size_t));
#endif

namespace ijon::testing {

inline Choice choice;

template <class>
inline const bool notes_own_call = has_own_call = true;

constexpr char usage[] =
    "usage: %s [OPTION...] [TEST...] [PATH...]\n"
    "Replays the examples in each file or folder, and then tries random cases unless only files\n"
    "are given. To fuzz, build with ijon-c++ and run: ijond -- %s [TEST...] [PATH...]\n"
    "  --cases=N       random cases for each test (default: 300)\n"
    "  --seed=N        of those cases (default: 1)\n"
    "  --timeout=S     seconds for one case; 0 for no limit (default: 10)\n"
    "  --examples=DIR  as a PATH, but the folder need not exist yet\n"
    "  --no-fork       run in this process, for a debugger; nothing is shrunk\n"
    "  --list          show the names of the tests\n";

// The part of ijond's segment that is for typed tests. Null if ijond did not start this program.
IJON_COLD_ inline ijon_tests* find_segment() {
#if defined(IJON_H) && !defined(IJON_OFF) && !defined(IJON_FOR_AFL_) && \
    !defined(IJON_FOR_LIBFUZZER_)
  ijon_log* log =
      ijon_shim_log != nullptr
          ? ijon_shim_log()
          : static_cast<ijon_log*>(ijon_map_segment(sizeof(ijon_log) + sizeof(ijon_tests)));
  if (log != nullptr && log->magic == IJON_MAGIC && log->version == IJON_LAYOUT_VERSION) {
    return reinterpret_cast<ijon_tests*>(log + 1);
  }
#endif
  return nullptr;
}

// Without the shim, ijond stops its first look at a program as soon as ijon.h has announced itself.
// This comes before that.
#ifndef IJON_COMPILER
IJON_COLD_ __attribute__((constructor(101))) static void announce_tests() {
  ijon_tests* const tests = find_segment();
  if (tests != nullptr && tests->is_present == 0) tests->is_present = has_header;
}
#endif

// Returns whether ijond shares it.
IJON_COLD_ inline bool find_shared_memory() {
  has_started = true;
  if (ijon_tests* const tests = find_segment()) return source.shared = tests, true;
  if (source.shared != nullptr) return false;
  void* memory =
      mmap(nullptr, sizeof(ijon_tests), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) refuse_use("mmap", "failed");
  source.shared = static_cast<ijon_tests*>(memory);
  return false;
}

IJON_ENTRY_ inline int test_one_input(const uint8_t* input, size_t size) {
  const Test& test = choice.pick(input, size);
  return test.run(input, size) ? 0 : -1;
}

IJON_COLD_ inline bool complain(const std::string& text) {
  std::fprintf(stderr, "ijon: %s\n", text.c_str());
  return false;
}

IJON_COLD_ inline bool read_number_option(const std::string& word, const char* flag,
                                          uint32_t& number) {
  if (word.rfind(flag, 0) != 0) return false;
  const char* const digits = word.c_str() + std::strlen(flag);
  const size_t size = std::strlen(digits);
  number = static_cast<uint32_t>(std::strtoul(digits, nullptr, 10));
  return size > 0 && size < 10 && std::strspn(digits, "0123456789") == size;
}

IJON_COLD_ inline bool read_word(const std::string& word, Options& options) {
  if (Test* const test = find_test(word)) return test->is_chosen = options.has_named_tests = true;
  if (word == "--list") return options.lists = true;
  if (word == "--no-fork") return options.forks = false, true;
  if (word.rfind("--examples=", 0) == 0) {
    const std::string path = word.substr(word.find('=') + 1);
    if (access(path.c_str(), F_OK) == 0) options.paths.push_back(path);
    return true;
  }
  if (word[0] == '-') {
    return read_number_option(word, "--cases=", options.cases) ||
           read_number_option(word, "--seed=", options.seed) ||
           read_number_option(word, "--timeout=", options.timeout) ||
           complain("cannot use the option " + word + "; --help lists them");
  }
  options.paths.push_back(word);
  return access(word.c_str(), F_OK) == 0 ||
         complain("there is no test, file or folder named " + word);
}

// IJON_TEST in the environment, and else the macro IJON_ONLY_TEST, overrule the command line.
IJON_COLD_ inline bool choose_tests(bool has_named_tests) {
  const char* name = std::getenv(IJON_TEST_VARIABLE);
#ifdef IJON_ONLY_TEST
  if (name == nullptr || *name == 0) name = IJON_QUOTE_(IJON_ONLY_TEST);
#endif
  const bool has_name = name != nullptr && *name != 0;
  for (Test* test = first_test; test != nullptr; test = test->next) {
    test->is_chosen = has_name ? test == find_test(name) : test->is_chosen || !has_named_tests;
  }
  choice.count = 0;
  choice.gather();
  return choice.count > 0 ||
         complain(std::string("this program has no test ") + (has_name ? name : "at all"));
}

IJON_COLD_ inline void tell_ijond(const Options& options) {
  std::string names, paths;
  for (const Test* test = first_test; test != nullptr; test = test->next) {
    if (test->is_chosen) (names += test->name) += '\n';
  }
  for (const std::string& path : options.paths) (paths += path) += '\n';
  if (names.size() >= IJON_TEST_LIST_BYTES || paths.size() >= IJON_TEST_LIST_BYTES) {
    refuse_use(first_test->name, "is one of too many tests or paths; name some of them");
  }
  std::memcpy(source.shared->names, names.c_str(), names.size() + 1);
  std::memcpy(source.shared->example_paths, paths.c_str(), paths.size() + 1);
  source.shared->is_present = has_listed;
}

// With the shim this does not return. Without it, ijond starts the program for each input.
IJON_COLD_ inline int run_for_engine([[maybe_unused]] int count, [[maybe_unused]] char** words) {
#ifdef IJON_COMPILER
  return LLVMFuzzerRunDriver(&count, &words, test_one_input);
#else
  std::string input;
  read_all(stdin, input);
  test_one_input(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  std::exit(0);
#endif
}

// Whether the shim is to read the command line: it has a flag of libFuzzer's, or is ijond's replay.
IJON_COLD_ inline bool is_for_shim([[maybe_unused]] int count, [[maybe_unused]] char** words) {
#ifdef IJON_COMPILER
  for (int index = 1; index < count; index++) {
    if (words[index][0] == '-' && words[index][1] != '-' &&
        std::strchr(words[index], '=') != nullptr)
      return true;
  }
  return std::getenv("IJON_STRICT") != nullptr || std::getenv("IJON_PLAYLIST") != nullptr;
#else
  return false;
#endif
}

// Returns the exit status: 0 if all passed, 1 if something failed, and 2 for wrong usage.
IJON_COLD_ inline int run_command_line(int count, char** words, bool owns_process) {
  Options options;
  options.owns_process = owns_process;
  for (Test* test = first_test; test != nullptr; test = test->next) test->is_chosen = false;
  const bool is_under_ijond = find_shared_memory(), is_by_shim = is_for_shim(count, words);
  std::vector<char*> others{words[0]};
  for (int index = 1; index < count; index++) {
    const std::string word = words[index];
    if (word == "--help" || word == "-h") return std::printf(usage, words[0], words[0]), 0;
    if (is_by_shim && word.rfind("--", 0) != 0 && find_test(word) == nullptr) {
      others.push_back(words[index]);
    } else if (!read_word(word, options)) {
      return 2;
    }
  }
  if (!choose_tests(options.has_named_tests)) return 2;
  if (options.lists) {
    for (const Test* test = first_test; test != nullptr; test = test->next) {
      if (test->is_chosen) std::puts(test->name);
    }
    return 0;
  }
  if (!is_under_ijond && !is_by_shim) return UnitRunner(options, choice).run_all() == 0 ? 0 : 1;
  if (is_under_ijond) tell_ijond(options);
  if (!is_under_ijond)
    source.shared->wants_transcript = steps_that_ran, source.shows_example = true;
  if (!owns_process) drop_signal_handlers();
  others.push_back(nullptr);
  return run_for_engine(static_cast<int>(others.size() - 1), others.data());
}

IJON_COLD_ inline int run_as_main(int count, char** words) {
  if (!has_own_call) return run_command_line(count, words, true);
  complain(
      "this program calls ijon::run_tests, but the linker took ijon's `main` and not the test "
      "framework's; include the framework's header before ijon/test.h, or define IJON_NO_MAIN");
  return 2;
}

#ifdef IJON_HAS_FRAMEWORK_
// A framework's `main` knows nothing of typed tests, and would pass without having run one.
IJON_COLD_ __attribute__((destructor)) static void require_own_call() {
  if (first_test == nullptr || has_own_call || has_started) return;
  complain("nothing runs this program's IJON_TESTs; call ijon::run_tests in a test or in `main`");
  std::fflush(nullptr);
  _exit(2);
}
#endif

IJON_ENTRY_ inline int run_for_libfuzzer(const uint8_t* input, size_t size) {
  if (choice.count == 0) {
    find_shared_memory();
    if (!choose_tests(false)) std::exit(2);
  }
  return test_one_input(input, size);
}

// A library that has a `main`, as those of test frameworks and fuzzers do, would lose it to ours.
#if !defined(IJON_NO_MAIN) &&                                                            \
    ((!defined(IJON_COMPILER) &&                                                         \
      (defined(IJON_LIBFUZZER) || defined(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION))) || \
     defined(GTEST_TEST) || defined(TEST_CASE) || defined(CATCH_TEST_CASE) ||            \
     defined(DOCTEST_TEST_CASE))
#define IJON_NO_MAIN
#endif

// These are templates so that a file that has checks, but no test, defines neither.
template <class>
IJON_UNCOVERED_ __attribute__((used)) int own_main(int count, char** words) {
  return run_as_main(count, words);
}

template <class>
IJON_UNCOVERED_ __attribute__((used)) int own_harness(const uint8_t* input, unsigned long size) {
  return run_for_libfuzzer(input, size);
}

template <class>
IJON_UNCOVERED_ __attribute__((used)) void own_report_hook() {
  has_undefined_behaviour = true;
}

// clang links UBSan's own weak hook before ours.
#define IJON_HOOK_BINDING_ ".weak "
#ifdef __clang__
#if __has_feature(undefined_behavior_sanitizer)
#undef IJON_HOOK_BINDING_
#define IJON_HOOK_BINDING_ ".globl "
#endif
#endif

// C++ cannot define a function on condition that the same file does not, but the assembler can.
// This template is instantiated, and so assembled, after all of the file's own functions.
#define IJON_UNLESS_DEFINED_(binding, name, function, symbol) \
  __asm__(".ifndef " name "\n" binding name "\n.set " name ", " symbol "\n.endif" ::"X"(function))

template <class Unused>
IJON_ENTRY_ void define_entries() {
#ifndef IJON_NO_MAIN
  IJON_UNLESS_DEFINED_(".weak ", "main", own_main<Unused>, "_ZN4ijon7testing8own_mainIvEEiiPPc");
#endif
#ifndef IJON_COMPILER
  IJON_UNLESS_DEFINED_(IJON_HOOK_BINDING_, "__ubsan_on_report", own_report_hook<Unused>,
                       "_ZN4ijon7testing15own_report_hookIvEEvv");
  IJON_UNLESS_DEFINED_(".weak ", "LLVMFuzzerTestOneInput", own_harness<Unused>,
                       "_ZN4ijon7testing11own_harnessIvEEiPKhm");
#endif
}

template <class Unused>
IJON_ENTRY_ int provide_entries() {
  define_entries<Unused>();
  return 0;
}

}  // namespace ijon::testing

namespace ijon {

// Does what our own `main` does with these arguments, and returns its exit status: 0 if all passed.
// Under ijond it serves the fuzzer, and does not return.
template <class Unused = void>
int run_tests(int count, char** words) {
  static_cast<void>(testing::notes_own_call<Unused>);
  return testing::run_command_line(count, words, false);
}

// The same for all tests, with the examples in a folder if one is given.
template <class Unused = void>
int run_tests(std::string examples = "") {
  char name[] = "tests";
  char* words[] = {name, examples.data(), nullptr};
  return run_tests<Unused>(examples.empty() ? 1 : 2, words);
}

}  // namespace ijon

#endif  // IJON_TEST_H
