#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace ijon {

// A choice among a few options that learns which of them pay. A draw is one look-up in a table.
// Failures are never counted, since that would cost time at every execution. Instead a success
// counts for more the less often its option is drawn.
class Odds {
 public:
  // `priors` are relative weights, of at most 256 options.
  explicit Odds(std::span<const float> priors);

  // `luck` is a random byte. The second ignores what has been learnt.
  [[nodiscard]] std::uint8_t draw(std::uint8_t luck) const { return learnt_[luck]; }
  [[nodiscard]] std::uint8_t draw_unlearnt(std::uint8_t luck) const { return unlearnt_[luck]; }

  void reward(std::size_t option, float amount);

 private:
  void rebuild();

  std::vector<float> priors_;
  std::vector<float> scores_;
  std::vector<float> chances_;
  std::array<std::uint8_t, 256> learnt_{};
  std::array<std::uint8_t, 256> unlearnt_{};
};

// The byte values that changes which paid were made of.
class ByteOdds {
 public:
  ByteOdds();

  [[nodiscard]] std::uint8_t draw(std::uint8_t luck) const { return recent_[luck]; }
  void reward(std::span<const std::uint8_t> bytes);
  // Halves what has been learnt of that value.
  void penalise(std::uint8_t byte);

 private:
  std::array<std::uint8_t, 256> recent_{};
  std::size_t count_ = 0;
};

}  // namespace ijon
