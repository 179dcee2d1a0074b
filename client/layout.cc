#include "client/layout.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "base/parallel.h"
#include "protocol/codec.h"

namespace gannet::internal {
namespace {

// For a server that is not needed, and neither answers nor fails.
constexpr double kGraceMilliseconds = 3000;

class Survey {
 public:
  Survey(const std::vector<std::string>& addresses, const ConnectOptions& options)
      : options_(options), shards_of_(addresses.size()) {
    for (const std::string& address : addresses) {
      channels_.push_back(std::make_shared<Channel>(address, options));
    }
  }

  // Thread-safe.
  void Greet(size_t server) {
    const Replicas one({{channels_[server]}}, [&] { return Awaited(); }, options_);
    try {
      const std::optional<Received> reply =
          one.Call(Method::kHandshake, {}, [&](bool failed) { return CanDoWithout(failed); });
      if (reply) Note(server, DecodeReply<HandshakeReply>(reply->Joined()));
    } catch (...) {
      const std::lock_guard lock(mutex_);
      broken_ = true;
      throw;
    }
  }

  ServerLayout Finish() const {
    if (!Missing().empty()) {
      Fail(ErrorCode::kFailedPrecondition, "the graph has ", held_.size(),
           " shards, and no listed server holds shard ", Join(Missing()),
           "; add the missing addresses");
    }
    ServerLayout layout{
        .manifest = manifest_, .servers = static_cast<int>(channels_.size()), .all_hold_all = true};
    layout.holders.resize(held_.size());
    for (size_t server = 0; server < channels_.size(); ++server) {
      const std::vector<int32_t>& shards = shards_of_[server];
      for (const int32_t shard : shards) layout.holders[shard].push_back({channels_[server]});
      if (!shards.empty()) {
        layout.all_hold_all &= shards.size() == held_.size();
        continue;
      }
      for (auto& holders : layout.holders) holders.push_back({channels_[server], false});
      Tell(options_.log, Text(channels_[server]->address(),
                              " does not answer; going on without it until it does"));
    }
    return layout;
  }

 private:
  std::vector<size_t> Missing() const {
    std::vector<size_t> missing;
    for (size_t shard = 0; shard < held_.size(); ++shard) {
      if (!held_[shard]) missing.push_back(shard);
    }
    return missing;
  }

  // Only the other servers' answers can tell which shards a silent one should hold.
  std::string Awaited() {
    const std::lock_guard lock(mutex_);
    if (!manifest_) return "the shards";
    return Missing().empty() ? "a replica" : "shard " + Join(Missing());
  }

  bool CanDoWithout(bool failed) {
    const std::lock_guard lock(mutex_);
    const double grace =
        std::min(kGraceMilliseconds, static_cast<double>(options_.timeout.count()) / 2);
    return broken_ ||
           (manifest_ && Missing().empty() && (failed || MillisecondsSince(began_) > grace));
  }

  void Note(size_t server, HandshakeReply reply) {
    const std::string& address = channels_[server]->address();
    if (std::ranges::count(reply.capabilities, kBaseCapability) == 0) {
      Fail(ErrorCode::kFailedPrecondition, "the server at ", address,
           " does not speak this Gannet's protocol (", kBaseCapability, "); upgrade Gannet");
    }
    const std::lock_guard lock(mutex_);
    digests_ &= std::ranges::count(reply.capabilities, kDigestCapability) > 0;
    std::vector<HandshakeReply>& offers = offers_[server];
    offers = std::move(reply.earlier);
    offers.insert(offers.begin(), std::move(reply));
    Choose(server);
  }

  // While servers move to a new graph one by one, that is the newest that all of them hold.
  const HandshakeReply& NewestInCommon(size_t latest) const {
    const auto lacking = [&](const HandshakeReply& offer) {
      return std::ranges::find_if(offers_, [&](const auto& server) {
        return Offer(server.first, offer.manifest) == nullptr;
      });
    };
    for (const HandshakeReply& offer : offers_.at(latest)) {
      if (lacking(offer) == offers_.end()) return offer;
    }
    const size_t other = lacking(offers_.at(latest)[0])->first;
    Fail(ErrorCode::kFailedPrecondition, channels_[std::min(latest, other)]->address(), " and ",
         channels_[std::max(latest, other)]->address(),
         " serve different graphs; list the servers of one stored graph");
  }

  const HandshakeReply* Offer(size_t server, const std::string& manifest) const {
    const std::vector<HandshakeReply>& offers = offers_.at(server);
    const auto found = std::ranges::find(offers, manifest, &HandshakeReply::manifest);
    return found == offers.end() ? nullptr : &*found;
  }

  void Choose(size_t latest) {
    const std::string& text = NewestInCommon(latest).manifest;
    if (!manifest_ || manifest_->text != text) {
      manifest_ = std::make_shared<Manifest>(DecodeManifest(text, channels_[latest]->address()));
    }
    // Without digests, the identity is the only name that the content has.
    if (!manifest_->content && !digests_) {
      manifest_->content = ContentSummary{.fingerprint = manifest_->info.identity};
    }
    held_.assign(manifest_->info.shards, false);
    for (const auto& [server, offers] : offers_) {
      shards_of_[server] = Offer(server, text)->shards;
      int32_t last = -1;
      for (const int32_t shard : shards_of_[server]) {
        RequireInRange("a server's shard", shard, last + 1, manifest_->info.shards - 1);
        held_[last = shard] = true;
      }
    }
  }

  const ConnectOptions& options_;
  const Clock::time_point began_ = Clock::now();
  std::vector<std::shared_ptr<const Channel>> channels_;

  std::mutex mutex_;
  std::vector<std::vector<int32_t>> shards_of_;  // Empty until that server has answered.
  std::shared_ptr<Manifest> manifest_;
  std::map<size_t, std::vector<HandshakeReply>> offers_;  // By server, the newest first.
  bool digests_ = true;
  std::vector<bool> held_;
  bool broken_ = false;
};

}  // namespace

ServerLayout LearnLayout(const std::vector<std::string>& addresses, const ConnectOptions& options) {
  Survey survey(addresses, options);
  ParallelFor(std::ssize(addresses), static_cast<int>(addresses.size()),
              [&](int64_t server) { survey.Greet(server); });
  return survey.Finish();
}

}  // namespace gannet::internal
