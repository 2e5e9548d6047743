// Gives kernels/native/server.cpp, which is built as a user's file is, its way to the checks.
#pragma once

#include <stddef.h>

namespace nvcc_plugin::calls {
inline namespace nvcc_plugin_uses_calls {

bool begin_call();
void name_array(const void* start, const char* name);
void note_returned(void* start, size_t count, size_t element_bytes);
void end_call();

}  // namespace nvcc_plugin_uses_calls
}  // namespace nvcc_plugin::calls
