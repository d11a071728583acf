#include "libfuzzer/artifacts.h"

#include <algorithm>
#include <boost/beast/core/detail/base64.hpp>
#include <fstream>

#include "libfuzzer/corpus_folder.h"
#include "libfuzzer/fault_report.h"
#include "model/command.h"
#include "replay/repeating_command.h"
#include "store/input_pack.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace ijon::libfuzzer {
namespace {

namespace fs = std::filesystem;

// A longer input is not printed, unless it could not be saved.
constexpr std::size_t most_printed_bytes = 256;

std::string base64(ByteView input) {
  namespace codec = boost::beast::detail::base64;
  std::string text(codec::encoded_size(input.size()), '\0');
  codec::encode(text.data(), input.data(), input.size());
  return text;
}

std::string file_name_start(Outcome kind) {
  if (is_hang(kind)) return "timeout-";
  if (kind == Outcome::out_of_memory) return "oom-";
  return kind == Outcome::leak ? "leak-" : "crash-";
}

// For a fault that does not happen alone. Returns the lines that tell of that.
std::string save_earlier_inputs(const Invocation& invocation, const std::string& path,
                                const Fault& judged) {
  const FaultFind& fault = judged.find;
  std::string note = "NOTE: this input did not fail when it was run alone";
  if (fault.earlier.empty()) return note;
  // No file can be put beside a path such as /dev/null.
  const std::string pack =
      (fs::is_regular_file(path) ? path : "./" + sha1_name(*fault.bytes)) + ".earlier";
  write_file(pack, pack_inputs(fault.earlier), Durability::synced);
  SearchSettings settings = invocation.settings;
  // Only the arguments that start with two dashes are the harness's own.
  std::vector<std::string>& words = settings.command.arguments;
  words.erase(std::remove_if(words.begin() + 1, words.end(),
                             [](const std::string& word) { return !word.starts_with("--"); }),
              words.end());
  Diagnosis diagnosis = judged.best_diagnosis();
  diagnosis.is_harness = true;
  return note + "; to run it after the " + counted(fault.earlier.size(), "input") +
         " before it:\n" + repeating_command(settings, path, diagnosis, pack);
}

}  // namespace

int save_and_report_fault(const Invocation& invocation, const Fault& judged) {
  const FaultFind& fault = judged.find;
  const Flags& flags = invocation.flags;
  const std::string path = artifact_path(flags, file_name_start(fault.kind), *fault.bytes);
  // The file comes first, since the report takes a while and we may be killed meanwhile.
  std::vector<std::string> closing_lines;
  bool must_print = fault.bytes->size() <= most_printed_bytes;
  try {
    write_artifact(path, *fault.bytes);
    closing_lines.push_back("artifact_prefix='" +
                            (flags.artifact_prefix.empty() ? "./" : flags.artifact_prefix) +
                            "'; Test unit written to " + path);
    if (!fault.alone) closing_lines.push_back(save_earlier_inputs(invocation, path, judged));
  } catch (const Failure& failure) {
    closing_lines.push_back(std::string{"ERROR: "} + failure.what());
    must_print = true;
  }
  if (must_print) closing_lines.push_back("Base64: " + base64(*fault.bytes));

  Playlist playlist;
  for (const Bytes& input : fault.earlier) playlist.items.push_back({input});
  playlist.items.push_back({*fault.bytes});
  const int exit_status = report_fault(invocation, fault.kind, playlist);
  for (const std::string& line : closing_lines) print(line);
  return exit_status;
}

std::string artifact_path(const Flags& flags, const std::string& start, ByteView input) {
  if (!flags.exact_artifact_path.empty()) return flags.exact_artifact_path;
  return (flags.artifact_prefix.empty() ? "./" : flags.artifact_prefix) + start + sha1_name(input);
}

void write_artifact(const std::string& path, ByteView input) {
  std::error_code missing;
  const fs::file_status status = fs::symlink_status(path, missing);
  if (!fs::exists(status) || fs::is_regular_file(status)) {
    write_file(path, input, Durability::synced);
  } else if (!(std::ofstream{path} << as_text(input) << std::flush)) {
    throw system_failure("cannot write " + path);
  }
}

}  // namespace ijon::libfuzzer
