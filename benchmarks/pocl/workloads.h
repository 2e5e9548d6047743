// Prints a line for each workload: its best CPU time, the sum of what it made, and its name.
// The argument divides the sizes. The includer defines Shape, LAUNCH and the functions for buffers.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <vector>

template <class T>
std::vector<T> scattered(int count, int limit) {
  std::vector<T> values(count);
  unsigned state = count;
  for (T& value : values) value = ((state = state * 1664525 + 1013904223) >> 8) % limit;
  return values;
}

// `work` gets the result's buffer, which holds `start` at each of the five runs.
template <class T, class Work>
void report(const char* name, const std::vector<T>& start, Work work) {
  double best = 1e9, sum = 0;
  auto result = upload(start);
  for (int run = 0; run < 5; ++run) {
    overwrite(result, start);
    const clock_t began = clock();
    work(result);
    finish();
    const double took = double(clock() - began) / CLOCKS_PER_SEC;
    if (took < best) best = took;
  }
  std::vector<T> made(start.size());
  download(result, made);
  for (size_t i = 0; i < made.size(); ++i)
    sum += (made[i] < 0 ? -made[i] : made[i]) * (i % 7 + 1.0);
  printf("%.7f %.9g %s\n", best, sum, name);
}

inline void run_workloads(int shrink) {
  const int n = (1 << 22) / shrink / shrink, side = 512 / shrink, wide = 2048 / shrink;
  const Shape line = {n, 1, 256, 1}, square = {side, side, 16, 16}, image = {wide, wide, 16, 16};
  const std::vector<float> data = scattered<float>(n, 8), zeros(n), few(side * side);
  auto x = upload(data), y = upload(scattered<float>(n, 5));
  auto numbers = upload(scattered<int>(n, 1 << 20));

  report("axpy", data, [&](auto out) { LAUNCH(axpy, line, n - 3, 2.0f, y, out); });
  report("naive product", few, [&](auto out) { LAUNCH(naive_product, square, side, x, y, out); });
  report("tiled product", few, [&](auto out) { LAUNCH(tiled_product, square, side, x, y, out); });
  const std::vector<float> sums(n / 256);
  report("shuffle sum", sums, [&](auto out) { LAUNCH(BEST_SUM, line, n - 3, x, out); });
  report("Mandelbrot", few, [&](auto out) { LAUNCH(mandelbrot, square, side, out); });

  report("tree sum", sums, [&](auto out) { LAUNCH(tree_sum, line, n - 3, x, out); });
  report("stencil", zeros, [&](auto out) { LAUNCH(stencil, image, wide, x, out); });
  const Shape strided = {n / 64, 1, 256, 1};
  report("histogram", std::vector<int>(256),
         [&](auto out) { LAUNCH(histogram, strided, n, numbers, out); });
  report("scan", zeros, [&](auto out) { LAUNCH(scan, line, x, out); });
  report("bitonic sort", scattered<float>(strided.columns, 9999), [&](auto keys) {
    for (int run = 2; run <= strided.columns; run *= 2) {
      for (int step = run / 2; step > 0; step /= 2) LAUNCH(bitonic_step, strided, keys, step, run);
    }
  });
  const Shape rows = {n / 16, 1, 256, 1};
  std::vector<int> ends = {0};
  for (int length : scattered<int>(rows.columns, 17)) ends.push_back(ends.back() + length);
  auto starts = upload(ends), columns = upload(scattered<int>(n, rows.columns));
  report("sparse product", std::vector<float>(rows.columns),
         [&](auto out) { LAUNCH(sparse_product, rows, starts, columns, x, y, out); });
  report("atomics", std::vector<int>(1024),
         [&](auto out) { LAUNCH(atomic_counts, line, numbers, out); });
  const Shape tiny = {256, 1, 256, 1};
  report("tiny launches", std::vector<float>(256), [&](auto out) {
    for (int turn = 0; turn < 10000 / shrink; ++turn) LAUNCH(axpy, tiny, 256, 1.0f, x, out);
  });
  report("transpose", zeros, [&](auto out) { LAUNCH(transpose, image, wide, x, out); });
  report("blur", zeros, [&](auto out) { LAUNCH(blur, image, wide, x, out); });
  const Shape bodies = {4096 / shrink, 1, 256, 1};
  report("n-body", std::vector<float>(bodies.columns),
         [&](auto out) { LAUNCH(attraction, bodies, bodies.columns, x, out); });
  report("activation", zeros, [&](auto out) { LAUNCH(activation, line, x, out); });
}
