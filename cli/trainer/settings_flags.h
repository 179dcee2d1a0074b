#pragma once

#include <CLI/App.hpp>

#include "base/json.h"

namespace gannet::cli {

// A flag for each setting in the table that has one. Parsing stores each given value in the object
// `chosen`, under its setting's key.
void AddSettings(CLI::App& command, internal::Json::object_t& chosen);

}  // namespace gannet::cli
