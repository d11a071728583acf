// Compiles the text of an annotation, such as "IJON_MAX(y / 16, x)", into steps for the shim.
//
// The arguments are C expressions over variables and numbers, computed in 64 bits. They may also
// use the header's IJON_HASH_INT, IJON_RECENT, IJON_COARSE and IJON_GAP.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "program/variables.h"

namespace ijon {

struct CompiledAnnotation {
  ijon_kind kind = IJON_KIND_SET;
  std::uint8_t types = 0;  // as in ijon_site
  std::vector<ijon_step> steps;
};

// Whose records the steps make: `number` is their site, and `id` is mixed into their keys.
struct RecordOwner {
  std::uint32_t number = IJON_FIRST_PROBE_SITE;
  std::uint64_t id = 0;
};

// Both throw UsageError if the text is no annotation; the second also if it names a variable that
// the probe cannot read.
[[nodiscard]] std::vector<std::string> names_in(std::string_view text);
[[nodiscard]] CompiledAnnotation compile_annotation(std::string_view text, const Probe& probe,
                                                    RecordOwner owner);

// The statement that does the same in the program's source, for a text that compiles at the probe.
// If the source there cannot name one of its variables, a comment follows that says why.
[[nodiscard]] std::string line_to_paste(std::string_view text, const Probe& probe);

}  // namespace ijon
