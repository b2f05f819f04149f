#pragma once

// The number of steps that it takes to find each of `count` sorted numbers.
int steps_to_find_all(int count);
