// The workloads on the first OpenCL platform. It runs in the folder that holds kernels.h.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#include <fstream>
#include <sstream>
#include <vector>

const char* const kDialect = R"(
#define KERNEL kernel
#define GLOBAL global
#define SHARED local
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define ATOMIC_ADD atomic_add
#define LOCAL_X get_local_id(0)
#define LOCAL_Y get_local_id(1)
#define BLOCK_X get_group_id(0)
#define BLOCK_Y get_group_id(1)
#define GLOBAL_X get_global_id(0)
#define GLOBAL_Y get_global_id(1)
#define ALL_X get_global_size(0)
)";
#define BEST_SUM tree_sum

cl_context context;
cl_command_queue queue;
cl_program program;

void require(cl_int status) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL failed with status %d.\n", status);
  exit(1);
}

struct Shape {
  int columns, rows, block_columns, block_rows;
};

template <class... Arguments>
void launch(cl_kernel kernel, Shape shape, Arguments... arguments) {
  cl_uint number = 0;
  (require(clSetKernelArg(kernel, number++, sizeof arguments, &arguments)), ...);
  const size_t all[] = {size_t(shape.columns), size_t(shape.rows)};
  const size_t block[] = {size_t(shape.block_columns), size_t(shape.block_rows)};
  require(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, all, block, 0, nullptr, nullptr));
}

#define NAME_OF(kernel) #kernel
#define LAUNCH(kernel, ...)                                                          \
  do {                                                                               \
    static const cl_kernel made = clCreateKernel(program, NAME_OF(kernel), nullptr); \
    launch(made, __VA_ARGS__);                                                       \
  } while (false)

template <class T>
void overwrite(cl_mem buffer, const std::vector<T>& values) {
  const size_t size = values.size() * sizeof(T);
  require(clEnqueueWriteBuffer(queue, buffer, true, 0, size, values.data(), 0, nullptr, nullptr));
}

template <class T>
cl_mem upload(const std::vector<T>& values) {
  cl_mem buffer = clCreateBuffer(context, 0, values.size() * sizeof(T), nullptr, nullptr);
  overwrite(buffer, values);
  return buffer;
}

template <class T>
void download(cl_mem buffer, std::vector<T>& values) {
  const size_t size = values.size() * sizeof(T);
  require(clEnqueueReadBuffer(queue, buffer, true, 0, size, values.data(), 0, nullptr, nullptr));
}

void finish() { require(clFinish(queue)); }

#include "workloads.h"

int main(int, char** argv) {
  cl_platform_id platform;
  cl_device_id device;
  require(clGetPlatformIDs(1, &platform, nullptr));
  require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr));
  context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  queue = clCreateCommandQueue(context, device, 0, nullptr);
  const std::string text = (std::ostringstream() << std::ifstream("kernels.h").rdbuf()).str();
  const char* sources[] = {kDialect, text.c_str()};
  program = clCreateProgramWithSource(context, 2, sources, nullptr, nullptr);
  require(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
  run_workloads(atoi(argv[1]));
}
