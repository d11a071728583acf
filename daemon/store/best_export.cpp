#include "store/best_export.h"

#include <map>
#include <set>

#include "support/files.h"
#include "support/hash.h"
#include "support/limits.h"
#include "support/text.h"

namespace ijon {
namespace {

namespace fs = std::filesystem;

// AFL++ imports nothing longer.
constexpr std::size_t longest_export = limits::mebibyte;
// It seeks names with exactly six digits.
constexpr std::size_t id_digits = 6;
constexpr std::uint32_t id_limit = 1'000'000;
constexpr std::string_view id_mark = "id:";

std::string id_label(std::uint32_t id) {
  return std::string{id_mark} + std::to_string(id_limit + id).substr(1);
}

// By what follows the id in the name of their copy.
std::map<std::string, SharedBytes> exportable_inputs(const TargetFolder& target) {
  std::map<std::string, SharedBytes> inputs;
  for (StoredInput& input : target.inputs(Subfolder::max)) {
    if (input.bytes->empty() || input.bytes->size() > longest_export) continue;
    const std::string label = ",hash:" + std::to_string(content_hash(*input.bytes));
    inputs[label] = std::move(input.bytes);
  }
  return inputs;
}

}  // namespace

fs::path export_folder(const TargetFolder& target) {
  return target.path().parent_path() / ("ijon.max." + target.path().filename().string());
}

void export_best_inputs(const TargetFolder& target) {
  std::map<std::string, SharedBytes> missing = exportable_inputs(target);
  if (missing.empty()) return;
  const fs::path queue = export_folder(target) / "queue";
  make_folder(queue);
  const Folder folder{export_folder(target)};
  const auto put = [&](const std::string& name, ByteView bytes) {
    folder.write("queue/" + name, bytes, Durability::cached, ".draft");
  };

  std::uint32_t next_id = 0;
  for (const std::string& name : Folder{queue}.files()) {
    if (!name.starts_with(id_mark)) continue;
    const auto id = parse_number<std::uint32_t>(name.substr(id_mark.size(), id_digits));
    if (!id) continue;
    // Somebody has deleted files, and AFL++ would wait at the gap for ever.
    for (; next_id < *id; next_id++) put(id_label(next_id), {});
    next_id = *id + 1;
    const std::string label = name.substr(std::min(name.size(), id_mark.size() + id_digits));
    if (label.empty() || missing.erase(label) > 0) continue;
    // The bare name marks a copy as emptied, so that later rounds need not look into it.
    folder.rename("queue/" + name, "queue/" + id_label(*id));
    put(id_label(*id), {});
  }
  for (const auto& [label, bytes] : missing) {
    if (next_id < id_limit) put(id_label(next_id++) + label, *bytes);
  }
}

}  // namespace ijon
