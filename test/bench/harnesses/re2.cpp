// Compiles the input as a pattern, with options from its first byte, and matches it against itself.
#include <re2/re2.h>

#include <cstdint>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  constexpr std::size_t longest_pattern = 256;
  if (size == 0 || size > longest_pattern) return 0;
  RE2::Options options;
  options.set_log_errors(false);
  options.set_max_mem(1 << 20);
  options.set_case_sensitive((data[0] & 1) != 0);
  options.set_longest_match((data[0] & 2) != 0);
  options.set_posix_syntax((data[0] & 4) != 0);
  if ((data[0] & 8) != 0) options.set_encoding(RE2::Options::EncodingLatin1);
  std::string text(data + 1, data + size);
  const RE2 pattern(text, options);
  if (!pattern.ok()) return 0;
  std::string group;
  RE2::FullMatch(text, pattern);
  RE2::PartialMatch(text, pattern, &group);
  RE2::GlobalReplace(&text, pattern, "x");
  return 0;
}
