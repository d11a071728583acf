#include "search/formats/input_format.h"

#include <array>

namespace ijon {
namespace {

// The last one suits every target.
constexpr std::array formats = {
    make_session_format,
    make_typed_format,
    make_custom_mutator_format,
    make_byte_format,
};

}  // namespace

std::unique_ptr<InputFormat> choose_format(const FormatContext& context) {
  std::unique_ptr<InputFormat> format;
  for (const auto make : formats) {
    if (!format) format = make(context);
  }
  if (context.campaign.settings().only_ascii) return restrict_to_ascii(std::move(format));
  return format;
}

}  // namespace ijon
