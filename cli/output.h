#pragma once

#include <string_view>

#include "compiler/base/error.h"
#include "compiler/json/value.h"

namespace sbxc::cli {

// To standard output, as it is.
void print(std::string_view text);

// Whether the environment permits colour on a terminal.
bool may_use_colour();

// One line on standard error, "sbxc: KIND: TEXT", with control characters escaped.
void log_line(std::string_view kind, std::string_view text);

// While one exists, log_line keeps its lines, and they are written at its end. They would scramble the screen
// of a program that draws on the whole terminal.
class DeferredLog {
public:
    DeferredLog();
    DeferredLog(const DeferredLog&) = delete;
    DeferredLog& operator=(const DeferredLog&) = delete;
    ~DeferredLog();
};

enum class ErrorFormat { text, json };
constexpr auto names_of(ErrorFormat /*tag*/) {
    return spellings("text", "json");
}
void choose_error_format(ErrorFormat format);
// To standard error, in the chosen format.
void report(const Error& error);

// "sbxc: error[code]: place: message", the excerpt and the fix, with control characters escaped.
std::string describe_error(const Error& error);
Value error_as_data(const Error& error);

}  // namespace sbxc::cli
