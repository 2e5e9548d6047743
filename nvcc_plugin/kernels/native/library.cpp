// What kernels/gpu/code.py calls in a module that was built as a shared library.
#include <cuda_runtime.h>
#include <setjmp.h>
#include <stdio.h>

#include "nvcc_plugin_entry.h"

using nvcc_plugin::glue::Entry;
using nvcc_plugin::glue::find_entry;
using nvcc_plugin::glue::Word;

namespace {

enum Ending { returned, exited, aborted, threw };

thread_local jmp_buf* way_out;

Entry entry_at(Word number) {
  Entry entry = {};
  find_entry(number, &entry);
  return entry;
}

}  // namespace

// Error-checking macros end the process, which here is the notebook's.
extern "C" {
void __real_exit(int code);
void __real_abort();

void __wrap_exit(int code) {
  if (way_out) longjmp(*way_out, exited);
  __real_exit(code);
}

void __wrap_abort() {
  if (way_out) longjmp(*way_out, aborted);
  __real_abort();
}

void __wrap___assert_fail(const char* condition, const char* file, unsigned line, const char*) {
  fprintf(stderr, "%s:%u: Assertion `%s` failed.\n", file, line, condition);
  __wrap_abort();
}

int nvcc_plugin_call(Word number, void** arguments, void* result) {
  const Entry entry = entry_at(number);
  jmp_buf here;
  int ending = setjmp(here);
  if (ending == returned) {
    way_out = &here;
    try {
      entry.call_host_function(entry.address, arguments, result);
    } catch (...) {
      ending = threw;
    }
  }
  way_out = nullptr;
  return ending;
}

// The driver has no names for some of the runtime's errors.
int nvcc_plugin_last_error(const char** name, const char** text) {
  const cudaError_t error = cudaGetLastError();
  *name = cudaGetErrorName(error);
  *text = cudaGetErrorString(error);
  return error;
}

void* nvcc_plugin_variable(Word number) { return entry_at(number).address; }

void* nvcc_plugin_kernel(Word number) {
  cudaFunction_t function = nullptr;
  cudaGetFuncBySymbol(&function, entry_at(number).address);
  return function;
}
}
