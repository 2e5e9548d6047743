// Ends a program in which one side calls a function that __CUDA_ARCH__ gave only to the other.
#include <stdio.h>
#include <stdlib.h>

#include "nvcc_plugin/engine/engine.h"

namespace nvcc_plugin::engine {

void check_side(bool is_on_device, const char* file, int line) {
  if (is_on_device == on_device()) return;
  fflush(stdout);
  fprintf(stderr,
          "%s:%d: this function exists only %s __CUDA_ARCH__, but on the CPU target a call in %s "
          "code chose it. Define it for both sides, with the #if inside its body.\n",
          file, line, is_on_device ? "with" : "without", is_on_device ? "host" : "device");
  _Exit(1);
}

}  // namespace nvcc_plugin::engine
