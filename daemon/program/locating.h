// From a place in the source to the probes that stand for it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "execute/probe_channel.h"
#include "model/placed_annotation.h"
#include "program/expression.h"
#include "program/probe_table.h"

namespace ijon {

// The probes of the function that holds the line, or else of the nearest function, with those
// nearest to the line first. `file` may have fewer or more leading folders than the compiler saw.
// Throws Failure if it names no file with probes, or several.
[[nodiscard]] std::vector<const Probe*> probes_near(const ProbeTable& table,
                                                    const std::string& file, std::uint32_t line);

// An annotation that is ready to be handed to Executor::set_probe_orders.
struct LocatedAnnotation {
  PlacedAnnotation annotation;  // with the place of its probes
  ijon_kind kind = IJON_KIND_SET;
  std::uint8_t types = 0;
  ProbeOrders orders;
  std::string line_to_paste;
};

// Compiles the annotation for the nearest probe that has all its variables, and for that probe's
// copies. One that has a function is sought in that function, however far that has moved. Throws
// UsageError if the text is no annotation, and Failure, with what there is, if no probe will do.
[[nodiscard]] LocatedAnnotation locate(const ProbeTable& table, PlacedAnnotation annotation,
                                       RecordOwner owner);

// Whether two paths can be one file, written from different folders.
[[nodiscard]] bool is_same_file(const std::string& one, const std::string& other);

// Reads FILE:LINE into those two fields. Throws UsageError.
[[nodiscard]] PlacedAnnotation parse_file_and_line(const std::string& place);

}  // namespace ijon
