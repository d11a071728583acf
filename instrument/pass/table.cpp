#include "pass/table.h"

#include "pass/tuning.h"

namespace ijon::pass {

using namespace llvm;

const std::vector<Member>& Table::members_of(const DIType* type) {
  const auto [known, is_new] = members_.try_emplace(type);
  if (is_new) known->second = list_members(type, pointer_bits_);
  return known->second;
}

const Member* Table::first_member(const Slice& slice) {
  for (const Member& member : members_of(slice.type)) {
    if (member.first_bit == slice.first_bit && member.bits != 0) return &member;
  }
  return nullptr;
}

SmallVector<const Member*, 2> Table::members_in(const Slice& slice) {
  SmallVector<const Member*, 2> found;
  for (const Member& member : members_of(slice.type)) {
    if (member.extent_start < slice.first_bit + slice.bits && member.extent_end > slice.first_bit) {
      found.push_back(&member);
    }
  }
  return found;
}

unsigned Table::layout_of(const DIType* type) {
  // A number keeps the name of its typedef.
  if (isa_and_nonnull<DICompositeType>(bare(type))) type = bare(type);
  const auto [known, is_new] = layouts_of_types_.try_emplace(type, layouts_.size());
  if (is_new) layouts_.push_back({&members_of(type)});
  return known->second;
}

unsigned Table::layout_of(const Member& only_member) {
  const std::string& formula = only_member.formula;
  auto& [members, number] =
      layouts_of_numbers_[only_member.type_name + formula + only_member.owners];
  if (members.empty()) {
    members.push_back({.type_name = only_member.type_name,
                       .kind = only_member.kind,
                       .formula = formula,
                       .owners = only_member.owners});
    number = layouts_.size();
    layouts_.push_back({&members});
  }
  return number;
}

unsigned Table::file_of(const DIFile* file) {
  const auto [known, is_new] = files_.try_emplace(file, files_.size());
  if (is_new) lines.add('F', {file->getFilename().str(), file->getDirectory().str()});
  return known->second;
}

// Pointers add layouts to the end of the list, so the nearest come first and the limits cut the
// rest.
const std::string& Table::finish() {
  const std::size_t most_bytes = 2 * lines.text().size() + tuning::least_bytes_for_layouts;
  for (std::size_t index = 0; index < layouts_.size(); index++) {
    const Layout layout = layouts_[index];
    lines.add('L', {});
    for (const Member& member : *layout.members) {
      const bool has_room =
          layout.depth < tuning::most_name_depth && lines.text().size() < most_bytes;
      std::string pointee;
      if (member.pointee != nullptr && (has_room || member.suffix.empty())) {
        const std::size_t count = layouts_.size();
        pointee = std::to_string(layout_of(member.pointee));
        if (layouts_.size() > count) layouts_.back().depth = layout.depth + 1;
      }
      lines.add(
          'M',
          {member.suffix, member.type_name, {member.kind}, member.formula, pointee, member.owners});
    }
  }
  return lines.text();
}

}  // namespace ijon::pass
