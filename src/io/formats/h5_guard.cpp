#include "io/formats/h5_guard.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "io/formats/h5_id.hpp"
#include "tenfill/error.hpp"

namespace tenfill::io {
namespace {

/// Set in the child alone.
itimerval guarded_allowance{};

bool is_guarded() { return guarded_allowance.it_value.tv_sec > 0; }

struct GuardedOutcome {
  enum class End { unfinished, well, bad_input, no_memory, failed };

  End end = End::unfinished;
  std::array<char, 4000> message{};
};

std::shared_ptr<void> shared_pages(std::size_t size) {
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::bad_alloc();
  return {pages, [size](void* start) { munmap(start, size); }};
}

/// Makes the child end with its parent, on its timer and on a crash, with no word or core file.
void become_guarded(double seconds) {
  constexpr int kLeastSeconds = 3;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_DUMPABLE, 0);
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  for (const int fatal : {SIGSEGV, SIGBUS, SIGFPE, SIGABRT, SIGILL, SIGPROF}) {
    std::signal(fatal, SIG_DFL);
  }
  // The parent decides what these mean.
  for (const int stop : {SIGINT, SIGTERM, SIGHUP}) std::signal(stop, SIG_IGN);
  guarded_allowance.it_value.tv_sec = kLeastSeconds + static_cast<time_t>(seconds);
  note_progress();
}

[[noreturn]] void run_as_child(const std::function<void()>& job, GuardedOutcome& outcome) {
  using End = GuardedOutcome::End;
  try {
    job();
    outcome.end = End::well;
  } catch (const std::bad_alloc&) {
    outcome.end = End::no_memory;
  } catch (const std::exception& error) {
    std::string_view(error.what()).copy(outcome.message.data(), outcome.message.size() - 1);
    outcome.end = dynamic_cast<const InputError*>(&error) != nullptr ? End::bad_input : End::failed;
  }
  _exit(0);
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_libraries() {
  static std::recursive_mutex libraries;
  // The child has one thread, and a copy of the lock that its parent holds.
  if (is_guarded()) return {};
  std::unique_lock lock(libraries);
  // HDF5's own clean-up at exit crashes on a file that a full disk kept it from closing.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  register_h5_filters();
  return lock;
}

void note_progress() {
  if (is_guarded()) setitimer(ITIMER_PROF, &guarded_allowance, nullptr);
}

void run_guarded(double seconds, const std::function<void()>& job) {
  using End = GuardedOutcome::End;
  const auto lock = lock_libraries();
  const std::shared_ptr<void> pages = shared_pages(sizeof(GuardedOutcome));
  GuardedOutcome& outcome = *new (pages.get()) GuardedOutcome;
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "HDF5 cannot be started");
  if (child == 0) {
    become_guarded(seconds);
    run_as_child(job, outcome);
  }
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  const int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  if (outcome.end == End::well) return;
  if (outcome.end == End::bad_input) throw InputError(outcome.message.data());
  if (outcome.end == End::failed) throw std::runtime_error(outcome.message.data());
  if (outcome.end == End::no_memory || signal == SIGKILL) throw std::bad_alloc();
  throw InputError(signal == SIGPROF ? "the file is damaged: HDF5 never comes to an end of it"
                                     : "the file is damaged: HDF5 crashes on it");
}

Bytes read_guarded(std::size_t size, const std::function<void(char*)>& job) {
  const std::shared_ptr<void> pages = shared_pages(size);
  auto* bytes = static_cast<char*>(pages.get());
  run_guarded(seconds_for(size), [&] { job(bytes); });
  return {{bytes, size}, pages};
}

}  // namespace tenfill::io
