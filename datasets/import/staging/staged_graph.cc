#include "datasets/import/staging/staged_graph.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>

#include "base/fail.h"
#include "base/parallel.h"
#include "base/prefetch.h"

namespace gannet::internal {
namespace {

constexpr uint64_t kPieceBytes = uint64_t{512} << 10;

void AddStats(StagedTable& table, const Batch::Rows& rows) {
  table.stats.resize(std::max(table.stats.size(), rows.stats.size()));
  for (size_t i = 0; i < rows.stats.size(); ++i) table.stats[i].Add(rows.stats[i]);
}

void Append(StagedTable& table, Batch::Rows& rows, const std::string& file, int64_t first_line) {
  if (rows.rows.size == 0) return;
  table.log.NoteLines(table.log.size(), file, first_line, rows.lines);
  table.log.Append(rows.rows);
  AddStats(table, rows);
}

// Whether the ids are 0, 1, 2 and so on, but in another order.
bool IsShuffledRange(std::span<const int64_t> keys) {
  return !std::ranges::is_sorted(keys) && std::ranges::min(keys) == 0 &&
         std::ranges::max(keys) == std::ssize(keys) - 1;
}

}  // namespace

int StagedTable::Add(Staged feature) {
  RequireInRange("the number of features", std::ssize(features) + 1, 0, kMaxFeatures);
  feature.number = static_cast<int>(features.size());
  features.push_back(std::move(feature));
  return features.back().number;
}

bool StagedTable::Has(Staged::Use use) const {
  return std::ranges::count(features, use, &Staged::use) > 0;
}

Intake::Intake(const ImportOptions& given, Scratch& space, Unpacker& opener, bool with_names)
    : options(given),
      scratch(space),
      unpacker(opener),
      named(with_names),
      names(space),
      edges(space),
      rules(given.build.rules),
      match_rows(given.match_rows) {}

StagedTable& Intake::AddNodeTable(std::string name, bool complete, bool positional) {
  const StagedTable* defining = DefiningTable();
  if (positional && defining != nullptr && !named && match_rows == MatchRows::kDetect) {
    Require(!IsShuffledRange(defining->log.keys()), name,
            " has no ids, so its row i could be node i ", "or the node in row i of ",
            defining->name, "; pass --match-rows id or --match-rows order");
  }
  StagedTable& table = node_tables.emplace_back(scratch);
  table.name = std::move(name);
  table.complete = complete || positional;
  table.positional = positional;
  return table;
}

void Intake::EndNodeTable(StagedTable& table) {
  table.log.Seal();
  const StagedTable* defining = DefiningTable();
  if (!table.positional || defining == nullptr) return;
  Require(table.log.size() == defining->log.size(), table.name, " has no ids and ",
          Counted(table.log.size(), "row"), ", but ", defining->name, " has ", defining->log.size(),
          "; give it a row for each node, or name its ids with --id-column");
}

const StagedTable* Intake::DefiningTable() const {
  const auto found = std::ranges::find(node_tables, true, &StagedTable::complete);
  return found != node_tables.end() ? &*found : nullptr;
}

bool Intake::Has(Staged::Use use) const {
  return std::ranges::any_of(node_tables, [&](const StagedTable& table) { return table.Has(use); });
}

void Intake::Progress(const std::string& stage, std::optional<double> done) const {
  if (options.progress) options.progress(stage, done);
}

void Intake::ReadText(const InputFile& file, StagedTable* table, const TextParser& parse,
                      int64_t skip_lines, TextReader::Cutter cutter) {
  TextReader reader(file, unpacker, std::move(cutter));
  reader.SkipLines(skip_lines);
  const std::string stage = "reading " + file.name;
  const auto next = [&](Piece& piece) {
    Progress(stage, reader.ShareRead());
    return reader.Next(piece.text);
  };
  const auto parse_piece = [&](Piece& piece, Batch& batch) {
    batch.has_lines = true;
    MakeUtf8(piece.text);
    parse(piece.text, batch);
  };
  Run(file.name, table, next, parse_piece, skip_lines + 1);
}

void Intake::ReadRows(const std::string& name, uint64_t rows, uint64_t row_bytes,
                      StagedTable* table, const RowParser& parse) {
  const std::string stage = "reading " + name;
  uint64_t taken = 0;
  const auto next = [&](Piece& piece) {
    Progress(stage, static_cast<double>(taken) / static_cast<double>(rows + 1));
    piece.begin = taken;
    piece.end = taken = std::min(rows, taken + 1 + kPieceBytes / (row_bytes + 16));
    return piece.begin < piece.end;
  };
  const auto parse_piece = [&](Piece& piece, Batch& batch) {
    for (uint64_t row = piece.begin; row < piece.end; ++row) {
      try {
        parse(row, batch);
      } catch (const Error& error) {
        Fail(error.code(), name, ", row ", row, ": ", error.what());
      }
    }
  };
  Run(name, table, next, parse_piece, 0);
}

// Each thread takes a piece, parses it, and waits for its turn. So the first fault in the file is
// the one reported, and its line is known by then.
void Intake::Run(const std::string& file, StagedTable* table,
                 const std::function<bool(Piece&)>& next,
                 const std::function<void(Piece&, Batch&)>& parse, int64_t first_line) {
  std::mutex taking;
  uint64_t taken = 0;
  bool exhausted = false;
  std::mutex committing;
  std::condition_variable turn;
  uint64_t committed = 0;
  std::exception_ptr failure;

  const auto finish = [&](Batch& batch, const std::exception_ptr& fault) {
    try {
      if (fault) std::rethrow_exception(fault);
    } catch (const LineFault& at) {
      FailAtLine(file, first_line, at);
    } catch (const NeedNames& id) {
      throw NeedNames{Text(id.where, " in ", file,
                           batch.has_lines ? Text(", line ", first_line + batch.line) : "")};
    }
    Commit(batch, file, table, first_line);
    first_line += batch.line;
  };
  ParallelFor(scratch.threads(), scratch.threads(), [&](int64_t) {
    Piece piece;
    Batch batch(named, types);
    while (true) {
      batch.Clear();
      std::exception_ptr fault;
      std::unique_lock take(taking);
      if (exhausted) return;
      const uint64_t number = taken++;
      try {
        exhausted = true;
        exhausted = !next(piece);
        if (exhausted) return;
        take.unlock();
        parse(piece, batch);
      } catch (...) {
        fault = std::current_exception();
        if (take) take.unlock();
      }
      std::unique_lock commit(committing);
      turn.wait(commit, [&] { return committed == number || failure; });
      try {
        if (!failure) finish(batch, fault);
      } catch (...) {
        failure = std::current_exception();
      }
      ++committed;
      turn.notify_all();
      if (failure) return;
    }
  });
  if (failure) std::rethrow_exception(failure);
}

void Intake::Commit(Batch& batch, const std::string& file, StagedTable* table, int64_t first_line) {
  const bool by_position = table != nullptr && (table->positional || table == &edges);
  if (named) {
    interned_.clear();
    for (size_t i = 0; i < batch.names.size(); ++i) {
      if (const size_t ahead = i + kPrefetchDistance; ahead < batch.names.size()) {
        names.Prefetch(batch.names[ahead].hash);
      }
      const Batch::Name name = batch.names[i];
      interned_.push_back(names.Intern({&batch.name_text[name.begin], name.size}, name.hash));
    }
    for (int64_t& key : batch.edges.rows.keys) key = interned_[key];
    for (int64_t& key : batch.nodes.rows.keys) key = by_position ? 0 : interned_[key];
  }
  Append(edges, batch.edges, file, first_line);
  if (table == &edges) {
    edges.log.AppendValues(edge_value_rows, batch.nodes.rows);
    edge_value_rows += batch.nodes.rows.size;
    AddStats(edges, batch.nodes);
  } else if (table != nullptr) {
    if (by_position) KeyByPosition(*table, batch.nodes.rows.keys);
    Append(*table, batch.nodes, file, first_line);
  }
}

void Intake::KeyByPosition(const StagedTable& table, std::span<int64_t> keys) {
  const StagedTable* defining = DefiningTable();
  const bool by_order = defining != &table && match_rows != MatchRows::kId;
  uint64_t row = table.log.size();
  for (int64_t& key : keys) {
    if (by_order) {
      // Rows beyond the nodes are counted, and refused at the end.
      key = row < defining->log.size() ? defining->log.keys()[row] : 0;
    } else if (named) {
      const std::string name = std::to_string(row);
      key = names.Intern(name, NameTable::Hash(name));
    } else {
      key = static_cast<int64_t>(row);
    }
    ++row;
  }
}

}  // namespace gannet::internal
