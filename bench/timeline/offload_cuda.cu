// Events on a CUDA stream. Host functions in the stream take the device's two boundaries, so all five are on
// one clock; each includes the latency of such a callback.
//
//   timeline_offload_cuda [EVENTS [EVENTS.csv]]

#include <cuda_runtime.h>

#include <algorithm>
#include <assay/timeline.hpp>
#include <cstdio>
#include <exception>

namespace {

namespace timeline = assay::timeline;

constexpr int kPhotons = 1 << 20;
constexpr int kBlock = 256;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

__global__ void propagate(float* distances) {
  float& distance = distances[blockIdx.x * blockDim.x + threadIdx.x];
  for (int bounce = 0; bounce < 4; ++bounce) distance -= 12 * fabsf(sinf(distance));
}

std::string version_text(int version) {
  return std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);
}

timeline::Device describe_device() {
  int ordinal = 0;
  int driver = 0;
  int runtime = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&ordinal));
  check(cudaGetDeviceProperties(&properties, ordinal));
  check(cudaDriverGetVersion(&driver));
  check(cudaRuntimeGetVersion(&runtime));
  return {properties.name, ordinal, static_cast<std::int64_t>(properties.totalGlobalMem),
          version_text(driver), version_text(runtime)};
}

// A boundary for the stream to take. No exception may pass through the CUDA runtime, so it is kept.
struct Boundary {
  timeline::EventRecorder& recorder;
  void (timeline::EventRecorder::*take)(std::int64_t);
  std::int64_t event;
  std::exception_ptr failure;

  static void CUDART_CB run(void* data) {
    auto& self = *static_cast<Boundary*>(data);
    try {
      (self.recorder.*self.take)(self.event);
    } catch (...) {
      self.failure = std::current_exception();
    }
  }
};

void run_event(int event, timeline::EventRecorder& recorder, cudaStream_t stream, float* host,
               float* device) {
  constexpr std::size_t kBytes = kPhotons * sizeof(float);
  recorder.begin(event);
  for (int i = 0; i < kPhotons; ++i) host[i] = static_cast<float>((i + event) % 1000) / 10;

  Boundary start{recorder, &timeline::EventRecorder::device_start, event};
  Boundary end{recorder, &timeline::EventRecorder::device_end, event};
  recorder.submit(event);
  check(cudaMemcpyAsync(device, host, kBytes, cudaMemcpyHostToDevice, stream));
  check(cudaLaunchHostFunc(stream, Boundary::run, &start));
  propagate<<<kPhotons / kBlock, kBlock, 0, stream>>>(device);
  cudaLaunchHostFunc(stream, Boundary::run, &end);
  cudaMemcpyAsync(host, device, kBytes, cudaMemcpyDeviceToHost, stream);
  // The stream holds pointers to both boundaries, so errors are looked at only once it is idle.
  check(cudaStreamSynchronize(stream));
  check(cudaGetLastError());
  for (const Boundary* boundary : {&start, &end}) {
    if (boundary->failure) std::rethrow_exception(boundary->failure);
  }

  const auto hits = std::count_if(host, host + kPhotons, [](float distance) { return distance < 0; });
  recorder.end(event, {{"items_in", kPhotons}, {"results_out", hits}});
}

void run(int events, const std::string& path) {
  timeline::Run description;
  description.device = describe_device();
  cudaStream_t stream = nullptr;
  float* host = nullptr;
  float* device = nullptr;
  check(cudaStreamCreate(&stream));
  check(cudaMallocHost(&host, kPhotons * sizeof(float)));
  check(cudaMalloc(&device, kPhotons * sizeof(float)));

  timeline::EventRecorder recorder(path);
  recorder.begin_run(description);
  for (int event = 0; event < events; ++event) run_event(event, recorder, stream, host, device);
  recorder.end_run();

  check(cudaFree(device));
  check(cudaFreeHost(host));
  check(cudaStreamDestroy(stream));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? std::stoi(argv[1]) : 40, argc > 2 ? argv[2] : timeline::measured_events_path());
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "timeline_offload_cuda: %s\n", error.what());
    return 2;
  }
}
