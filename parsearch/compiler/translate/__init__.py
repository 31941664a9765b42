"""From stack code to LLVM IR. Only a compile imports this."""
