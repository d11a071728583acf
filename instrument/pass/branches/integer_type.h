// The type that C gives to a spelt expression of whole numbers.
#pragma once

#include <string>

namespace ijon::pass {

struct IntegerType {
  static constexpr unsigned int_bits = 32;

  bool operator==(const IntegerType&) const = default;

  [[nodiscard]] IntegerType promoted() const {
    return bits < int_bits ? IntegerType{int_bits, true} : *this;
  }

  // In which C computes with one of each.
  [[nodiscard]] IntegerType common_with(IntegerType other) const {
    const IntegerType own = promoted();
    other = other.promoted();
    if (own.bits != other.bits) return own.bits > other.bits ? own : other;
    return {own.bits, own.is_signed && other.is_signed};
  }

  [[nodiscard]] std::string name() const {
    const char* word = bits <= 8 ? "char" : bits <= 16 ? "short" : bits <= 32 ? "int" : "long long";
    return std::string(is_signed ? (bits <= 8 ? "signed " : "") : "unsigned ") + word;
  }

  unsigned bits = int_bits;
  bool is_signed = true;
};

}  // namespace ijon::pass
