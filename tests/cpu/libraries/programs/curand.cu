// What holds for any seeding. test_random.py has the distributions.
#include <curand.h>
#include <curand_kernel.h>

#include "device_array.h"

template <class State>
__global__ void sequences() {
  State walked, leapt, other;
  curand_init(7, threadIdx.x, 0, &walked);
  const unsigned steps = 1000 + threadIdx.x;
  for (unsigned step = 0; step < steps; ++step) curand(&walked);
  curand_init(7, threadIdx.x, steps, &leapt);
  curand_init(7, 0, 3, &other);
  skipahead_sequence(threadIdx.x, &other);
  skipahead(steps - 3ULL, &other);
  for (int step = 0; step < 9; ++step) {
    const unsigned expected = curand(&walked);
    CHECK(curand(&leapt) == expected && curand(&other) == expected);
  }
  curand_init(7, threadIdx.x + 1, steps + 9, &leapt);
  curand_init(8, threadIdx.x, steps + 9, &other);
  const unsigned next = curand(&walked);
  CHECK(curand(&leapt) != next && curand(&other) != next);
}

__global__ void fours() {
  curandStatePhilox4_32_10_t together, singly;
  curand_init(1, 2, threadIdx.x, &together);
  singly = together;
  const uint4 four = curand4(&together);
  CHECK(four.x == curand(&singly) && four.y == curand(&singly) && four.z == curand(&singly));
  const float4 uniform = curand_uniform4(&together);
  CHECK(uniform.w > 0 && uniform.w <= 1 && uniform.w != uniform.x);
}

__global__ void prepare(curandState* states) {
  curand_init(5, threadIdx.x, 0, states + threadIdx.x);
}
__global__ void draw(curandState* states, float* drawn) {
  drawn[threadIdx.x] = curand_uniform(states + threadIdx.x);
}

void states_in_memory() {
  DeviceArray<curandState> states(8);
  DeviceArray<float> first(8), second(8);
  prepare<<<1, 8>>>(states);
  draw<<<1, 8>>>(states, first);
  draw<<<1, 8>>>(states, second);
  CHECK(first.read() != second.read());
}

void host_interface(curandRngType_t type) {
  constexpr size_t kCount = 64;
  curandGenerator_t generator, on_host;
  DeviceArray<unsigned> first(kCount), second(kCount);
  std::vector<unsigned> expected(kCount);
  SUCCEEDS(curandCreateGenerator(&generator, type));
  SUCCEEDS(curandCreateGeneratorHost(&on_host, type));
  SUCCEEDS(curandSetPseudoRandomGeneratorSeed(generator, 42));
  SUCCEEDS(curandSetPseudoRandomGeneratorSeed(on_host, 42));
  SUCCEEDS(curandGenerate(on_host, expected.data(), kCount));
  SUCCEEDS(curandGenerate(generator, first, kCount));
  SUCCEEDS(curandGenerate(generator, second, kCount));
  CHECK(first.holds(expected) && !second.holds(expected));

  cudaStream_t stream;
  OK(cudaStreamCreate(&stream));
  SUCCEEDS(curandSetStream(generator, stream));
  SUCCEEDS(curandSetGeneratorOffset(generator, kCount));
  SUCCEEDS(curandGenerate(generator, first, kCount));
  CHECK(first.holds(second.read()));

  DeviceArray<float> reals(4);
  if (type != CURAND_RNG_PSEUDO_PHILOX4_32_10) {
    CHECK(curandGenerateNormal(generator, reals, 3, 0, 1) == CURAND_STATUS_LENGTH_NOT_MULTIPLE);
  }
  CHECK(curandGeneratePoisson(generator, first, 4, -1) == CURAND_STATUS_OUT_OF_RANGE);
  CHECK(curandGenerateUniform(nullptr, reals, 4) == CURAND_STATUS_NOT_INITIALIZED);
  SUCCEEDS(curandDestroyGenerator(generator));
  SUCCEEDS(curandDestroyGenerator(on_host));
  OK(cudaStreamDestroy(stream));
}

int main() {
  sequences<curandStateXORWOW_t><<<1, 8>>>();
  sequences<curandStatePhilox4_32_10_t><<<1, 8>>>();
  fours<<<1, 4>>>();
  states_in_memory();
  host_interface(CURAND_RNG_PSEUDO_DEFAULT);
  host_interface(CURAND_RNG_PSEUDO_PHILOX4_32_10);
  return finish();
}
