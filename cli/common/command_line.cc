#include "cli/common/command_line.h"

#include <fcntl.h>
#include <grpc/support/log.h>
#include <unistd.h>

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <new>

#include "base/fail.h"
#include "base/memory_limit.h"

namespace gannet::cli {
namespace {

int Report(const std::string& message, int status) {
  LogLine("gannet: " + message);
  return status;
}

// Otherwise the next file to be opened would take a closed stream's number, and get its text.
void HoldClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

std::string HelpCommand(const CLI::App& app) {
  const auto chosen = app.get_subcommands();
  return app.get_name() + " " + (chosen.empty() ? "--help" : HelpCommand(*chosen[0]));
}

// CLI11 reports a missing command or argument first, although an unknown word is usually the cause.
std::string Explain(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<std::string> unknown = app.remaining(/*recurse=*/true);
  return (unknown.empty() ? error.what() : "unknown command, flag or argument: " + unknown[0]) +
         "; see " + HelpCommand(app);
}

}  // namespace

Error AsError(const std::exception& exception) {
  if (const auto* ours = dynamic_cast<const Error*>(&exception)) return *ours;
  const std::string text = exception.what();
  constexpr std::string_view kRequest = "you tried to allocate ";  // LibTorch's words.
  const size_t request = text.find(kRequest);
  if (request != std::string::npos) {
    const double bytes = std::strtod(text.c_str() + request + kRequest.size(), nullptr);
    return {ErrorCode::kResourceExhausted,
            internal::Text("out of memory for a tensor of ", internal::DescribeBytes(bytes), "; ",
                           internal::DescribeMemoryLimit(),
                           "; lower --batch-size, --fanouts or --hidden")};
  }
  if (dynamic_cast<const std::bad_alloc*>(&exception) != nullptr) {
    return {ErrorCode::kResourceExhausted, "out of memory; " + internal::DescribeMemoryLimit()};
  }
  // LibTorch adds a stack trace to its messages.
  return {ErrorCode::kInternal, text.substr(0, text.find("\nException raised"))};
}

int RunCommandLine(int argc, char** argv, const std::function<void(CLI::App&)>& define) {
  HoldClosedStreams();
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file sizes is then an error like a full disk.
  // Our own errors say what gRPC's log would.
  if (std::getenv("GRPC_VERBOSITY") == nullptr) {  // NOLINT(concurrency-mt-unsafe): no threads yet.
    gpr_set_log_function([](gpr_log_func_args*) {});
  }
  CLI::App app("Trains graph neural networks on local or served graphs.", "gannet");
  try {
    app.require_subcommand(1);
    app.set_version_flag("--version", GANNET_VERSION);
    define(app);
    app.parse(argc, argv);
    return std::cout.flush() ? 0 : Report("cannot write to standard output", 1);
  } catch (const CLI::ParseError& error) {
    return error.get_exit_code() == 0 ? app.exit(error) : Report(Explain(app, error), 2);
  } catch (const std::exception& exception) {
    const Error error = AsError(exception);
    return Report(error.what(), error.code() == ErrorCode::kInvalidArgument ? 2 : 1);
  }
}

void SetExamples(CLI::App& command, const std::vector<std::string>& examples) {
  std::string footer = examples.size() == 1 ? "Example:" : "Examples:";
  for (const std::string& example : examples) footer += "\n  " + example;
  command.footer(footer);
}

void AddGraph(CLI::App& command, GraphArgument& graph) {
  command
      .add_option("GRAPH", graph.text,
                  "A folder, a dataset (cora, citeseer, pubmed) or grpc://HOST:PORT[,...]")
      ->required();
  ConnectOptions& connect = graph.connect;
  const std::string group = "For a served graph";
  command
      .add_option("--timeout", graph.timeout_seconds,
                  "How many seconds to wait for a server, retries included")
      ->check(CLI::Range(0.001, 86400.0))
      ->capture_default_str()
      ->group(group);
  command
      .add_option("--cache", connect.cache_bytes,
                  "Memory for caching the feature rows that are read most; 0 for no cache")
      ->transform(ByteSize())
      ->type_name("SIZE")
      ->default_str(internal::Text(connect.cache_bytes >> 20, "M"))
      ->group(group);
  command.add_flag("--tls", connect.tls, "Use TLS, and trust the system's certificate authorities")
      ->group(group);
  AddFile(command, "--tls-ca", connect.tls_ca,
          "Use TLS, and trust the certificate authorities in this file")
      ->group(group);
  AddFile(command, "--tls-cert", connect.tls_cert,
          "This client's certificate, for a server that asks for one")
      ->group(group);
  AddFile(command, "--tls-key", connect.tls_key, "The private key of --tls-cert")->group(group);
  AddFile(command, "--token-file", connect.token_file, "Send the token in this file to the servers")
      ->group(group);
  command
      .add_flag("--insecure", connect.insecure,
                "Allow sending the token to another machine without TLS")
      ->group(group);
}

CLI::Option* AddFile(CLI::App& command, const std::string& flag, std::filesystem::path& path,
                     const std::string& help) {
  // An unset shell variable must not turn TLS or a token off.
  const auto named = [](const std::string& text) -> std::string {
    return text.empty() ? "needs the name of a file" : "";
  };
  return command
      .add_option_function<std::string>(
          flag, [&path](const std::string& text) { path = text; }, help)
      ->check(named)
      ->type_name("FILE");
}

CLI::Validator ByteSize() {
  const auto check = [](std::string& text) -> std::string {
    double value = -1;
    const char* end = text.data() + text.size();
    const char* stop = std::from_chars(text.data(), end, value, std::chars_format::fixed).ptr;
    std::string unit = CLI::detail::to_lower(CLI::detail::trim_copy({stop, end}));
    const size_t power = unit.empty() ? std::string::npos : std::string("kmgt").find(unit[0]);
    if (power != std::string::npos) {
      value = std::ldexp(value, 10 * (static_cast<int>(power) + 1));
      unit.erase(0, unit.substr(1).starts_with('i') ? 2 : 1);
    }
    if ((!unit.empty() && unit != "b") || !(value >= 0) || value > 0x1p60) {
      return "needs a size such as 512M or 1.5G, got " + text;
    }
    text = std::to_string(std::llround(value));
    return "";
  };
  return {check, ""};
}

CLI::Validator Integer(int64_t lowest, int64_t highest) {
  const auto check = [=](std::string& text) -> std::string {
    int64_t value = 0;
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data(), end, value);
    if (error != std::errc() || stop != end || value < lowest || value > highest) {
      return internal::Text("needs a whole number from ", lowest, " to ", highest, ", got ", text);
    }
    text = std::to_string(value);
    return "";
  };
  return {check, ""};
}

}  // namespace gannet::cli
