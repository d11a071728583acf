#pragma once

#include <compare>
#include <limits>

namespace ijon {

// What some work costs the search. Normally that is its time in nanoseconds. A seeded campaign must
// not depend on the clock, so there it is counted work (edges taken, bytes read), scaled to about
// the same size. Use a cost to compare and to divide up effort, and never show one as a time.
class Cost {
 public:
  constexpr Cost() = default;
  constexpr explicit Cost(double units) : units_(units) {}

  static constexpr Cost microseconds(double count) { return Cost{count * 1e3}; }
  static constexpr Cost milliseconds(double count) { return Cost{count * 1e6}; }
  static constexpr Cost infinite() { return Cost{std::numeric_limits<double>::infinity()}; }

  [[nodiscard]] constexpr double units() const { return units_; }

  constexpr Cost& operator+=(Cost other) { return *this = *this + other; }
  constexpr Cost& operator-=(Cost other) { return *this = *this - other; }
  constexpr Cost operator-() const { return Cost{-units_}; }
  friend constexpr Cost operator+(Cost a, Cost b) { return Cost{a.units_ + b.units_}; }
  friend constexpr Cost operator-(Cost a, Cost b) { return Cost{a.units_ - b.units_}; }
  friend constexpr Cost operator*(Cost a, double factor) { return Cost{a.units_ * factor}; }
  friend constexpr Cost operator*(double factor, Cost a) { return a * factor; }
  friend constexpr Cost operator/(Cost a, double divisor) { return Cost{a.units_ / divisor}; }
  friend constexpr double operator/(Cost a, Cost b) { return a.units_ / b.units_; }
  friend constexpr auto operator<=>(Cost a, Cost b) = default;

 private:
  double units_ = 0;
};

// A cost in half the space, for the queue's entries, of which there can be millions.
class CompactCost {
 public:
  constexpr CompactCost() = default;
  constexpr explicit CompactCost(Cost cost) : units_(static_cast<float>(cost.units())) {}

  [[nodiscard]] constexpr Cost value() const { return Cost{units_}; }
  [[nodiscard]] constexpr float units() const { return units_; }

  // Keeps a running mean in which the latest measurement has half the weight.
  constexpr void move_halfway_to(Cost cost) { units_ += (CompactCost{cost}.units_ - units_) / 2; }

 private:
  float units_ = 0;
};

}  // namespace ijon
