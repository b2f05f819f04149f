#include "harness/os/job_queue.hpp"

#include <algorithm>

namespace assay {
namespace {

using Place = JobQueue::Place;

bool is_held_back(const Place& place) { return place.need == Need::core_for_long && place.ticket == 0; }

bool is_in_line(const Place& place) { return place.ticket != 0 && !place.is_granted; }

}  // namespace

void JobQueue::ask(int job, Need need, int liked_core, Clock::time_point now) {
  places_.at(job) = {.need = need, .core = liked_core, .since = now};
  if (need == Need::core || need == Need::machine) places_[job].ticket = ++tickets_;
  size_ = std::max(size_, job + 1);
}

void JobQueue::leave(int job, Clock::time_point now) {
  places_.at(job) = {};
  last_left_at_ = now;
}

void JobQueue::release_long_steps(int at_once, Clock::time_point now) {
  constexpr std::chrono::milliseconds kForSuccessor{300};  // ctest starts a test when another has ended
  constexpr std::chrono::seconds kBesideIdleCore{2};       // about what one such step takes
  constexpr std::chrono::seconds kLongestWait{10};
  int held_back = 0;
  int others = 0;
  Clock::duration waited{};
  for (const Place& place : places()) {
    if (is_held_back(place)) waited = std::max(waited, now - place.since);
    if (place.need != Need::nothing) ++(is_held_back(place) ? held_back : others);
  }
  const bool expects_nobody = others == 0 && now - last_left_at_ >= kForSuccessor;
  if (held_back < at_once && !expects_nobody && waited < (others < at_once ? kBesideIdleCore : kLongestWait))
    return;
  for (Place& place : places()) {
    if (is_held_back(place)) place.ticket = ++tickets_;
  }
}

int JobQueue::free_core(std::span<const int> cores, int liked) {
  const auto is_free = [&](int core) {
    return std::ranges::none_of(places(),
                                [&](const Place& place) { return place.is_granted && place.core == core; });
  };
  if (std::ranges::count(cores, liked) > 0 && is_free(liked)) return liked;
  const auto found = std::ranges::find_if(cores, is_free);
  return found == cores.end() ? -1 : *found;
}

std::vector<int> JobQueue::grant(std::span<const int> cores, int at_once, Clock::time_point now) {
  release_long_steps(at_once, now);
  const auto runs = [&](Need need) {
    return std::ranges::any_of(places(),
                               [&](const Place& place) { return place.is_granted && place.need == need; });
  };
  if (runs(Need::machine)) return {};
  std::vector<int> line;
  for (int job = 0; job < size_; ++job) {
    if (is_in_line(places_[job])) line.push_back(job);
  }
  std::ranges::sort(line, {}, [&](int job) { return places_[job].ticket; });

  auto running = std::ranges::count_if(places(), &Place::is_granted);
  std::vector<int> granted;
  bool machine_is_awaited = false;
  for (const int job : line) {
    Place& place = places_[job];
    const bool is_alone = place.need == Need::machine;
    if (running >= at_once) break;
    if (is_alone && running > 0) {
      machine_is_awaited = true;
      continue;
    }
    // A brief step may pass one that waits for the machine, while that has to wait anyway.
    const bool may_pass = place.need == Need::core && (!granted.empty() || runs(Need::core_for_long));
    if (machine_is_awaited && !may_pass) continue;
    place.core = is_alone ? -1 : free_core(cores, place.core);
    place.is_granted = true;
    place.since = now;
    granted.push_back(job);
    ++running;
    if (is_alone) break;
  }
  for (Place& place : places()) place.had_company |= place.is_granted && running > 1;
  return granted;
}

}  // namespace assay
