#pragma once

// Some processor time that the compiler cannot remove.
inline void work(int steps) {
  volatile unsigned state = 1;
  for (int step = 0; step < steps; ++step) state = state * 31 + 7;
}
