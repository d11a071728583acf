#include "store/packed_queue.h"

#include <boost/endian/buffers.hpp>

#include <algorithm>
#include <cstring>
#include <string>

#include "support/error.h"
#include "support/limits.h"

namespace ijon {
namespace {

struct Header {
  boost::endian::little_uint32_buf_t base;  // counts from 1; 0 is the empty input
  boost::endian::little_uint32_buf_t prefix;
  boost::endian::little_uint32_buf_t suffix;
  boost::endian::little_uint32_buf_t middle;
};

}  // namespace

PackedQueue decode_packed_queue(ByteView file) {
  PackedQueue queue;
  for (Header header{}; file.size() >= sizeof header;) {
    std::memcpy(&header, file.data(), sizeof header);
    const std::size_t number = header.base.value();
    const ByteView base =
        number > 0 && number <= queue.inputs.size() ? *queue.inputs[number - 1] : ByteView{};
    const std::size_t prefix = header.prefix.value();
    const std::size_t suffix = header.suffix.value();
    const std::size_t middle = header.middle.value();
    if (number > queue.inputs.size() || prefix + suffix > base.size() ||
        prefix + middle + suffix > limits::input_bytes) {
      throw Failure{"the record at byte " + std::to_string(queue.whole_bytes) + " is not valid"};
    }
    if (middle > file.size() - sizeof header) break;
    Bytes input;
    input.reserve(prefix + middle + suffix);
    for (const ByteView part :
         {base.first(prefix), file.subspan(sizeof header, middle), base.last(suffix)}) {
      input.insert(input.end(), part.begin(), part.end());
    }
    queue.inputs.push_back(share(std::move(input)));
    queue.whole_bytes += sizeof header + middle;
    file = file.subspan(sizeof header + middle);
  }
  return queue;
}

Bytes encode_packed_input(ByteView input, const std::vector<SharedBytes>& earlier,
                          std::optional<std::uint32_t> relative) {
  const std::size_t number = relative ? *relative + 1 : earlier.size();
  const ByteView base = number > 0 ? *earlier[number - 1] : ByteView{};
  const std::size_t shorter = std::min(base.size(), input.size());
  std::size_t prefix = 0;
  std::size_t suffix = 0;
  while (prefix < shorter && base[prefix] == input[prefix]) prefix++;
  while (prefix + suffix < shorter && base.last(suffix + 1)[0] == input.last(suffix + 1)[0])
    suffix++;
  const ByteView middle = input.subspan(prefix, input.size() - prefix - suffix);

  Header header{};
  header.base = number;
  header.prefix = prefix;
  header.suffix = suffix;
  header.middle = middle.size();
  Bytes record(sizeof header + middle.size());
  std::memcpy(record.data(), &header, sizeof header);
  std::ranges::copy(middle, record.begin() + sizeof header);
  return record;
}

}  // namespace ijon
