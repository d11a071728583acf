#include "triage/varied_calls.h"

#include <algorithm>
#include <filesystem>
#include <sstream>

#include "protocol/choices.h"

namespace ijon {

std::string VariedCall::words(const Symbolizer& names) const {
  if (offsets.empty()) return before;
  for (const std::uint64_t offset : offsets) {
    if (const Place* place = own_place(names.at(module, offset)))
      return before + std::filesystem::path{place->text()}.filename().string() + after;
  }
  std::ostringstream text;
  text << before << '(' << module << "+0x" << std::hex << offsets.front() << ')' << after;
  return text.str();
}

std::optional<VariedCall> read_varied_call(const std::string& line) {
  constexpr std::string_view prefix = IJON_CHOICE_PREFIX;
  constexpr std::string_view mark = IJON_EXAMPLE_LINES_MARK;
  const std::size_t start = line.find(prefix);
  if (start == std::string::npos) return std::nullopt;
  std::string text = line.substr(start + prefix.size());
  VariedCall call;
  if (const std::size_t end = text.rfind(mark); end != std::string::npos) {
    call.example_lines = std::strtoull(&text[end + mark.size()], nullptr, 10);
    text.resize(end);
  }
  const std::size_t open = text.find('(');
  const std::size_t plus = text.rfind("+0x");
  const std::size_t close = text.find(')', plus);
  const bool has_place = close != std::string::npos && open < plus;
  call.before = has_place ? text.substr(0, open) : text;
  if (!has_place) return call;
  call.after = text.substr(close + 1);
  call.module = text.substr(open + 1, plus - open - 1);
  std::istringstream offsets(text.substr(plus + 1, close - plus - 1));
  for (std::uint64_t offset = 0; offsets >> std::hex >> offset;) call.offsets.push_back(offset);
  return call;
}

void add_choices(Diagnosis& diagnosis, const std::vector<std::string>& lines,
                 const Symbolizer& names) {
  std::vector<std::string>& example = diagnosis.example;
  for (const std::string& line : lines) {
    const std::optional<VariedCall> call = read_varied_call(line);
    if (!call) continue;
    const std::size_t place =
        std::min(call->example_lines + diagnosis.choices.size(), example.size());
    diagnosis.choices.push_back(call->words(names));
    if (example.empty()) continue;
    example.insert(example.begin() + static_cast<std::ptrdiff_t>(place),
                   "# " + diagnosis.choices.back());
  }
}

}  // namespace ijon
