// Each folder holds the cases of one check, one to a file, and common.h what several of them use.
// A folder is built as one program, since a build takes longer than a run, so its names must differ.
//
// A case with none of these comments is correct, and must raise nothing:
//   found: KIND | WORDS   on the line that the finding must name
//   other                 on the line of its other side
//   error CODE            what CUDA's calls must return
// In common.h, a comment says which cases it is for, as in "found by far_*: KIND".
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Case {
  Case(const char* its_name, void (*its_body)()) : name(its_name), body(its_body), next(first) { first = this; }

  static inline const Case* first;
  const char* name;
  void (*body)();
  const Case* next;
};

#define CASE(name)                      \
  void name();                          \
  const Case case_##name(#name, &name); \
  void name()

#define REQUIRE(condition) \
  if (!(condition)) printf("line %d: not %s\n", __LINE__, #condition), exit(1)

template <class T = int>
T* on_device(size_t count) {
  T* memory;
  cudaMalloc(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return memory;
}

template <class T = int>
T* managed(size_t count) {
  T* memory;
  cudaMallocManaged(&memory, count * sizeof(T));
  return static_cast<T*>(memset(static_cast<void*>(memory), 0, count * sizeof(T)));
}

inline int* pinned(size_t count) {
  int* memory;
  cudaMallocHost(&memory, count * sizeof(int));
  return static_cast<int*>(memset(memory, 0, count * sizeof(int)));
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

// Runs the cases that the arguments name.
int main(int argc, char** argv) {
  REQUIRE(argc > 1);
  while (const char* name = *++argv) {
    const Case* chosen = Case::first;
    while (chosen && strcmp(name, chosen->name) != 0) chosen = chosen->next;
    REQUIRE(chosen);
    chosen->body();
    printf("%s: %d\n", name, cudaDeviceSynchronize());
  }
}
