// Ways to launch a kernel. The argument names one; each prints a checksum.
#include <cuda_profiler_api.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>

#include "checksum.cuh"

__global__ void churn(unsigned* out, int rounds) {
  extern __shared__ unsigned unused[];
  unsigned x = out[blockIdx.x * blockDim.x + threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < rounds + threadIdx.x % 2; ++i) x = x * x + i;
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void bump(unsigned* out) { ++out[blockIdx.x * blockDim.x + threadIdx.x]; }

__global__ void chase(unsigned* out, const unsigned* in, int rounds) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (int i = 0; i < rounds; ++i) x += in[x % 1024];
  out[blockIdx.x * blockDim.x + threadIdx.x] = x;
}

__global__ void countDown(unsigned* out, const unsigned* rounds) {
  unsigned x = threadIdx.x;
#pragma unroll 1
  for (unsigned i = *rounds; i > 0; --i) x = x * x + i;
  out[threadIdx.x] = x;
}

template <class Launch>
void timeOf(const char* name, Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  launch();
  cudaDeviceSynchronize();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::fprintf(stderr, "%s: %.2f ms\n", name, time.count());
}

template <class Launch>
void timeFirstGraphLaunch(const char* name, Launch launch) {
  cudaGraph_t recorded;
  cudaGraphExec_t runnable;
  cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
  launch(cudaStreamPerThread);
  cudaStreamEndCapture(cudaStreamPerThread, &recorded);
  cudaGraphInstantiate(&runnable, recorded);
  timeOf(name, [=] { cudaGraphLaunch(runnable, cudaStreamPerThread); });
}

void graph(unsigned* out) {
  cudaStream_t stream, side;
  cudaEvent_t event;
  cudaStreamCreate(&stream);
  cudaStreamCreate(&side);
  cudaEventCreate(&event);
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  bump<<<2, 64, 0, stream>>>(out);
  cudaEventRecord(event, stream);
  cudaStreamWaitEvent(side, event);
  churn<<<3, 64, 256, side>>>(out + 1024, 7);
  churn<<<4, 64, 512, stream>>>(out, 5);
  cudaEventRecord(event, side);
  cudaStreamWaitEvent(stream, event);
  cudaGraph_t recorded;
  cudaGraphExec_t runnable;
  cudaStreamEndCapture(stream, &recorded);
  cudaGraphInstantiate(&runnable, recorded);
  cudaGraphDestroy(recorded);
  for (int i = 0; i < 3; ++i) {
    cudaGraphLaunch(runnable, stream);
    if (i == 0) bump<<<9, 32, 0, stream>>>(out);
  }
}

/// Launches 1, 5 and 7 repeat the work of an earlier one. The others share only its kernel and grid.
void repeats(unsigned* out) {
  churn<<<2, 64>>>(out, 10);
  churn<<<2, 64>>>(out + 1024, 10);
  churn<<<2, 64>>>(out, 4000);
  for (int i = 0; i < 3; ++i) {
    cudaMemset(out + 2048, i == 1 ? 200 : 3, 1);
    countDown<<<1, 32>>>(out, out + 2048);
  }
  churn<<<2, 64, 512>>>(out, 10);
  churn<<<2, 64>>>(out, 10);
}

__global__ void repeatThrice(unsigned* out, cudaGraphConditionalHandle loop) {
  cudaGraphSetConditional(loop, ++out[4096] < 3);
}

void graphLoop(unsigned* out) {
  cudaGraph_t whole;
  cudaGraphCreate(&whole, 0);
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  cudaGraphConditionalHandleCreate(&loop.conditional.handle, whole, 1, cudaGraphCondAssignDefault);
  loop.conditional.type = cudaGraphCondTypeWhile;
  loop.conditional.size = 1;
  cudaGraphNode_t node;
#if CUDART_VERSION < 13000
  cudaGraphAddNode(&node, whole, nullptr, 0, &loop);
#else
  cudaGraphAddNode(&node, whole, nullptr, nullptr, 0, &loop);
#endif
  void* arguments[] = {&out, &loop.conditional.handle};
  const cudaKernelNodeParams inside = {reinterpret_cast<void*>(repeatThrice), 1, 1, 0, arguments};
  cudaGraphAddKernelNode(&node, loop.conditional.phGraph_out[0], nullptr, 0, &inside);
  cudaGraphExec_t runnable;
  cudaGraphInstantiate(&runnable, whole);
  bump<<<1, 32>>>(out);
  cudaGraphLaunch(runnable, nullptr);
}

void threads(unsigned* out) {
  const auto work = [out](int part) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int i = 0; i < 3; ++i) churn<<<2 + part, 64, 0, stream>>>(out + 1024 * part, 3 + i);
  };
  std::thread other(work, 1);
  work(0);
  other.join();
}

void ranges(unsigned* out) {
  bump<<<1, 32>>>(out);
  cudaProfilerStart();
  bump<<<2, 32>>>(out);
  nvtxRangePushA("step");
  bump<<<3, 32>>>(out);
  nvtxRangePushA("inner");
  churn<<<4, 32>>>(out, 2);
  nvtxRangePop();
  cudaProfilerStop();
  nvtxRangePop();
  bump<<<5, 32>>>(out);
  const nvtxRangeId_t range = nvtxRangeStartA("step");
  bump<<<6, 32>>>(out);
  nvtxRangeEnd(range);
  bump<<<7, 32>>>(out);
}

/// Times, on standard error, launches of kernels that share their module with `bump`.
void timed(unsigned* out, const unsigned* in) {
  bump<<<1, 32>>>(out);
  timeOf("first", [=] { churn<<<256, 256>>>(out, 1); });
  timeOf("long", [=] { churn<<<256, 256>>>(out, 200000); });
  timeOf("short", [=] {
    for (int i = 0; i < 2000; ++i) churn<<<256, 256>>>(out, 1);
  });
  timeFirstGraphLaunch("graph", [=](cudaStream_t stream) { churn<<<256, 256, 0, stream>>>(out, 200000); });
  timeFirstGraphLaunch("loads", [=](cudaStream_t stream) { chase<<<256, 256, 0, stream>>>(out, in, 20000); });
  bump<<<2, 32>>>(out);
}

int main(int argc, char** argv) {
  const std::string way = argc > 1 ? argv[1] : "";
  Buffers data(65536);
  if (way == "graph") graph(data.out);
  if (way == "repeats") repeats(data.out);
  if (way == "loop") graphLoop(data.out);
  if (way == "threads") threads(data.out);
  if (way == "backward") {
    nvtxRangePushA("step");
    bump<<<1, 32>>>(data.out);
    std::thread([&] { bump<<<2, 32>>>(data.out); }).join();
    nvtxRangePop();
  }
  if (way == "ranges") ranges(data.out);
  if (way == "timed") timed(data.out, data.in);
  if (way == "long") churn<<<256, 256>>>(data.out, std::atoi(argv[2]));
  for (int i = 0; way == "short" && i < std::atoi(argv[2]); ++i) churn<<<256, 256>>>(data.out, 1);
  if (way == "input") bump<<<std::getchar() - '0', 32>>>(data.out);
  if (way == "crash") {
    bump<<<1, 32>>>(data.out);
    bump<<<2, 32>>>(data.out);
    std::raise(SIGKILL);
  }
  if (way == "interrupt") {
    bump<<<1, 32>>>(data.out);
    churn<<<2, 32>>>(data.out, 1);
    std::thread([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      kill(0, SIGINT);  // The whole group, as Ctrl-C does.
    }).detach();
    churn<<<3, 32>>>(data.out, 1 << 30);
  }
  if (way == "fault") {
    bump<<<1, 32>>>(data.out);
    bump<<<2, 32>>>(nullptr);
  }
  data.report(way.c_str());
  return way == "input" ? 7 : 0;
}
