// Small kernels that each isolate one mechanism of block turnover, of stores or of the caches. They compute
// nothing of use. docs/validation.md says how `capture` was made from them.
#include <cstdio>
#include <random>
#include <vector>

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)

/// No sum ever has this value, so a store that depends on it never runs, and its work is not optimised away.
constexpr float kNever = 123;

template <class T>
__global__ void fill(T* out, T value, unsigned wrap) {
  out[THREAD & wrap] = value;
}

template <int kLength>
__global__ void chain(float* out, float value) {
#pragma unroll 25
  for (int k = 0; k < kLength; ++k) value = value * value + 0.1f;
  if (value == kNever) out[THREAD] = value;
}

__global__ void loadOnly(const float* in, float* out) {
  if (in[THREAD] == kNever) out[THREAD] = 1;
}

template <class T>
__global__ void copy(const T* in, T* out) {
  out[THREAD] = in[THREAD];
}

__global__ void triad(const float4* a, const float4* b, float4* c) {
  float4 x = a[THREAD], y = b[THREAD];
  c[THREAD] = make_float4(x.x + y.x, x.y + y.y, x.z + y.z, x.w + y.w);
}

template <class T>
__global__ void strided(T* out, T value, int stride) {
  out[size_t{THREAD} * stride] = value;
}

__global__ void columns(float* out, int n) { out[THREAD % n * n + THREAD / n] = 1; }

template <class T, int kFields>
__global__ void fields(T* out, T value) {
#pragma unroll
  for (int k = 0; k < kFields; ++k) out[size_t{THREAD} * kFields + k] = value + k;
}

__global__ void bins(int* counts, int shift) { atomicAdd(counts + (THREAD * 2654435761u >> shift), 1); }

/// Each block reads its row several times, past L1.
__global__ void passes(const float4* in, float* out, int width, int count) {
  const float4* row = in + long{blockIdx.x} * width;
  float sum = 0;
  for (int pass = 0; pass < count; ++pass) {
    for (int i = threadIdx.x; i < width; i += blockDim.x) {
      float4 v = __ldcg(row + i);
      sum += v.x + v.y + v.z + v.w;
    }
    __syncthreads();
  }
  if (sum == kNever) out[THREAD] = sum;
}

/// A sparse product with a row for each thread.
__global__ void rows(const int* start, const int* column, const float* value, const float* x, float* y) {
  float sum = 0;
  for (int k = start[THREAD]; k < start[THREAD + 1]; ++k) sum += value[k] * x[column[k]];
  y[THREAD] = sum;
}

namespace {

/// Each of the three arrays has 256 MiB.
struct Array {
  Array() {
    cudaMalloc(&bytes, 256 << 20);
    cudaMemset(bytes, 0, 256 << 20);
  }
  template <class T>
  T* as(size_t offset = 0) const {
    return reinterpret_cast<T*>(bytes + offset);
  }

  char* bytes = nullptr;
};

constexpr int vectorsIn(int mebibytes) { return mebibytes << 16; }

void launchFills(const Array& out) {
  for (int threads : {64, 128, 256, 1024}) {
    for (int mebibytes : {2, 8, 16, 48, 128})
      fill<<<vectorsIn(mebibytes) / threads, threads>>>(out.as<float4>(), float4{}, ~0u);
  }
  for (int threads : {128, 256, 1024}) {
    for (int mebibytes : {2, 16})
      fill<<<4 * vectorsIn(mebibytes) / threads, threads>>>(out.as<float>(), 0.f, ~0u);
  }
  for (int threads : {128, 256, 1024})
    fill<<<vectorsIn(48) / threads, threads>>>(out.as<float4>(), float4{}, vectorsIn(4) - 1);
}

void launchShortBlocks(const Array& in, float* out) {
  for (int grid : {1056, 2112, 4224, 8448, 33792}) {
    chain<25><<<grid, 128>>>(out, 0);
    chain<100><<<grid, 128>>>(out, 0);
    chain<250><<<grid, 128>>>(out, 0);
  }
  for (int threads : {32, 512}) {
    for (int grid : {512, 2112, 8448}) chain<100><<<grid, threads>>>(out, 0);
  }
  for (int threads : {64, 128, 512}) {
    for (int n : {1 << 18, 1 << 20, 1 << 22}) {
      loadOnly<<<n / threads, threads>>>(in.as<float>(), out);
      copy<<<n / threads, threads>>>(in.as<float>(), out);
    }
  }
}

void launchScatteredWrites(const Array& out) {
  for (int stride : {2, 8, 16, 32, 64}) strided<<<1024, 256>>>(out.as<float>(), 0.f, stride);
  for (int stride : {2, 4, 8}) strided<<<1024, 256>>>(out.as<float4>(), float4{}, stride);
  for (int n : {512, 1024, 2048}) columns<<<n * n / 256, 256>>>(out.as<float>(), n);
  for (int grid : {128, 2112}) {
    fields<double, 8><<<grid, 256>>>(out.as<double>(), 1.);
    fields<float, 3><<<grid, 256>>>(out.as<float>(), 1.f);
    fields<float, 8><<<grid, 256>>>(out.as<float>(), 1.f);
  }
  for (int shift : {31, 28, 24, 20, 14}) bins<<<2048, 256>>>(out.as<int>(), shift);
}

void launchRows(const Array& values, const Array& indices, float* out) {
  constexpr int kRows = 8192;
  std::mt19937 random(1);
  std::vector<int> start(kRows + 1);
  for (int row = 0; row < kRows; ++row) start[row + 1] = start[row] + 192 + random() % 128;
  std::vector<int> column(start[kRows]);
  for (int row = 0; row < kRows; ++row) {
    for (int k = start[row]; k < start[row + 1]; ++k) column[k] = (k - start[row]) * 16 + random() % 2;
  }
  int* starts = indices.as<int>(64 << 20);
  cudaMemcpy(indices.bytes, column.data(), column.size() * sizeof(int), cudaMemcpyHostToDevice);
  cudaMemcpy(starts, start.data(), start.size() * sizeof(int), cudaMemcpyHostToDevice);
  for (int threads : {128, 256, 1024})
    rows<<<kRows / threads, threads>>>(starts, indices.as<int>(), values.as<float>(),
                                       values.as<float>(32 << 20), out);
}

}  // namespace

int main() {
  const Array a, b, c;
  launchFills(c);
  launchShortBlocks(a, c.as<float>());
  for (int mebibytes : {16, 64, 256}) {
    copy<<<vectorsIn(mebibytes) / 256, 256>>>(a.as<float4>(), c.as<float4>());
    triad<<<vectorsIn(mebibytes) / 256, 256>>>(a.as<float4>(), b.as<float4>(), c.as<float4>());
  }
  launchScatteredWrites(c);
  for (int mebibytes : {8, 16, 24, 28, 32, 40, 48})
    passes<<<264, 1024>>>(a.as<float4>(), c.as<float>(), vectorsIn(mebibytes) / 264, 4);
  launchRows(a, b, c.as<float>());
  const cudaError_t status = cudaDeviceSynchronize();
  std::puts(cudaGetErrorString(status));
  return status == cudaSuccess ? 0 : 1;
}
