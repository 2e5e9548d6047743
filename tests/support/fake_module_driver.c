// Stands in for libcuda.so.1 under a module. It is built against NVIDIA's own declarations, keeps
// "device" memory on the heap, refuses what a real driver would, and tells the test of each call.
#define _GNU_SOURCE
#include <cuda.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

typedef unsigned long long Word;
enum { kGpus = 2, kMost = 256, kCapturingStream = 77 };

// Its answer becomes the call's own.
int (*observer)(const char* call, const char* name, const Word* values, void** arguments);
int live_objects;

static int is_initialized;
static __thread Word contexts[kMost], depth;
static struct {
  Word start, size, context;
} blocks[kMost];

typedef struct {
  char* image;
  Word context;
  Word addresses[kMost];
} Module;
typedef struct {
  const char* name;
  Word context;
  int shared_bytes;
} Function;

#define NEEDS(condition, error) \
  if (!(condition)) return error
#define NEEDS_CONTEXT NEEDS(depth, CUDA_ERROR_INVALID_CONTEXT)
#define TELL(name, arguments, ...) \
  observer(__func__, name, (Word[10]){contexts[depth] - 1, __VA_ARGS__}, arguments)

static int is_device(Word start, Word size) {
  for (int i = 0; i < kMost; ++i) {
    if (start >= blocks[i].start && start + size <= blocks[i].start + blocks[i].size) return 1;
  }
  return 0;
}

static Word new_block(Word size) {
  int i = 0;
  while (blocks[i].start) ++i;
  blocks[i].size = size;
  blocks[i].context = contexts[depth];
  return blocks[i].start = (Word)aligned_alloc(256, (size + 255) / 256 * 256);
}

static Elf64_Shdr* sections(char* image) {
  return (Elf64_Shdr*)(image + ((Elf64_Ehdr*)image)->e_shoff);
}

// Its index in the cubin's own symbol table, or 0.
static int find_symbol(char* image, const char* name, int kind, Elf64_Sym** found) {
  Elf64_Shdr* table = sections(image);
  while (table->sh_type != SHT_SYMTAB) ++table;
  const char* names = image + sections(image)[table->sh_link].sh_offset;
  for (int i = 1; i < table->sh_size / sizeof(Elf64_Sym); ++i) {
    *found = (Elf64_Sym*)(image + table->sh_offset) + i;
    if (ELF64_ST_TYPE((*found)->st_info) == kind && !strcmp(names + (*found)->st_name, name))
      return i;
  }
  return 0;
}

CUresult cuInit(unsigned flags) { return is_initialized = 1, flags ? 1 : 0; }
CUresult cuDriverGetVersion(int* version) { return *version = CUDA_VERSION, 0; }
CUresult cuDeviceGetCount(int* count) { return *count = kGpus, 0; }
CUresult cuDeviceGetName(char* name, int size, CUdevice gpu) { return strcpy(name, "Fake"), 0; }
CUresult cuGetErrorName(CUresult error, const char** name) { return *name = "CUDA_ERROR_FAKE", 0; }
CUresult cuGetErrorString(CUresult error, const char** text) { return *text = "it failed", 0; }

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  NEEDS(is_initialized, CUDA_ERROR_NOT_INITIALIZED);
  return *device = ordinal, ordinal < kGpus ? 0 : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR            ? 7
           : attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR          ? 5
           : attribute == CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE                     ? 4096
           : attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 64 << 10
                                                                                : -1;
  return *value < 0;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return *context = (CUcontext)(device + 1ULL), 0;
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  NEEDS(attribute == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CUDA_ERROR_INVALID_VALUE);
  for (int i = 0; i < kMost; ++i) {
    if (address - blocks[i].start < blocks[i].size) return *(int*)value = blocks[i].context - 1, 0;
  }
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuCtxPushCurrent(CUcontext context) { return contexts[++depth] = (Word)context, 0; }

CUresult cuCtxPopCurrent(CUcontext* context) {
  NEEDS_CONTEXT;
  return *context = (CUcontext)contexts[depth--], 0;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  NEEDS_CONTEXT;
  return *device = contexts[depth] - 1, 0;
}

CUresult cuCtxSynchronize(void) {
  NEEDS_CONTEXT;
  return TELL("", 0, 0);
}

CUresult cuStreamSynchronize(CUstream stream) {
  NEEDS_CONTEXT;
  return TELL("", 0, (Word)stream);
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  NEEDS_CONTEXT;
  return *status = (Word)stream == kCapturingStream, 0;
}

CUresult cuModuleLoadData(CUmodule* handle, const void* image) {
  NEEDS_CONTEXT;
  const Elf64_Ehdr* header = image;
  NEEDS(header->e_machine == EM_CUDA, CUDA_ERROR_INVALID_IMAGE);
  const size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
  Module* module = calloc(1, sizeof *module);
  module->image = memcpy(malloc(size), image, size);
  module->context = contexts[depth];
  *handle = (CUmodule)module;
  return ++live_objects, TELL("", 0, 0);
}

CUresult cuModuleUnload(CUmodule handle) {
  NEEDS(((Module*)handle)->context == contexts[depth], CUDA_ERROR_INVALID_CONTEXT);
  return --live_objects, TELL("", 0, 0);
}

CUresult cuModuleGetFunction(CUfunction* handle, CUmodule owner, const char* name) {
  Module* module = (Module*)owner;
  Elf64_Sym* symbol;
  NEEDS(find_symbol(module->image, name, STT_FUNC, &symbol), CUDA_ERROR_NOT_FOUND);
  Function* function = malloc(sizeof *function);
  *function = (Function){strdup(name), module->context, 48 << 10};
  return *handle = (CUfunction)function, 0;
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t* size, CUmodule owner, const char* name) {
  Module* module = (Module*)owner;
  Elf64_Sym* symbol;
  const int index = find_symbol(module->image, name, STT_OBJECT, &symbol);
  NEEDS(index, CUDA_ERROR_NOT_FOUND);
  if (!module->addresses[index]) {
    void* memory = (void*)(module->addresses[index] = new_block(symbol->st_size));
    const Elf64_Shdr* section = sections(module->image) + symbol->st_shndx;
    const char* value = module->image + section->sh_offset + symbol->st_value;
    section->sh_type == SHT_NOBITS ? memset(memory, 0, symbol->st_size)
                                   : memcpy(memory, value, symbol->st_size);
  }
  if (size) *size = symbol->st_size;
  if (address) *address = module->addresses[index];
  return 0;
}

CUresult cuFuncSetAttribute(CUfunction handle, CUfunction_attribute attribute, int value) {
  NEEDS(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES && value <= 64 << 10, 1);
  return ((Function*)handle)->shared_bytes = value, 0;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned gx, unsigned gy, unsigned gz, unsigned bx,
                        unsigned by, unsigned bz, unsigned shared, CUstream stream,
                        void** arguments, void** extra) {
  Function* function = (Function*)handle;
  NEEDS(function->context == contexts[depth], CUDA_ERROR_INVALID_HANDLE);
  NEEDS(bx * by * bz - 1 < 1024 && shared <= function->shared_bytes && !extra, 1);
  return TELL(function->name, arguments, (Word)stream, gx, gy, gz, bx, by, bz, shared);
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  NEEDS_CONTEXT;
  NEEDS(size, CUDA_ERROR_INVALID_VALUE);
  return *address = new_block(size), ++live_objects, TELL("", 0, size);
}

CUresult cuMemFree(CUdeviceptr address) {
  NEEDS_CONTEXT;
  for (int i = 0; i < kMost; ++i) {
    if (blocks[i].start != address) continue;
    free((void*)address);
    blocks[i].start = blocks[i].size = 0;
    return --live_objects, 0;
  }
  return CUDA_ERROR_INVALID_VALUE;
}

#define COPY(is_to_device, is_from_device)                 \
  NEEDS_CONTEXT;                                           \
  NEEDS(is_device((Word)to, size) == is_to_device, 1);     \
  NEEDS(is_device((Word)from, size) == is_from_device, 1); \
  return memcpy((void*)to, (void*)from, size), TELL("", 0, (Word)stream, size)

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t size, CUstream stream) {
  COPY(1, 0);
}

CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t size, CUstream stream) { COPY(0, 1); }

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  COPY(1, 1);
}

CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char value, size_t size, CUstream stream) {
  NEEDS(is_device(start, size), CUDA_ERROR_INVALID_VALUE);
  return TELL("", 0, (Word)stream, size);
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  NEEDS_CONTEXT;
  return *event = (CUevent)(Word)++live_objects, flags & CU_EVENT_DISABLE_TIMING;
}

CUresult cuEventRecord(CUevent event, CUstream stream) { return TELL("", 0, (Word)stream); }
CUresult cuEventElapsedTime(float* elapsed, CUevent start, CUevent end) {
  return *elapsed = 0.25, 0;
}
CUresult cuEventDestroy(CUevent event) { return --live_objects, 0; }
