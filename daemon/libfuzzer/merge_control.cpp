#include "libfuzzer/merge_control.h"

#include <sstream>

#include "support/files.h"
#include "support/hash.h"
#include "support/json.h"

namespace ijon {
namespace {

// After its heading, the file has one of these on each line.
struct JudgedInput {
  std::uint64_t hash = 0;
  Reach reach;
};

}  // namespace

template <>
struct JsonLayout<Reach::Best> {
  static void members(auto& best, auto visit) {
    visit("slot", best.slot);
    visit("value", best.value);
  }
};

template <>
struct JsonLayout<JudgedInput> {
  static void members(auto& input, auto visit) {
    visit("hash", input.hash);
    visit("features", input.reach.features);
    visit("edges", input.reach.edges);
    visit("bests", input.reach.bests);
  }
};

namespace libfuzzer {

MergeControl::MergeControl(std::filesystem::path file, const std::filesystem::path& program)
    : file_(std::move(file)) {
  if (file_.empty()) return;
  const std::string heading = "ijon's merge for the build " +
                              std::to_string(content_hash(read_file(program, SIZE_MAX / 2))) + "\n";
  const Bytes content = std::filesystem::exists(file_) ? read_file(file_, SIZE_MAX / 2) : Bytes{};
  if (!as_text(content).starts_with(heading)) {
    write_file(file_, as_bytes(heading));
    return;
  }
  std::size_t whole_bytes = heading.size();
  std::istringstream lines{std::string(as_text(content).substr(whole_bytes))};
  try {
    for (std::string line; std::getline(lines, line) && !lines.eof();
         whole_bytes += line.size() + 1) {
      auto input = from_json_text<JudgedInput>(line);
      known_[input.hash] = std::move(input.reach);
    }
  } catch (const Failure&) {
    // A damaged file is not trusted in any part.
    known_.clear();
    whole_bytes = heading.size();
  }
  std::filesystem::resize_file(file_, whole_bytes);
}

const Reach* MergeControl::find(ByteView input) const {
  const auto found = known_.find(content_hash(input));
  return found == known_.end() ? nullptr : &found->second;
}

void MergeControl::add(ByteView input, const Reach& reach) {
  if (!file_.empty())
    append_file(file_, as_bytes(to_json_line(JudgedInput{content_hash(input), reach})));
}

}  // namespace libfuzzer
}  // namespace ijon
