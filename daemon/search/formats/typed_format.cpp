// The format of a typed test. Its inputs are plain bytes, but only the test knows which steps there
// are and what range a value has. So a part of each turn's mutants are the parent with an
// ijon_test_order after it, by which the test edits the input while it runs it.
#include <algorithm>
#include <cstring>

#include "search/formats/byte_format.h"
#include "search/formats/tuning.h"
#include "typed/listing.h"
#include "typed/transcript.h"

namespace ijon {
namespace {

class TypedFormat final : public ByteFormat {
 public:
  using ByteFormat::ByteFormat;

  void mutate(const Turn& given, Mutants& mutants) override {
    const std::size_t max_length = context_.campaign.settings().max_length;
    Turn turn = given;
    // A slot's best input is kept as it ran, so it may still have its order.
    turn.entry.bytes = typed::without_order(context_.runner.executor(), turn.entry.bytes,
                                            context_.runner.limits(), max_length);
    const ByteView parent = *turn.entry.bytes;
    const bool has_room = parent.size() + sizeof(ijon_test_order) <= max_length;
    if (!has_room || !context_.random.one_in(tuning::one_ordered_turn_in))
      return ByteFormat::mutate(turn, mutants);

    const std::size_t count =
        (turn.mutants + tuning::mutants_for_an_order - 1) / tuning::mutants_for_an_order;
    for (std::size_t made = 0; made < count && mutants.batch.bytes() < tuning::most_mutant_bytes;
         made++) {
      add_ordered(parent, mutants.batch);
    }
    mutants.end_stretch();
  }

 private:
  void add_ordered(ByteView parent, Batch& batch) const {
    Random& random = context_.random;
    ijon_test_order order{.seed = static_cast<std::uint32_t>(random.next()),
                          .edit = static_cast<std::uint32_t>(random.below(IJON_EDIT_COUNT)),
                          .magic = IJON_TEST_ORDER_MAGIC};
    if (random.one_in(tuning::one_new_case_in)) {
      parent = {};
      order.edit = IJON_EDIT_EXTEND;
    }
    const std::span<std::uint8_t> room = batch.open(parent.size() + sizeof order);
    std::ranges::copy(parent, room.begin());
    std::memcpy(&room[parent.size()], &order, sizeof order);
    batch.close(parent.size() + sizeof order);
  }
};

}  // namespace

std::unique_ptr<InputFormat> make_typed_format(const FormatContext& context) {
  if (!typed::runs_one_test(context.runner.executor())) return nullptr;
  return std::make_unique<TypedFormat>(context);
}

}  // namespace ijon
