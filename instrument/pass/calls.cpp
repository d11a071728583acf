#include "pass/calls.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "pass/hooks.h"
#include "pass/pointer_type.h"
#include "protocol/cmplog.h"

namespace ijon::pass {
namespace {

using namespace llvm;

bool starts_with_any(const Function& function, std::initializer_list<StringRef> prefixes) {
  return any_of(prefixes, [&](StringRef prefix) {
    return function.getName().take_front(prefix.size()) == prefix;
  });
}

bool has_any(StringRef name, std::initializer_list<StringRef> parts) {
  return any_of(parts, [&](StringRef part) { return name.contains(part); });
}

bool is_standard(const Function& function) {
  return starts_with_any(function, {"_ZSt", "_ZNS", "_ZNKS", "_ZN9__gnu_cxx", "_ZNK9__gnu_cxx"});
}

bool is_string_equality(const Function& function) {
  return starts_with_any(function, {"_ZSteq", "_ZStne", "_ZNSt3__1eq", "_ZNSt3__1ne"}) &&
         function.getName().contains("basic_string") &&
         !has_any(function.getName(), {"iterator", "wrap_iter", "Iw"});
}

bool is_provider_method(const Function& function) {
  return starts_with_any(function, {"_ZN18FuzzedDataProvider"});
}

bool is_literal(const Value* pointer) {
  StringRef text;
  return getConstantStringInfo(pointer, text) && !text.empty();
}

// Whether a function looks at bytes, and changes nothing but its own variables.
bool only_reads_bytes(const Function& function) {
  bool reads_bytes = false;
  for (const Instruction& instruction : instructions(function)) {
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      if (!isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()))) return false;
    } else if (const auto* load = dyn_cast<LoadInst>(&instruction)) {
      reads_bytes |= load->getType()->isIntegerTy(8) && !isa<AllocaInst>(load->getPointerOperand());
    } else if (const auto* call = dyn_cast<CallBase>(&instruction)) {
      reads_bytes |= call->getCalledOperand()->getName() == "strlen";
    }
  }
  return reads_bytes;
}

// Whether its result goes into a variable or a sum, and so may never have a branch of its own.
bool is_only_stored(const CallBase& call) {
  return none_of(call.users(),
                 [](const User* user) { return isa<CmpInst, BranchInst, ReturnInst>(user); });
}

// Where the code after a call starts. Null if other code leads there too.
Instruction* after(CallBase& call) {
  auto* invoke = dyn_cast<InvokeInst>(&call);
  if (invoke == nullptr) return call.isMustTailCall() ? nullptr : call.getNextNode();
  BasicBlock* next = invoke->getNormalDest();
  return next->getSinglePredecessor() != nullptr ? &*next->getFirstInsertionPt() : nullptr;
}

// One side of a comparison of text.
struct Text {
  Value* address = nullptr;
  Value* length = nullptr;  // if null, `form` tells it
  ijon_text_size form = IJON_TEXT_TERMINATED;
};

class CallHooks {
 public:
  explicit CallHooks(Module& module)
      : word_(module.getDataLayout().getIntPtrType(module.getContext())),
        pointer_(byte_pointer_type(module.getContext())),
        library_(Triple(module.getTargetTriple())) {}

  void add_to(Function& function) {
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && call->getCalledFunction() != nullptr && !isa<IntrinsicInst>(call))
        calls.push_back(call);
    }
    for (std::size_t index = 0; index < calls.size(); index++) {
      CallBase& call = *calls[index];
      const Function& callee = *call.getCalledFunction();
      if (is_provider_method(callee)) {
        if (has_any(callee.getName(), {"Consume", "Pick"}))
          hook_draw(call, number_of_place(function, index) | 1U);
      } else if (call.getType()->isIntegerTy() && !call.use_empty() && !callee.isVarArg()) {
        hook_comparison(call);
      }
    }
  }

 private:
  // The provider holds the address of its unread bytes, and then their number.
  void hook_draw(CallBase& call, std::uint32_t name) {
    const unsigned self = call.hasStructRetAttr() ? 1 : 0;
    Instruction* next = after(call);
    if (next == nullptr || self >= call.arg_size() ||
        call.getParamDereferenceableBytes(self) != 2 * word_bytes())
      return;
    IRBuilder<> builder(&call);
    Value* provider = call.getArgOperand(self);
#if LLVM_VERSION_MAJOR < 17
    provider = builder.CreatePointerCast(provider, word_->getPointerTo());
#endif
    SmallVector<Value*> arguments{builder.getInt32(name)};
    for (Instruction* position : {static_cast<Instruction*>(&call), next}) {
      builder.SetInsertPoint(position);
      for (const unsigned field : {0, 1}) {
        arguments.push_back(
            builder.CreateLoad(word_, builder.CreateConstGEP1_32(word_, provider, field)));
      }
    }
    call_hook(builder, "ijon_trace_draw", arguments);
  }

  [[nodiscard]] std::uint64_t word_bytes() const { return word_->getBitWidth() / 8; }

  // None for a reference to anything but a string.
  [[nodiscard]] std::optional<Text> text_at(const CallBase& call, std::size_t index) const {
    Text text{call.getArgOperand(index)};
    const std::uint64_t bytes = call.getParamDereferenceableBytes(index);
    const StringRef name = call.getCalledFunction()->getName();
    if (bytes == 0 || is_literal(text.address)) return text;
    if (name.contains("__cxx1112basic_stringIc") && bytes == 2 * word_bytes() + 16) {
      text.form = IJON_TEXT_OF_LIBSTDCXX;
    } else if (name.contains("St3__1") && name.contains("12basic_stringI") &&
               bytes == 3 * word_bytes()) {
      text.form = IJON_TEXT_OF_LIBCXX;
    } else {
      return std::nullopt;
    }
    return text;
  }

  // Reads the last arguments as two texts, each with or without a length, or as a literal alone.
  [[nodiscard]] std::optional<std::pair<Text, Text>> texts_of(const CallBase& call) const {
    std::string types;  // p for a pointer, n for a number
    for (const Value* argument : call.args()) {
      const Type* type = argument->getType();
      types += type->isPointerTy()                              ? 'p'
               : type->isIntegerTy(32) || type->isIntegerTy(64) ? 'n'
                                                                : '?';
    }
    // Each pattern, and the positions in it of a, its length, b and its length.
    struct Pattern {
      std::string_view types;
      int a, a_length, b, b_length;
    };
    static constexpr Pattern patterns[] = {{"pnpn", 0, 1, 2, 3},  {"npnp", 1, 0, 3, 2},
                                           {"pnp", 0, 1, 2, -1},  {"ppn", 0, 2, 1, 2},
                                           {"pp?", 0, -1, 1, -1}, {"pp", 0, -1, 1, -1}};
    for (const Pattern& pattern : patterns) {
      const std::size_t first = types.size() - pattern.types.size();
      if (types.size() < pattern.types.size() || first > 1 ||
          std::string_view(types).substr(first) != pattern.types)
        continue;
      std::optional<Text> a = text_at(call, first + pattern.a);
      std::optional<Text> b = text_at(call, first + pattern.b);
      if (!a || !b) break;
      const bool has_literal = is_literal(a->address) || is_literal(b->address);
      // One number beside a literal may be anything, and the literal's own length is known.
      const bool has_lengths = !has_literal || pattern.a_length != pattern.b_length;
      if (has_lengths && pattern.a_length >= 0)
        a->length = call.getArgOperand(first + pattern.a_length);
      if (has_lengths && pattern.b_length >= 0)
        b->length = call.getArgOperand(first + pattern.b_length);
      return is_literal(a->address) ? std::pair{*b, *a} : std::pair{*a, *b};
    }
    for (Value* argument : call.args()) {
      if (argument->getType()->isPointerTy() && is_literal(argument)) {
        return std::pair{Text{Constant::getNullValue(pointer_)}, Text{argument}};
      }
    }
    return std::nullopt;
  }

  bool may_compare(const Function& callee, bool has_literal) {
    if (is_standard(callee)) return is_string_equality(callee);
    LibFunc known{};
    if (starts_with_any(callee, {"ijon_", "__"}) ||
        (callee.isDeclaration() && library_.getLibFunc(callee.getName(), known)))
      return false;
    if (has_literal) return true;
    if (callee.isDeclaration()) {
      return has_any(callee.getName().lower(),
                     {"cmp", "compare", "eq", "match", "same", "prefix", "starts"});
    }
    const auto [entry, is_new] = verdicts_.try_emplace(&callee);
    if (is_new) entry->second = only_reads_bytes(callee);
    return entry->second;
  }

  void hook_comparison(CallBase& call) {
    const std::optional<std::pair<Text, Text>> texts = texts_of(call);
    if (!texts) return;
    const auto& [a, b] = *texts;
    const Function& callee = *call.getCalledFunction();
    if (!may_compare(callee, is_literal(b.address))) return;
    IRBuilder<> builder(&call);
    SmallVector<Value*> arguments;
    for (const Text& text : {a, b}) {
      arguments.push_back(builder.CreatePointerBitCastOrAddrSpaceCast(text.address, pointer_));
      arguments.push_back(text.length != nullptr ? builder.CreateZExtOrTrunc(text.length, word_)
                                                 : ConstantInt::getSigned(word_, text.form));
    }
    call_hook(builder, "ijon_trace_texts", arguments);

    // A loop over a table of words takes the same edges whichever word matches.
    Instruction* next = after(call);
    if (next == nullptr || (is_literal(b.address) && !is_only_stored(call)) || is_standard(callee))
      return;
    builder.SetInsertPoint(next);
    call_hook(
        builder, "ijon_trace_match",
        {builder.CreatePtrToInt(arguments[0], word_), builder.CreatePtrToInt(arguments[2], word_),
         builder.CreateZExt(builder.CreateIsNotNull(&call), builder.getInt32Ty())});
  }

  IntegerType* word_;
  Type* pointer_;
  TargetLibraryInfoImpl library_;
  std::map<const Function*, bool> verdicts_;  // of only_reads_bytes
};

}  // namespace

void hook_calls(Module& module) {
  CallHooks hooks(module);
  for (Function& function : module) {
    if (!is_provider_method(function)) hooks.add_to(function);
  }
}

}  // namespace ijon::pass
