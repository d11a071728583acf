#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DerivedTypes.h>

namespace ijon::pass {

// Early versions of LLVM need the type that a pointer points to, and later ones refuse it.
inline llvm::PointerType* byte_pointer_type(llvm::LLVMContext& context) {
#if LLVM_VERSION_MAJOR < 17
  return llvm::Type::getInt8PtrTy(context);
#else
  return llvm::PointerType::getUnqual(context);
#endif
}

}  // namespace ijon::pass
