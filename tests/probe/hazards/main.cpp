// Each scenario is a way in which in-process profilers have hurt their hosts. It checks its own behaviour,
// and must print the same and succeed with and without the probe.
#include "tests/probe/programs/scenario.hpp"

int main(int argc, char** argv) { return Scenario::main(argc, argv); }
