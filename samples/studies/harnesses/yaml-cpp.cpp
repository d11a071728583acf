// Parses the input's first document into nodes.
#include <yaml-cpp/yaml.h>

#include <cstdint>
#include <string>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    YAML::Load(std::string(data, data + size));
  } catch (const YAML::Exception&) {
    return 0;
  }
  return 0;
}
