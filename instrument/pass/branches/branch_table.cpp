#include "pass/branches/branch_table.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "pass/branches/conditions.h"

namespace ijon::pass {
namespace {

using namespace llvm;
using Marks = DenseMap<const BasicBlock*, const std::string*>;

// 0 is no discriminator, and LLVM has a use of its own for some odd ones.
unsigned discriminator_of(unsigned block) { return 2 * (block + 1); }
unsigned block_of(unsigned discriminator) { return discriminator / 2 - 1; }

std::string path_of(const DIFile& file) {
  SmallString<256> path(sys::path::is_absolute(file.getFilename()) ? "" : file.getDirectory());
  sys::path::append(path, file.getFilename());
  sys::path::remove_dots(path);
  return path.str().str();
}

// Nobody annotates the C++ library or ijon.h. A build for profiling has discriminators of its own.
bool is_described(const Function& function) {
  const DISubprogram* source = function.getSubprogram();
  return !function.isDeclaration() && source != nullptr && source->getFile() != nullptr &&
         !source->getUnit()->getDebugInfoForProfiling() &&
         !source->getFilename().contains("/c++/") &&
         sys::path::filename(source->getFilename()) != "ijon.h" &&
         !source->getFilename().contains("ijon/test.h");
}

void number_instructions(BasicBlock& block, unsigned number) {
  for (Instruction& instruction : block) {
    const DILocation* place = instruction.getDebugLoc().get();
    if (place == nullptr || isa<DbgInfoIntrinsic>(instruction)) continue;
    instruction.setDebugLoc(place->cloneWithDiscriminator(discriminator_of(number)));
  }
}

// The optimiser may move or drop what has no effect, so only the rest shows that a block never ran.
std::string marks_of(const BasicBlock& block) {
  MapVector<unsigned, char> marks;
  const auto mark = [&](const DILocation& place, char strength) {
    if (place.getDiscriminator() == 0 || place.getDiscriminator() % 2 != 0) return;
    char& known = marks[block_of(place.getDiscriminator())];
    known = std::max(known, strength);
  };
  for (const Instruction& instruction : block) {
    const DILocation* place = instruction.getDebugLoc().get();
    if (place == nullptr || isa<PHINode, DbgInfoIntrinsic>(instruction) ||
        instruction.isLifetimeStartOrEnd()) {
      continue;
    }
    const bool is_branch =
        isa<BranchInst, SwitchInst>(instruction) && instruction.getNumSuccessors() > 1;
    const bool has_effect = isa<StoreInst, MemIntrinsic>(instruction) ||
                            (isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction));
    mark(*place, is_branch ? '?' : has_effect ? '!' : '\0');
    while ((place = place->getInlinedAt()) != nullptr)
      mark(*place, is_branch || has_effect ? '!' : '\0');
  }
  std::string list;
  for (const auto& [number, strength] : marks) {
    add_word(list, std::to_string(number) + (strength == '\0' ? "" : std::string{strength}));
  }
  return list;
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
    DenseMap<const BasicBlock*, unsigned> numbers;
    for (const BasicBlock& block : function) numbers[&block] = block_count_++;
    const Speller speller(function);
    Flows flows(module.getDataLayout(), speller, lines_);
    std::string parameters;
    for (const std::string& name : speller.parameters()) add_word(parameters, name);
    lines_.add(
        'D', {symbol_of(function), plain_name(function), signature_of(*function.getFunctionType()),
              std::to_string(number_of(function.getSubprogram()->getFile())), parameters});
    for (BasicBlock& block : function) {
      std::string next;
      for (const BasicBlock* each : successors(&block))
        add_word(next, std::to_string(numbers[each]));
      lines_.add('B', {next});
      flows.describe(block);
      if (const DILocation* place = place_of_branch(block)) {
        describe_branch(block, number_of(place->getFile()), {speller, flows, statements, numbers},
                        lines_);
      }
      number_instructions(block, numbers[&block]);
    }
  }
  describe_globals(module, lines_);
}

void BranchTable::note_marks(Module& module) {
  if (block_count_ == 0) return;
  for (Function& function : module) {
    for (BasicBlock& block : function) marked_.push_back({&block, marks_of(block)});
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
  }
  module.appendModuleInlineAsm(as_section(lines_.text()));
  *this = {};
}

}  // namespace ijon::pass
