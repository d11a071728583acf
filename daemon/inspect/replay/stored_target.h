// A target of an output folder, with all that it takes to run its inputs again.
#pragma once

#include <filesystem>
#include <initializer_list>
#include <span>
#include <vector>

#include "model/search_settings.h"
#include "store/target_folder.h"

namespace ijon {

struct InputFile {
  std::filesystem::path path;
  SharedBytes bytes;
  bool is_packed = false;  // then its path is only a name
};

struct StoredTarget {
  // Throws `UsageError` if the record's options are damaged.
  StoredTarget(TargetFolder its_folder, TargetRecord its_record);

  // The inputs of each subfolder in turn, sorted by name within it. Throws `Failure`.
  [[nodiscard]] std::vector<InputFile> inputs(std::initializer_list<Subfolder> subfolders) const;

  TargetFolder folder;
  TargetRecord record;
  SearchSettings settings;
};

[[nodiscard]] std::vector<ByteView> views_of(std::span<const InputFile> inputs);

}  // namespace ijon
