#include "typed/transcript.h"

#include <cstring>

#include "execute/decode.h"
#include "model/choices.h"
#include "parts/typed/shrinking.h"
#include "typed/listing.h"

namespace ijon::typed {

Transcript transcribe(Executor& executor, ByteView input, RunLimits limits, bool is_for_people) {
  const std::uint32_t before =
      std::exchange(executor.typed_tests()->wants_transcript,
                    is_for_people ? testing::steps_that_ran : testing::all_steps);
  const std::uint32_t generation = executor.generation();
  Batch batch;
  batch.add(input);
  limits.most_inputs = 1;
  const Outcome outcome = executor.run(batch, 0, limits).front().outcome;

  ijon_tests* const tests = executor.typed_tests();
  if (tests == nullptr || generation != executor.generation()) return {};
  tests->wants_transcript = before;
  if (outcome == Outcome::lost) return {};
  const testing::Case drawn(tests->transcript);
  const char* const misfit = tests->transcript.misfit;
  Transcript result{.example = decode_example(*tests),
                    .misfit = {misfit, ::strnlen(misfit, IJON_TEST_MESSAGE_BYTES)}};
  result.is_for_another_test = result.misfit.ends_with(testing::of_another_test);
  // A run that was only slow would have drawn more.
  const bool is_complete = is_for_people || !is_cut_short(outcome);
  if (drawn.is_whole && is_complete && result.misfit.empty())
    result.input = with_choices(as_bytes(drawn.bytes), read_choices(input));
  return result;
}

bool has_order(ByteView input) {
  input = plain_part(input);
  ijon_test_order order{};
  if (input.size() < sizeof order) return false;
  std::memcpy(&order, input.last(sizeof order).data(), sizeof order);
  return order.magic == IJON_TEST_ORDER_MAGIC;
}

SharedBytes without_order(Executor& executor, SharedBytes input, const RunLimits& limits,
                          std::size_t max_length) {
  if (!has_order(*input) || !runs_one_test(executor)) return input;
  std::optional<Bytes> plain = transcribe(executor, *input, limits).input;
  return plain && plain_part(*plain).size() <= max_length ? share(std::move(*plain)) : input;
}

}  // namespace ijon::typed
