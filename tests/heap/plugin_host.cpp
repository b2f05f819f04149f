// heap_plugin_host PLUGIN...: a program without a C++ runtime that loads, runs and unloads each in turn.
#include <dlfcn.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (plugin == nullptr || !reinterpret_cast<bool (*)()>(dlsym(plugin, "run_plugin"))()) return 1;
    dlclose(plugin);
  }
  return 0;
}
