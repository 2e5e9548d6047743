#include "registers.h"

#include <stdlib.h>
#include <string.h>

#ifdef __ELF__
// judged/registers.py fills this section with strings: a name, then its count, and so on.
extern "C" __attribute__((weak)) const char __start_nvcc_plugin_registers[],
    __stop_nvcc_plugin_registers[];
#endif

namespace nvcc_plugin::engine {

int registers_of([[maybe_unused]] const char* kernel) {
  int least = 0;  // Two files may each have a static kernel of this name.
#ifdef __ELF__
  for (const char* name = __start_nvcc_plugin_registers; name != __stop_nvcc_plugin_registers;) {
    const char* const count = name + strlen(name) + 1;
    if (strcmp(name, kernel) == 0 && (!least || atoi(count) < least)) least = atoi(count);
    name = count + strlen(count) + 1;
  }
#endif
  return least;
}

}  // namespace nvcc_plugin::engine
