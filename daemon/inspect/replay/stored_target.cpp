#include "inspect/replay/stored_target.h"

#include <algorithm>

#include "config/options.h"

namespace ijon {

StoredTarget::StoredTarget(TargetFolder its_folder, TargetRecord its_record)
    : folder(std::move(its_folder)),
      record(std::move(its_record)),
      settings(settings_from(record.options).search) {
  settings.command.arguments = record.command.arguments;
  settings.command.environment = record.command.environment;
  settings.command.directory = record.command.directory;
  settings.command.output = std::filesystem::absolute(folder.path()).parent_path();
  // Replay allows more time than the campaign did, since a running daemon may be using the CPUs.
  const std::chrono::milliseconds known{
      std::min<std::uint64_t>(record.summary.timeout_milliseconds, INT32_MAX)};
  settings.timeout = std::max<std::chrono::milliseconds>(2 * settings.timeout.value_or(known),
                                                         std::chrono::seconds{1});
}

std::vector<InputFile> StoredTarget::inputs(std::initializer_list<Subfolder> subfolders) const {
  std::vector<InputFile> files;
  for (const Subfolder subfolder : subfolders) {
    for (StoredInput& input : folder.inputs(subfolder)) {
      files.push_back({folder.path(subfolder) / input.name, std::move(input.bytes)});
    }
    if (subfolder != Subfolder::queue) continue;
    std::size_t number = 0;
    for (SharedBytes& bytes : folder.packed_queue().inputs) {
      const std::string name = TargetFolder::packed_queue_file + (":" + std::to_string(++number));
      files.push_back({folder.path() / name, std::move(bytes), true});
    }
  }
  return files;
}

std::vector<ByteView> views_of(std::span<const InputFile> inputs) {
  std::vector<ByteView> views;
  views.reserve(inputs.size());
  for (const InputFile& input : inputs) views.emplace_back(*input.bytes);
  return views;
}

}  // namespace ijon
