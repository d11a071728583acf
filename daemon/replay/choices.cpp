#include "replay/choices.h"

#include <algorithm>
#include <array>
#include <cstring>

namespace ijon {
namespace {

constexpr std::uint8_t most_ways = 8;

// A mutant inherits its parent's choices, though other calls may now come before them.
void renumber(std::span<ijon_choice> choices, ByteView plain, Executor& executor,
              const RunLimits& limits) {
  for (std::size_t index = 0; index < choices.size(); index++) {
    ijon_choice& choice = choices[index];
    const auto variation = static_cast<std::uint8_t>(1U << choice.variation);
    const Bytes input =
        with_request_for_calls(with_choices(plain, choices.first(index)), variation);
    for (const ijon_choice& call : possible_choices(executor.run_alone(input, limits), variation)) {
      if (call.place == choice.place && call.hit == choice.hit) choice.number = call.number;
    }
  }
}

}  // namespace

Bytes with_request_for_calls(ByteView input, std::uint8_t variations) {
  const ijon_choice request{.variation = IJON_LIST_CALLS, .way = variations};
  return with_choices(input, {&request, 1});
}

// The target wrote the records, so only the variations that were asked for are taken.
std::vector<ijon_choice> possible_choices(const Run& run, std::uint8_t variations) {
  std::vector<ijon_choice> possible;
  for (const ijon_record& record : run.records) {
    const std::array words = {record.key, record.value};
    ijon_choice choice{};
    std::memcpy(&choice, words.data(), sizeof words);
    if (record.site != IJON_CALL_SITE || choice.variation >= IJON_VARIATION_COUNT ||
        (variations >> choice.variation & 1U) == 0) {
      continue;
    }
    for (choice.way = 0; choice.way < most_ways; choice.way++) {
      if ((record.count >> choice.way & 1U) != 0) possible.push_back(choice);
    }
  }
  return possible;
}

Fault with_fewest_choices(Judge& judge, Fault fault) {
  const SharedBytes original = fault.find.bytes;
  const ByteView plain = plain_part(*original);
  std::vector<ijon_choice> choices = read_choices(*original);
  std::erase_if(choices, [](const auto& each) { return each.variation >= IJON_VARIATION_COUNT; });
  if (choices.empty()) return fault;
  for (std::size_t index = choices.size(); index-- > 0;) {
    std::vector<ijon_choice> fewer = choices;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(index));
    std::optional<Diagnosis> found =
        judge.diagnose(fault.find.earlier, with_choices(plain, fewer), is_hang(fault.find.kind));
    if (!found || found->identities() != fault.best_diagnosis().identities()) continue;
    choices = std::move(fewer);
    fault.diagnosis = std::move(found);
  }
  const std::size_t build = judge.build_with(fault.best_diagnosis());
  renumber(choices, plain, judge.executor(build), {.timeout = timeout_for(build, judge.timeout())});
  fault.find.bytes = share(with_choices(plain, choices));
  return fault;
}

}  // namespace ijon
