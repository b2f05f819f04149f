#include "harness/os/open_watch.hpp"

#include <sys/inotify.h>

namespace assay {

OpenWatch::OpenWatch(const std::vector<std::string>& files) {
  if (files.empty()) return;
  events_ = Descriptor(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
  for (const std::string& file : files)
    files_[::inotify_add_watch(events_.get(), file.c_str(), IN_OPEN)] = file;
}

std::set<fs::path> OpenWatch::take_opened() {
  std::set<fs::path> opened;
  // An event of a watched file has no name after it.
  for (inotify_event event{}; events_ && ::read(events_.get(), &event, sizeof event) > 0;) {
    if ((event.mask & IN_OPEN) != 0) opened.insert(files_.at(event.wd));
  }
  return opened;
}

}  // namespace assay
