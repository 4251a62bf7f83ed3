#include "core/control_group.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

namespace tenfill {
namespace {

/// A made-up tree of the kernel's files.
class ControlGroupTest : public testing::Test {
 protected:
  void SetUp() override { std::filesystem::remove_all(root); }
  void TearDown() override { std::filesystem::remove_all(root); }

  void put(const std::string& name, const std::string& text) const {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
  }

  const std::filesystem::path root =
      testing::TempDir() + "tenfill-groups-" + std::to_string(getpid());
};

TEST_F(ControlGroupTest, WithoutGroupsThereIsNoLimit) {
  EXPECT_EQ(ControlGroups(root).free_bytes(), HUGE_VAL);
  EXPECT_EQ(ControlGroups(root).cores(), HUGE_VAL);
}

TEST_F(ControlGroupTest, TheTightestOfAGroupAndItsParentsCounts) {
  put("proc/self/cgroup", "0::/batch/job\n");
  put("proc/self/mountinfo", "30 23 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  put("sys/fs/cgroup/batch/memory.max", "1000\n");
  put("sys/fs/cgroup/batch/memory.stat", "anon 600\nfile 300\nshmem 50\n");
  put("sys/fs/cgroup/batch/cpu.max", "max 100000\n");
  put("sys/fs/cgroup/batch/job/memory.max", "max\n");
  put("sys/fs/cgroup/batch/job/cpu.max", "250000 100000\n");
  put("sys/fs/cgroup/batch/other/memory.max", "1\n");
  EXPECT_EQ(ControlGroups(root).free_bytes(), 350);
  EXPECT_EQ(ControlGroups(root).cores(), 2.5);
  put("sys/fs/cgroup/batch/job/memory.max", "200\n");
  put("sys/fs/cgroup/batch/cpu.max", "50000 100000\n");
  EXPECT_EQ(ControlGroups(root).free_bytes(), 200);
  EXPECT_EQ(ControlGroups(root).cores(), 0.5);
}

TEST_F(ControlGroupTest, VersionOneMayMountTheContainersOwnGroup) {
  put("proc/self/cgroup", "5:cpuset:/\n4:memory:/docker/a/job\n3:cpu,cpuacct:/docker/a\n");
  put("proc/self/mountinfo",
      "40 36 0:36 /docker/a /groups/memory ro - cgroup cgroup rw,memory\n"
      "41 36 0:37 /docker/a /groups/cpu ro - cgroup cgroup rw,cpu,cpuacct\n");
  put("groups/memory/memory.limit_in_bytes", "9223372036854771712\n");
  put("groups/memory/job/memory.limit_in_bytes", "4000\n");
  put("groups/memory/job/memory.stat", "cache 900\nrss 1\ntotal_rss 1500\n");
  put("groups/cpu/cpu.cfs_quota_us", "300000\n");
  put("groups/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ControlGroups(root).free_bytes(), 2500);
  EXPECT_EQ(ControlGroups(root).cores(), 3);
  put("groups/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(ControlGroups(root).cores(), HUGE_VAL);
}

}  // namespace
}  // namespace tenfill
