// Names the place of each varied call by its function and the text of its line. So a choice means
// the same call after a rebuild, and in a build with other flags. protocol/choices.h says where the
// names go.
#pragma once

#include <llvm/IR/Module.h>

namespace ijon::pass {

// It must come after the optimiser and the sanitizers, which then never see its stores.
void name_places(llvm::Module& module);

}  // namespace ijon::pass
