#pragma once

// An input's choices, as protocol/choices.h has them. In memory they follow its bytes. On disk they
// have a file of their own, so that the input's file is one that the program can read.

#include <cstring>
#include <filesystem>
#include <vector>

#include "protocol/choices.h"
#include "support/bytes.h"
#include "support/error.h"
#include "support/files.h"
#include "support/limits.h"

namespace ijon {

[[nodiscard]] inline ByteView plain_part(ByteView input) {
  return input.first(ijon_plain_size(input.data(), input.size()));
}

[[nodiscard]] inline ByteView choices_of(ByteView input) {
  return input.subspan(plain_part(input).size());
}

[[nodiscard]] inline std::vector<ijon_choice> read_choices(ByteView input) {
  const ByteView bytes = choices_of(input);
  std::vector<ijon_choice> choices(bytes.size() / sizeof(ijon_choice));
  if (!bytes.empty()) std::memcpy(choices.data(), bytes.data(), bytes.size());
  return choices;
}

// `input` may have choices already, and these then follow them.
[[nodiscard]] inline Bytes with_choices(ByteView input, std::span<const ijon_choice> choices) {
  Bytes whole = to_bytes(input);
  for (ijon_choice choice : choices) {
    choice.check = ijon_check_of_choice(&choice);
    choice.mark = IJON_CHOICE_MARK;
    whole.resize(whole.size() + sizeof choice);
    std::memcpy(&whole[whole.size() - sizeof choice], &choice, sizeof choice);
  }
  return whole;
}

// The same pointer if the input has no choices.
[[nodiscard]] inline SharedBytes without_choices(const SharedBytes& input) {
  const ByteView plain = plain_part(*input);
  return plain.size() == input->size() ? input : share(to_bytes(plain));
}

// The folders of a campaign hold nothing but inputs, so their choices are in a tree beside them.
[[nodiscard]] inline std::filesystem::path choices_file(const std::filesystem::path& input) {
  const std::filesystem::path folder = input.parent_path();
  const std::string name = folder.filename();
  const bool is_campaigns =
      name == "queue" || name == "max" || name == "crashes" || name == "hangs";
  return (is_campaigns ? folder.parent_path() / "choices" / name : folder / ".choices") /
         input.filename();
}

// `bytes` are those of the file `input`. Throws Failure.
[[nodiscard]] inline Bytes with_stored_choices(Bytes bytes, const std::filesystem::path& input) {
  const std::filesystem::path file = choices_file(input);
  std::error_code ignored;
  if (!std::filesystem::exists(file, ignored)) return bytes;
  const Bytes choices = read_file(file, limits::input_bytes);
  if (!plain_part(choices).empty())
    throw Failure{file.string() + " is damaged; remove it to run the input as it is"};
  bytes.insert(bytes.end(), choices.begin(), choices.end());
  return bytes;
}

[[nodiscard]] inline Bytes read_input(const std::filesystem::path& file) {
  return with_stored_choices(read_file(file, limits::input_bytes), file);
}

// Stores the input's choices, or removes those of an earlier file of that name. Returns what is to
// go in the file itself.
[[nodiscard]] inline ByteView store_choices(const std::filesystem::path& file, ByteView input) {
  const std::filesystem::path beside = choices_file(file);
  std::error_code ignored;
  if (choices_of(input).empty()) {
    std::filesystem::remove(beside, ignored);
  } else {
    make_folder(beside.parent_path());
    write_file(beside, choices_of(input));
  }
  return plain_part(input);
}

}  // namespace ijon
