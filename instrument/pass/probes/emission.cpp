#include "pass/probes/emission.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/xxhash.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "pass/pointer_type.h"
#include "pass/tuning.h"
#include "protocol/probes.h"

namespace ijon::pass {
namespace {

using namespace llvm;

static_assert(tuning::most_operands <= IJON_MOST_OPERANDS);

// Just after the constructors of the coverage counters, and before any of the program's.
constexpr int constructor_priority = 3;
// The odds that a probe is dormant, for the code generator.
constexpr std::uint32_t dormant_odds = 1 << 20;

// A sanitizer may have removed or moved what a probe needs.
void drop_broken_probes(std::vector<Probe>& probes) {
  DominatorTree dominators;
  const Function* known = nullptr;
  llvm::erase_if(probes, [&](const Probe& probe) {
    auto* before = cast_or_null<Instruction>(probe.before);
    if (before == nullptr) return true;
    if (std::exchange(known, before->getFunction()) != before->getFunction()) {
      dominators.recalculate(*before->getFunction());
    }
    return llvm::any_of(probe.operands, [&](const Value* operand) {
      return operand == nullptr || !dominators.dominates(operand, before);
    });
  });
}

void describe(const Probe& probe, Table& table) {
  const DISubprogram& function = *probe.place->getScope()->getSubprogram();
  table.lines.add('P', {{static_cast<char>(probe.kind)},
                        std::to_string(table.file_of(probe.place->getFile())),
                        std::to_string(probe.place->getLine()),
                        std::to_string(probe.place->getColumn()),
                        function.getName().str(),
                        std::to_string(function.getLine()),
                        std::to_string(probe.operands.size()),
                        scope_names(&function)});
  for (const Probe::Line& line : probe.lines) table.lines.add(line.letter, line.fields);
}

class Emitter {
 public:
  explicit Emitter(Module& module)
      : module_(module),
        builder_(module.getContext()),
        pointer_(byte_pointer_type(module.getContext())) {}

  void emit(Unit& unit) {
    auto* type = ArrayType::get(builder_.getInt16Ty(), unit.probes.size());
    GlobalVariable* switches = add_variable(Constant::getNullValue(type), "ijon.switches");
    for (unsigned index = 0; index < unit.probes.size(); index++) {
      describe(unit.probes[index], unit.table);
      builder_.SetInsertPoint(cast<Instruction>(unit.probes[index].before));
      add_probe(unit.probes[index], builder_.CreateConstInBoundsGEP2_32(type, switches, 0, index));
    }
    Constant* description = add_description(unit, switches);
    appendToGlobalCtors(module_, add_caller("ijon_shim_add_unit", description),
                        constructor_priority);
    // Only a shared library can be unloaded.
    if (module_.getPICLevel() != PICLevel::NotPIC && module_.getPIELevel() == PIELevel::Default) {
      appendToGlobalDtors(module_, add_caller("ijon_shim_remove_unit", description),
                          constructor_priority);
    }
  }

 private:
  Constant* add_constant(Constant* value, const char* name) {
    auto* global = new GlobalVariable(module_, value->getType(), true, GlobalValue::PrivateLinkage,
                                      value, name);
    return ConstantExpr::getPointerCast(global, pointer_);
  }

  // In a section of its own, since some harnesses put .data and .bss back for each input.
  GlobalVariable* add_variable(Constant* value, const char* name) {
    auto* global = new GlobalVariable(module_, value->getType(), false, GlobalValue::PrivateLinkage,
                                      value, name);
    global->setSection(".ijon_probes");
    return global;
  }

  // Weak, so that the object also links into a program with no shim.
  Function* shim_function(const char* name, Type* parameter, bool takes_more) {
    if (Function* known = module_.getFunction(name)) return known;
    Function* function =
        Function::Create(FunctionType::get(builder_.getVoidTy(), {parameter}, takes_more),
                         GlobalValue::ExternalWeakLinkage, name, module_);
    function->setDoesNotThrow();
    return function;
  }

  Value* word_of(Value* value) {
    Type* type = value->getType();
    if (type->isPointerTy()) return builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    const auto bits = static_cast<unsigned>(type->getPrimitiveSizeInBits().getKnownMinValue());
    return builder_.CreateZExt(builder_.CreateBitCast(value, builder_.getIntNTy(bits)),
                               builder_.getInt64Ty());
  }

  void add_probe(const Probe& probe, Value* its_switch) {
    Value* setting = builder_.CreateLoad(builder_.getInt16Ty(), its_switch);
    const auto* branch = dyn_cast<BranchInst>(probe.before);
    Value* condition = probe.way && branch != nullptr && branch->isConditional()
                           ? branch->getCondition()
                           : nullptr;
    builder_.SetInsertPoint(SplitBlockAndInsertIfThen(
        builder_.CreateIsNotNull(setting), cast<Instruction>(probe.before), false,
        MDBuilder(module_.getContext()).createBranchWeights(1, dormant_odds)));
    // The shim does nothing for a setting of 0.
    if (condition != nullptr) {
      setting = builder_.CreateSelect(*probe.way ? condition : builder_.CreateNot(condition),
                                      setting, builder_.getInt16(0));
    }
    SmallVector<Value*, IJON_MOST_OPERANDS> arguments{
        builder_.CreateZExt(setting, builder_.getInt32Ty())};
    for (Value* operand : probe.operands) arguments.push_back(word_of(operand));
    const char* name =
        probe.kind == Probe::Kind::fresh ? "ijon_shim_fill_object" : "ijon_shim_hit_probe";
    builder_.CreateCall(shim_function(name, builder_.getInt32Ty(), true), arguments);
  }

  // The struct ijon_unit.
  Constant* add_description(Unit& unit, GlobalVariable* switches) {
    std::vector<Constant*> addresses;
    for (const Global& global : unit.globals) {
      if (global.address == nullptr) continue;
      unit.table.lines.add('G', global.fields);
      addresses.push_back(ConstantExpr::getPointerCast(cast<Constant>(global.address), pointer_));
    }
    for (const auto& [stem, sources] : unit.dependences) {
      std::string list;
      for (const std::string& source : sources) add_word(list, source);
      if (!list.empty()) unit.table.lines.add('D', {stem, list});
    }
    const std::string& text = unit.table.finish();
    Constant* description = ConstantStruct::getAnon({
        builder_.getInt64(xxHash64(module_.getSourceFileName() + text)),
        builder_.getInt32(unit.probes.size()),
        builder_.getInt32(addresses.size()),
        builder_.getInt32(text.size()),
        builder_.getInt32(0),
        ConstantExpr::getPointerCast(switches, pointer_),
        add_constant(ConstantArray::get(ArrayType::get(pointer_, addresses.size()), addresses),
                     "ijon.globals"),
        add_constant(ConstantDataArray::getString(module_.getContext(), text), "ijon.table"),
        ConstantPointerNull::get(pointer_),
    });
    return ConstantExpr::getPointerCast(add_variable(description, "ijon.unit"), pointer_);
  }

  // A function that passes the description to one of the shim's, if the program has a shim.
  Function* add_caller(const char* name, Constant* description) {
    Function* callee = shim_function(name, pointer_, false);
    Function* caller = Function::createWithDefaultAttr(
        FunctionType::get(builder_.getVoidTy(), false), GlobalValue::InternalLinkage, 0,
        Twine(name) + ".caller", &module_);
    caller->setDoesNotThrow();
    IRBuilder<> body(BasicBlock::Create(module_.getContext(), "", caller));
    Instruction* end = body.CreateRetVoid();
    body.SetInsertPoint(end);
    body.SetInsertPoint(SplitBlockAndInsertIfThen(body.CreateIsNotNull(callee), end, false));
    body.CreateCall(callee, {description});
    return caller;
  }

  Module& module_;
  IRBuilder<> builder_;
  PointerType* pointer_;
};

}  // namespace

void emit_unit(Module& module, Unit& unit) {
  drop_broken_probes(unit.probes);
  Emitter(module).emit(unit);
}

}  // namespace ijon::pass
