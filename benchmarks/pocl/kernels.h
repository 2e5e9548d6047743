// The kernels that both sides run. cuda.cu and opencl.cpp say what the capitals mean to each.

KERNEL void axpy(int n, float a, GLOBAL const float* x, GLOBAL float* y) {
  int i = GLOBAL_X;
  if (i < n) y[i] = a * x[i] + y[i];
}

KERNEL void naive_product(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
  int column = GLOBAL_X, row = GLOBAL_Y;
  if (column < n && row < n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
  }
}

KERNEL void tiled_product(int n, GLOBAL const float* a, GLOBAL const float* b, GLOBAL float* c) {
  SHARED float tile_a[16][16], tile_b[16][16];
  int column = GLOBAL_X, row = GLOBAL_Y;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tile_a[LOCAL_Y][LOCAL_X] = a[row * n + start + LOCAL_X];
    tile_b[LOCAL_Y][LOCAL_X] = b[(start + LOCAL_Y) * n + column];
    BARRIER;
    for (int k = 0; k < 16; ++k) sum += tile_a[LOCAL_Y][k] * tile_b[k][LOCAL_X];
    BARRIER;
  }
  c[row * n + column] = sum;
}

KERNEL void tree_sum(int n, GLOBAL const float* x, GLOBAL float* sums) {
  SHARED float partial[256];
  int own = LOCAL_X, i = GLOBAL_X;
  partial[own] = i < n ? x[i] : 0;
  for (int reach = 128; reach > 0; reach /= 2) {
    BARRIER;
    if (own < reach) partial[own] += partial[own + reach];
  }
  if (own == 0) sums[BLOCK_X] = partial[0];
}

KERNEL void mandelbrot(int n, GLOBAL float* escapes) {
  int column = GLOBAL_X, row = GLOBAL_Y;
  if (column >= n || row >= n) return;
  float start_x = 3.0f * column / n - 2.0f, start_y = 3.0f * row / n - 1.5f, x = 0, y = 0;
  int steps = 0;
  while (steps < 256 && x * x + y * y < 4.0f) {
    float next_x = x * x - y * y + start_x;
    y = 2.0f * x * y + start_y;
    x = next_x;
    ++steps;
  }
  escapes[row * n + column] = steps;
}

KERNEL void stencil(int n, GLOBAL const float* in, GLOBAL float* out) {
  int x = GLOBAL_X, y = GLOBAL_Y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1) {
    int i = y * n + x;
    out[i] = 0.25f * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
  }
}

KERNEL void histogram(int n, GLOBAL const int* values, GLOBAL int* bins) {
  SHARED int own_bins[256];
  own_bins[LOCAL_X] = 0;
  BARRIER;
  for (int i = GLOBAL_X; i < n; i += ALL_X) ATOMIC_ADD(&own_bins[values[i] % 256], 1);
  BARRIER;
  ATOMIC_ADD(&bins[LOCAL_X], own_bins[LOCAL_X]);
}

KERNEL void scan(GLOBAL const float* in, GLOBAL float* out) {
  SHARED float sums[256];
  int own = LOCAL_X;
  sums[own] = in[GLOBAL_X];
  for (int reach = 1; reach < 256; reach *= 2) {
    BARRIER;
    float earlier = own >= reach ? sums[own - reach] : 0;
    BARRIER;
    sums[own] += earlier;
  }
  out[GLOBAL_X] = sums[own];
}

KERNEL void bitonic_step(GLOBAL float* keys, int distance, int run) {
  int i = GLOBAL_X, partner = i ^ distance;
  if (partner > i) {
    float first = keys[i], second = keys[partner];
    if ((first > second) == ((i & run) == 0)) {
      keys[i] = second;
      keys[partner] = first;
    }
  }
}

KERNEL void sparse_product(GLOBAL const int* starts, GLOBAL const int* columns,
                           GLOBAL const float* values, GLOBAL const float* x, GLOBAL float* y) {
  int row = GLOBAL_X;
  float sum = 0;
  for (int at = starts[row]; at < starts[row + 1]; ++at) sum += values[at] * x[columns[at]];
  y[row] = sum;
}

KERNEL void atomic_counts(GLOBAL const int* values, GLOBAL int* counts) {
  ATOMIC_ADD(&counts[values[GLOBAL_X] % 1024], 1);
}

KERNEL void transpose(int n, GLOBAL const float* in, GLOBAL float* out) {
  SHARED float tile[16][17];
  tile[LOCAL_Y][LOCAL_X] = in[GLOBAL_Y * n + GLOBAL_X];
  BARRIER;
  out[(BLOCK_X * 16 + LOCAL_Y) * n + BLOCK_Y * 16 + LOCAL_X] = tile[LOCAL_X][LOCAL_Y];
}

KERNEL void blur(int n, GLOBAL const float* in, GLOBAL float* out) {
  int x = GLOBAL_X, y = GLOBAL_Y;
  float sum = 0;
  for (int dy = -2; dy <= 2; ++dy) {
    for (int dx = -2; dx <= 2; ++dx) {
      int column = x + dx, row = y + dy;
      if (column >= 0 && column < n && row >= 0 && row < n) sum += in[row * n + column];
    }
  }
  out[y * n + x] = sum / 25;
}

KERNEL void attraction(int n, GLOBAL const float* places, GLOBAL float* forces) {
  int i = GLOBAL_X;
  float own = places[i], force = 0;
  for (int other = 0; other < n; ++other) {
    float apart = places[other] - own, inverse = 1.0f / sqrt(apart * apart + 0.5f);
    force += apart * inverse * inverse * inverse;
  }
  forces[i] = force;
}

KERNEL void activation(GLOBAL const float* in, GLOBAL float* out) {
  int i = GLOBAL_X;
  out[i] = fmax(in[i], 0.0f) + 1.0f / (1.0f + exp(-in[i]));
}
