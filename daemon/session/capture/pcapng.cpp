#include <algorithm>
#include <cmath>
#include <fstream>

#include "session/capture/reader.h"
#include "support/error.h"
#include "support/limits.h"

namespace ijon {
namespace {

constexpr std::string_view section_mark = "\n\r\r\n";
constexpr std::size_t word = 4;

// A block is its type, its length, its body, and its length again.
class BlockReader {
 public:
  explicit BlockReader(const FrameVisitor& visit) : visit_(visit) {}

  std::string read(std::istream& stream) {
    constexpr std::size_t least_bytes = 3 * word;
    constexpr std::size_t most_bytes = 256 * limits::mebibyte;
    const auto read_up_to = [&](std::size_t start, std::size_t end) {
      block_.resize(end);
      return stream.read(reinterpret_cast<char*>(block_.data() + start), end - start).good();
    };
    while (stream.peek() != std::istream::traits_type::eof()) {
      if (!read_up_to(0, least_bytes)) return "it breaks off";
      if (as_text(block_).starts_with(section_mark)) {
        constexpr std::uint8_t highest_byte_of_mark = 0x1a;
        is_big_endian_ = block_[2 * word] == highest_byte_of_mark;
        interfaces_.clear();
      }
      const std::size_t size = number_at(word);
      if (size < least_bytes || size > most_bytes || size % word != 0)
        return "a block has a wrong length";
      if (!read_up_to(least_bytes, size)) return "it breaks off";
      if (!take_block()) return "a packet does not fit its block or its interface";
    }
    return "";
  }

 private:
  enum Type : std::uint8_t { description = 1, old_packet = 2, simple_packet = 3, packet = 6 };
  struct Interface {
    unsigned link;
    double tick;  // in seconds
  };

  // What lies past the end reads as zeros.
  [[nodiscard]] std::uint32_t number_at(std::size_t offset, std::size_t size = word) const {
    std::uint32_t number = 0;
    for (std::size_t index = 0; index < size; index++) {
      const std::size_t at = offset + (is_big_endian_ ? index : size - 1 - index);
      number = number << 8 | (at < block_.size() ? block_[at] : 0);
    }
    return number;
  }

  // An option is its code, its length and its padded value.
  [[nodiscard]] double tick_of_interface() const {
    constexpr std::uint32_t resolution = 9;
    constexpr std::uint32_t is_binary = 0x80;
    for (std::size_t at = 4 * word; at + word < block_.size();
         at += word + (number_at(at + 2, 2) + word - 1) / word * word) {
      if (number_at(at, 2) != resolution) continue;
      const std::uint32_t power = number_at(at + word, 1);
      return 1 / std::pow((power & is_binary) != 0 ? 2 : 10, power & ~is_binary);
    }
    return 1e-6;
  }

  bool take_block() {
    const std::uint32_t type = number_at(0);
    if (type == description) interfaces_.push_back({number_at(2 * word, 2), tick_of_interface()});
    if (type != packet && type != old_packet && type != simple_packet) return true;
    const bool is_simple = type == simple_packet;
    const std::uint32_t interface = is_simple ? 0 : number_at(2 * word, type == packet ? word : 2);
    const std::size_t start = is_simple ? 3 * word : 7 * word;
    if (interface >= interfaces_.size() || start + word > block_.size()) return false;
    const std::size_t room = block_.size() - word - start;
    const std::size_t size =
        is_simple ? std::min<std::size_t>(number_at(2 * word), room) : number_at(5 * word);
    if (size > room) return false;
    const double ticks = is_simple ? 0 : std::ldexp(number_at(3 * word), 32) + number_at(4 * word);
    const auto [link, tick] = interfaces_[interface];
    visit_({link, interface, ticks * tick, ByteView(block_).subspan(start, size)});
    return true;
  }

  const FrameVisitor& visit_;
  Bytes block_;
  bool is_big_endian_ = false;
  std::vector<Interface> interfaces_;
};

}  // namespace

// A pipe is left to libpcap, since it can be read only once.
bool is_pcapng(const std::filesystem::path& file) {
  std::error_code ignored;
  std::string start(section_mark.size(), '\0');
  return std::filesystem::is_regular_file(file, ignored) &&
         std::ifstream(file).read(start.data(), std::ssize(start)) && start == section_mark;
}

std::string read_pcapng(const std::filesystem::path& file, const FrameVisitor& visit) {
  std::ifstream stream(file);
  if (!stream) throw system_failure("cannot read " + file.string());
  return BlockReader(visit).read(stream);
}

}  // namespace ijon
