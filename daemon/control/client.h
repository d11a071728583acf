// ijonctl's side of the control socket. Every function throws `Failure` or `UsageError`, and errors
// that the daemon reports are thrown in the same way.
#pragma once

#include <string>
#include <vector>

#include "control/messages.h"
#include "store/output_folder.h"
#include "store/record.h"

namespace ijon {

// Returns the text of the reply. Throws `Failure` if no daemon is running.
std::string ask_daemon(const OutputFolder& output, const Request& request);

// From the daemon if one runs, and otherwise as saved. Targets that only the folder knows are
// included, as stopped. `detail` is status or outline.
[[nodiscard]] std::vector<TargetRecord> fetch_records(const OutputFolder& output,
                                                      Action detail = Action::status);
[[nodiscard]] TargetRecord fetch_record(const OutputFolder& output, const std::string& name);

// Outlines from a running daemon of this same user, and none otherwise. Unlike a folder's files,
// they cannot have been written by somebody else.
[[nodiscard]] std::vector<TargetRecord> fetch_trusted_records(const OutputFolder& output);

}  // namespace ijon
