#include "self_check.h"

struct Image {
  int width, height;
  float* pixels;
};

__device__ float pixel_at(Image image, int x, int y) {
  return image.pixels[min(y, image.height - 1) * image.width + min(x, image.width - 1)];
}

__global__ void zoom(Image small, Image large, int factor) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= large.width || y >= large.height) return;
  int u = x / factor, v = y / factor;
  float s = float(x % factor) / factor, t = float(y % factor) / factor;
  float top = (1 - s) * pixel_at(small, u, v) + s * pixel_at(small, u + 1, v);
  float bottom = (1 - s) * pixel_at(small, u, v + 1) + s * pixel_at(small, u + 1, v + 1);
  large.pixels[y * large.width + x] = (1 - t) * top + t * bottom;
}

Image device_image(int width, int height) {
  Image image = {width, height, nullptr};
  cudaMalloc(&image.pixels, width * height * sizeof(float));
  return image;
}

int main() {
  const int w = 90, h = 50, factor = 4, W = w * factor, H = h * factor;
  float* photo = random_array<float>(w * h, 256);
  std::vector<float> zoomed(W * H);
  Image small = device_image(w, h), large = device_image(W, H);
  cudaMemcpy(small.pixels, photo, w * h * sizeof(float), cudaMemcpyHostToDevice);
  dim3 block(16, 16);
  dim3 grid((W + 15) / 16, (H + 15) / 16);
  zoom<<<grid, block>>>(small, large, factor);
  cudaMemcpy(zoomed.data(), large.pixels, W * H * sizeof(float), cudaMemcpyDeviceToHost);

  for (int y = 0; y < H; y++)
    for (int x = 0; x < W; x++) {
      double sum = 0;
      for (int dy = 0; dy < factor; dy++)
        for (int dx = 0; dx < factor; dx++)
          sum +=
              photo[int(fmin((y + dy) / factor, h - 1)) * w + int(fmin((x + dx) / factor, w - 1))];
      expect(zoomed[y * W + x], sum / (factor * factor));
    }
  cudaFree(small.pixels);
  cudaFree(large.pixels);
  return verdict();
}
