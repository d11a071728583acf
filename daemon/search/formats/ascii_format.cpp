// --only-ascii, as a layer over the target's own format: whatever that makes is turned into
// printable ASCII and white space before it runs. Seeds run as they are.
#include <algorithm>

#include "search/formats/input_format.h"

namespace ijon {
namespace {

std::uint8_t to_ascii(std::uint8_t byte) {
  const std::uint8_t low = byte & 0x7fU;
  return is_ascii_text(low) ? low : ' ';
}

// Converts the inputs from `first` to the end of the batch.
void make_ascii(Batch& batch, std::size_t first) {
  Batch tail;
  tail.add(batch, first, batch.size());
  while (batch.size() > first) batch.remove_last();
  for (std::size_t index = 0; index < tail.size(); index++) {
    const std::span<std::uint8_t> copy = batch.add(tail[index]);
    std::ranges::transform(copy, copy.begin(), to_ascii);
  }
}

class AsciiFormat final : public InputFormat {
 public:
  explicit AsciiFormat(std::unique_ptr<InputFormat> inner) : inner_(std::move(inner)) {}

  void mutate(const Turn& turn, Mutants& mutants) override {
    const std::size_t first = mutants.batch.size();
    inner_->mutate(turn, mutants);
    make_ascii(mutants.batch, first);
  }

  void reward(const Find& find, float worth) override { inner_->reward(find, worth); }
  void penalise(const Provenance& provenance, ByteView mutant) override {
    inner_->penalise(provenance, mutant);
  }

  [[nodiscard]] std::vector<ByteRange> editable_parts(ByteView input) const override {
    return inner_->editable_parts(input);
  }

  const Batch& assemble(ByteView input, ByteRange part, const Batch& variants,
                        Batch& room) const override {
    const Batch& assembled = inner_->assemble(input, part, variants, room);
    if (&assembled != &room) room = assembled;
    make_ascii(room, 0);
    return room;
  }

  void restrict(Batch& inputs) const override { make_ascii(inputs, 0); }

  void add_trimmed(ByteView input, std::span<const ByteRange> removals,
                   Batch& batch) const override {
    inner_->add_trimmed(input, removals, batch);
  }

  [[nodiscard]] std::vector<Cut> cuts_before(const Batch& batch,
                                             std::span<const std::size_t> offsets,
                                             CostModel model) const override {
    return inner_->cuts_before(batch, offsets, model);
  }

 private:
  std::unique_ptr<InputFormat> inner_;
};

}  // namespace

std::unique_ptr<InputFormat> restrict_to_ascii(std::unique_ptr<InputFormat> format) {
  return std::make_unique<AsciiFormat>(std::move(format));
}

}  // namespace ijon
