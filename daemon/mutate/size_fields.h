// Keeps an input's sizes and offsets right while bytes are inserted and removed, as in "FrameShift:
// Learning to Resize Fuzzer Inputs Without Breaking Them" by Green, Le Goues and Brown.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "mutate/stretches.h"

namespace ijon {

// A field, and the stretch whose length it gives. An offset's stretch starts where the input does.
struct SizeField {
  ByteRange place;
  bool is_big_endian = false;
  ByteRange stretch;
};

using SizeFields = std::vector<SizeField>;

struct MeasuredInput {
  SharedBytes bytes;
  SizeFields size_fields;
};

// Call these when the bytes have moved. A field that has been cut is dropped.
void follow_insertion(SizeFields& size_fields, std::span<std::uint8_t> input, ByteRange inserted);
void follow_removal(SizeFields& size_fields, std::span<std::uint8_t> input, ByteRange removed);

// The input with that stretch cut short, or filled up with that byte, and all its fields right.
[[nodiscard]] Bytes with_length(const MeasuredInput& input, ByteRange stretch, std::size_t length,
                                std::uint8_t filler);

}  // namespace ijon
