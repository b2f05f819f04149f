#pragma once

// About a microsecond for each unit, all on the line that uses it.
#define SPIN(units) \
  for (int step = 0; step < (units)*1500; ++step) asm volatile("" : "+r"(step))
