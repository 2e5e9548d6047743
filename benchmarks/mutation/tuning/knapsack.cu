#include "self_check.h"

#include <algorithm>

// One row of the table for each item. Row 0 is the empty choice.
__global__ void add_item(const int* weights, const int* values, int* table, int item, int width) {
  int room = blockIdx.x * blockDim.x + threadIdx.x;
  if (room >= width) return;
  const int* above = table + item * width;
  int best = above[room];
  int left = room - weights[item];
  if (left >= 0) best = max(best, above[left] + values[item]);
  table[(item + 1) * width + room] = best;
}

int main() {
  const int items = 100, capacity = 5000, width = capacity + 1;
  int *weights = random_array<int>(items, 200), *values = random_array<int>(items, 500);
  for (int i = 0; i < items; i++) weights[i] += 10;
  int *last_row = new_array<int>(width), *d_weights, *d_values, *d_table;
  cudaMalloc(&d_weights, items * sizeof(int));
  cudaMalloc(&d_values, items * sizeof(int));
  cudaMalloc(&d_table, (items + 1) * width * sizeof(int));
  cudaMemcpy(d_weights, weights, items * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(d_values, values, items * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemset(d_table, 0, width * sizeof(int));
  for (int item = 0; item < items; item++)
    add_item<<<(width + 255) / 256, 256>>>(d_weights, d_values, d_table, item, width);
  cudaMemcpy(last_row, d_table + items * width, width * sizeof(int), cudaMemcpyDeviceToHost);
  std::vector<int> best(width);
  for (int i = 0; i < items; i++)
    for (int room = capacity; room >= weights[i]; room--)
      best[room] = std::max(best[room], best[room - weights[i]] + values[i]);
  for (int room = 0; room < width; room++) expect(last_row[room], best[room]);
  return verdict();
}
