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
