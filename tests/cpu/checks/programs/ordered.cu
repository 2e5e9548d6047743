// Correct uses of streams, none of which may raise a finding.
#include <sys/socket.h>
#include <unistd.h>

#include <thread>

#include "cases.h"

__managed__ int answer, unrelated;

__global__ void fill(int* values, int value) { values[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void copy(int* to, const int* from) { to[threadIdx.x] = from[threadIdx.x]; }
__global__ void count(int* total) { atomicAdd(total, 1); }
__global__ void reply() { answer = 42; }

__global__ void fill_around(int* values, int gap) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i != gap) values[i] = 1;
}

__global__ void echo(volatile int* mail, int rounds) {
  for (int round = 1; round <= rounds; ++round) {
    while (mail[0] != round) continue;
    mail[1] = round;
  }
}

__global__ void await_flag(int* flag, int* seen) {
  while (atomicAdd(flag, 0) == 0) continue;
  *seen = 1;
}

__global__ void publish(int* data, volatile int* is_ready) {
  *data = 5;
  __threadfence_system();
  *is_ready = 1;
}

CASE(host_uses_other_memory) {
  int *values = managed(2048), *others = managed(8);
  fill<<<1, 32>>>(values + 1000, 1);
  reply<<<1, 1>>>();
  for (int i = 0; i < 2048; ++i) {
    if (i < 1000 || i >= 1032) values[i] = 2;
  }
  others[0] = unrelated = 3;
  cudaDeviceSynchronize();
  REQUIRE(values[999] == 2 && values[1000] == 1 && values[1032] == 2 && answer == 42);
}

CASE(host_reads_what_a_kernel_reads) {
  int *input = managed(32), *output = on_device(32);
  copy<<<1, 32>>>(output, input);
  REQUIRE(input[3] == 0);
}

CASE(calls_that_wait) {
  int *values = managed(32), *device = on_device(1), word;
  fill<<<1, 32>>>(values, 1);
  cudaMemcpy(&word, device, 4, cudaMemcpyDeviceToHost);
  REQUIRE(values[0] == 1);
  fill<<<1, 32, 0, new_stream()>>>(values, 2);
  cudaStreamSynchronize(0);
  REQUIRE(values[0] == 2);
  fill<<<1, 32, 0, new_stream(cudaStreamNonBlocking)>>>(values, 3);
  cudaFree(device);
  REQUIRE(values[0] == 3);
}

CASE(queries_that_succeed) {
  int* values = managed(32);
  cudaStream_t stream = new_stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 32, 0, stream>>>(values, 1);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) continue;
  REQUIRE(values[0] == 1);
  fill<<<1, 32, 0, stream>>>(values, 2);
  cudaEventRecord(done, stream);
  while (cudaEventQuery(done) == cudaErrorNotReady) continue;
  REQUIRE(values[0] == 2 && cudaGetLastError() == cudaSuccess);
}

CASE(pageable_memory_is_free_at_once) {
  int *device = on_device(4), word, words[4];
  cudaStream_t stream = new_stream();
  for (word = 0; word < 4; ++word) {
    cudaMemcpyAsync(device + word, &word, 4, cudaMemcpyHostToDevice, stream);
  }
  cudaMemcpyAsync(words, device, sizeof words, cudaMemcpyDeviceToHost, stream);
  cudaStreamSynchronize(stream);
  REQUIRE(words[1] == 1 && words[3] == 3);
}

CASE(chunks_in_streams) {
  int *host = pinned(128), *input = on_device(128), *output = on_device(128);
  for (int at = 0; at < 128; at += 32) {
    cudaStream_t stream = new_stream();
    for (int i = at; i < at + 32; ++i) host[i] = i;
    cudaMemcpyAsync(input + at, host + at, 128, cudaMemcpyHostToDevice, stream);
    copy<<<1, 32, 0, stream>>>(output + at, input + at);
    cudaMemcpyAsync(host + at, output + at, 128, cudaMemcpyDeviceToHost, stream);
    cudaStreamDestroy(stream);
  }
  cudaDeviceSynchronize();
  REQUIRE(host[127] == 127);
}

CASE(file_beside_pending_half) {
  int *host = pinned(3000), *device = on_device(1500);
  FILE* file = tmpfile();
  cudaMemcpyAsync(host, device, 6000, cudaMemcpyDeviceToHost);
  REQUIRE(write(fileno(file), host + 1500, 6000) == 6000);
  cudaMemcpyAsync(host, device, 6000, cudaMemcpyDeviceToHost);
  rewind(file);
  REQUIRE(fread(host + 1500, 4, 1500, file) == 1500);
}

CASE(socket_beside_pending_half) {
  constexpr int kBytes = 10'000;
  char* host = reinterpret_cast<char*>(pinned(kBytes));
  int *device = on_device(kBytes), ends[2];
  socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
  cudaMemcpyAsync(host + kBytes, device, kBytes, cudaMemcpyDeviceToHost);
  REQUIRE(send(ends[0], host, kBytes, 0) == kBytes);
  REQUIRE(recv(ends[1], host + 2 * kBytes, kBytes, MSG_WAITALL) == kBytes);
}

CASE(events_and_the_default_stream_order_streams) {
  int *first = on_device(32), *second = on_device(32);
  cudaStream_t a = new_stream(), b = new_stream(cudaStreamNonBlocking), c = new_stream();
  cudaEvent_t done;
  cudaEventCreate(&done);
  fill<<<1, 32, 0, c>>>(first, 1);
  fill<<<1, 32>>>(second, 0);
  fill<<<1, 32, 0, a>>>(first, 2);
  cudaEventRecord(done, a);
  cudaStreamWaitEvent(b, done);
  copy<<<1, 32, 0, b>>>(second, first);
  cudaEventRecord(done, b);
  cudaStreamWaitEvent(c, done);
  fill<<<1, 32, 0, c>>>(first, 3);
}

CASE(streams_share_inputs_and_counters) {
  int *input = on_device(32), *total = on_device(1);
  int* outputs = on_device(96);
  for (int each = 0; each < 3; ++each) {
    cudaStream_t stream = new_stream();
    copy<<<1, 32, 0, stream>>>(outputs + 32 * each, input);
    count<<<1, 32, 0, stream>>>(total);
  }
}

CASE(streams_reuse_a_pool) {
  for (int each = 0; each < 3; ++each) {
    int* values;
    cudaStream_t stream = new_stream();
    cudaMallocAsync(&values, 128, stream);
    fill<<<1, 32, 0, stream>>>(values, each);
    cudaFreeAsync(values, stream);
  }
}

CASE(host_function_sees_its_stream) {
  int* values = pinned(33);
  cudaStream_t stream = new_stream();
  fill<<<1, 32, 0, stream>>>(values, 4);
  const auto pass_on = [](void* data) { ((volatile int*)data)[32] = ((int*)data)[0]; };
  cudaLaunchHostFunc(stream, pass_on, values);
  while (((volatile int*)values)[32] == 0) continue;
  REQUIRE(values[31] == 4);
}

void save(void* values) { REQUIRE(fwrite(values, 4, 1, tmpfile()) == 1 && *static_cast<int*>(values) == 4); }

CASE(host_function_saves_part_of_a_page) {
  int* values = pinned(64);
  fill<<<1, 32>>>(values, 4);
  cudaLaunchHostFunc(0, save, values);
}

CASE(host_polls_a_flag) {
  int* values = pinned(2);
  publish<<<1, 1>>>(values, values + 1);
  while (((volatile int*)values)[1] == 0) continue;
  REQUIRE(values[0] == 5);
}

CASE(kernel_talks_with_the_host) {
  volatile int* mail = pinned(2);
  int* after = managed(32);
  fill<<<1, 32>>>(after, 0);  // A GPU may load a kernel only while no other is running.
  echo<<<1, 1>>>(mail, 20);
  fill<<<1, 32>>>(after, 9);
  REQUIRE(cudaStreamQuery(0) == cudaErrorNotReady && cudaStreamQuery(0) == cudaErrorNotReady);
  for (int round = 1; round <= 20; ++round) {
    mail[0] = round;
    while (mail[1] != round) continue;
  }
  cudaDeviceSynchronize();
  REQUIRE(after[0] == 9);
}

CASE(kernel_waits_for_another_stream) {
  int *flag = on_device(1), *seen = managed(1);
  cudaStream_t waiter = new_stream(), setter = new_stream();
  count<<<1, 1>>>(on_device(1));
  await_flag<<<1, 1, 0, waiter>>>(flag, seen);
  count<<<1, 1, 0, setter>>>(flag);
  cudaDeviceSynchronize();
  REQUIRE(*seen == 1);
}

CASE(host_threads_with_streams_of_their_own) {
  int* values = managed(64);
  const auto work = [](int* own) {
    for (int round = 0; round < 50; ++round) {
      fill<<<1, 32, 0, cudaStreamPerThread>>>(own, round);
      cudaStreamSynchronize(cudaStreamPerThread);
      REQUIRE(own[31] == round);
    }
  };
  std::thread other(work, values + 32);
  work(values);
  other.join();
}

CASE(element_that_a_large_kernel_spares) {
  int* values = managed(1 << 18);
  fill_around<<<1024, 256>>>(values, 200'000);
  REQUIRE(++values[200'000] == 1);
}
