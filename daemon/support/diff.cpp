#include "support/diff.h"

#include <algorithm>
#include <charconv>

#include "support/error.h"
#include "support/text.h"

namespace ijon {
namespace {

// git quotes an unusual name as C does.
std::string unquoted(std::string_view text) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v";
  std::string name;
  for (std::size_t at = 1; at < text.size() && text[at] != '"'; at++) {
    if (text[at] != '\\' || ++at == text.size()) {
      name += at < text.size() ? text[at] : '\\';
      continue;
    }
    const std::string digits(text.substr(at, 3));
    unsigned byte = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ptr;
    if (end != digits.data()) {
      name += static_cast<char>(byte);
      at += end - digits.data() - 1;
    } else {
      name += letters.find(text[at]) == std::string_view::npos ? text[at]
                                                               : meanings[letters.find(text[at])];
    }
  }
  return name;
}

struct Range {
  std::uint32_t start = 0;
  std::uint32_t count = 0;
};

// Takes "-12,3 " or "+12 " from the start of the text.
std::optional<Range> take_range(std::string_view& text, char sign) {
  const std::string_view word = text.substr(0, text.find(' '));
  text.remove_prefix(std::min(word.size() + 1, text.size()));
  if (!word.starts_with(sign)) return std::nullopt;
  const std::size_t comma = word.find(',');
  const auto start = parse_number<std::uint32_t>(word.substr(0, comma).substr(1));
  const auto count =
      comma == std::string_view::npos ? 1 : parse_number<std::uint32_t>(word.substr(comma + 1));
  return start && count ? std::optional(Range{*start, *count}) : std::nullopt;
}

class DiffReader {
 public:
  explicit DiffReader(std::string_view text) : rest_(text) {}

  std::vector<ChangedFile> read() {
    bool has_header = rest_.find_first_not_of(" \t\r\n") == std::string_view::npos;
    while (!rest_.empty()) {
      const std::string_view line = take_line();
      has_header |= line.starts_with("diff --git ") || line.starts_with("Only in ") ||
                    line.starts_with("Binary files ");
      if (line.starts_with("\x1b["))
        fail("this diff has colours; write it with `git diff --no-color`");
      if (line.starts_with("@@@ "))
        fail("this is a combined diff of a merge; compare two commits, as in `git diff BASE HEAD`");
      if (line.starts_with("--- ") && rest_.starts_with("+++ ")) {
        const std::string_view name = take_line().substr(4);
        files_.push_back({name.starts_with('"') ? unquoted(name)
                                                : std::string(name.substr(0, name.find('\t')))});
        has_header = true;
        if (!rest_.starts_with("@@")) fail("a hunk must follow the names of the files");
      } else if (line.starts_with("@@ ") && !files_.empty()) {
        read_hunk(line.substr(3), files_.back().hunks.emplace_back());
      } else if (line.starts_with("@@ -")) {
        fail("the lines --- and +++ must come before a hunk");
      }
    }
    if (!has_header)
      throw UsageError{
          "it is not a unified diff in plain UTF-8; write it with `git diff --no-color` or `diff "
          "-u`"};
    std::erase_if(files_, [](const ChangedFile& file) { return file.path == "/dev/null"; });
    return std::move(files_);
  }

 private:
  [[noreturn]] void fail(const std::string& reason) const {
    throw UsageError{"line " + std::to_string(line_number_) + ": " + reason};
  }

  std::string_view take_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(std::min(line.size() + 1, rest_.size()));
    while (line.ends_with('\r')) line.remove_suffix(1);
    line_number_++;
    return line;
  }

  void read_hunk(std::string_view header, Hunk& hunk) {
    std::optional<Range> before = take_range(header, '-');
    std::optional<Range> after = take_range(header, '+');
    if (!before || !after) fail("a hunk must start like @@ -1,2 +1,3 @@");
    // An empty range names the line before it.
    hunk.first_line = after->start + (after->count == 0 ? 1 : 0);
    for (bool is_in_edit = false; before->count > 0 || after->count > 0;) {
      // Editors and mail strip the space from an empty line, and such lines from the end.
      if (rest_.empty() && before->count == after->count && !hunk.edits.empty()) return;
      if (rest_.empty()) fail("the diff ends in the middle of a hunk");
      const std::string_view line = take_line();
      const char sign = line.empty() ? ' ' : line[0];
      if (sign == '\\') continue;
      if ((sign != ' ' && sign != '+' && sign != '-') || (sign != '+' && before->count-- == 0) ||
          (sign != '-' && after->count-- == 0)) {
        fail("the hunk does not have the lines that its @@ counts");
      }
      if (sign != ' ' && !is_in_edit)
        hunk.edits.push_back({static_cast<std::uint32_t>(hunk.lines.size())});
      is_in_edit = sign != ' ';
      if (sign == '+') hunk.edits.back().added++;
      if (sign == '-') {
        hunk.edits.back().has_removed = true;
      } else {
        hunk.lines.emplace_back(line.substr(line.empty() ? 0 : 1));
      }
    }
  }

  std::string_view rest_;
  std::size_t line_number_ = 0;
  std::vector<ChangedFile> files_;
};

}  // namespace

std::vector<ChangedFile> parse_diff(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  return DiffReader(text).read();
}

}  // namespace ijon
