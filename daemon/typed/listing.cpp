#include "typed/listing.h"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "parts/typed/shrinking.h"

namespace ijon::typed {
namespace {

std::string_view text_in(std::span<const char> field) {
  return {field.data(), ::strnlen(field.data(), field.size())};
}

std::vector<std::string> lines_in(std::span<const char> field) {
  std::istringstream text{std::string(text_in(field))};
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  return lines;
}

}  // namespace

std::optional<std::string> test_of(const Command& command) {
  const auto setting = command.environment.find(IJON_TEST_VARIABLE);
  if (setting == command.environment.end() || setting->second.empty()) return std::nullopt;
  return setting->second;
}

void ask_for_listing(Executor& executor) {
  const ijon_tests* const tests = executor.typed_tests();
  if (tests != nullptr && tests->is_present == testing::has_header && !executor.facts().has_shim)
    executor.run_alone({}, {.timeout = start_limit});
}

Listing listing_of(Executor& executor) {
  const ijon_tests* const tests = executor.typed_tests();
  if (tests == nullptr) return {};
  return {lines_in(tests->names), lines_in(tests->example_paths)};
}

bool runs_one_test(Executor& executor) {
  const ijon_tests* const tests = executor.typed_tests();
  return tests != nullptr && std::ranges::count(text_in(tests->names), '\n') == 1;
}

void take_step_counts(Executor& executor, std::vector<StepCount>& counts) {
  ijon_tests* const tests = executor.typed_tests();
  if (tests == nullptr) return;
  const std::uint32_t count = std::min<std::uint32_t>(tests->step_count, IJON_MOST_STEP_NAMES);
  for (ijon_step_count& step : std::span(tests->steps).first(count)) {
    const std::string_view name = text_in(step.name);
    auto known = std::ranges::find(counts, name, &StepCount::name);
    if (known == counts.end()) {
      if (counts.size() >= IJON_MOST_STEP_NAMES) return;
      known = counts.insert(known, {std::string(name)});
    }
    known->ran += std::exchange(step.ran, 0);
    known->refused += std::exchange(step.refused, 0);
  }
}

}  // namespace ijon::typed
