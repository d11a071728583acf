#include "pass/branches/branch_table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <set>

#include "pass/branches/conditions.h"
#include "pass/branches/marks.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using Marks = DenseMap<const BasicBlock*, const std::string*>;

std::string path_of(const DIFile& file) {
  SmallString<256> path(sys::path::is_absolute(file.getFilename()) ? "" : file.getDirectory());
  sys::path::append(path, file.getFilename());
  sys::path::remove_dots(path);
  return path.str().str();
}

// Nobody annotates the C++ library or ijon.h.
bool is_described(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return !function.isDeclaration() && source != nullptr && source->getFile() != nullptr &&
         !source->getFilename().contains("/c++/") &&
         sys::path::filename(source->getFilename()) != "ijon.h" &&
         !source->getFilename().contains("ijon/test.h");
}

// What a caller outside the library could name.
bool is_public(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  if (source->getDeclaration() != nullptr) source = source->getDeclaration();
  const auto* owner = dyn_cast_or_null<DICompositeType>(source->getScope());
  const bool is_private_by_default =
      owner != nullptr && owner->getTag() == dwarf::DW_TAG_class_type;
  return !function.hasLocalLinkage() && !source->isArtificial() &&
         (is_private_by_default ? source->isPublic()
                                : !source->isPrivate() && !source->isProtected());
}

// clang gives the jumps and joins that it adds by itself the place of some code nearby, which need
// not have run. So a line counts only by an access to memory, a call, or a jump that it spells out.
bool shows_line(const Instruction& instruction, const Statements& statements) {
  const DILocation* place = instruction.getDebugLoc().get();
  if (place == nullptr || place->getLine() == 0 || isa<DbgInfoIntrinsic>(instruction) ||
      instruction.isLifetimeStartOrEnd() || instruction.getMetadata("nosanitize") != nullptr) {
    return false;
  }
  const Landmark landmark =
      statements.landmark_at(place->getFilename().str(), {place->getLine(), place->getColumn()});
  if (landmark != Landmark::none) return landmark == Landmark::jump;
  return isa<LoadInst, StoreInst, CallBase, AtomicRMWInst, AtomicCmpXchgInst>(instruction);
}

// The field of a line L.
std::string lines_of(const BasicBlock& block, const Statements& statements,
                     function_ref<unsigned(const DIFile*)> number_of) {
  std::string list;
  std::set<std::string> listed;
  const auto add_line = [&](const DIFile* file, unsigned line) {
    const std::string word = std::to_string(number_of(file)) + ":" + std::to_string(line);
    if (line != 0 && listed.insert(word).second) add_word(list, word);
  };
  const DISubprogram& function = *block.getParent()->getSubprogram();
  // The members that the compiler writes have the line of their class.
  const bool is_written = !function.isArtificial();
  if (block.isEntryBlock() && is_written) add_line(function.getFile(), function.getLine());
  for (const Instruction& instruction : block) {
    if (shows_line(instruction, statements) &&
        (is_written || instruction.getDebugLoc().getLine() != function.getLine())) {
      add_line(instruction.getDebugLoc()->getFile(), instruction.getDebugLoc().getLine());
    }
    if (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction)) {
      add_word(list, cast<CallBase>(instruction).doesNotThrow() ? "c" : "t");
    }
  }
  return list;
}

// The lines X. The C++ library calls the constructors, comparisons and callbacks of its users.
void describe_unseen_calls(const Module& module, Lines& lines) {
  for (const Function& function : module) {
    const bool is_called = llvm::any_of(function.users(), [](const User* user) {
      return isa<CallBase>(user) && !is_described(*cast<CallBase>(user)->getFunction());
    });
    if (is_called &&
        (function.isDeclaration() ? !function.isIntrinsic() : is_described(function))) {
      lines.add('X', {symbol_of(function)});
    }
  }
}

// Describes one function after optimisation, without the blocks that sanitizers have split off.
void describe_counted(Function& function, const ConstantArray& addresses, const Marks& marks,
                      Lines& lines) {
  DenseMap<const BasicBlock*, unsigned> counters{{&function.getEntryBlock(), 0}};
  for (unsigned index = 2; index < addresses.getNumOperands(); index += 2) {
    const auto* address = dyn_cast<BlockAddress>(addresses.getOperand(index)->stripPointerCasts());
    if (address != nullptr) counters[address->getBasicBlock()] = index / 2;
  }
  MapVector<const BasicBlock*, unsigned> numbers;
  for (const BasicBlock& block : function) {
    if (counters.count(&block) + marks.count(&block) > 0) numbers.insert({&block, numbers.size()});
  }
  for (const auto& [block, number] : numbers) {
    std::string next;
    SmallPtrSet<const BasicBlock*, 16> seen;
    for (SmallVector<const BasicBlock*, 16> waiting(successors(block)); !waiting.empty();) {
      const BasicBlock* each = waiting.pop_back_val();
      if (!seen.insert(each).second) continue;
      if (numbers.count(each) > 0) {
        add_word(next, std::to_string(numbers.lookup(each)));
      } else {
        waiting.append(succ_begin(each), succ_end(each));
      }
    }
    lines.add('K', {counters.count(block) > 0 ? std::to_string(counters.lookup(block)) : "-", next,
                    marks.count(block) > 0 ? *marks.lookup(block) : ""});
  }
}

// Readers of the table of addresses use only the lowest bit of its flags. A key in the others stays
// with the function whatever the linker drops or reorders.
std::uint64_t give_key(GlobalVariable& table, const ConstantArray& addresses, std::uint64_t hash) {
  Type* word = table.getParent()->getDataLayout().getIntPtrType(table.getContext());
  const std::uint64_t key = hash >> (65 - word->getIntegerBitWidth());
  SmallVector<Constant*, 64> words;
  for (unsigned index = 0; index < addresses.getNumOperands(); index++) {
    words.push_back(addresses.getOperand(index));
  }
  words[1] = ConstantExpr::getIntToPtr(ConstantInt::get(word, key << 1 | 1), words[1]->getType());
  table.setInitializer(ConstantArray::get(addresses.getType(), words));
  return key;
}

// As assembler text, since no variable can lie in a section that is not loaded.
std::string as_section(const std::string& text) {
  std::string source = ".pushsection .ijon_branches,\"\",%progbits\n.ascii \"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      source += static_cast<char>(byte);
      continue;
    }
    source += '\\';
    for (const int shift : {6, 3, 0}) source += static_cast<char>('0' + (byte >> shift & 7));
    if (byte == '\n') source += "\"\n.ascii \"";
  }
  return source + "\"\n.popsection\n";
}

}  // namespace

void BranchTable::describe_source(Module& module) {
  *this = {};
  const Statements statements = Statements::take();
  // Bitcode that is compiled a second time has its table already.
  if (module.getModuleInlineAsm().find(".ijon_branches") != std::string::npos) return;
  lines_.add('U', {});
  DenseMap<const DIFile*, unsigned> files;
  const auto number_of = [&](const DIFile* file) {
    const auto [known, is_new] = files.try_emplace(file, files.size());
    if (is_new) lines_.add('F', {file == nullptr ? "" : path_of(*file)});
    return known->second;
  };
  for (Function& function : module) {
    if (!is_described(function)) continue;
    BlockNumbers numbers;
    for (const BasicBlock& block : function) numbers[&block] = block_count_++;
    const MarkPlan marks(function);
    const DISubprogram& source = *function.getSubprogram();
    const Printer printer(function);
    Flows flows(module.getDataLayout(), printer, lines_);
    std::string parameters;
    for (const std::string& name : printer.parameters()) add_word(parameters, name);
    lines_.add(
        'D', {symbol_of(function), plain_name(function), signature_of(*function.getFunctionType()),
              std::to_string(number_of(source.getFile())), parameters,
              std::to_string(source.isArtificial() ? 0 : source.getLine()),
              is_public(function) ? "1" : "0"});
    for (BasicBlock& block : function) {
      lines_.add('B', marks.describe(block, numbers));
      flows.describe(block);
      if (!marks.is_ordinary(block)) continue;
      const std::string lines = lines_of(block, statements, number_of);
      if (!lines.empty()) lines_.add('L', {lines});
      if (const DILocation* place = place_of_branch(block)) {
        describe_branch(block, number_of(place->getFile()), {printer, flows, statements, numbers},
                        lines_);
      }
    }
    marks.insert(numbers);
  }
  describe_globals(module, lines_);
  describe_unseen_calls(module, lines_);
}

void BranchTable::note_marks(Module& module) {
  if (block_count_ == 0) return;
  for (Function& function : module) {
    for (BasicBlock& block : function) marked_.push_back({&block, take_marks(block)});
  }
}

void BranchTable::emit(Module& module) {
  if (module.debug_compile_units().empty() || lines_.text().empty()) return;
  Marks marks;
  for (const MarkedBlock& each : marked_) {
    if (each.block != nullptr) marks[cast<BasicBlock>(each.block)] = &each.marks;
  }
  const std::string unit = std::to_string(xxHash64(lines_.text()));
  for (GlobalVariable& table : module.globals()) {
    if (table.getSection() != "__sancov_pcs" || !table.hasInitializer()) continue;
    const auto* addresses = dyn_cast<ConstantArray>(table.getInitializer());
    if (addresses == nullptr || addresses->getNumOperands() < 2) continue;
    auto* function = dyn_cast<Function>(addresses->getOperand(0)->stripPointerCasts());
    if (function == nullptr) continue;
    const std::uint64_t hash = xxHash64(unit + function->getName().str());
    lines_.add('O', {std::to_string(give_key(table, *addresses, hash))});
    describe_counted(*function, *addresses, marks, lines_);
    for (const BasicBlock& block : *function) marks.erase(&block);
  }
  for (const MarkedBlock& each : marked_) {
    const bool is_left = each.block != nullptr && marks.count(cast<BasicBlock>(each.block)) > 0;
    if (is_left && !each.marks.empty() && each.marks != "c") lines_.add('N', {each.marks});
  }
  module.appendModuleInlineAsm(as_section(lines_.text()));
  *this = {};
}

}  // namespace ijon::pass
