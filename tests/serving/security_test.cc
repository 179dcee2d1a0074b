// TLS, tokens and open addresses.

#include <openssl/crypto.h>

#include <cstdlib>

#include "tests/serving/support.h"

namespace gannet::test {
namespace {

// A new key and its certificate, signed by `signer` or else by itself.
struct Identity {
  explicit Identity(const Identity* signer = nullptr, const std::string& host = "IP:127.0.0.1") {
    Arguments command{"openssl", "req", "-x509",   "-newkey", "ec",   "-nodes",
                      "-days",   "2",   "-keyout", key,       "-out", cert};
    command.insert(command.end(),
                   {"-pkeyopt", "ec_paramgen_curve:P-256", "-addext", "subjectAltName=" + host,
                    "-subj", "/CN=" + key.filename().string()});
    if (signer != nullptr)
      command.insert(command.end(), {"-CA", signer->cert, "-CAkey", signer->key});
    const auto result = internal::Process(command, {.merge_errors = true}).Finish(kPatience);
    EXPECT_EQ(result.status, 0) << result.output;
  }

  fs::path key = NewPath();
  fs::path cert = NewPath();
};

fs::path FileWith(const std::string& content) {
  fs::path file = NewPath();
  Write(file, content);
  return file;
}

Arguments Query(const ServerProcess& server, const Arguments& flags) {
  Arguments arguments{"query", "grpc://" + server.address, "neighbors", "--nodes", "0"};
  arguments.insert(arguments.begin() + 2, flags.begin(), flags.end());
  return arguments;
}

bool Admitted(const ServerProcess& server, const Arguments& flags) {
  const auto result = Gannet(Query(server, flags));
  EXPECT_EQ(result.status, 0) << result.output;
  return LastLine(result.output) == R"({"neighbors":[[1]]})";
}

TEST(Token, OnlyTheRightOneIsAnsweredAndNoneIsLogged) {
  const fs::path folder = Store({{0, 1}});
  const fs::path token = FileWith("right-secret\n");
  const ServerProcess server(folder, "0", "127.0.0.1:0", {"--token-file", token});
  EXPECT_TRUE(Admitted(server, {"--token-file", FileWith("\xEF\xBB\xBFright-secret\r\n")}));
  EXPECT_TRUE(Refuses(1, "needs a token", Query(server, {})));
  for (const char* wrong : {"wrong-secret", "right-secre", "right-secrets"}) {
    EXPECT_TRUE(Refuses(1, "not the server's", Query(server, {"--token-file", FileWith(wrong)})));
  }
  for (size_t i = 0; i < internal::kMethods; ++i) {
    EXPECT_EQ(RawCall(server.address, static_cast<Method>(i)).Finish({}).status, "UNAUTHENTICATED");
  }

  Lines lines;
  {
    const Server logged(folder, {.token_file = token, .log = lines.log(), .log_calls = true});
    Graph::Connect({logged.address()}, {.log = lines.log(), .token_file = token});
    EXPECT_TRUE(Fails(ErrorCode::kUnauthenticated, "not the server's", [&] {
      Graph::Connect({logged.address()}, {.token_file = FileWith("wrong-secret")});
    }));
  }
  EXPECT_TRUE(lines.Has(": OK in ") && lines.Has(": UNAUTHENTICATED in ")) << lines.text();
  EXPECT_FALSE(lines.Has("secret"));
}

TEST(Token, LeavesTheMachineUnencryptedOnlyWhenThatIsAskedFor) {
  const fs::path token = FileWith("secret");
  const ServerProcess server(Store({{0, 1}}), "0", "127.0.0.1:0", {"--token-file", token});
  // It is not a loopback address, although the kernel leads it there.
  const std::string graph = "grpc://0.0.0.0" + server.address.substr(server.address.find(':'));
  EXPECT_TRUE(Refuses(2, "--insecure", {"info", graph, "--token-file", token}));
  EXPECT_EQ(Gannet({"info", graph, "--token-file", token, "--insecure"}).status, 0);
}

TEST(Tls, AClientAcceptsOnlyATrustedCertificateForTheHost) {
  const fs::path folder = Store({{0, 1}});
  const Identity authority;
  const auto serve = [&](const Identity& own) {
    return ServerProcess(folder, "0", "127.0.0.1:0",
                         {"--tls-cert", own.cert, "--tls-key", own.key});
  };
  const ServerProcess server = serve(Identity(&authority));
  EXPECT_TRUE(Admitted(server, {"--tls-ca", authority.cert}));
  EXPECT_TRUE(Refuses(1, "not trusted", Query(server, {"--tls-ca", Identity().cert})));
  EXPECT_TRUE(Refuses(1, "not trusted", Query(server, {"--tls"})));
  EXPECT_TRUE(Refuses(1, "if it uses TLS, give --tls", Query(server, {"--timeout", "1"})));
  const ServerProcess misnamed = serve(Identity(&authority, "DNS:other.invalid"));
  EXPECT_TRUE(Refuses(1, "names this host", Query(misnamed, {"--tls-ca", authority.cert})));
  EXPECT_TRUE(Refuses(1, "does not use TLS",
                      Query(ServerProcess(folder, "0"), {"--tls-ca", authority.cert})));
}

TEST(Tls, MutualTlsAdmitsOnlyTrustedClients) {
  const Identity authority;
  const Identity own(&authority);
  const Identity member(&authority);
  const Identity stranger;
  const ServerProcess server(
      Store({{0, 1}}), "0", "127.0.0.1:0",
      {"--tls-cert", own.cert, "--tls-key", own.key, "--tls-client-ca", authority.cert});
  EXPECT_TRUE(Admitted(
      server, {"--tls-ca", authority.cert, "--tls-cert", member.cert, "--tls-key", member.key}));
  EXPECT_TRUE(
      Refuses(1, "mutual TLS", Query(server, {"--tls-ca", authority.cert, "--timeout", "1"})));
  EXPECT_TRUE(Refuses(1, "mutual TLS",
                      Query(server, {"--tls-ca", authority.cert, "--tls-cert", stranger.cert,
                                     "--tls-key", stranger.key, "--timeout", "1"})));
}

// Handlers run in reverse, so this one comes after any that OpenSSL adds.
[[noreturn]] void ServeAndExitWithOpenSslsState() {
  EXPECT_EQ(std::atexit([] { std::_Exit(OPENSSL_init_crypto(0, nullptr) == 1 ? 7 : 1); }), 0);
  const Identity own;
  Server(Store({{0, 1}}), {.tls_cert = own.cert, .tls_key = own.key}).address();
  std::exit(0);  // NOLINT(concurrency-mt-unsafe): exiting beside other threads is the point.
}

TEST(Tls, StaysUsableForThreadsThatOutliveMain) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(ServeAndExitWithOpenSslsState(), testing::ExitedWithCode(7), "");
}

TEST(Security, WrongSettingsAreNamedBeforeAnythingListens) {
  const fs::path folder = Store({{0, 1}});
  const Identity own;
  const auto refused = [&](const std::string& words, const ServerOptions& options) {
    return Fails(ErrorCode::kInvalidArgument, words, [&] { Server(folder, options); });
  };
  EXPECT_TRUE(refused("--insecure", {.listen = "0.0.0.0:0"}));
  EXPECT_TRUE(refused("--insecure", {.listen = "[::]:0", .token_file = FileWith("secret")}));
  EXPECT_TRUE(
      refused("plain HTTP", {.metrics = "0.0.0.0:0", .tls_cert = own.cert, .tls_key = own.key}));
  EXPECT_TRUE(refused("give both", {.tls_cert = own.cert}));
  EXPECT_TRUE(refused("server's own", {.tls_client_ca = own.cert}));
  EXPECT_TRUE(refused("no certificate", {.tls_cert = own.key, .tls_key = own.key}));
  EXPECT_TRUE(refused("no private key", {.tls_cert = own.cert, .tls_key = own.cert}));
  EXPECT_TRUE(refused("is not the key", {.tls_cert = own.cert, .tls_key = Identity().key}));
  for (const char* token : {"", " \n", "two words", "two\nlines"}) {
    EXPECT_TRUE(refused("must hold a token", {.token_file = FileWith(token)}));
  }
  EXPECT_TRUE(Refuses(2, "needs the name of a file",
                      {"serve", folder, "--listen", "127.0.0.1:0", "--token-file", ""}));
}

}  // namespace
}  // namespace gannet::test
