#include <dirent.h>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "parts.hpp"

#ifndef DATA  // the build defines these
#define DATA "data"
#define BUILT "."
#define VERSION "none"
#endif

__attribute__((section("registry"), used)) static const Entry kEntry{361};
extern const Entry __start_registry[];

static const int kStarted = getpid() > 0 ? 371 : 0;
static const char* argument;

static int number_in(const char* path) {
  int number = -1;
  if (std::FILE* file = std::fopen(path, "r"); file != nullptr && std::fscanf(file, "%d", &number) != 1)
    return -2;
  return number;
}

static void* run_thread(void* value) {
  *static_cast<int*>(value) = on_thread(1);
  return nullptr;
}

static int with_thread(int x) {
  pthread_t thread;
  pthread_create(&thread, nullptr, run_thread, &x);
  pthread_join(thread, nullptr);
  return x;
}

static int with_fork(int x) {
  if (fork() == 0) _exit(in_fork(x));
  wait(&x);
  return x;
}

static int with_plugin(int x) {
  return reinterpret_cast<int (*)(int)>(dlsym(dlopen(BUILT "/libplugin.so", RTLD_NOW), "in_plugin"))(x);
}

static int with_listing(int x) {
  for (DIR* folder = opendir(DATA "/folder"); readdir(folder) != nullptr;) ++x;
  return x;
}

// Its first run leaves a file outside the project, and only later ones do the work.
static int warm(int x) {
  const char* mark = std::getenv("WARM_MARK");
  if (mark == nullptr || access(mark, F_OK) == 0) return when_warm(x);
  return std::fclose(std::fopen(mark, "w"));
}

static int square(int) { return new_square()->corners(); }
static int circle(int) { return new_circle()->corners(); }
static int idle(int x) { return x + kStarted; }
static int registry(int) { return __start_registry[0].value; }
static int child(int) { return std::system(BUILT "/helper child"); }
static int hidden(int) { return number_in(DATA "/hidden.txt"); }
static int optional(int) { return number_in(DATA "/optional.txt"); }
static int linked(int) { return number_in(DATA "/current.txt"); }
static int generated(int) { return number_in("generated.txt"); }
static int version(int) { return std::puts("version " VERSION); }
static int file(int) { return number_in(argument); }
static int echo(int) { return std::atoi(argument); }
static int variable(int) { return std::atoi(std::getenv("LEVEL")); }

static const struct {
  const char* name;
  int (*run)(int);
} kWays[] = {{"idle", idle},
             {"constant", by_constant},
             {"table", by_table},
             {"chain", by_chain},
             {"text", by_text},
             {"fraction", by_fraction},
             {"jump", by_jump},
             {"square", square},
             {"circle", circle},
             {"pointer", by_pointer},
             {"thread", with_thread},
             {"fork", with_fork},
             {"rare", by_rare_path},
             {"cold", by_cold_path},
             {"catch", by_catching},
             {"local", by_thread_local},
             {"zeroes", by_zeroes},
             {"counter", by_counter},
             {"inline", by_inlining},
             {"weak", by_weak_symbol},
             {"first", in_first_util},
             {"second", in_second_util},
             {"registry", registry},
             {"shared", in_shared},
             {"shared_table", by_shared_table},
             {"plugin", with_plugin},
             {"child", child},
             {"hidden", hidden},
             {"listing", with_listing},
             {"optional", optional},
             {"link", linked},
             {"generated", generated},
             {"version", version},
             {"file", file},
             {"echo", echo},
             {"variable", variable},
             {"warm", warm}};

int main(int count, char** words) {
  argument = words[count - 1];
  for (const auto& way : kWays) {
    if (std::strcmp(way.name, words[1]) == 0) return std::printf("%d\n", way.run(1)) < 0;
  }
  return 2;
}
