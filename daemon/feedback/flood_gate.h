#pragma once

#include <cstddef>
#include <cstdint>

namespace ijon {

// Tells a site that makes almost every input new from one that honestly has many values. It goes by
// the part of the sampled runs reaching the site that are new there, and grows stricter with the
// number of inputs that the site has brought.
class FloodGate {
 public:
  void note_input() { inputs_++; }

  // A sampled run had `features` of this site, and `new_features` of them were new. Returns true
  // when that changes `is_flooding`.
  bool note_sample(std::size_t features, std::size_t new_features) {
    window_.with_any_new += new_features > 0 ? 1 : 0;
    window_.with_most_new += 2 * new_features > features ? 1 : 0;
    if (++window_.samples < window) return false;
    const double any = static_cast<double>(window_.with_any_new) / window;
    const double most = static_cast<double>(window_.with_most_new) / window;
    window_ = {};
    // An honest site can have something new in most runs for a while, but hardly nothing old.
    const bool was_flooding = is_flooding_;
    is_flooding_ = (was_flooding && any > 0.05) || (inputs_ >= 3000 && most > 0.85) ||
                   (inputs_ >= 12'000 && any > 0.5) || (inputs_ >= 30'000 && any > 0.2) ||
                   inputs_ >= most_inputs;
    return is_flooding_ != was_flooding;
  }

  [[nodiscard]] bool is_flooding() const { return is_flooding_; }

  // Whether a flooding site may bring one more input. They come ever more rarely, and then no more.
  bool lets_one_through() {
    constexpr std::uint32_t most_let_through = 100;
    if (let_through_ == most_let_through || ++held_ < window * (let_through_ + 1)) return false;
    held_ = 0;
    let_through_++;
    return true;
  }

 private:
  static constexpr std::uint32_t window = 64;
  static constexpr std::uint32_t most_inputs = 150'000;

  struct Window {
    std::uint32_t samples = 0;
    std::uint32_t with_any_new = 0;
    std::uint32_t with_most_new = 0;
  };

  std::uint32_t inputs_ = 0;
  Window window_;
  std::uint32_t held_ = 0;
  std::uint32_t let_through_ = 0;
  bool is_flooding_ = false;
};

}  // namespace ijon
