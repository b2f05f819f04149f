#pragma once

// The members of benchmark::State that Assay hooks. client/CMakeLists.txt reads these names too, one a line.

// StartKeepRunning and FinishKeepRunning bracket the timed loop in every version.
#define ASSAY_GBENCH_START "_ZN9benchmark5State16StartKeepRunningEv"
#define ASSAY_GBENCH_FINISH "_ZN9benchmark5State17FinishKeepRunningEv"
#define ASSAY_GBENCH_PAUSE "_ZN9benchmark5State11PauseTimingEv"
#define ASSAY_GBENCH_RESUME "_ZN9benchmark5State12ResumeTimingEv"

// The constructors of 1.5 to 1.7, whose first argument is the iteration count. From 1.8 a flag sets the
// count.
// clang-format off
#define ASSAY_GBENCH_CONSTRUCT "_ZN9benchmark5StateC1ElRKSt6vectorIlSaIlEEiiPNS_8internal11ThreadTimerEPNS6_13ThreadManagerEPNS6_23PerfCountersMeasurementE"
#define ASSAY_GBENCH_CONSTRUCT_UNSIGNED "_ZN9benchmark5StateC1EmRKSt6vectorIlSaIlEEiiPNS_8internal11ThreadTimerEPNS6_13ThreadManagerEPNS6_23PerfCountersMeasurementE"
#define ASSAY_GBENCH_CONSTRUCT_WITHOUT_COUNTERS "_ZN9benchmark5StateC1EmRKSt6vectorIlSaIlEEiiPNS_8internal11ThreadTimerEPNS6_13ThreadManagerE"
// clang-format on

// All of them, each with the name of its hook. `...` goes on to METHOD and CONSTRUCTOR.
#define ASSAY_GBENCH_MEMBERS(METHOD, CONSTRUCTOR, ...)                          \
  METHOD(ASSAY_GBENCH_START, start_loop, __VA_ARGS__)                           \
  METHOD(ASSAY_GBENCH_FINISH, finish_loop, __VA_ARGS__)                         \
  METHOD(ASSAY_GBENCH_PAUSE, pause_loop, __VA_ARGS__)                           \
  METHOD(ASSAY_GBENCH_RESUME, resume_loop, __VA_ARGS__)                         \
  CONSTRUCTOR(ASSAY_GBENCH_CONSTRUCT, construct, __VA_ARGS__)                   \
  CONSTRUCTOR(ASSAY_GBENCH_CONSTRUCT_UNSIGNED, construct_unsigned, __VA_ARGS__) \
  CONSTRUCTOR(ASSAY_GBENCH_CONSTRUCT_WITHOUT_COUNTERS, construct_without_counters, __VA_ARGS__)
