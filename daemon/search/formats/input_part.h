#pragma once

#include <utility>

#include "search/formats/input_format.h"

namespace ijon {

// One editable part of an input. A stage that knows only plain bytes makes variants of the part,
// and this runs each as a whole input of the target's format.
class InputPart {
 public:
  InputPart(const InputFormat& format, const Turn& turn, ByteRange range)
      : format_(format),
        input_(turn.entry.bytes),
        choices_(to_bytes(turn.choices())),
        range_(range) {}

  [[nodiscard]] ByteView bytes() const {
    return ByteView(*input_).subspan(range_.start, range_.length);
  }
  // How long the part may grow, if the whole input may have `max_length` bytes.
  [[nodiscard]] std::size_t room(std::size_t max_length) const {
    return max_length - std::min(max_length, input_->size() - range_.length);
  }

  // See RunOptions::watched_place. It holds for all later runs of this part.
  void watch(std::uint64_t place) { options_.watched_place = place; }
  // The same for RunOptions::watch.
  void watch_probes(SharedOrders orders) { options_.watch = std::move(orders); }

  // As Runner::run_all, but calls `see(index, run, whole_input)`.
  template <class See>
  Task run_all(Runner& runner, const Batch& variants, See see) {
    const Batch& inputs = assemble(variants);
    const auto pass_on = [&](std::size_t index, const Run& run) { see(index, run, inputs[index]); };
    co_await runner.run_all(inputs, pass_on, options_);
  }

 private:
  const Batch& assemble(const Batch& variants) {
    const Batch& inputs = format_.assemble(*input_, range_, variants, assembled_);
    if (choices_.empty()) return inputs;
    if (&inputs != &assembled_) assembled_ = inputs;
    assembled_.append_to_each(choices_);
    return assembled_;
  }

  const InputFormat& format_;
  SharedBytes input_;
  Bytes choices_;
  ByteRange range_;
  Batch assembled_;
  RunOptions options_;
};

}  // namespace ijon
