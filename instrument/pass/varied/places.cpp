#include "pass/varied/places.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/DJB.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <map>
#include <set>

#include "pass/varied/calls.h"
#include "protocol/choices.h"

namespace ijon::pass {
namespace {

using namespace llvm;

// Many libraries call their allocator through a pointer.
bool may_be_varied(const CallBase& call) {
  if (const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCasts()))
    return is_varied(*callee);
  return call.getType()->isPointerTy() && (call.arg_size() == 1 || call.arg_size() == 2) &&
         call.getArgOperand(call.arg_size() - 1)->getType()->isIntegerTy();
}

class SourceLines {
 public:
  // Without its indentation. If the file cannot be read, its number stands for it.
  std::string text_at(const DILocation& place) {
    const auto [known, is_new] = files_.try_emplace(place.getFile());
    File& file = known->second;
    if (is_new) {
      SmallString<256> path(sys::path::is_absolute(place.getFilename()) ? ""
                                                                        : place.getDirectory());
      sys::path::append(path, place.getFilename());
      if (sys::fs::is_regular_file(path)) {
        if (auto buffer = MemoryBuffer::getFile(path)) file.text = std::move(*buffer);
      }
      if (file.text) file.text->getBuffer().split(file.lines, '\n');
    }
    const unsigned line = place.getLine();
    return line > 0 && line <= file.lines.size() ? file.lines[line - 1].trim().str()
                                                 : std::to_string(line);
  }

 private:
  struct File {
    std::unique_ptr<MemoryBuffer> text;
    SmallVector<StringRef, 0> lines;
  };

  std::map<const DIFile*, File> files_;
};

std::uint32_t name_of(const CallBase& call, SourceLines& lines) {
  const DILocation* const place = own_place(call);
  const std::uint32_t hash =
      place == nullptr
          ? djbHash(call.getFunction()->getName())
          : djbHash(lines.text_at(*place), djbHash(place->getScope()->getSubprogram()->getName()));
  return hash | IJON_NAMED_PLACE;
}

}  // namespace

void name_places(Module& module) {
  SourceLines lines;
  std::set<std::uint32_t> names;
  for (Function& function : module) {
    for (CallBase* call : calls_in(function)) {
      if (!may_be_varied(*call) || function.getSubprogram() == nullptr) continue;
      const std::uint32_t name = name_of(*call, lines);
      names.insert(name);
      IRBuilder<> builder(call);
      builder.CreateStore(builder.getInt32(name), define_for_shim(module, "ijon_shim_place", 32));
    }
  }
  if (names.empty()) return;
  const std::vector<std::uint32_t> all(names.begin(), names.end());
  Constant* const list = ConstantDataArray::get(module.getContext(), all);
  auto* table =
      new GlobalVariable(module, list->getType(), true, GlobalValue::PrivateLinkage, list);
  table->setSection("ijon_places");
  table->setAlignment(Align(sizeof(std::uint32_t)));
  appendToUsed(module, table);
}

}  // namespace ijon::pass
