#include "mutate/odds.h"

#include <algorithm>
#include <numeric>

#include "mutate/tuning.h"

namespace ijon {

using tuning::prior_successes;
using tuning::unlearnt_part;

Odds::Odds(std::span<const float> priors)
    : priors_(priors.begin(), priors.end()), scores_(priors.size()), chances_(priors.size()) {
  const float total = std::accumulate(priors.begin(), priors.end(), 0.0F);
  for (float& prior : priors_) prior /= total;
  rebuild();
  unlearnt_ = learnt_;
}

void Odds::reward(std::size_t option, float amount) {
  for (float& score : scores_) score *= 1 - amount / tuning::remembered_successes;
  scores_[option] += amount * priors_[option] / chances_[option];
  rebuild();
}

void Odds::rebuild() {
  const float total = std::accumulate(scores_.begin(), scores_.end(), prior_successes);
  const auto places = static_cast<float>(learnt_.size());
  float reached = 0;
  std::size_t place = 0;
  for (std::size_t option = 0; option < priors_.size(); option++) {
    const float learnt = (scores_[option] + prior_successes * priors_[option]) / total;
    chances_[option] = unlearnt_part * priors_[option] + (1 - unlearnt_part) * learnt;
    reached += chances_[option] * places;
    for (; place < learnt_.size() && static_cast<float>(place) + 0.5F < reached; place++) {
      learnt_[place] = static_cast<std::uint8_t>(option);
    }
  }
}

ByteOdds::ByteOdds() { std::iota(recent_.begin(), recent_.end(), 0); }

// The first values fill many places each, so that a small alphabet is learnt at once.
void ByteOdds::reward(std::span<const std::uint8_t> bytes) {
  constexpr std::size_t most = 8;
  constexpr std::size_t stride = 157;  // visits every place, and scatters neighbours
  for (const std::uint8_t byte : bytes.last(std::min(bytes.size(), most))) {
    const std::size_t places = count_ < recent_.size() ? 8 : 1;
    for (std::size_t each = 0; each < places; each++) {
      recent_[count_++ * stride % recent_.size()] = byte;
    }
  }
}

void ByteOdds::penalise(std::uint8_t byte) {
  bool is_spared = true;
  for (std::size_t place = 0; place < recent_.size(); place++) {
    if (recent_[place] != byte || place == byte) continue;
    is_spared = !is_spared;
    if (!is_spared) recent_[place] = static_cast<std::uint8_t>(place);
  }
}

}  // namespace ijon
