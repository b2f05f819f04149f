// Two ways to keep a bounded part of any number of items, for drawing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace assay {

// Keeps the items with the greatest `length()`. A zone outlasts those inside it, so what is kept still nests.
template <class Item>
class LongestItems {
 public:
  explicit LongestItems(std::size_t limit) : limit_(limit) {}

  void offer(Item item) {
    if (items_.size() == limit_) {
      if (limit_ == 0 || item.length() <= items_.front().length()) return;
      std::pop_heap(items_.begin(), items_.end(), is_longer);
      items_.pop_back();
    }
    items_.push_back(std::move(item));
    std::push_heap(items_.begin(), items_.end(), is_longer);
  }

  // In no order.
  const std::vector<Item>& items() const { return items_; }

 private:
  static bool is_longer(const Item& a, const Item& b) { return a.length() > b.length(); }

  std::size_t limit_;
  std::vector<Item> items_;  // a heap, with the shortest in front
};

// Keeps every item, or every second, or every fourth: the first of these that fits.
template <class Item>
class SpacedItems {
 public:
  explicit SpacedItems(std::size_t limit) : limit_(limit) {}

  void offer(Item item) {
    if (limit_ == 0 || offered_++ % stride_ != 0) return;
    items_.push_back(std::move(item));
    if (items_.size() <= limit_) return;
    const std::size_t kept = (items_.size() + 1) / 2;
    for (std::size_t i = 1; i < kept; ++i) items_[i] = std::move(items_[2 * i]);
    items_.resize(kept);
    stride_ *= 2;
  }

  const std::vector<Item>& items() const { return items_; }

 private:
  std::size_t limit_;
  std::uint64_t offered_ = 0;
  std::uint64_t stride_ = 1;
  std::vector<Item> items_;
};

}  // namespace assay
