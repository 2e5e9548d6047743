// Lets a check see the program's own calls of a library's function, which it passes on unchanged.
// targets/cpu/linking.py lists those functions.
#pragma once

// Weak, since a program may wrap the same function.
#define NVCC_PLUGIN_WRAPPER(Result, name, ...)  \
  extern "C" Result __real_##name(__VA_ARGS__); \
  extern "C" __attribute__((weak)) Result __wrap_##name(__VA_ARGS__)
