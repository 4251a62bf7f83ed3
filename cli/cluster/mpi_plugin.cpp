// The only file that knows MPI. A failed MPI call ends the job, which is MPI's default.
#include <mpi.h>

#include <algorithm>
#include <climits>
#include <stdexcept>

#include "cli/cluster/job.hpp"

namespace tenfill::cli {
namespace {

static_assert(sizeof(std::size_t) == sizeof(std::uint64_t));

/// MPI counts in int, so a parcel goes in pieces. They arrive in the order in which they are sent.
constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

int mpi_count(std::size_t count) {
  if (count > INT_MAX) throw std::length_error("MPI cannot share an axis of over 2^31 ids");
  return static_cast<int>(count);
}

class MpiJob : public Job {
 public:
  MpiJob() {
    int granted = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    MPI_Comm_rank(MPI_COMM_WORLD, &self_);
  }

  [[nodiscard]] std::size_t size() const override { return static_cast<std::size_t>(size_); }
  [[nodiscard]] std::size_t self() const override { return static_cast<std::size_t>(self_); }
  [[nodiscard]] std::size_t bytes_received() const override { return received_; }
  void leave() override { MPI_Finalize(); }

  void add_up(std::span<std::size_t> counts) const override {
    MPI_Allreduce(MPI_IN_PLACE, counts.data(), mpi_count(counts.size()), MPI_UINT64_T, MPI_SUM,
                  MPI_COMM_WORLD);
    received_ += counts.size_bytes();
  }

  [[nodiscard]] std::vector<std::size_t> add_up_earlier(
      std::span<const std::size_t> counts) const override {
    std::vector<std::size_t> sums(counts.size());
    MPI_Exscan(counts.data(), sums.data(), mpi_count(counts.size()), MPI_UINT64_T, MPI_SUM,
               MPI_COMM_WORLD);
    if (self_ == 0) std::ranges::fill(sums, 0);
    received_ += counts.size_bytes();
    return sums;
  }

  void share_rows(void* table, std::size_t row_bytes,
                  std::span<const std::size_t> cuts) const override {
    std::vector<int> counts;
    std::vector<int> starts;
    for (std::size_t p = 0; p < size(); ++p) {
      starts.push_back(mpi_count(cuts[p]));
      counts.push_back(mpi_count(cuts[p + 1] - cuts[p]));
      if (p != self()) received_ += (cuts[p + 1] - cuts[p]) * row_bytes;
    }
    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(mpi_count(row_bytes), MPI_BYTE, &row);
    MPI_Type_commit(&row);
    MPI_Allgatherv(MPI_IN_PLACE, 0, row, table, counts.data(), starts.data(), row, MPI_COMM_WORLD);
    MPI_Type_free(&row);
  }

  [[nodiscard]] std::vector<Bytes> exchange(std::vector<Bytes> parcels) const override {
    std::vector<std::size_t> sizes(size());
    for (std::size_t p = 0; p < size(); ++p) sizes[p] = parcels[p].size();
    MPI_Alltoall(MPI_IN_PLACE, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD);
    std::vector<Bytes> arrived(size());
    std::vector<MPI_Request> requests;
    for (std::size_t p = 0; p < size(); ++p) {
      if (p == self()) continue;
      const auto in_pieces = [&](auto post, Bytes& bytes) {
        for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
          post(&bytes[at], mpi_count(std::min(kPieceBytes, bytes.size() - at)), MPI_BYTE,
               static_cast<int>(p), 0, MPI_COMM_WORLD, &requests.emplace_back());
        }
      };
      arrived[p].resize(sizes[p]);
      in_pieces(MPI_Irecv, arrived[p]);
      in_pieces(MPI_Isend, parcels[p]);
      received_ += arrived[p].size();
    }
    MPI_Waitall(mpi_count(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
    arrived[self()] = std::move(parcels[self()]);
    return arrived;
  }

 private:
  int size_ = 1;
  int self_ = 0;
  mutable std::size_t received_ = 0;
};

}  // namespace
}  // namespace tenfill::cli

tenfill::cli::Job* tenfill_join_mpi() { return new tenfill::cli::MpiJob(); }
