#include "core/base/parallel.hpp"

#include <gtest/gtest.h>

#include <stdexcept>
#include <thread>
#include <vector>

namespace gridreach::base {
namespace {

TEST(ParallelFor, RunsEachTaskOnceAndChecksOnTheCallingThread) {
  std::vector<int> runs(1000);
  const auto caller = std::this_thread::get_id();
  const Checkpoint checkpoint = [&] { EXPECT_EQ(std::this_thread::get_id(), caller); };
  parallel_for(1000, 4, checkpoint, [&](std::int64_t task) { ++runs[task]; });
  EXPECT_EQ(runs, std::vector<int>(1000, 1));
}

TEST(ParallelFor, AFailureEndsTasksThatPollAndReachesTheCaller) {
  const auto task = [](std::int64_t index) {
    if (index == 1) throw std::range_error("failed");
    while (true) check_cancellation();
  };
  EXPECT_THROW(parallel_for(2, 2, {}, task), std::range_error);
}

TEST(ThreadCount, IsOneForSmallJobsUnlessMoreAreAsked) {
  EXPECT_EQ(choose_thread_count(0, 1000), 1);
  EXPECT_EQ(choose_thread_count(3, 1000), 3);
}

}  // namespace
}  // namespace gridreach::base
