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
