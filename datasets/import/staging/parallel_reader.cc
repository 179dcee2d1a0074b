// Each thread takes a chunk, parses it, and waits for its turn to append it. So rows keep their
// order, the first fault in the input is the one reported, and its line is known by then.

#include "datasets/import/staging/parallel_reader.h"

#include <condition_variable>
#include <exception>
#include <mutex>

#include "base/fail.h"
#include "base/parallel.h"

namespace gannet::internal {
namespace {

class ParallelReader {
 public:
  ParallelReader(ChunkStream& chunks, const ImportContext& context, StagedGraph& graph,
                 Destination to, const ChunkParser& parse)
      : chunks_(chunks),
        context_(context),
        graph_(graph),
        to_(to),
        parse_(parse),
        stage_("reading " + chunks.name()),
        text_(chunks.first_line().has_value()),
        line_(chunks.first_line().value_or(0)) {}

  void Run() {
    const auto threads = context_.scratch.threads();
    ParallelFor(threads, threads, [&](int64_t) { Work(); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void Work() {
    Chunk chunk;
    RowBuffer buffer = graph_.NewBuffer();
    buffer.has_lines = text_;
    while (true) {
      buffer.Clear();
      uint64_t turn = 0;
      std::exception_ptr fault;
      try {
        if (!Take(chunk, turn)) return;
        if (text_) CheckUtf8(chunk.text);
        parse_(chunk, buffer);
      } catch (...) {
        fault = std::current_exception();
      }
      if (!FinishInTurn(turn, chunk, buffer, fault)) return;
    }
  }

  // Returns false at the end. It sets `turn` even if it throws.
  bool Take(Chunk& chunk, uint64_t& turn) {
    const std::lock_guard lock(taking_);
    if (exhausted_) return false;
    turn = taken_++;
    exhausted_ = true;  // It stays so after a throw.
    context_.Progress(stage_, chunks_.ShareRead());
    exhausted_ = !chunks_.Next(chunk);
    return !exhausted_;
  }

  // Returns false once any thread has failed.
  bool FinishInTurn(uint64_t turn, const Chunk& chunk, RowBuffer& buffer,
                    const std::exception_ptr& fault) {
    std::unique_lock lock(appending_);
    turn_changed_.wait(lock, [&] { return appended_ == turn || failure_; });
    if (failure_) return false;
    try {
      if (fault) RethrowWithPlace(fault, buffer);
      graph_.Append(buffer, to_, chunks_.name(), line_);
      line_ += chunk.lines;
    } catch (...) {
      failure_ = std::current_exception();
    }
    ++appended_;
    turn_changed_.notify_all();
    return !failure_;
  }

  [[noreturn]] void RethrowWithPlace(const std::exception_ptr& fault,
                                     const RowBuffer& buffer) const {
    const std::string& name = chunks_.name();
    try {
      std::rethrow_exception(fault);
    } catch (const LineFault& at) {
      FailAtLine(name, line_, at);
    } catch (const RowFault& at) {
      Fail(at.code, name, ", row ", at.row, at.text);
    } catch (const NeedNames& id) {
      throw NeedNames{
          Text(id.where, " in ", name, text_ ? Text(", line ", line_ + buffer.line) : "")};
    }
  }

  ChunkStream& chunks_;
  const ImportContext& context_;
  StagedGraph& graph_;
  const Destination to_;
  const ChunkParser& parse_;
  const std::string stage_;
  const bool text_;

  std::mutex taking_;  // Guards the stream and the next two.
  uint64_t taken_ = 0;
  bool exhausted_ = false;

  std::mutex appending_;  // Guards the graph and the rest.
  std::condition_variable turn_changed_;
  uint64_t appended_ = 0;
  int64_t line_;  // The first of the next chunk to be appended.
  std::exception_ptr failure_;
};

}  // namespace

void ReadInParallel(ChunkStream& chunks, const ImportContext& context, StagedGraph& graph,
                    Destination to, const ChunkParser& parse) {
  ParallelReader(chunks, context, graph, to, parse).Run();
}

}  // namespace gannet::internal
