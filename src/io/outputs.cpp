#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <system_error>

#include "io/bytes.hpp"
#include "io/format.hpp"
#include "io/sink.hpp"
#include "tenfill/error.hpp"

namespace tenfill {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_target(const fs::path& target, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot be written: {}", target.string(), cause));
}

/// Where symbolic links lead, even to a file that is not there yet.
fs::path behind_links(const fs::path& target) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  fs::path path = target.has_filename() ? target : target.parent_path();
  for (int hops = 0; fs::is_symlink(path, error); ++hops) {
    if (hops == kMostLinks) refuse_target(target, std::strerror(ELOOP));
    path = path.parent_path() / fs::read_symlink(path);
  }
  const fs::path whole = fs::weakly_canonical(fs::absolute(path), error);
  if (error) refuse_target(target, error.message());
  return whole;
}

fs::path draft_in(const fs::path& folder, std::string_view extension) {
  std::random_device chance;
  return folder / fmt::format(".tenfill-{:08x}{:08x}{}", chance(), chance(), extension);
}

/// Gives a draft the owner and permissions of the file that it replaces, and puts it on the disk.
void settle_draft(const fs::path& draft, const fs::path& target) {
  const int file = open(draft.c_str(), O_RDONLY | O_CLOEXEC);
  bool done = file >= 0;
  struct stat earlier {};
  if (done && stat(target.c_str(), &earlier) == 0) {
    // Only root may give a file away, and some file systems have no owners or modes to set.
    if (fchown(file, earlier.st_uid, earlier.st_gid) != 0) {
      [[maybe_unused]] const int ignored = fchown(file, static_cast<uid_t>(-1), earlier.st_gid);
    }
    fchmod(file, earlier.st_mode & 07777);
  }
  done = done && (fsync(file) == 0 || errno == EINVAL);
  const int cause = errno;
  if (file >= 0) close(file);
  if (!done) throw std::system_error(cause, std::generic_category(), "writing " + target.string());
}

}  // namespace

Outputs::~Outputs() {
  std::error_code ignored;
  for (const Staged& file : staged_) fs::remove_all(file.draft, ignored);
}

fs::path Outputs::stage(const fs::path& target) {
  if (target == "-") return target;
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (target.empty()) throw InputError("the name of an output file is empty");
  if (fs::is_directory(status) || !target.has_filename()) refuse_target(target, "it is a folder");
  if (fs::exists(status) && access(target.c_str(), W_OK) != 0) {
    refuse_target(target, std::strerror(errno));
  }
  // A device or pipe cannot be renamed over: commit copies the draft into it.
  const bool stream = fs::is_other(status);
  const fs::path real = stream ? target : behind_links(target);
  for (const Staged& file : staged_) {
    if (file.target == real && !stream) refuse_target(target, "two outputs have this name");
  }
  const fs::path draft = draft_in(stream ? fs::temp_directory_path() : real.parent_path(),
                                  io::extension_of(target) + (io::names_gzip(target) ? ".gz" : ""));
  // The draft of a private file must not be open to others while it is written.
  const int file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                        fs::exists(status) ? 0600 : 0666);
  if (file < 0) refuse_target(target, std::strerror(errno));
  close(file);
  staged_.push_back({draft, real});
  return draft;
}

fs::path Outputs::stage_folder(const fs::path& target) {
  const fs::path real = behind_links(target);
  const bool there = fs::exists(real);
  if (there && !fs::is_directory(real)) refuse_target(target, "it is not a folder");
  const fs::path draft = draft_in(there ? real : real.parent_path(), "");
  if (mkdir(draft.c_str(), 0777) != 0) refuse_target(target, std::strerror(errno));
  staged_.push_back({draft, real});
  return draft;
}

void Outputs::write(const fs::path& target, std::string_view bytes) {
  io::write_file(stage(target), bytes);
}

void Outputs::commit() {
  // Whatever may fail for want of room comes before the first rename.
  std::vector<Staged> renames;
  for (const Staged& file : staged_) {
    if (fs::is_other(file.target)) {
      io::write_file(file.target, io::read_file(file.draft).view);
    } else if (fs::is_directory(file.draft)) {
      const bool merged = fs::exists(file.target);
      for (const auto& found : fs::directory_iterator(file.draft)) {
        const fs::path& entry = found.path();
        settle_draft(entry, file.target / entry.filename());
        if (merged) renames.push_back({entry, file.target / entry.filename()});
      }
      if (!merged) renames.push_back(file);
    } else {
      settle_draft(file.draft, file.target);
      renames.push_back(file);
    }
  }
  for (const Staged& file : renames) fs::rename(file.draft, file.target);
  for (const Staged& file : staged_) fs::remove(file.draft);
  staged_.clear();
}

void check_writable(const fs::path& path) { (void)Outputs().stage(path); }

void check_writable_folder(const fs::path& path) { (void)Outputs().stage_folder(path); }

}  // namespace tenfill
