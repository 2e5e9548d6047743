#include "self_check.h"

#define CHECK(call)                                                  \
  do {                                                               \
    cudaError_t status = (call);                                     \
    if (status != cudaSuccess) {                                     \
      printf("line %d: %s\n", __LINE__, cudaGetErrorString(status)); \
      exit(1);                                                       \
    }                                                                \
  } while (0)

struct Link {
  int from, to;
};

__global__ void spread(const Link* links, const int* degree, const double* rank, double* inflow,
                       int m) {
  int e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e < m) {
    Link link = links[e];
    double share = rank[link.from] / degree[link.from];
    atomicAdd(&inflow[link.to], share);
  }
}

__global__ void damp(const double* inflow, double* rank, int n) {
  int page = blockIdx.x * blockDim.x + threadIdx.x;
  if (page < n) rank[page] = 0.15 + 0.85 * inflow[page];
}

int main() {
  const int n = 1000, m = 6000, rounds = 10, threads = 128;
  std::vector<Link> links(m);
  std::vector<int> degree(n);
  for (Link& link : links) {
    link = {random_below(n), random_below(n)};
    degree[link.from]++;
  }
  std::vector<double> rank(n, 1.0), wanted(n, 1.0);
  Link* d_links;
  int* d_degree;
  double *d_rank, *d_inflow;
  CHECK(cudaMalloc(&d_links, m * sizeof(Link)));
  CHECK(cudaMalloc(&d_degree, n * sizeof(int)));
  CHECK(cudaMalloc(&d_rank, n * sizeof(double)));
  CHECK(cudaMalloc(&d_inflow, n * sizeof(double)));
  cudaMemcpy(d_links, links.data(), m * sizeof(Link), cudaMemcpyHostToDevice);
  cudaMemcpy(d_degree, degree.data(), n * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_rank, rank.data(), n * sizeof(double), cudaMemcpyHostToDevice);
  for (int round = 0; round < rounds; round++) {
    cudaMemset(d_inflow, 0, n * sizeof(double));
    spread<<<(m + threads - 1) / threads, threads>>>(d_links, d_degree, d_rank, d_inflow, m);
    damp<<<(n + threads - 1) / threads, threads>>>(d_inflow, d_rank, n);
    CHECK(cudaGetLastError());
  }
  cudaMemcpy(rank.data(), d_rank, n * sizeof(double), cudaMemcpyDeviceToHost);

  for (int round = 0; round < rounds; round++) {
    std::vector<double> next(n, 0.15);
    for (Link link : links) next[link.to] += 0.85 * wanted[link.from] / degree[link.from];
    wanted = next;
  }
  for (int page = 0; page < n; page++) expect(rank[page], wanted[page]);
  CHECK(cudaFree(d_links));
  CHECK(cudaFree(d_degree));
  CHECK(cudaFree(d_rank));
  CHECK(cudaFree(d_inflow));
  return verdict();
}
