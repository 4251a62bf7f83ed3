#include <fcntl.h>
#include <gtest/gtest.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/scratch.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"
#include "tenfill/files.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;
using AtomicOutput = Scratch;

TEST_F(AtomicOutput, FilesAppearTogetherOrNotAtAll) {
  io::write_file(folder / "a.txt", "earlier");
  for (const bool commit : {false, true}) {
    {
      Outputs outputs;
      outputs.write(folder / "a.txt", "later");
      outputs.write(folder / "b.txt", "new");
      io::write_file(outputs.stage_folder(folder / "c") / "d.txt", "inner");
      EXPECT_EQ(contents(folder / "a.txt"), "earlier");
      if (commit) outputs.commit();
    }
    EXPECT_EQ(contents(folder / "a.txt"), commit ? "later" : "earlier");
    EXPECT_EQ(files(), commit ? 4 : 1);
  }
}

TEST_F(AtomicOutput, KeepsLinksAndPermissions) {
  constexpr auto kMode = fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
  io::write_file(folder / "real.txt", "earlier");
  fs::permissions(folder / "real.txt", kMode);
  fs::create_symlink("real.txt", folder / "link.txt");
  fs::create_symlink("absent.txt", folder / "dangling.txt");
  Outputs outputs;
  outputs.write(folder / "link.txt", "later");
  outputs.write(folder / "dangling.txt", "made");
  outputs.commit();
  EXPECT_TRUE(fs::is_symlink(folder / "link.txt"));
  EXPECT_EQ(contents(folder / "real.txt"), "later");
  EXPECT_EQ(contents(folder / "absent.txt"), "made");
  EXPECT_EQ(fs::status(folder / "real.txt").permissions(), kMode);
}

TEST_F(AtomicOutput, WritesIntoAPipeInsteadOfReplacingIt) {
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  Outputs outputs;
  outputs.write(folder / "pipe", "x");
  outputs.commit();
  char got = 0;
  EXPECT_EQ(read(reader, &got, 1), 1);
  EXPECT_EQ(got, 'x');
  EXPECT_TRUE(fs::is_fifo(folder / "pipe"));
  close(reader);
}

TEST_F(AtomicOutput, FindsWhatCannotBeWrittenAndLeavesNoTrace) {
  fs::create_symlink("loop", folder / "loop");
  EXPECT_THROW(check_writable(folder), InputError);
  EXPECT_THROW(check_writable(folder / "absent" / "a.npy"), InputError);
  EXPECT_THROW(check_writable(folder / "loop"), InputError);
  EXPECT_THROW(check_writable(folder / std::string(300, 'a')), InputError);
  check_writable(folder / "a.npy");
  check_writable_folder(folder / "frames");
  EXPECT_EQ(files(), 1);

  Outputs outputs;
  (void)outputs.stage(folder / "a.npy");
  EXPECT_THROW((void)outputs.stage(folder / "." / "a.npy"), InputError);
}

}  // namespace
}  // namespace tenfill
